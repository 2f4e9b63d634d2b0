// `sinew rig` as a user runs it, and what other programs make of its output.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { runBlender, withoutBlender } from "../support/blender.mjs";
import { dollGltf } from "../support/editor.mjs";
import { assertValidGltf, readGltfJson } from "../support/gltf.mjs";
import { buildPath, runProgram, runSinew, scratchPath, sinew } from "../support/sinew.mjs";
import { loadInThree, worldPositions } from "../support/three.mjs";

const [person, animal, rigged] = ["person.glb", "animal.glb", "person_Rigged.glb"].map(scratchPath);
let report;

before(() => {
    sinew("sample", "person", "-o", person);
    sinew("sample", "animal", "-o", animal);
    report = sinew("rig", person);
});

/** A copy of the model in a folder of its own. */
function alone(folder, name = "hero.glb", source = person) {
    mkdirSync(scratchPath(folder));
    copyFileSync(source, join(scratchPath(folder), name));
    return join(scratchPath(folder), name);
}

function jointNames(path) {
    const gltf = readGltfJson(path);
    return gltf.skins[0].joints.map((node) => gltf.nodes[node].name);
}

test("a still person gets Mixamo's skeleton, a rig file and a valid output that lies where it lay", async () => {
    assert.deepEqual([report.template, report.faces, report.up, report.bones], ["humanoid", "+z", "y", 65]);
    assert.deepEqual([report.output, report.rig_file], [rigged, scratchPath("person.sinew")]);
    assert.deepEqual([report.doubtful, report.warnings], [[], []]);
    assert.deepEqual(jointNames(rigged).slice(0, 3), ["Hips", "Spine", "Spine1"]);
    await assertValidGltf(rigged);
    const [still, bound] = [worldPositions((await loadInThree(person)).scene), await loadInThree(rigged)];
    for (const [i, point] of worldPositions(bound.scene).entries()) assert.ok(point.distanceTo(still[i]) < 1e-5);
});

/** Bending the left elbow by a right angle swings the fingertips far, and leaves the right side and the legs. */
function assertOnlyTheLeftForearmMoved(places, moves) {
    const reach = Math.max(...places.map(([x]) => x));
    for (const [i, [x, y]] of places.entries()) {
        if (x > reach - 0.02) assert.ok(moves[i] > 0.4, `a fingertip moved by ${moves[i]}`);
        if (x < 0 || y < 0.6) assert.ok(moves[i] < 1e-4, `the vertex at ${x}, ${y} moved by ${moves[i]}`);
    }
}

test("three.js bends an elbow, and the hand moves", async () => {
    const { scene } = await loadInThree(rigged);
    const rest = worldPositions(scene);
    scene.getObjectByName("LeftForeArm").rotateZ(Math.PI / 2);
    const moves = worldPositions(scene).map((point, i) => point.distanceTo(rest[i]));
    assertOnlyTheLeftForearmMoved(
        rest.map((point) => point.toArray()),
        moves,
    );
});

test("Blender bends an elbow, and the hand moves", { skip: withoutBlender }, () => {
    const script = `
bpy.ops.import_scene.gltf(filepath=given)
armature = next(o for o in bpy.data.objects if o.type == "ARMATURE")
mesh = next(o for o in armature.children if o.type == "MESH")
def points():
    posed = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return [posed.matrix_world @ vertex.co for vertex in posed.data.vertices]
rest = points()
elbow = armature.pose.bones["LeftForeArm"]
elbow.rotation_mode = "XYZ"
elbow.rotation_euler = (1.5708, 0, 0)
result = [[[p.x, p.z] for p in rest], [(a - b).length for a, b in zip(rest, points())]]`;
    assertOnlyTheLeftForearmMoved(...runBlender(script, rigged));
});

