// The library as a part of somebody else's CMake project, on this system and on others.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { ARRAYS_OUTPUT, buildHost, succeed } from "../support/building.mjs";
import { scratchPath, sinew, sourcePath } from "../support/sinew.mjs";

test("FetchContent gets the library from a git address", () => {
    const origin = scratchPath("origin");
    for (const part of ["CMakeLists.txt", "apps", "cmake", "include", "src"])
        cpSync(sourcePath(part), `${origin}/${part}`, { recursive: true });
    const git = (...words) => succeed("git", ["-C", origin, "-c", "user.name=Test", "-c", "user.email=", ...words]);
    git("init", "--initial-branch=main");
    git("add", ".");
    git("commit", "--no-gpg-sign", "--message=Sinew");
    const lines = [
        "include(FetchContent)",
        `FetchContent_Declare(sinew GIT_REPOSITORY "${pathToFileURL(origin)}" GIT_TAG main)`,
        "FetchContent_MakeAvailable(sinew)",
    ];
    const program = buildHost("fetched", lines, [["rig", "with_sinew"]]);
    const model = sinew("sample", "animal", "-o", scratchPath("wolf.glb")).output;
    succeed(program("with_sinew"), [model, scratchPath("out.glb")]);
    assert.equal(sinew("check", scratchPath("out.glb")).error, undefined);
});

function buildCoreFor(system, processor, compiler) {
    const flags = [`SYSTEM_NAME=${system}`, `SYSTEM_PROCESSOR=${processor}`, `C_COMPILER=${compiler}`];
    const all = [...flags.map((flag) => `-DCMAKE_${flag}`), "-DSINEW_CORE_ONLY=ON", "-DSINEW_WERROR=ON"];
    return buildHost(system, [`add_subdirectory("${sourcePath("")}" sinew)`], [["arrays", "with_core"]], all);
}

test("the core builds for 64-bit ARM, and rigs there", () => {
    const program = buildCoreFor("Linux", "aarch64", "aarch64-linux-gnu-gcc")("with_core");
    assert.equal(succeed("qemu-aarch64", ["-L", "/usr/aarch64-linux-gnu", program]), ARRAYS_OUTPUT);
});

test("the core builds for Windows, and needs only the system's libraries", () => {
    const program = buildCoreFor("Windows", "AMD64", "x86_64-w64-mingw32-gcc")("with_core.exe");
    const needed = succeed("x86_64-w64-mingw32-objdump", ["-p", program]).match(/(?<=DLL Name: ).*/g);
    assert.deepEqual(needed.sort(), ["KERNEL32.dll", "msvcrt.dll"]);
});
