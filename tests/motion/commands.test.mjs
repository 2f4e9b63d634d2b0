// `sinew animate`, `twist` and `fit`, as a user runs them, with the Khronos validator on what they write.
import assert from "node:assert/strict";
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { assertValidGltf, readGltfJson } from "../support/gltf.mjs";
import { runSinew, scratchPath, sinew, sourcePath } from "../support/sinew.mjs";

const [still, hero, out] = ["still.glb", "hero.glb", "out.glb"].map(scratchPath);
const [personClip, animalClip] = ["person.bvh", "animal.bvh"].map((name) => sourcePath(`fuzz/seeds/bvh/${name}`));
const clipNames = (path) => readGltfJson(path).animations.map((clip) => clip.name);
sinew("sample", "person", "--triangles", "4000", "-o", still);
sinew("rig", still, "--twist", "2", "-o", hero);

test("files, folders and built-in names become a library, and the nodes stay", async () => {
    const folder = scratchPath("clips");
    mkdirSync(`${folder}/more`, { recursive: true });
    for (const name of ["b.BVH", "a.bvh", "more/a.bvh"]) copyFileSync(personClip, `${folder}/${name}`);
    copyFileSync(animalClip, `${folder}/dog.bvh`);
    writeFileSync(`${folder}/notes.txt`, "no clip");
    const report = sinew("animate", hero, "walk", folder, personClip, "-o", out);
    assert.deepEqual(clipNames(out), ["walk", "a", "b", "a_2", "person"]);
    assert.deepEqual(
        report.warnings.map((warning) => warning.code),
        ["clip-skipped"],
    );
    assert.equal(report.sources[0].map.LeftForeArm, "LeftForeArm");
    const written = readGltfJson(out);
    assert.deepEqual(written.nodes, readGltfJson(hero).nodes);
    const moved = written.animations[0].channels.map((channel) => written.nodes[channel.target.node].name);
    assert.ok(moved.includes("LeftArm_twist0"));
    await assertValidGltf(out);
});

test("a clip is chosen, renamed, trimmed, resampled, looped and written alone", async () => {
    const [both, alone] = ["both.glb", "alone.glb"].map(scratchPath);
    sinew("animate", hero, "wave", "run", "-o", both);
    const edits = ["--name", "Hello", "--trim", "0.5,1.5", "--fps", "10", "--loop", "--no-mesh", "--replace"];
    sinew("animate", both, both, "--only", "wave", ...edits, "-o", alone);
    const { animations, accessors, meshes } = readGltfJson(alone);
    assert.deepEqual([clipNames(alone), animations[0].extras, meshes], [["Hello"], { loop: true }, undefined]);
    const times = animations[0].samplers.map((sampler) => accessors[sampler.input]).filter((input) => input.count > 1);
    assert.deepEqual(new Set(times.map((input) => `${input.count} to ${input.max}`)), new Set(["11 to 1"]));
    await assertValidGltf(alone);
    assert.equal(sinew("animate", hero, alone, "-o", out).clips[0].seconds, 1);
});

test("animating again replaces the clip of that name, and writes the same bytes", () => {
    const [once, twice] = ["once.glb", "twice.glb"].map(scratchPath);
    sinew("animate", hero, personClip, "-o", once);
    assert.equal(sinew("animate", once, personClip, "--threads", "1", "-o", twice).warnings[0].code, "clip-replaced");
    assert.ok(readFileSync(once).equals(readFileSync(twice)));
});

test("the mapping is printed, and a map file overrules it", () => {
    const map = scratchPath("map.json");
    writeFileSync(map, JSON.stringify({ LeftArm: "RightArm", Head: null }));
    const run = runSinew("animate", hero, personClip, "--map", map, "-o", out);
    assert.match(run.err, /Mixamo names.*LeftArm <- RightArm.*At rest: Head/s);
});

test("what cannot be done is said, and nothing is written", () => {
    const never = scratchPath("never.glb");
    for (const [words, code, message] of [
        [["animate", hero, animalClip], 1, /animal\.bvh: .*unmatched: .*LeftFrontUpLeg/],
        [["animate", still, "walk"], 1, /no skeleton.*sinew rig/],
        [["animate", hero, "gallop"], 1, /idle, walk, run, jump or wave/],
        [["animate", hero, still], 1, /still\.glb: it holds no clip/],
        [["animate", hero, personClip, "--only", "dance"], 1, /no clip "dance".*person/],
        [["animate", hero, "walk", "--trim", "2,1"], 2, /--trim/],
        [["fit", hero], 2, /--skeleton/],
        [["fit", hero, "--skeleton", still], 1, /still\.glb: it has no skeleton/],
    ]) {
        const run = runSinew(...words, "-o", never);
        assert.equal(run.code, code, run.err);
        assert.match(run.err, message);
    }
    assert.ok(!existsSync(never));
});

test("twist counts the vertices that it spreads, and is safe without twist bones", async () => {
    const report = sinew("twist", hero, "-o", out);
    assert.ok(report.twist_bones === 16 && report.changed > 100);
    await assertValidGltf(out);
    assert.equal(sinew("twist", still, "-o", out).changed, 0);
});

test("a prop without a skin stays on its bone", () => {
    const armed = scratchPath("armed.gltf");
    sinew("convert", hero, "-o", armed);
    const gltf = readGltfJson(armed);
    const { POSITION } = gltf.meshes[0].primitives[0].attributes;
    const mesh =
        gltf.meshes.push({
            primitives: [{ attributes: { POSITION }, indices: gltf.meshes[0].primitives[0].indices }],
        }) - 1;
    const prop = gltf.nodes.push({ name: "Shield", mesh, scale: [0.1, 0.1, 0.1] }) - 1;
    gltf.nodes.find((node) => node.name === "LeftForeArm").children.push(prop);
    writeFileSync(armed, JSON.stringify(gltf));
    sinew("animate", armed, "run", "-o", out);
    assert.equal(sinew("twist", out, "-o", out).changed, sinew("twist", hero, "-o", scratchPath("bare.glb")).changed);
    assert.deepEqual(readGltfJson(out).nodes, gltf.nodes);
});

test("a still mesh is fitted to a skeleton whose nodes stay exactly as they are", async () => {
    const target = scratchPath("target.gltf");
    const nodes = readGltfJson(hero).nodes.map(({ mesh, skin, ...node }) => node);
    const top = nodes.findIndex((node) => node.name === "Armature");
    Object.assign(nodes[top], { scale: [100, 100, 100], rotation: [0.5, 0.5, 0.5, 0.5] });
    writeFileSync(target, JSON.stringify({ asset: { version: "2.0" }, scenes: [{ nodes: [top] }], nodes }));
    sinew("fit", still, "--skeleton", target, "-o", out);
    const tree = (all, node) => ({ ...node, children: node.children?.map((child) => tree(all, all[child])) });
    const fitted = readGltfJson(out).nodes;
    assert.deepEqual(
        tree(
            fitted,
            fitted.find((node) => node.name === "Armature"),
        ),
        tree(nodes, nodes[top]),
    );
    await assertValidGltf(out);
});
