// Size, place, root motion, levels of detail, presets and `sinew pose`, judged by three.js and the Khronos validator.
import assert from "node:assert/strict";
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { VRMHumanBoneList, VRMLoaderPlugin } from "@pixiv/three-vrm";
import { Quaternion, Vector3 } from "three";
import { BVHLoader } from "three/examples/jsm/loaders/BVHLoader.js";
import { openGlb } from "../formats/files.mjs";
import { assertValidGltf, readGltfJson } from "../support/gltf.mjs";
import { runSinew, scratchPath, sinew } from "../support/sinew.mjs";
import { loadInThree, worldPositions } from "../support/three.mjs";
import { addFloats, convert, makeAnimal, makeCharacter, readRows, variant } from "./character.mjs";
import { atPose, boxOf, gapBetween, loadModel, placeOf } from "./engines.mjs";

const { tidy, wild, still } = makeCharacter();
const animal = makeAnimal();
const source = await loadModel(convert(tidy, "tidy.glb").output);
const [WALK, SWERVE] = [0, 1];
const MOMENTS = [
    [WALK, 0.37],
    [SWERVE, 0.3],
    [SWERVE, 1],
];

const near = (value, expected, slack, what = "") =>
    assert.ok(Math.abs(value - expected) <= slack, `${what} is ${value}, not within ${slack} of ${expected}`);
const codes = (report) => report.warnings.map((warning) => warning.code);
const worstGap = (a, b) => Math.max(...a.map((point, i) => point.distanceTo(b[i])));
const direction = (model, from, to) => placeOf(model, to).sub(placeOf(model, from)).normalize();

async function checked(...words) {
    const report = convert(...words);
    await assertValidGltf(report.output);
    return { ...(await loadModel(report.output)), report, json: readGltfJson(report.output) };
}

/** Vertices may come in another order, as nodes do. */
function assertSameMotion(model, slack, map = (point) => point) {
    for (const [clip, share] of MOMENTS) {
        near(model.animations[clip].duration, source.animations[clip].duration, 1e-5, "the length");
        near(gapBetween(atPose(source, clip, share).map(map), atPose(model, clip, share), 0.05), 0, slack, "a vertex");
    }
}

function weightOn(model, name) {
    let sum = 0;
    model.scene.traverse(({ skeleton, geometry }) => {
        const joint = skeleton?.bones.findIndex((bone) => bone.name === name);
        assert.notEqual(joint, -1, `${name} is in the skin`);
        for (const [i, index] of skeleton ? geometry.attributes.skinIndex.array.entries() : [])
            sum += index === joint ? geometry.attributes.skinWeight.array[i] : 0;
    });
    return sum;
}

test("an armature that is scaled and turned ends up sized, grounded and facing forward, clips and prop included", async () => {
    const model = await checked(wild, "placed.glb", "--height", "1.8", "--ground", "--forward");
    const [box, old] = [boxOf(worldPositions(model.scene)), boxOf(worldPositions(source.scene))];
    near(box.min.y, 0, 1e-5, "the floor");
    near(box.max.y, 1.8, 1e-5, "the height");
    const middle = placeOf(model, "LeftUpLeg").lerp(placeOf(model, "RightUpLeg"), 0.5);
    near(Math.hypot(middle.x, middle.z), 0, 1e-5, "the middle");
    const factor = 1.8 / (old.max.y - old.min.y);
    assertSameMotion(model, 2e-4, (point) => point.sub(old.min).multiplyScalar(factor).add(box.min));
    for (const node of model.json.nodes) assert.deepEqual([node.scale, node.matrix], [undefined, undefined], node.name);
    for (const name of ["Import", "Armature", "Person"])
        assert.equal(model.json.nodes.find((node) => node.name === name).rotation, undefined);
    assert.deepEqual(codes(model.report), []);
});

test("each flag does its own part alone, and an odd size gets a hint", async () => {
    const model = await checked(wild, "grounded.glb", "--ground");
    const box = boxOf(worldPositions(model.scene));
    near(box.min.z, 0, 1e-4, "the floor of a model with Z up");
    near(box.max.z, 17, 1, "the height");
    assert.deepEqual(codes(model.report), ["odd-size"]);
    assert.deepEqual(codes(convert(tidy, "plain.glb")), []);
    const kept = model.json.animations[SWERVE].samplers.map((sampler) => sampler.interpolation);
    assert.ok(kept.includes("CUBICSPLINE") && kept.includes("STEP"));
});

