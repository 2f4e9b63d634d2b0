// Runs the built programs, in a scratch folder that is removed at exit.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "sinew-test-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export const sourcePath = (relative) => join(root, relative);
export const buildPath = (relative) => resolve(process.env.SINEW_BUILD ?? sourcePath("build"), relative);
export const scratchPath = (name) => join(scratch, name);

/** A path below ../shared, or undefined if it is not there. */
export function sharedPath(relative) {
    const path = join(root, "../shared", relative);
    return existsSync(path) ? path : undefined;
}

/** Runs a program with no shell, and gives { code, out, err }. */
export function runProgram(program, words, options = {}) {
    const env = { ASAN_OPTIONS: "exitcode=99", UBSAN_OPTIONS: "exitcode=99", ...process.env, ...options.env };
    const run = spawnSync(program, words, { encoding: "utf8", maxBuffer: 1 << 28, ...options, env });
    assert.ifError(run.error);
    return { code: run.status ?? run.signal, out: run.stdout, err: run.stderr };
}

export const runSinew = (...words) => runProgram(buildPath("sinew"), words);

/** Runs a command that must succeed on one model, and gives its --json report. */
export function sinew(...words) {
    const run = runSinew(...words, "--json");
    assert.equal(run.code, 0, `sinew ${words.join(" ")}: ${run.err}`);
    return JSON.parse(run.out);
}
