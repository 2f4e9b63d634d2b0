// The installed product, used from outside the checkout, and its packages.
import assert from "node:assert/strict";
import { existsSync, readdirSync, renameSync } from "node:fs";
import { before, test } from "node:test";
import { ARRAYS_OUTPUT, buildHost, succeed } from "../support/building.mjs";
import { buildPath, runProgram, scratchPath, sourcePath } from "../support/sinew.mjs";

const prefix = scratchPath("moved");
const installed = (...words) => succeed(`${prefix}/bin/sinew`, words, { cwd: scratchPath("") });
const find = (name) => {
    const path = readdirSync(prefix, { recursive: true }).find((each) => each.endsWith(`/${name}`));
    assert.ok(path, `${name} is not installed`);
    return `${prefix}/${path}`;
};

before(() => {
    succeed("cmake", ["--install", buildPath(""), "--prefix", scratchPath("first")]);
    renameSync(scratchPath("first"), prefix);
    installed("sample", "person", "-o", "hero.glb");
});

test("the command rigs a model, and finds its import helper", () => {
    succeed("assimp", ["export", scratchPath("hero.glb"), scratchPath("knight.dae")]);
    assert.equal(JSON.parse(installed("rig", "knight.dae", "--json")).bones, 65);
    assert.ok(existsSync(scratchPath("knight_Rigged.glb")));
});

test("every page of the manual is installed", () => {
    for (const page of readdirSync(sourcePath("docs")).filter((name) => name.endsWith(".md"))) find(`docs/${page}`);
});

test("the libraries show only sinew_ symbols", () => {
    for (const [name, flag] of [
        ["libsinew.so", "--dynamic"],
        ["libsinew.a", "--extern-only"],
        ["libsinew_core.a", "--extern-only"],
    ]) {
        const symbols = succeed("nm", [flag, "--defined-only", find(name)]).match(/(?<= [A-Za-z] )\S+/g);
        assert.ok(symbols.includes("sinew_rig_create"));
        assert.deepEqual(
            symbols.filter((symbol) => !symbol.startsWith("sinew_")),
            [],
            name,
        );
    }
});

test("pkg-config builds the examples", () => {
    const folder = find("libsinew.so").replace(/[^/]*$/, "");
    const env = { PKG_CONFIG_PATH: `${folder}pkgconfig`, LD_LIBRARY_PATH: folder };
    const build = (example, name) => {
        const flags = succeed("pkg-config", ["--cflags", "--libs", name], { env }).trim().split(" ");
        succeed("cc", [find(`examples/${example}.c`), "-o", scratchPath(example), ...flags]);
        return scratchPath(example);
    };
    assert.equal(succeed(build("arrays", "sinew-core"), []), ARRAYS_OUTPUT);
    succeed(build("rig", "sinew"), [scratchPath("hero.glb"), scratchPath("shared.glb")], { env });
    installed("check", "shared.glb");
});

test("find_package builds the examples", () => {
    const programs = [
        ["rig", "with_sinew"],
        ["rig", "with_static"],
        ["arrays", "with_core"],
    ];
    const program = buildHost("host", ["find_package(sinew 0.1 REQUIRED)"], programs, [
        `-DCMAKE_PREFIX_PATH=${prefix}`,
    ]);
    assert.equal(succeed(program("with_core"), []), ARRAYS_OUTPUT);
    succeed(program("with_static"), [scratchPath("hero.glb"), scratchPath("static.glb")]);
    installed("check", "static.glb");
});

test("each header stands alone as C++, and they are C99 without GCC's extensions", () => {
    const headers = readdirSync(`${prefix}/include/sinew`).map((name) => `${prefix}/include/sinew/${name}`);
    succeed("c++", ["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-x", "c++", ...headers]);
    const asMsvc = ["--target=x86_64-pc-windows-msvc", "-ffreestanding", "-std=c99", "-pedantic-errors"];
    succeed("clang", ["-fsyntax-only", ...asMsvc, "-x", "c", `${prefix}/include/sinew/sinew.h`]);
});

test("the man page and completions know the commands and flags", () => {
    const manual = runProgram("groff", ["-man", "-ww", "-Tascii", "-P-cbou", find("sinew.1")]);
    assert.equal(manual.err, "");
    assert.match(manual.out, /sinew rig MODEL[\s\S]*--fingers five\|mitten\|none/);
    const script = 'source "$0"; COMP_WORDS=(sinew "$@"); COMP_CWORD=$#; _sinew; declare -p COMPREPLY';
    const complete = (...words) =>
        succeed("bash", ["-c", script, find("completions/sinew"), ...words])
            .match(/(?<==")[^"]+/g)
            ?.join(" ");
    assert.equal(complete("we"), "weights");
    assert.equal(complete("rig", "hero.glb", "--fi"), "--fingers");
    assert.equal(complete("rig", "--faces", "-"), "-z -x -y");
    assert.equal(complete("rig", "--fingers", "=", "m"), "mitten");
    assert.equal(complete("sample", ""), "person animal");
    assert.equal(complete("help", "r"), "rig");
    assert.equal(complete("rig", "her"), undefined);
    assert.ok(find("_sinew") && find("sinew.fish") && find("sinew_blender.py"));
});

test("the .deb names the libraries that it needs, and the tarball holds the program", () => {
    const folder = scratchPath("packages");
    succeed("cpack", ["--config", buildPath("CPackConfig.cmake"), "-B", folder], { cwd: sourcePath("") });
    const named = (ending) => `${folder}/${readdirSync(folder).find((name) => name.endsWith(ending))}`;
    const depends = succeed("dpkg-deb", ["--field", named(".deb"), "Depends"]);
    for (const library of ["libassimp", "libjson-c", "libcivetweb", "libdraco"]) assert.match(depends, RegExp(library));
    assert.match(succeed("dpkg-deb", ["--contents", named(".deb")]), /\.\/usr\/bin\/sinew\n/);
    assert.match(succeed("tar", ["-tf", named(".tar.gz")]), /\/bin\/sinew\n/);
});