test("--forward guesses the front of a still model", async () => {
    const turned = variant(still, "turned.gltf", (gltf) => Object.assign(gltf.nodes[0], { rotation: [0, 1, 0, 0] }));
    const [model, right] = [await checked(turned, "front.glb", "--forward"), await checked(still, "still.glb")];
    near(worstGap(worldPositions(model.scene), worldPositions(right.scene)), 0, 1e-5);
});

test("the root takes travel and turning, stays on the floor, and moves no vertex", async () => {
    const model = await checked(tidy, "rooted.glb", "--root");
    assertSameMotion(model, 5e-4);
    assert.equal(model.scene.getObjectByName("Hips").parent.name, "Root");
    assert.equal(weightOn(model, "Root"), 0);
    const root = model.scene.getObjectByName("Root");
    const start = placeOf(model, "Root");
    near(start.y, boxOf(worldPositions(model.scene)).min.y, 1e-5, "the root's height");
    atPose(model, SWERVE, 1, () => {
        near(
            placeOf(model, "Root")
                .sub(start)
                .distanceTo(new Vector3(0.6, 0, 0.8)),
            0,
            1e-4,
            "the travel",
        );
        near(root.getWorldDirection(new Vector3()).x, 1, 1e-4, "the turn");
    });
    const stride = atPose(model, WALK, 1, () => placeOf(model, "Root").distanceTo(start));
    assert.ok(stride > 0.8);
    near(
        atPose(model, WALK, 0.25, () => placeOf(model, "Root").x),
        start.x,
        1e-4,
        "the root's sway",
    );
    const [walk, swerve] = model.report.root_motion;
    near(walk.ground_speed, stride / model.animations[WALK].duration, 1e-3);
    assert.equal(swerve.name, "swerve");
    near(swerve.ground_speed, 0.5, 1e-3);
    const again = await checked(model.report.output, "rooted_twice.glb", "--root");
    assert.equal(again.json.nodes.length, model.json.nodes.length);
    assertSameMotion(again, 5e-4);
});

test("hips that swing widely leave the root still, and a way there and back moves it", async () => {
    const swinging = variant(tidy, "swinging.gltf", (gltf, find) => {
        const [node, [x, y, z]] = [find("Hips"), gltf.nodes[find("Hips")].translation];
        const clip = (path, type, times, values) => ({
            channels: [{ sampler: 0, target: { node, path } }],
            samplers: [{ input: addFloats(gltf, "SCALAR", times), output: addFloats(gltf, type, values) }],
        });
        const turns = [0.3, -0.3, 0.3].flatMap((half) => [0, Math.sin(half), 0, Math.cos(half)]);
        gltf.animations = [
            clip("rotation", "VEC4", [0, 0.35, 0.7], turns),
            clip("translation", "VEC3", [0, 4, 8], [x, y, z, x, y, z + 4, x, y, z]),
        ];
    });
    const model = await checked(swinging, "swung.glb", "--root");
    const root = model.scene.getObjectByName("Root");
    near(
        atPose(model, 0, 0.5, () => root.getWorldDirection(new Vector3()).z),
        1,
        1e-6,
        "the root's turn",
    );
    near(
        atPose(model, 1, 0.5, () => placeOf(model, "Root").z),
        4,
        0.6,
        "the root's place",
    );
    near(model.report.root_motion[1].ground_speed, 1, 0.15);
});

test("an animal's root is Ground", async () => {
    const model = await checked(animal, "animal.glb", "--for", "godot");
    assert.equal(model.scene.getObjectByName("Root").parent.name, "Ground");
    assert.equal(model.animations[0].name, "trot-loop");
    assert.ok(model.report.root_motion[0].ground_speed > 0.5);
});

