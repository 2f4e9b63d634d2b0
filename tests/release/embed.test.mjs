// The library fetched from a git address into somebody else's CMake project, for this system and for others.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { ARRAYS_OUTPUT, buildHost, succeed } from "../support/building.mjs";
import { scratchPath, sinew, sourcePath } from "../support/sinew.mjs";

let fetchLines;

before(() => {
    const origin = scratchPath("origin");
    for (const part of ["CMakeLists.txt", "apps", "cmake", "include", "src"])
        cpSync(sourcePath(part), `${origin}/${part}`, { recursive: true });
    const git = (...words) => succeed("git", ["-C", origin, "-c", "user.name=Test", "-c", "user.email=", ...words]);
    git("init", "--initial-branch=main");
    git("add", ".");
    git("commit", "--no-gpg-sign", "--message=Sinew");
    fetchLines = [
        "include(FetchContent)",
        `FetchContent_Declare(sinew GIT_REPOSITORY "${pathToFileURL(origin)}" GIT_TAG main)`,
        "FetchContent_MakeAvailable(sinew)",
    ];
});

test("the whole fetched library rigs an FBX, shared or static, and needs no Node", () => {
    const targets = ["with_sinew", "with_static"];
    const program = buildHost(
        "whole",
        fetchLines,
        targets.map((target) => ["rig", target]),
    );
    const model = scratchPath("person.fbx");
    sinew("sample", "person", "--triangles", "1500", "-o", model);
    for (const target of targets) {
        succeed(program(target), [model, scratchPath(`${target}.glb`)]);
        assert.equal(sinew("info", scratchPath(`${target}.glb`)).bones, 65);
    }
    assert.doesNotMatch(succeed("ninja", ["-C", scratchPath("whole"), "-t", "commands", "all"]), /bundle\.mjs/);
});

function buildCoreFor(system, processor, compiler) {
    const flags = [`SYSTEM_NAME=${system}`, `SYSTEM_PROCESSOR=${processor}`, `C_COMPILER=${compiler}`];
    const all = [...flags.map((flag) => `-DCMAKE_${flag}`), "-DSINEW_CORE_ONLY=ON", "-DSINEW_WERROR=ON"];
    return buildHost(system, fetchLines, [["arrays", "with_core"]], all);
}

test("the fetched core builds for 64-bit ARM, and rigs there", () => {
    const program = buildCoreFor("Linux", "aarch64", "aarch64-linux-gnu-gcc")("with_core");
    assert.equal(succeed("qemu-aarch64", ["-L", "/usr/aarch64-linux-gnu", program]), ARRAYS_OUTPUT);
});

test("the fetched core builds for Windows, and needs only the system's libraries", () => {
    const program = buildCoreFor("Windows", "AMD64", "x86_64-w64-mingw32-gcc")("with_core.exe");
    const needed = succeed("x86_64-w64-mingw32-objdump", ["-p", program]).match(/(?<=DLL Name: ).*/g);
    assert.deepEqual(needed.sort(), ["KERNEL32.dll", "msvcrt.dll"]);
});
