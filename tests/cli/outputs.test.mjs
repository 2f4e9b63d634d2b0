// What -o may name, and that no command replaces a file that it reads.
import assert from "node:assert/strict";
import { copyFileSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { before, test } from "node:test";
import { Box3 } from "three";
import { assertValidGltf, readGltfJson } from "../support/gltf.mjs";
import { buildPath, runProgram, runSinew, scratchPath, sinew, sourcePath } from "../support/sinew.mjs";
import { loadInThree, worldPositions } from "../support/three.mjs";

const [still, hero, scene] = ["still.glb", "hero.glb", "scene.json"].map(scratchPath);

before(() => {
    sinew("sample", "person", "--triangles", "2000", "-o", still);
    sinew("rig", still, "--fingers", "none", "-o", hero, "--rig", scratchPath("still.sinew"));
    copyFileSync(sourcePath("tests/fixtures/scene/version1.json"), scene);
});

function assertRefused(code, message, ...words) {
    const run = runSinew(...words);
    assert.equal(run.code, code, run.err);
    assert.match(run.err, message);
}

test("a default output replaces no body, skeleton or clip that the command was given", () => {
    sinew("animate", hero, "idle");
    for (const [ending, words] of [
        ["Animated", ["animate", hero]],
        ["Weighted", ["weights", hero, "--from"]],
        ["Fitted", ["fit", hero, "--skeleton"]],
    ]) {
        const other = scratchPath(`hero_${ending}.glb`);
        if (ending !== "Animated") copyFileSync(scratchPath("hero_Animated.glb"), other);
        const bytes = readFileSync(other);
        assertRefused(1, new RegExp(`hero_${ending}.glb: the output would replace it`), ...words, other);
        assert.deepEqual(readFileSync(other), bytes);
        assert.equal(sinew(...words, other, "-o", other).output, other);
    }
});

test("nor its model under another name", () => {
    symlinkSync("still.glb", scratchPath("still.fbx"));
    assertRefused(1, /would replace it/, "convert", scratchPath("still.fbx"));
    assertRefused(1, /would replace it/, "convert", still, "-o", scratchPath("."));
});

test("the rig file is not written over the rigged model", () =>
    assertRefused(2, /name the same file/, "rig", still, "-o", scratchPath("x.glb"), "--rig", scratchPath("x.glb")));

test("-o may name a folder, which is made", () => {
    const folder = scratchPath("out/deep/");
    sinew("convert", hero, "--for", "unity", "-o", folder);
    sinew("pose", hero, "-o", folder.slice(0, -1));
    sinew("deform", scene, "-o", folder);
    sinew("preview", still, "--size", "64", "-o", folder);
    const names = ["hero.fbx", "hero_Posed.glb", "scene_Deformed.json", "still_Preview.png"];
    assert.deepEqual(readdirSync(folder).sort(), names);
});

test("a folder in the output's place is a failed write", () => {
    mkdirSync(scratchPath("taken.glb"));
    for (const command of ["rig", "convert"])
        assertRefused(1, /taken.glb: cannot be written/, command, still, "-o", scratchPath("taken.glb"));
});

test("an ending that a command cannot write is wrong usage, and is told before any work", () => {
    for (const [command, name] of [
        ["rig", "x.obj"],
        ["convert", "x"],
        ["preview", "x.glb"],
        ["soft", "x.soft"],
        ["deform", "x.png"],
    ])
        assertRefused(2, /does not tell the format/, command, "missing.glb", "-o", name);
    assertRefused(2, /--height is for a model/, "soft", still, "--height", "2", "-o", "x.png");
    assertRefused(2, /--ground is for a model/, "deform", scene, "--ground", "-o", "x.json");
    assertRefused(2, /with --skeleton\. See /, "fit", hero);
});

test("a flag that does not suit the template is not blamed on the rig file", () =>
    assertRefused(
        1,
        /still.glb: a person has 1 to 3 spine bones, not 5\. Ask for fewer\.\n/,
        "rig",
        still,
        "--spine",
        "5",
    ));

test("deform takes the export flags", async () => {
    const { output } = sinew("deform", scene, "--height", "2", "--ground");
    assert.equal(output, scratchPath("scene_Deformed.glb"));
    await assertValidGltf(output);
    const box = new Box3().setFromPoints(worldPositions((await loadInThree(output)).scene));
    assert.ok(Math.abs(box.min.y) < 1e-5 && Math.abs(box.max.y - 2) < 1e-5, `${box.min.y} to ${box.max.y}`);
    assert.equal(sinew("info", sinew("deform", scene, "--for", "unity").output).format, "FBX");
});

test("a folder of clips that holds the model and its output gives the same clips each time", () => {
    mkdirSync(scratchPath("clips"));
    const model = scratchPath("clips/hero.glb");
    sinew("animate", hero, "idle", "-o", model);
    sinew("animate", hero, "wave", "--no-mesh", "-o", scratchPath("clips/wave.glb"));
    for (let turn = 0; turn < 2; turn++) {
        const { output, warnings } = sinew("animate", model, scratchPath("clips"));
        assert.deepEqual([readGltfJson(output).animations.map((clip) => clip.name), warnings], [["idle", "wave"], []]);
    }
});

test("a report that cannot be written is a failure", { skip: !existsSync("/dev/full") }, () => {
    const run = runProgram(buildPath("sinew"), ["info", hero, "--json"], {
        stdio: ["ignore", openSync("/dev/full", "w"), "pipe"],
    });
    assert.equal(run.code, 1);
    assert.match(run.err, /report could not be written/);
});

test("info lists the names that flags take", () => {
    const moving = sinew("animate", hero, "Wave", "-o", scratchPath("waving.glb")).output;
    const { meshes, bones, clips } = sinew("info", moving, "--list").names;
    assert.deepEqual([meshes, bones.length, bones[0], clips], [["Person"], 25, "Hips", ["wave"]]);
    assert.match(runSinew("info", moving, "--list").out, /Its clips:\n {2}"wave"\n$/);
});