test("levels halve the triangles, and keep skin, UVs, morph targets and their clips", async () => {
    const model = await checked(tidy, "levels.glb", "--triangles", "2000", "--lods", "3");
    assert.ok(model.report.triangles <= 2000 && model.report.triangles > 1990);
    const whole = atPose(source, SWERVE, 1, () => worldPositions(source.scene.getObjectByName("Person")));
    for (const [level, most] of [2000, 1000, 500].entries()) {
        const mesh = model.scene.getObjectByName(`Person_LOD${level}`);
        near(mesh.geometry.index.count / 3, most - 10, 10, "the triangles");
        assert.ok(mesh.geometry.attributes.uv && model.scene.getObjectByName(`Sword_LOD${level}`));
        for (const point of atPose(model, SWERVE, 1, () => worldPositions(mesh)))
            assert.ok(whole.some((other) => other.distanceToSquared(point) < 1e-10));
    }
    const fewer = await checked(model.report.output, "relevelled.glb", "--lods", "2");
    assert.deepEqual(codes(fewer.report), ["levels-replaced"]);
    assert.deepEqual(fewer.json.meshes.map((mesh) => mesh.name).sort(), [
        "Person_LOD0",
        "Person_LOD1",
        "Sword_LOD0",
        "Sword_LOD1",
    ]);
});

test("a model that comes with levels is rigged by its finest, and the others follow it", async () => {
    const [alone, levelled] = [scratchPath("alone.glb"), scratchPath("levelled.glb")];
    const markers = sinew("rig", still, "-o", alone).markers;
    assert.deepEqual(sinew("rig", convert(still, "lods.glb", "--lods", "3").output, "-o", levelled).markers, markers);
    const posed = await loadModel(sinew("pose", levelled, "--clip", "run", "--time", "0.2").output);
    const finest = worldPositions(posed.scene.getObjectByName("Person_LOD0"));
    for (const point of worldPositions(posed.scene.getObjectByName("Person_LOD2")))
        near(Math.min(...finest.map((other) => other.distanceTo(point))), 0, 0.005, "a coarse vertex");
});

test("godot: its profile's names, a root, a T-pose, and loops by name", async () => {
    const model = await checked(tidy, "godot.glb", "--for", "godot");
    assert.deepEqual(
        model.animations.map((clip) => clip.name),
        ["walk-loop", "swerve"],
    );
    assert.equal(model.scene.getObjectByName("LeftThumbMetacarpal").parent.name, "LeftHand");
    assert.equal(model.scene.getObjectByName("Hips").parent.name, "Root");
    near(direction(model, "LeftUpperArm", "LeftLowerArm").x, 1, 1e-3);
    near(direction(model, "RightLowerArm", "RightHand").x, -1, 1e-3);
    assertSameMotion(model, 0.012);
});

test("unreal: the mannequin's names, an A-pose, driven twist bones, and IK bones that follow", async () => {
    const level = convert(tidy, "level.glb", "--rest", "t").output;
    const model = await checked(level, "unreal.glb", "--for", "unreal");
    const parents = {
        pelvis: "root",
        spine_03: "spine_02",
        lowerarm_twist_01_l: "lowerarm_l",
        ik_hand_l: "ik_hand_gun",
    };
    for (const [name, parent] of Object.entries(parents))
        assert.equal(model.scene.getObjectByName(name).parent.name, parent);
    near(direction(model, "upperarm_l", "lowerarm_l").y, -Math.SQRT1_2, 1e-3);
    const fromWrist = (name) => placeOf(model, name).distanceTo(placeOf(model, "hand_l"));
    assert.ok(fromWrist("lowerarm_twist_01_l") < fromWrist("lowerarm_twist_02_l"));
    assert.ok(weightOn(model, "lowerarm_twist_01_l") > 1);
    assert.ok(model.animations[WALK].tracks.some((track) => track.name.startsWith("thigh_twist_01_l")));
    const followed = {
        ik_foot_l: "foot_l",
        ik_foot_r: "foot_r",
        ik_hand_l: "hand_l",
        ik_hand_r: "hand_r",
        ik_hand_gun: "hand_r",
    };
    const turnOf = (name) => model.scene.getObjectByName(name).getWorldQuaternion(new Quaternion());
    for (const [target, bone] of Object.entries(followed)) {
        assert.equal(weightOn(model, target), 0);
        for (const [clip, share] of MOMENTS)
            atPose(model, clip, share, () => {
                near(placeOf(model, target).distanceTo(placeOf(model, bone)), 0, 3e-3, target);
                near(turnOf(target).angleTo(turnOf(bone)), 0, 0.01, target);
            });
    }
    assertSameMotion(model, 0.02);
});