test("the same bytes come at any thread count, from the rig file, and from the rigged model", () => {
    const model = alone("again");
    const output = model.replace(".glb", "_Rigged.glb");
    sinew("rig", model, "--threads", "1");
    assert.ok(readFileSync(output).equals(readFileSync(rigged)));
    assert.match(runSinew("rig", model, "--threads", "3").err, /from .*hero\.sinew/);
    assert.ok(readFileSync(output).equals(readFileSync(rigged)));
    assert.equal(sinew("rig", output).output, output);
    assert.ok(readFileSync(output).equals(readFileSync(rigged)));
    assert.deepEqual(readdirSync(scratchPath("again")), ["hero.glb", "hero.sinew", "hero_Rigged.glb"]);
});

test("flags shape the skeleton, and the rig file remembers them until --fresh", () => {
    const model = alone("flags", "dwarf's 小人.glb");
    const first = sinew("rig", model, "--fingers", "mitten", "--spine", "2", "--twist", "1", "--prefix", "mixamorig:");
    assert.equal(first.bones, 41 - 1 + 8);
    assert.ok(jointNames(first.output).includes("mixamorig:LeftForeArm_twist0"));
    assert.equal(sinew("rig", model, "--fingers=none").bones, 25 - 1 + 8);
    const fresh = sinew("rig", model, "--fresh");
    assert.deepEqual([fresh.bones, fresh.warnings.map((warning) => warning.code)], [65, ["backup-kept"]]);
    assert.match(readFileSync(`${first.rig_file}.bak`, "utf8"), /"fingers": "none"/);
});

test("an animal's chains are settings, and -o writes a rig file only where --rig says", async () => {
    const model = alone("animal", "wolf.glb", animal);
    const output = scratchPath("animal/out.gltf");
    const flags = ["--tail", "6", "--neck", "1", "--no-ears", "--no-jaw"];
    assert.equal(sinew("rig", model, "-o", output, ...flags).template, "quadruped");
    const names = jointNames(output).filter((name) => /Tail|Neck|Ear|Jaw/.test(name));
    assert.deepEqual(names.sort(), ["Neck1", "Tail1", "Tail2", "Tail3", "Tail4", "Tail5", "Tail6"]);
    await assertValidGltf(output);
    assert.ok(!existsSync(scratchPath("animal/wolf.sinew")));
    sinew("rig", model, "-o", output, "--rig", scratchPath("animal/mine.sinew"));
    assert.ok(existsSync(scratchPath("animal/mine.sinew")));
});

test("a rigged model without a rig file is rigged afresh, and the user is told", () => {
    const { bones, warnings } = sinew("rig", alone("rerig", "bought.glb", rigged), "--fingers", "none");
    assert.equal(bones, 25);
    assert.match(warnings[0].text, /65/);
});

test("a VRM's declared facing overrules the guess, and a flag overrules that", () => {
    const avatar = sinew("convert", person, "-o", scratchPath("avatar.gltf")).output;
    writeFileSync(
        avatar,
        JSON.stringify({ ...readGltfJson(avatar), extensionsUsed: ["VRM"], extensions: { VRM: {} } }),
    );
    const facing = (...flags) => sinew("rig", avatar, "-o", scratchPath("avatar.glb"), ...flags).faces;
    assert.deepEqual([facing(), facing("--faces", "+z")], ["-z", "+z"]);
});

test("a doll that leans, and whose front is like its back, still faces the front", () => {
    const doll = JSON.parse(dollGltf());
    doll.nodes[0].rotation = [0, 0, Math.sin(0.1), Math.cos(0.1)];
    writeFileSync(scratchPath("leaning.gltf"), JSON.stringify(doll));
    const { template, faces } = sinew("rig", scratchPath("leaning.gltf"));
    assert.deepEqual([template, faces], ["humanoid", "+z"]);
});

