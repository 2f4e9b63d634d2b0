// Builds small projects against the library.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runProgram, scratchPath, sourcePath } from "./sinew.mjs";

/** What examples/arrays.c prints. */
export const ARRAYS_OUTPUT = "65 bones; the highest vertex follows Head\n";

/** Runs a program that must succeed, and gives its stdout. */
export function succeed(program, words, options) {
    const run = runProgram(program, words, options);
    assert.equal(run.code, 0, `${program} ${words.join(" ")}\n${run.out.slice(-4000)}${run.err.slice(-4000)}`);
    return run.out;
}

/** Builds, without optimising, a CMake project that gets Sinew by `lines` and links each [example, target].
    Gives a function from a target to its program. */
export function buildHost(name, lines, programs, flags = []) {
    const folder = scratchPath(name);
    const targets = programs.map(
        ([example, target]) => `add_executable(${target} "${sourcePath(`examples/${example}.c`)}")
            target_link_libraries(${target} PRIVATE sinew::${target.replace("with_", "")})`,
    );
    mkdirSync(folder);
    const head = ["cmake_minimum_required(VERSION 3.22)", "project(host C)"];
    writeFileSync(join(folder, "CMakeLists.txt"), [...head, ...lines, ...targets].join("\n"));
    succeed("cmake", ["-S", folder, "-B", folder, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None", ...flags]);
    succeed("ninja", ["-C", folder, ...programs.map(([, target]) => target)]);
    return (target) => join(folder, target);
}