test("a VRM loads in three-vrm with a full humanoid in a T-pose, and the terms that were given", async () => {
    const flags = [
        "--vrm-author",
        'Zoë "Z"',
        "--vrm-title",
        "Hero",
        "--vrm-commercial",
        "corporate",
        "--vrm-redistribute",
        "--vrm-allow",
        "political",
    ];
    const { output } = convert(wild, "hero.vrm", "--for", "vrm", "--height", "1.6", ...flags);
    await assertValidGltf(output);
    const { vrm } = (await loadInThree(output, [(parser) => new VRMLoaderPlugin(parser)])).userData;
    const missing = VRMHumanBoneList.filter((name) => !vrm.humanoid.getRawBoneNode(name));
    assert.deepEqual(missing.sort(), ["jaw", "leftEye", "rightEye"]);
    const place = (name) => vrm.humanoid.getRawBoneNode(name).getWorldPosition(new Vector3());
    near(place("leftHand").sub(place("leftUpperArm")).normalize().x, 1, 1e-3);
    assert.ok(place("leftToes").z > place("leftFoot").z);
    near(boxOf(worldPositions(vrm.scene)).min.y, 0, 1e-5);
    const { metaVersion, name, authors, commercialUsage, allowRedistribution, modification } = vrm.meta;
    assert.deepEqual(
        [metaVersion, name, authors, commercialUsage, allowRedistribution, modification],
        ["1", "Hero", ['Zoë "Z"'], "corporation", true, "prohibited"],
    );
    assert.deepEqual([vrm.meta.allowPoliticalOrReligiousUsage, vrm.meta.allowAntisocialOrHateUsage], [true, false]);
    assert.ok(vrm.expressionManager.getExpression("Flex"));
});

test("VRM 0.x becomes 1.0, with its author, expressions and springs", async () => {
    const old = variant(tidy, "old.gltf", (gltf, find) => {
        gltf.nodes[find("Armature")].rotation = [0, 1, 0, 0];
        gltf.extensionsUsed = ["VRM"];
        const sphere = { offset: { x: 0, y: 0.1, z: 0.05 }, radius: 0.1 };
        const VRM = {
            meta: { author: "Old", allowedUserName: "Everyone" },
            blendShapeMaster: { blendShapeGroups: [{ presetName: "joy", binds: [{ mesh: 0, index: 0, weight: 50 }] }] },
            secondaryAnimation: {
                boneGroups: [{ bones: [find("LeftHandPinky1")], stiffiness: 2, colliderGroups: [0], center: -1 }],
                colliderGroups: [{ node: find("Head"), colliders: [sphere] }],
            },
            materialProperties: [{ shader: "VRM/MToon", vectorProperties: { _ShadeColor: [1, 0, 0, 1] } }],
        };
        gltf.extensions = { VRM };
    });
    const report = convert(old, "new.vrm", "--height", "3.4");
    assert.deepEqual(codes(report), ["vrm-upgraded"]);
    const { vrm } = (await loadInThree(report.output, [(parser) => new VRMLoaderPlugin(parser)])).userData;
    assert.deepEqual([vrm.meta.authors, vrm.meta.avatarPermission], [["Old"], "everyone"]);
    assert.equal(vrm.expressionManager.getExpression("happy").binds[0].weight, 0.5);
    assert.deepEqual(
        [...vrm.springBoneManager.joints].map((joint) => joint.settings.stiffness),
        [2, 2, 2],
    );
    near(vrm.springBoneManager.colliders[0].shape.radius, 0.2, 0.01);
    assert.deepEqual(vrm.materials[0].shadeColorFactor.toArray(), [1, 0, 0]);
    assert.ok(vrm.humanoid.getRawBoneNode("leftHand").getWorldPosition(new Vector3()).x > 1);
});

