// `sinew soft` and the host example, with their files read back by the validator and three.js.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { AnimationMixer, Box3, LoopOnce, Vector3 } from "three";
import { dollGltf } from "../support/editor.mjs";
import { assertValidGltf, readGltfJson } from "../support/gltf.mjs";
import { buildPath, runProgram, runSinew, scratchPath, sinew, sourcePath } from "../support/sinew.mjs";
import { loadInThree } from "../support/three.mjs";

const TWO_TETS = sourcePath("fuzz/seeds/tets/one.mesh");
const PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

function write(name, text) {
    writeFileSync(scratchPath(name), text);
    return scratchPath(name);
}

/** A textured cube from (1, 2, 3) to (2, 3, 4), or the first few of its sides. */
function cube(name, sides = 6) {
    const corners = [0, 1, 2, 3, 4, 5, 6, 7].map((at) => `v ${1 + (at & 1)} ${2 + ((at >> 1) & 1)} ${3 + (at >> 2)}`);
    const faces = ["1342", "1265", "5687", "3784", "1573", "2486"].map(
        (face) => `f ${[...face].map((corner, at) => `${corner}/${at + 1}`).join(" ")}`,
    );
    write("skin.png", Buffer.from(PICTURE, "base64"));
    write("cube.mtl", "newmtl Skin\nmap_Kd skin.png\n");
    const head = "mtllib cube.mtl\nusemtl Skin\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1";
    return write(name, `${[head, ...corners, ...faces.slice(0, sides)].join("\n")}\n`);
}

const CUBE = cube("cube.obj");
const soft = (output, ...words) => sinew("soft", ...words, "-o", scratchPath(output));

/** Every triangle's corners, with the model's clip at `time`. */
async function cornersIn(name, time) {
    const { scene, animations } = await loadInThree(scratchPath(name));
    if (time !== undefined) {
        const mixer = new AnimationMixer(scene);
        const action = mixer.clipAction(animations[0]).setLoop(LoopOnce, 1).play();
        action.clampWhenFinished = true;
        mixer.update(time);
    }
    const corners = [];
    scene.traverse((mesh) => {
        for (const vertex of mesh.geometry?.index.array ?? [])
            corners.push(mesh.getVertexPosition(vertex, new Vector3()));
    });
    return corners;
}

const boundsOf = (corners) => new Box3().setFromPoints(corners);
const volumeOf = (corners) =>
    corners.reduce((sum, a, at) => (at % 3 ? sum : sum + a.dot(corners[at + 1].clone().cross(corners[at + 2])) / 6), 0);
const assertNear = (actual, expected, tolerance) =>
    assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);

test("with no seconds the body is at rest, in place, cut, and keeps its picture's bytes", async () => {
    const report = soft("rest.glb", CUBE, "--tets", "800", "--seconds", "0", "--cut", "1.4,2.5,3.5,1,0.2,0");
    assert.equal(report.pieces, 2);
    await assertValidGltf(scratchPath("rest.glb"));
    const corners = await cornersIn("rest.glb");
    assertNear(volumeOf(corners), 1, 0.01);
    assertNear(boundsOf(corners).min.distanceTo(new Vector3(1, 2, 3)), 0, 0.02);
    const names = readGltfJson(scratchPath("rest.glb")).materials.map(({ name }) => name);
    assert.deepEqual(names, ["Skin", "Inside"]);
    assert.ok(readFileSync(scratchPath("rest.glb")).includes(Buffer.from(PICTURE, "base64")));
});

test("it drops onto a floor just below, the same at any thread count", async () => {
    const words = [CUBE, "--tets", "1500", "--seconds", "1", "--uv", "box"];
    soft("one.glb", ...words, "--threads", "1");
    soft("three.glb", ...words, "--threads", "3");
    assert.ok(readFileSync(scratchPath("one.glb")).equals(readFileSync(scratchPath("three.glb"))));
    const corners = await cornersIn("one.glb");
    assertNear(boundsOf(corners).min.y, 1.95, 0.015);
    assertNear(volumeOf(corners), 1, 0.02);
});

for (const detail of [[], ["--detail"]])
    test(`a bake with a late cut plays from rest to the last frame ${detail}`, async () => {
        const words = [CUBE, "--tets", "400", "--seconds", "0.6", "--cut", "1.5,2.5,3.5,0.9,1,0@0.2", ...detail];
        soft("last.glb", ...words);
        soft("baked.glb", ...words, "--bake");
        await assertValidGltf(scratchPath("baked.glb"));
        const [first, end, last] = [
            await cornersIn("baked.glb", 0),
            await cornersIn("baked.glb", 0.6),
            await cornersIn("last.glb"),
        ];
        assertNear(boundsOf(first).max.distanceTo(new Vector3(2, 3, 4)), 0, 0.03);
        if (detail.length === 0) assertNear(volumeOf(first), 1, 0.02); // a riding mesh overlaps its cut faces
        assert.ok(boundsOf(last).max.x > 2.05, "the top half slides off");
        assert.ok(end.every((corner, at) => corner.distanceTo(last[at]) < 1e-5));
    });

