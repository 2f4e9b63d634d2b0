// Other programs read what Sinew writes: FBX in three.js, Blender and assimp, and glTF in Godot.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Vector3 } from "three";
import { runBlender, withoutBlender } from "../support/blender.mjs";
import { runProgram, scratchPath, sourcePath } from "../support/sinew.mjs";
import { worldPositions } from "../support/three.mjs";
import { convert, makeCharacter, PICTURE } from "./character.mjs";
import { atPose, boxOf, gapBetween, loadModel } from "./engines.mjs";

const without = (program) =>
    spawnSync("sh", ["-c", `command -v ${program}`]).status !== 0 && `${program} is not installed`;
const { wild } = makeCharacter();
const PLACE = ["--height", "1.8", "--ground"];
const MOMENTS = [
    [0, 0.37],
    [1, 0.3],
    [1, 0.85],
];

/** For each preset, an FBX and the same export as glTF. Unreal's FBX is in centimetres. */
const exports = await Promise.all(
    Object.entries({ unity: 1, unreal: 100 }).map(async ([engine, unit]) => ({
        unit,
        fbx: convert(wild, `${engine}.fbx`, "--for", engine, ...PLACE).output,
        gltf: await loadModel(convert(wild, `${engine}.glb`, "--for", engine, ...PLACE).output),
    })),
);

/** `found` has the vertices at rest and at each of MOMENTS in metres, and the clips' lengths. */
function assertLikeGltf(context, found, gltf) {
    const box = boxOf(found.rest);
    assert.ok(Math.abs(box.min.y) < 1e-4 && Math.abs(box.max.y - 1.8) < 1e-4, `it spans ${box.min.y} to ${box.max.y}`);
    const gaps = MOMENTS.map(([clip, share], i) => gapBetween(atPose(gltf, clip, share), found.poses[i], 0.05) / 1.8);
    gaps.push(gapBetween(worldPositions(gltf.scene), found.rest, 0.05) / 1.8);
    context.diagnostic(`worst vertex: ${(100 * Math.max(...gaps)).toFixed(4)}% of the height`);
    assert.ok(Math.max(...gaps) < 0.001, `vertices are off by these shares of the height: ${gaps}`);
    for (const [i, clip] of gltf.animations.entries()) assert.ok(Math.abs(found.lengths[i] - clip.duration) < 1e-3);
}

function measure(model, unit) {
    const metres = (points) => points.map((point) => point.divideScalar(unit));
    return {
        rest: metres(worldPositions(model.scene)),
        poses: MOMENTS.map(([clip, share]) => metres(atPose(model, clip, share))),
        lengths: model.animations.map((clip) => clip.duration),
    };
}

test("three.js reads the FBX", async (context) => {
    for (const { fbx, gltf, unit } of exports) {
        const model = await loadModel(fbx);
        assertLikeGltf(context, measure(model, unit), gltf);
        assert.equal(model.scene.userData.unitScaleFactor, 100 / unit);
        assert.deepEqual(
            model.animations.map((clip) => clip.name),
            ["walk", "swerve"],
        );
        const body = model.scene.getObjectByName("Person");
        assert.deepEqual(Object.keys(body.morphTargetDictionary), ["Flex"]);
        assert.deepEqual(Buffer.from(await body.material.map.userData.blob.arrayBuffer()), PICTURE);
        const { position, uv, normal } = gltf.scene.getObjectByName("Person").geometry.attributes;
        const corner = gltf.scene.getObjectByName("Person").geometry.index.getX(0);
        const own = body.geometry.attributes;
        assert.ok(Math.abs(own.position.getY(0) / unit - position.getY(corner)) < 1e-5);
        assert.ok(
            Math.abs(1 - own.uv.getY(0) - uv.getY(corner)) + Math.abs(own.normal.getX(0) - normal.getX(corner)) < 1e-5,
        );
        assert.ok(model.scene.children.some((child) => child.isBone && /^root$/i.test(child.name)));
    }
});