test("what cannot be met gets a clear error, and no file", () => {
    const output = scratchPath("refused.vrm");
    const cases = [
        [[animal, "--for", "vrm"], 1, /VRM is a format for humanoids, and this is a four-legged animal/],
        [[still], 1, /no skeleton. Rig it first/],
        [[tidy, "--lods", "2"], 1, /no levels of detail/],
        [[tidy, "--for", "unreal5"], 2, /--for takes godot\|unity/],
        [[tidy, "--height", "0"], 2, /--height takes a number/],
        [[tidy, "--vrm-modify", "maybe"], 2, /--vrm-modify takes/],
    ];
    for (const [words, code, message] of cases) {
        const run = runSinew("convert", ...words, "-o", output);
        assert.equal(run.code, code);
        assert.match(run.err, message);
        assert.ok(!existsSync(output));
    }
});

test("BVH holds the chosen clip, in the preset's units", () => {
    const { output } = convert(tidy, "swerve.bvh", "--bvh-clip", "swerve", "--for", "unreal");
    const { skeleton, clip } = new BVHLoader().parse(readFileSync(output, "utf8"));
    near(clip.duration, 2, 1e-3);
    assert.ok(skeleton.getBoneByName("pelvis").position.y > 70);
    const travel = clip.tracks.find((track) => track.name === "root.position").values;
    near(travel.at(-3) - travel[0], 60, 0.01);
    assert.match(runSinew("convert", tidy, "-o", output, "--bvh-clip", "swim").err, /Its clips are "walk", "swerve"/);
});

test("rig and its batches take the preset's file ending", () => {
    const [folder, out] = [scratchPath("batch"), scratchPath("out")];
    mkdirSync(folder);
    copyFileSync(still, `${folder}/a.gltf`);
    sinew("rig", folder, "-o", `${out}/`, "--for", "unity");
    assert.deepEqual(readdirSync(out), ["a_Rigged.fbx"]);
    assert.ok(sinew("rig", folder, "-o", `${out}/`, "--for", "unity", "--skip-existing").skipped);
    assert.equal(sinew("rig", `${folder}/a.gltf`, "--for", "vrm").output, `${folder}/a_Rigged.vrm`);
});

test("pose writes what three.js shows at that moment, morph target and held prop included", async () => {
    const moving = await loadModel(convert(wild, "wild.glb").output);
    const { output } = sinew("pose", wild, "--clip", "swerve", "--time", "1.5", "-o", scratchPath("posed.glb"));
    await assertValidGltf(output);
    const json = readGltfJson(output);
    assert.deepEqual([json.skins, json.animations], [undefined, undefined]);
    assert.ok(!json.nodes.some((node) => node.name === "LeftHand"));
    near(gapBetween(worldPositions((await loadModel(output)).scene), atPose(moving, SWERVE, 0.75), 0.5), 0, 3e-3);
});

test("pose turns normals and tangents with the bone, and can preserve volume", () => {
    const posed = (name, ...flags) => {
        const gltf = readGltfJson(sinew("pose", tidy, ...flags, "-o", scratchPath(name)).output);
        const { attributes } = gltf.meshes[0].primitives[0];
        return Object.fromEntries(
            ["POSITION", "NORMAL", "TANGENT"].map((key) => [key, readRows(gltf, attributes[key])]),
        );
    };
    const [rest, turned] = [posed("rest.gltf"), posed("turned.gltf", "--turn", "hips=90,90,0")];
    const axes = source.scene.getObjectByName("Hips").getWorldQuaternion(new Quaternion());
    const turn = axes
        .clone()
        .multiply(new Quaternion(0.5, 0.5, -0.5, 0.5))
        .multiply(axes.clone().invert());
    for (const key of ["NORMAL", "TANGENT"])
        for (const [i, [x, y, z, w]] of rest[key].entries()) {
            near(new Vector3(x, y, z).applyQuaternion(turn).distanceTo(new Vector3(...turned[key][i])), 0, 1e-3, key);
            assert.equal(turned[key][i][3], w);
        }
    const twist = ["--turn", "LeftForeArm=0,170,0"];
    const [linear, dual] = [posed("linear.gltf", ...twist), posed("dual.gltf", ...twist, "--preserve-volume")];
    const elbow = placeOf(source, "LeftForeArm");
    const girth = ({ POSITION }) => Math.min(...POSITION.map((row) => new Vector3(...row).distanceTo(elbow)));
    near(girth(dual), girth(rest), 1e-3, "the elbow's radius");
    assert.ok(girth(linear) < 0.6 * girth(rest));
    assert.match(runSinew("pose", tidy, "--turn", "Tail=0,0,1").err, /no bone named "Tail". Choose among .*Hips/);
    assert.equal(runSinew("pose", tidy, "--turn", "Hips=1,2").code, 2);
    assert.match(runSinew("pose", still).err, /no skeleton to pose/);
});