test("a failure names the file, exits 1 and overwrites nothing", () => {
    const model = alone("broken");
    const output = model.replace(".glb", "_Rigged.glb");
    writeFileSync(output, "earlier work");
    const failures = [
        [["--exclude", "Sword"], /hero\.glb: it has no mesh named "Sword".*Its meshes are/],
        [["--template", "custom"], /hero\.glb: no bone bends the mesh.*sinew edit/],
        [["-o", scratchPath("nowhere/out.glb")], /out\.glb: cannot be written: its folder does not exist/],
    ];
    for (const [flags, message] of failures) {
        const run = runSinew("rig", model, ...flags);
        assert.deepEqual([run.code, run.out], [1, ""]);
        assert.match(run.err, message);
    }
    const full = runProgram("sh", ["-c", 'ulimit -f 8 && exec "$@"', "sh", buildPath("sinew"), "rig", model]);
    assert.equal(full.code, 1);
    assert.match(full.err, /no room on the disk/);
    writeFileSync(model, readFileSync(person).subarray(0, 5000));
    assert.match(JSON.parse(runSinew("rig", model, "--json").out).error, /hero\.glb/);
    assert.equal(readFileSync(output, "utf8"), "earlier work");
    assert.deepEqual(readdirSync(scratchPath("broken")), ["hero.glb", "hero_Rigged.glb"]);
});

test("wrong usage exits 2 and says what is wrong", () => {
    const mistakes = [
        [[], /Usage/],
        [["rigg"], /no command "rigg"\. Did you mean `sinew rig`/],
        [[person], /To rig it: sinew rig .*person\.glb/],
        [["--json", "rig"], /Flags come after the command/],
        [["rig", ""], /an empty name/],
        [["rig", person, "--rig", ""], /--rig needs a value/],
        [["rig", person, "--output", "x.glb"], /Did you mean -o\?/],
        [["rig", person, "--vrm-license", "x"], /Did you mean --vrm-licence\?/],
        [["rig", person, "--wings"], /no flag --wings\. See/],
        [["rig", person, "--vrm-author", "me"], /is for a \.vrm file, not \.glb/],
        [["rig", person, "--for", "vrm", "--vrm-allow", "all", "--vrm-allow", "violent"], /not "all"/],
        [["convert", person, "out.glb"], /named with -o/],
        [["rig"], /needs MODEL/],
        [["rig", person, "--spin", "2"], /no flag --spin\. Did you mean --spine/],
        [["rig", person, "--spine", "two"], /whole number/],
        [["rig", person, "--spine"], /needs a value/],
        [["rig", person, "--faces", "+y", "--up", "y"], /cannot face along its up axis/],
        [["rig", person, animal, "-o", "both.glb"], /names a folder/],
    ];
    for (const [words, message] of mistakes) {
        const run = runSinew(...words);
        assert.deepEqual([run.code, run.out], [2, ""]);
        assert.match(run.err, message);
    }
});

test("a flag for the other template gets a warning, and an axis needs no plus sign", () => {
    const { faces, warnings } = sinew("rig", alone("idle"), "--tail", "3", "--faces", "z", "--up", "+y");
    assert.deepEqual([faces, warnings.map(({ code }) => code)], ["+z", ["flag-unused"]]);
});

test("the files are written although nobody reads the messages", async () => {
    const model = alone("piped");
    const child = spawn(buildPath("sinew"), ["rig", model]);
    child.stderr.destroy();
    assert.deepEqual(await once(child, "exit"), [0, null]);
    assert.deepEqual(readdirSync(scratchPath("piped")), ["hero.glb", "hero.sinew", "hero_Rigged.glb"]);
});

test("the example does the command's job through the public API", () => {
    const model = alone("example");
    const output = scratchPath("example/out.glb");
    assert.equal(runProgram(buildPath("example_rig"), [model, output]).code, 0);
    assert.deepEqual(jointNames(output), jointNames(rigged));
    assert.ok(existsSync(scratchPath("example/hero.sinew")));
    sinew("rig", model, "--fingers", "none");
    const saved = readFileSync(scratchPath("example/hero.sinew"), "utf8");
    assert.equal(runProgram(buildPath("example_rig"), [model, output]).code, 0);
    assert.equal(jointNames(output).length, 25);
    assert.equal(readFileSync(scratchPath("example/hero.sinew"), "utf8"), saved);
});
