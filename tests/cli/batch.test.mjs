// `sinew rig` on many models.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { before, test } from "node:test";
import { buildPath, runProgram, runSinew, scratchPath, sinew } from "../support/sinew.mjs";

const models = scratchPath("models");
const GOOD = ["a.glb", "b $(x); 'b'.glb", "c.glb", "d.glb", "wild/a.glb"];
const outputOf = (folder, name) => scratchPath(`${folder}/${name.replace(".glb", "_Rigged.glb")}`);
const lines = (text) => text.trim().split("\n").map(JSON.parse);
let whole;

before(() => {
    mkdirSync(`${models}/wild`, { recursive: true });
    sinew("sample", "animal", "-o", `${models}/wild/a.glb`);
    sinew("sample", "person", "-o", `${models}/a.glb`);
    for (const name of GOOD.slice(1, 4)) copyFileSync(`${models}/a.glb`, `${models}/${name}`);
    writeFileSync(`${models}/broken.glb`, "<html>404</html>");
    writeFileSync(`${models}/notes.txt`, "no model");
    for (const name of ["a_Rigged.glb", "a_Rigged_Animated.glb"]) writeFileSync(`${models}/${name}`, "an output");
    whole = runSinew("rig", models, "-o", scratchPath("out/"), "--json");
});

function assertSameOutputs(folder, names) {
    for (const name of names)
        assert.ok(readFileSync(outputOf(folder, name)).equals(readFileSync(outputOf("out", name))), name);
}

test("a batch carries on past a bad file, with a line for each model and a summary", () => {
    assert.equal(whole.code, 1);
    const outcomes = lines(whole.out).map((line) => line.template ?? line.error.split(":")[0]);
    assert.deepEqual(outcomes, ["humanoid", "humanoid", `${models}/broken.glb`, "humanoid", "humanoid", "quadruped"]);
    assert.match(whole.err, /\[6\/6\].*\n5 of 6 models done .* 1 failed/);
});

test("--skip-existing goes on after a kill", async () => {
    const words = ["rig", models, "-o", scratchPath("resumed/"), "--json", "--skip-existing"];
    const first = spawn(buildPath("sinew"), [...words, "--threads", "1"]);
    await once(first.stdout, "data");
    first.kill("SIGKILL");
    await once(first, "exit");
    const left = readdirSync(scratchPath("resumed"), { recursive: true }).filter((name) => name.endsWith(".glb"));
    assert.ok(left.length > 0);
    assert.equal(lines(runSinew(...words).out).filter((line) => line.skipped).length, left.length);
    assertSameOutputs("resumed", GOOD);
});

test("a model that Ctrl+C cancels is still to go, and has not failed", async () => {
    const words = ["rig", ...Array(50).fill(`${models}/a.glb`), "-o", scratchPath("stopped/"), "--threads", "1"];
    const child = spawn(buildPath("sinew"), [...words, "--json"]);
    const said = child.stderr.toArray();
    await once(child.stdout, "data");
    child.kill("SIGINT");
    assert.deepEqual(await once(child, "exit"), [1, null]);
    const [, done, left] = /(\d+) of 50 .* 0 failed\.\nStopped with (\d+) to go/.exec((await said).join(""));
    assert.equal(Number(done) + Number(left), 50);
});

test("GNU parallel does the same job", () => {
    const names = GOOD.slice(0, 3);
    const job = [buildPath("sinew"), "rig", "{}", "-o", scratchPath("spread/"), "--json", "--threads", "1"];
    const run = runProgram("parallel", ["--will-cite", "-q", ...job, ":::", ...names.map((n) => `${models}/${n}`)]);
    assert.equal(run.code, 0, run.err);
    assert.equal(lines(run.out).length, 3);
    assertSameOutputs("spread", names);
});

test("memory does not grow with the number of files", () => {
    const peak = (count) => {
        const job = [buildPath("sinew"), "rig", ...Array(count).fill(`${models}/wild/a.glb`), "--threads", "1"];
        const run = runProgram("time", ["-f", "%M", ...job, "-o", scratchPath("many/"), "--quiet"]);
        return Number(run.err.trim().split("\n").at(-1));
    };
    const [few, many] = [peak(3), peak(15)];
    assert.ok(many < 1.25 * few, `${few} kB for 3 files, ${many} kB for 15`);
});