test("nodes that share a name get their own in FBX, where the bone keeps it", async () => {
    const twins = variant(tidy, "twins.gltf", (gltf, find) => {
        for (const name of ["Person", "Sword", "LeftLeg"]) gltf.nodes[find(name)].name = "Head";
        gltf.nodes[find("RightLeg")].name = "Head_2";
    });
    const model = await checked(convert(twins, "twins.fbx").output, "twins.glb");
    const heads = model.json.nodes.filter((node) => node.name?.startsWith("Head") && node.name !== "HeadTop_End");
    assert.deepEqual(heads.map((node) => node.name).sort(), ["Head", "Head_2", "Head_3", "Head_4", "Head_5"]);
    near(placeOf(model, "Head").distanceTo(placeOf(source, "Head")), 0, 1e-4, "the head bone");
    near(placeOf(model, "Head_2").distanceTo(placeOf(source, "RightLeg")), 0, 1e-4, "the bone that was Head_2");
    near(gapBetween(atPose(source, WALK, 0.37), atPose(model, WALK, 0.37), 0.05), 0, 2e-3, "a vertex");
});

test("fit gives the new skeleton to every scene that shows the mesh", async () => {
    const twice = variant(tidy, "twice.gltf", (gltf) => gltf.scenes.push(gltf.scenes[0]));
    const { output } = sinew("fit", twice, "--skeleton", tidy);
    const [first, second] = readGltfJson(output).scenes.map((scene) => scene.nodes.sort());
    assert.deepEqual(second, first);
    await assertValidGltf(output);
});

test("a new root stands in every scene that showed the skeleton", async () => {
    const loose = variant(tidy, "loose.gltf", (gltf, find) => {
        const nodes = [find("Hips"), find("Person")];
        gltf.nodes[find("Armature")] = { name: "Spare" };
        for (const skin of gltf.skins) delete skin.skeleton;
        gltf.scenes = [{ nodes }, { nodes }];
    });
    const { output } = convert(loose, "rooted.glb", "--root");
    const [first, second] = readGltfJson(output).scenes.map((scene) => scene.nodes.sort());
    assert.deepEqual(second, first);
    await assertValidGltf(output);
});

test("BVH holds the chosen clip though one before it goes with an old level of detail", () => {
    const levels = variant(convert(tidy, "levels.gltf", "--lods", "2").output, "level_clip.gltf", (gltf, find) => {
        const swell = gltf.animations[SWERVE].channels.find(({ target }) => target.node === find("Person_LOD1"));
        const samplers = [gltf.animations[SWERVE].samplers[swell.sampler]];
        gltf.animations.unshift({ name: "swell", samplers, channels: [{ ...swell, sampler: 0 }] });
    });
    const { output } = convert(levels, "walk.bvh", "--bvh-clip", "walk", "--lods", "1");
    near(new BVHLoader().parse(readFileSync(output, "utf8")).clip.duration, source.animations[WALK].duration, 0.02);
});

test("a preview and a soft body are of the finest level alone", () => {
    const made = (name, ...flags) => {
        const { output } = convert(still, `${name}.glb`, ...flags);
        const soft = sinew("soft", output, "--seconds", "0", "--tets", "200", "--detail").output;
        return [sinew("info", soft).triangles, readFileSync(sinew("preview", output, "--size", "64").output)];
    };
    const [one, three] = [made("one", "--lods", "1"), made("three", "--lods", "3")];
    assert.equal(three[0], one[0]);
    assert.ok(three[1].equals(one[1]), "the pictures differ");
});