test("a saved body comes back with its cut and its atlas", () => {
    const words = ["--seconds", "0", "--uv", "atlas", "--tets", "300", "--cut", "1.4,2,3,1,0,0"];
    soft("cube.softbody", CUBE, ...words);
    const report = sinew("soft", scratchPath("cube.softbody"), "--seconds", "0");
    assert.deepEqual([report.pieces, report.output], [2, scratchPath("cube_Soft.glb")]);
    assert.equal(readGltfJson(report.output).images.length, 1);
});

test("a scene of the first version plays, and a .gif films it", async () => {
    const scene = ["--scene", sourcePath("tests/fixtures/soft/version1.json")];
    const report = soft("scene.glb", TWO_TETS, ...scene);
    assert.deepEqual([report.pieces, report.warnings, report.simulated_seconds], [4, [], 1]);
    assertNear(report.mass, 100 + 400 + 500, 0.01);
    const corners = await cornersIn("scene.glb");
    assert.ok(
        corners.some((corner) => corner.distanceTo(new Vector3(0, 1.5, 0)) < 1e-5),
        "the pin has travelled",
    );
    assert.ok(boundsOf(corners).max.x > 3 && boundsOf(corners).min.y > -0.501);
    soft("scene.gif", TWO_TETS, ...scene, "--seconds", "0.1");
    const film = readFileSync(scratchPath("scene.gif"), "latin1");
    assert.ok(film.startsWith("GIF89a"));
    assert.equal(film.split("\x21\xf9\x04").length - 1, 4);
});

test("a rigged model's flesh follows a built-in clip", async () => {
    const [still, rigged] = [scratchPath("doll.gltf"), scratchPath("doll_Rigged.glb")];
    writeFileSync(still, dollGltf());
    sinew("rig", still);
    soft("walk.glb", rigged, "--clip", "walk", "--tets", "1000", "--detail", "--seconds", "0.3");
    const size = boundsOf(await cornersIn("walk.glb")).getSize(new Vector3());
    assert.ok(size.y > 1.6 && size.x < 1.1, `it stands, with its arms down: ${size.toArray()}`);
    assert.match(runSinew("soft", rigged, "--clip", "fly", "--tets", "100").err, /no clip "fly". Choose from: idle/);
});

test("faults are named, and nothing is written", () => {
    const scene = (text) => [TWO_TETS, "--scene", write(`${text.length}-bad.json`, text)];
    for (const [words, code, message] of [
        [[cube("sheet.obj", 1)], 1, /sheet\.obj.*flat or open sheet/],
        [[cube("fold.obj", 2)], 1, /fold\.obj.*flat or open sheet/],
        [[CUBE, "--cut", "1,2,3,0,0,0"], 2, /--cut takes/],
        [[CUBE, "--cut", "1,2,3,1,0,0@"], 2, /--cut takes/],
        [[CUBE, "--seconds", "-1"], 2, /--seconds/],
        [[TWO_TETS, "--clip", "walk"], 1, /no rig/],
        [scene('{"tools":[{"shape":"cone"}]}'), 1, /bad\.json: tools\[0\]\.shape is "cone"/],
        [scene('{"version":2}'), 1, /Update Sinew/],
        [scene('{"bodies":[{},{"model":"gone.glb"}]}'), 1, /bodies\[1\]\.model, gone\.glb/],
    ]) {
        const run = runSinew("soft", ...words, "-o", scratchPath("none.glb"));
        assert.equal(run.code, code, run.err);
        assert.match(run.err, message);
        assert.ok(!existsSync(scratchPath("none.glb")));
    }
    const { warnings } = soft(
        "missed.glb",
        TWO_TETS,
        "--seconds",
        "0",
        "--cut",
        "9,0,0,1,0,0",
        "--cut",
        "0,0,0,1,1,0@5",
    );
    assert.deepEqual(
        warnings.map(({ code }) => code),
        ["missed-cut", "late-cut"],
    );
});

test("the example's host presses, pulls and slices", () => {
    const run = runProgram(buildPath("example_soft_host"), [CUBE]);
    assert.equal(run.code, 0, run.err);
    const [push, pull, area, pieces] = run.out.match(/[\d.]+/g).map(Number);
    assert.ok(push > 100 && pull > 1000, run.out);
    assertNear(area, 2, 0.3);
    assert.equal(pieces, 2);
});