const IN_BLENDER = `
def points():
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [item.evaluated_get(graph) for item in bpy.data.objects if item.type == "MESH"]
    places = [item.matrix_world @ vertex.co for item in meshes for vertex in item.data.vertices]
    return [(place.x, place.z, -place.y) for place in places]

def play(owner, clip):
    found = [action for action in bpy.data.actions if clip and action.name.startswith(owner.name + "|" + clip)]
    owner.animation_data_create().action = found[0] if found else None
    return found[0] if found else None

result = []
for path in given["paths"]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    armature = next(item for item in bpy.data.objects if item.type == "ARMATURE")
    keys, scene = bpy.data.objects["Person"].data.shape_keys, bpy.context.scene
    armature.data.pose_position = "REST"
    play(keys, None)
    keys.key_blocks["Flex"].value = 0
    found = {"rest": points(), "poses": [], "bones": len(armature.data.bones)}
    armature.data.pose_position = "POSE"
    found["lengths"] = [play(armature, clip).frame_range[1] / scene.render.fps for clip in given["clips"]]
    for clip, share in given["moments"]:
        play(keys, given["clips"][clip])
        frame = share * play(armature, given["clips"][clip]).frame_range[1]
        scene.frame_set(int(frame), subframe=frame % 1)
        found["poses"].append(points())
    found["pictures"] = [(image.name, list(image.size), bool(image.packed_file)) for image in bpy.data.images]
    result.append(found)
`;

test("Blender reads the FBX", { skip: withoutBlender }, (context) => {
    const given = { paths: exports.map(({ fbx }) => fbx), clips: ["walk", "swerve"], moments: MOMENTS };
    const vectors = (rows) => rows.map((row) => new Vector3(...row));
    for (const [i, found] of runBlender(IN_BLENDER, given).entries()) {
        assertLikeGltf(
            context,
            { ...found, rest: vectors(found.rest), poses: found.poses.map(vectors) },
            exports[i].gltf,
        );
        assert.equal(found.bones, exports[i].gltf.scene.getObjectByName("Person").skeleton.bones.length);
        assert.deepEqual(found.pictures, [["skin_0.png", [2, 2], true]]);
    }
});

test("assimp reads the FBX", { skip: without("assimp") }, async (context) => {
    for (const { fbx, gltf } of exports) {
        const info = runProgram("assimp", ["info", fbx, "--raw"]);
        assert.equal(info.code, 0, info.out + info.err);
        assert.match(info.out, /Animations:\s+2\n.*Textures \(embed.\):\s+1\n/s);
        // Sinew's own import is assimp's reader, whose glTF writer loses morph clips.
        assertLikeGltf(context, measure(await loadModel(convert(fbx, "back.glb").output), 1), gltf);
    }
});

test("Godot imports the glTF, with its skeleton and clips", { skip: without("godot3-server") }, async () => {
    const [project, home] = [scratchPath("godot"), scratchPath("godot_home")];
    for (const folder of [project, home]) mkdirSync(folder);
    writeFileSync(`${project}/project.godot`, "config_version=4\n");
    copyFileSync(sourcePath("tests/export/godot.gd"), `${project}/describe.gd`);
    convert(wild, "godot/model.glb", "--for", "godot", "--triangles", "2000", ...PLACE);
    const env = { ...process.env, XDG_CONFIG_HOME: home, XDG_DATA_HOME: home, XDG_CACHE_HOME: home };
    const editor = spawn("godot3-server", ["--path", project, "--editor"], { env, stdio: "ignore" });
    const ended = once(editor, "exit");
    const imported = () =>
        existsSync(`${project}/.import`) &&
        readdirSync(`${project}/.import`).some((name) => /^model\.glb.*\.md5$/.test(name)) &&
        existsSync(`${project}/model.glb.import`) &&
        readFileSync(`${project}/model.glb.import`, "utf8").includes("[params]");
    for (let waited = 0; !imported() && editor.exitCode === null && waited < 180_000; waited += 100)
        await setTimeout(100);
    editor.kill("SIGKILL"); // it does not quit by itself
    await ended;
    assert.doesNotMatch(readFileSync(`${project}/model.glb.import`, "utf8"), /valid=false/);
    const run = runProgram("godot3-server", ["--path", project, "--script", "describe.gd"], { env, timeout: 40_000 });
    const { bones, clips, meshes } = JSON.parse(run.out.match(/^FOUND (.*)$/m)?.[1] ?? assert.fail(run.out + run.err));
    assert.equal(Object.keys(bones).length, 66);
    assert.deepEqual(
        Object.keys(bones)
            .filter((name) => bones[name] < 0)
            .map((name) => name.toLowerCase()),
        ["root"],
    );
    assert.deepEqual([clips["walk-loop"].loops, clips.swerve.loops, clips.swerve.length], [true, false, 2]);
    assert.ok(clips["walk-loop"].tracks > 10);
    assert.ok(Math.abs(meshes.Person.low) < 1e-3 && Math.abs(meshes.Person.high - 1.8) < 1e-3); // morph target and all
    assert.equal(meshes.Person.morphs, 1);
});