test("animating again for Godot replaces the loop that was marked before", () => {
    const again = sinew("animate", convert(tidy, "marked.glb", "--for", "godot").output, "walk", "--for", "godot");
    assert.deepEqual(
        readGltfJson(again.output).animations.map((clip) => clip.name),
        ["swerve", "walk-loop"],
    );
    assert.deepEqual(codes(again), ["clip-replaced"]);
});

test("pose finds a clip in any letter case, and the model's own before a built-in one", () => {
    const posed = (model, clip) => readFileSync(sinew("pose", model, "--clip", clip, "--time", "0.5").output);
    const renamed = variant(tidy, "renamed.gltf", (gltf) => Object.assign(gltf.animations[SWERVE], { name: "Run" }));
    assert.ok(posed(renamed, "run").equals(posed(tidy, "swerve")));
    assert.ok(posed(tidy, "Jump").equals(posed(tidy, "jump")));
});

test("collapsed triangles do not keep a mesh from being reduced", () => {
    const lines = [];
    const at = (x, y) => 21 * y + x + 1;
    for (let i = 0; i < 21 * 21; i++) lines.push(`v ${i % 21} ${Math.floor(i / 21)} ${Math.sin(i)}`);
    for (let i = 0; i < 20 * 20; i++) {
        const [x, y] = [i % 20, Math.floor(i / 20)];
        lines.push(`f ${at(x, y)} ${at(x + 1, y)} ${at(x + 1, y + 1)} ${at(x, y + 1)}`);
        lines.push(`f ${at(x, y)} ${at(x, y)} ${at(y, x + 1)}`, `f ${at(x, y)} ${at(y + 1, x)} ${at(y + 1, x)}`);
    }
    writeFileSync(scratchPath("stitched.obj"), `${lines.join("\n")}\n`);
    const report = convert(scratchPath("stitched.obj"), "stitched.glb", "--triangles", "200");
    assert.deepEqual(report.warnings, []);
    near(report.triangles, 190, 10, "the count");
});

test("--forward leaves what is no character as it lies, and says so", () => {
    const corners = ["0 0 0", "9 0 0", "0 1 0", "0 0 0.5"].map((place) => `v ${place}\n`);
    writeFileSync(scratchPath("spike.obj"), `${corners.join("")}f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n`);
    const report = convert(scratchPath("spike.obj"), "spike.glb", "--forward");
    assert.deepEqual([codes(report), sinew("info", report.output).high], [["facing-unknown"], [9, 1, 0.5]]);
});

test("an uneven scale above the bones gets a warning wherever clips lose it", () => {
    const stretched = variant(tidy, "stretched.gltf", (gltf, find) => {
        gltf.nodes[find("Armature")].scale = [1, 1.2, 1];
    });
    const { warnings } = convert(stretched, "stretched.fbx");
    assert.deepEqual(codes({ warnings }), ["uneven-scale"]);
    assert.match(warnings[0].text, /"Armature"/);
    assert.deepEqual(codes(convert(stretched, "stretched.bvh", "--bvh-clip", "walk")), ["uneven-scale"]);
    assert.deepEqual(codes(convert(stretched, "stretched.glb")), []);
});

test("VRM hangs IK feet from their legs and adds missing hands, and clips play as before", async () => {
    const level = convert(tidy, "level.gltf", "--rest", "t", "--ground").output;
    const loose = variant(level, "loose.gltf", (gltf, find) => {
        const [foot, hand] = [find("LeftFoot"), find("RightHand")];
        gltf.nodes[find("LeftLeg")].children = undefined;
        gltf.nodes[find("Armature")].children.push(foot);
        gltf.nodes[foot].translation = placeOf(source, "LeftFoot").toArray();
        // The right arm ends at its forearm.
        const gone = [hand];
        for (const node of gone) gone.push(...(gltf.nodes[node].children ?? []));
        gltf.nodes[find("RightForeArm")].children = undefined;
        gltf.skins[0].joints = gltf.skins[0].joints.map((node) => (gone.includes(node) ? find("RightForeArm") : node));
        for (const node of gone) gltf.nodes[node] = {};
    });
    const before = await loadModel(convert(loose, "loose.glb", "--rest", "t", "--ground", "--forward").output);
    const report = convert(loose, "mended.vrm", "--vrm-author", "Me");
    assert.deepEqual(codes(report), ["vrm-bones", "vrm-bones"]);
    const after = await loadInThree(report.output, [(parser) => new VRMLoaderPlugin(parser)]);
    const { humanoid } = after.userData.vrm;
    assert.equal(humanoid.getRawBoneNode("leftFoot").parent, humanoid.getRawBoneNode("leftLowerLeg"));
    assert.equal(humanoid.getRawBoneNode("rightHand").parent, humanoid.getRawBoneNode("rightLowerArm"));
    near(direction(after, "RightForeArm", "RightHand").x, -1, 1e-3);
    for (const moment of MOMENTS) {
        const [was, is] = [before, after].map((model) => atPose(model, ...moment, () => placeOf(model, "LeftToeBase")));
        near(was.distanceTo(is), 0, 1e-3, "the toe");
    }
});

test("a mesh with a UV island for each face is reduced, and no triangle spans two islands", () => {
    const [side, lines] = [30, []];
    const at = (x, y) => (side + 1) * y + x + 1;
    for (let y = 0; y <= side; y++) for (let x = 0; x <= side; x++) lines.push(`v ${x} ${y} ${Math.sin(x / 5)}`);
    for (let i = 0; i < side * side; i++) {
        const [x, y] = [i % side, Math.floor(i / side)];
        const corners = [0, 1, 3, 2].map((k) => [x + (k & 1), y + (k >> 1)]);
        lines.push(...corners.map(([u, v]) => `vt ${x + (u - x) / 2} ${1 - y - (v - y) / 2}`));
        lines.push(`f ${corners.map((corner, k) => `${at(...corner)}/${k - 4}`).join(" ")}`);
    }
    writeFileSync(scratchPath("islands.obj"), `${lines.join("\n")}\n`);
    const report = convert(scratchPath("islands.obj"), "islands.glb", "--triangles", "200");
    assert.deepEqual(codes(report), ["seams-crossed"]);
    near(report.triangles, 195, 5, "the count");
    const glb = openGlb(report.output);
    const [points, uvs] = [glb.attribute("POSITION"), glb.attribute("TEXCOORD_0")];
    const indices = glb.rows(glb.meshes[0].primitives[0].indices);
    for (let i = 0; i < indices.length; i += 3) {
        const corners = indices.slice(i, i + 3);
        assert.equal(new Set(corners.map((k) => uvs[k].map(Math.floor).join())).size, 1);
        for (const axis of [0, 1]) {
            const middle = corners.reduce((sum, k) => sum + points[k][axis] / 3, 0);
            near(Math.floor(uvs[corners[0]][axis]) + 0.5, middle, 0.75, "the island's place");
        }
    }
});

test("a VRM's own humanoid map outranks the names of its bones, in both versions", () => {
    const first = convert(tidy, "first.vrm").output;
    const { extensions } = readGltfJson(first);
    const humanBones = Object.entries(extensions.VRMC_vrm.humanoid.humanBones);
    const text = convert(first, "first.gltf").output;
    for (const old of [false, true]) {
        let eye;
        const nameless = variant(text, "nameless.gltf", (gltf, find) => {
            eye = find("HeadTop_End");
            gltf.extensions.VRMC_vrm.humanoid.humanBones.leftEye = { node: eye };
            for (const [i, node] of gltf.nodes.entries()) node.name = `骨${i}`;
            if (!old) return;
            const oldName = (bone) =>
                bone.replace("ThumbProximal", "ThumbIntermediate").replace("Metacarpal", "Proximal");
            const listed = humanBones.map(([bone, { node }]) => ({ bone: oldName(bone), node }));
            gltf.extensions = { VRM: { humanoid: { humanBones: [...listed, { bone: "leftEye", node: eye }] } } };
            gltf.extensionsUsed = ["VRM"];
        });
        const map = readGltfJson(convert(nameless, "again.vrm").output).extensions.VRMC_vrm.humanoid.humanBones;
        assert.deepEqual(map, { ...Object.fromEntries(humanBones), leftEye: { node: eye } });
    }
});
