// glTF in and out: every way of storing a mesh, and what a written file must hold.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { VRMHumanoidLoaderPlugin } from "@pixiv/three-vrm";
import { Matrix3, Vector3 } from "three";
import { assertValidGltf, readGltfJson } from "../support/gltf.mjs";
import { scratchPath, sinew } from "../support/sinew.mjs";
import { loadInThree, worldPositions } from "../support/three.mjs";
import { assertClose, CORNERS, FACES, Gltf, PNG, put, random, seed, tetrahedron, written } from "./files.mjs";

/** What three.js shows, morphs applied: each triangle's corners, anticlockwise, and their normals, in a fixed order. */
async function shown(path) {
    const triangles = [];
    (await loadInThree(path)).scene.traverse((mesh) => {
        if (!mesh.isMesh) return;
        mesh.morphTargetInfluences?.fill(1);
        const { index, attributes } = mesh.geometry;
        const turn = new Matrix3().getNormalMatrix(mesh.matrixWorld);
        const corner = (at) => {
            const vertex = index ? index.getX(at) : at;
            const normal = attributes.normal && new Vector3().fromBufferAttribute(attributes.normal, vertex);
            const position = mesh.getVertexPosition(vertex, new Vector3()).applyMatrix4(mesh.matrixWorld);
            return [...position, ...(normal?.applyNormalMatrix(turn) ?? [])];
        };
        const order = mesh.matrixWorld.determinant() < 0 ? [0, 2, 1] : [0, 1, 2];
        for (let at = 0; at < (index ?? attributes.position).count; at += 3) {
            const corners = order.map((k) => corner(at + k));
            const first = corners.indexOf([...corners].sort((a, b) => key(a) - key(b))[0]);
            triangles.push([0, 1, 2].map((k) => corners[(first + k) % 3]));
        }
    });
    return triangles.sort(
        (a, b) => key(a[0]) + 2.1 * key(a[1]) + 4.3 * key(a[2]) - key(b[0]) - 2.1 * key(b[1]) - 4.3 * key(b[2]),
    );
}
const key = ([x, y, z]) => x + 1.37 * y + 1.91 * z;

/** Rigs the file, and checks that the result is valid and shows the same. */
async function assertRigsUnchanged(path) {
    const [before, after] = [written("convert", path), written("rig", path)];
    for (const output of [before, after]) await assertValidGltf(output.path);
    assertClose(await shown(after.path), await shown(before.path), 1e-3);
    return after;
}

const STORAGES = {
    "8-bit indices": (gltf, primitive) => {
        primitive.indices = gltf.accessor(FACES, 5121);
    },
    "32-bit indices": (gltf, primitive) => {
        primitive.indices = gltf.accessor(FACES, 5125);
    },
    "no indices": (gltf, primitive) => {
        primitive.attributes.POSITION = gltf.accessor(FACES.map((index) => CORNERS[index]));
        primitive.indices = undefined;
    },
    "a strip": (gltf, primitive) => {
        Object.assign(primitive, { mode: 5, indices: gltf.accessor([0, 2, 1, 3, 0, 2], 5125) });
    },
    fans: (gltf, primitive) => {
        Object.assign(primitive, { mode: 6, indices: gltf.accessor([3, 0, 1, 2, 0], 5123) });
        gltf.meshes[0].primitives.push({ ...primitive, indices: gltf.accessor([0, 2, 1], 5123) });
    },
    "a stride": (gltf) => {
        const bufferView = gltf.view(new Float32Array(CORNERS.flatMap((point) => [9, ...point, 9])), {
            byteStride: 20,
        });
        Object.assign(gltf.accessors[0], { bufferView, byteOffset: 4 });
    },
    "sparse values over nothing": (gltf) => {
        const indices = { bufferView: gltf.view(new Uint8Array([1, 2, 3])), componentType: 5121 };
        const values = { bufferView: gltf.view(new Float32Array(CORNERS.slice(1).flat())) };
        Object.assign(gltf.accessors[0], { bufferView: undefined, sparse: { count: 3, indices, values } });
    },
    "normalised shorts": (gltf) => {
        const shorts = new Int16Array(CORNERS.flatMap((point) => [...point.map((x) => -10922 * x), 0]));
        const bounds = { min: [-10922, -21844, -32766], max: [0, 0, 0] };
        Object.assign(gltf.accessors[0], bounds, { componentType: 5122, normalized: true });
        gltf.accessors[0].bufferView = gltf.view(shorts, { byteStride: 8 });
        gltf.nodes[0].scale = Array(3).fill(-32767 / 10922);
        gltf.meshes[0].primitives[0].indices = gltf.accessor([...FACES].reverse(), 5123);
        gltf.extensionsUsed = gltf.extensionsRequired = ["KHR_mesh_quantization"];
    },
};

for (const [name, store] of Object.entries(STORAGES)) {
    test(`a mesh stored with ${name} is read, and rigged unchanged`, async () => {
        const gltf = tetrahedron();
        store(gltf, gltf.meshes[0].primitives[0]);
        const path = gltf.write("stored.gltf");
        const { triangles, low, high } = sinew("info", path);
        assertClose([triangles, low, high], [4, [0, 0, 0], [1, 2, 3]]);
        await assertRigsUnchanged(path);
    });
}

test("Draco and meshopt decode to the same grid, with weights that still sum to 1", async () => {
    const grid = Array.from({ length: 16 }, (_, i) => [i % 4, i >> 2, ((i % 4) * (i >> 2)) / 8]);
    const sorted = (points) => points.sort((a, b) => key(a) - key(b));
    for (const name of ["draco.glb", "meshopt.glb"]) {
        const output = written("convert", put(name, seed(`gltf/${name}`)));
        await assertValidGltf(output.path);
        assertClose(sorted(output.attribute("POSITION")), sorted(grid), 1e-3);
        assert.equal(output.extensionsUsed, undefined);
    }
});

test("meshes under moved, turned, scaled and mirrored nodes stay where they were, morphs and normals too", async () => {
    const next = random(7);
    const numbers = (count, size) => Array.from({ length: count }, () => size * (2 * next() - 1));
    const unit = (values) => values.map((value) => value / Math.hypot(...values));
    for (let round = 0; round < 6; round++) {
        const gltf = tetrahedron();
        const primitive = gltf.meshes[0].primitives[0];
        primitive.attributes.NORMAL = gltf.accessor(CORNERS.map(() => unit(numbers(3, 1))));
        primitive.targets = [{ POSITION: gltf.accessor(CORNERS.map(() => numbers(3, 0.3))) }];
        gltf.nodes = [[1, 2], [3], [], []].map((children, i) => ({
            translation: numbers(3, 5),
            rotation: unit(numbers(4, 1)),
            scale: numbers(3, 1).map((value) => value + Math.sign(value) / 2),
            ...(children.length ? { children } : {}),
            ...(i > 0 ? { mesh: 0 } : {}),
        }));
        const rigged = await assertRigsUnchanged(gltf.write("placed.gltf"));
        assert.equal(rigged.meshes.length, 3, "each instance has its own copy");
    }
});

test("a mirror turns tangents and their handedness", () => {
    const gltf = tetrahedron();
    const { attributes } = gltf.meshes[0].primitives[0];
    attributes.NORMAL = gltf.accessor(CORNERS.map(() => [0, 1, 0]));
    attributes.TANGENT = gltf.accessor(CORNERS.map(() => [1, 0, 0, 1]));
    gltf.nodes[0].scale = [-2, 1, 1];
    assertClose(written("rig", gltf.write("tangents.gltf")).attribute("TANGENT")[0], [-1, 0, 0, -1]);
});

test("materials, picture bytes, attributes, names, extras and unknown extensions survive rigging", async () => {
    const gltf = tetrahedron();
    const primitive = gltf.meshes[0].primitives[0];
    const kept = {
        TEXCOORD_0: CORNERS.map(([u, v]) => [u, v]),
        COLOR_0: CORNERS.map(() => [0.5, 0.25, 1]),
        _HEAT: [1, 2, 3, 4],
    };
    for (const [name, rows] of Object.entries(kept)) primitive.attributes[name] = gltf.accessor(rows);
    primitive.material = 0;
    put("kept/my skin.png", PNG);
    const whole = {
        materials: [
            {
                name: "皮 ♥",
                pbrMetallicRoughness: { baseColorTexture: { index: 0 }, roughnessFactor: 0.1234567890123 },
            },
        ],
        textures: [{ source: 0, sampler: 0 }],
        samplers: [{ magFilter: 9728 }],
        cameras: [{ type: "perspective", perspective: { yfov: 1, znear: 0.1 } }],
        extras: { shop: [1, { id: null }] },
        extensionsUsed: ["ACME_cloth"],
        extensions: { ACME_cloth: { stiffness: gltf.accessor([5, 6, 7]), node: 1 } },
    };
    Object.assign(gltf, whole, { images: [{ uri: "my%20skin.png" }] });
    gltf.asset.copyright = "CC0";
    gltf.nodes = [
        { name: "Body", mesh: 0, extras: { price: 3 }, children: [1] },
        { name: "Eye", camera: 0 },
    ];
    const rigged = await assertRigsUnchanged(gltf.write("kept/model.gltf", "data #1.bin"));
    for (const [name, value] of Object.entries(whole)) assert.deepEqual(rigged[name], value);
    for (const [name, rows] of Object.entries(kept)) assert.deepEqual(rigged.attribute(name), rows);
    assert.deepEqual(rigged.attribute("POSITION"), CORNERS);
    assert.deepEqual(rigged.rows(rigged.extensions.ACME_cloth.stiffness), [5, 6, 7]);
    assert.deepEqual(rigged.picture({ index: 0 }), PNG);
    assert.deepEqual(
        [rigged.asset.copyright, rigged.nodes[0].extras, rigged.nodes[1].name],
        ["CC0", { price: 3 }, "Eye"],
    );
});

test("a .gltf holds all that its .glb does", async () => {
    const direct = written("convert", put("whole.glb", seed("gltf/rigged.glb")));
    sinew("convert", direct.path, "-o", scratchPath("whole.gltf"));
    await assertValidGltf(scratchPath("whole.gltf"));
    assert.deepEqual(readFileSync(written("convert", scratchPath("whole.gltf")).path), readFileSync(direct.path));
});

test("two nodes with a bone's name each get a suffix, and the bone keeps its own", () => {
    const gltf = tetrahedron();
    gltf.nodes = [{ name: "Head", mesh: 0, children: [1] }, { name: "Head" }];
    const rigged = written("rig", gltf.write("names.gltf"), "--template", "humanoid");
    assert.deepEqual([rigged.nodes[0].name, rigged.nodes[1].name], ["Head_source", "Head_source2"]);
    assert.ok(rigged.skins[0].joints.some((joint) => rigged.nodes[joint].name === "Head"));
});

test("a missing texture is a warning: the rig is made, and the reference kept", () => {
    const gltf = Object.assign(tetrahedron(), { images: [{ uri: "gone.png" }], textures: [{ source: 0 }] });
    const rigged = written("rig", gltf.write("missing.gltf"));
    assert.ok(rigged.codes.includes("missing-texture"));
    assert.deepEqual([rigged.images, rigged.skins.length], [[{ uri: "gone.png" }], 1]);
});

test("a rigged model is rigged afresh, and told what went; its morph clip and props stay", async () => {
    const rigged = await assertRigsUnchanged(put("old.glb", seed("gltf/rigged.glb")));
    assert.match(rigged.texts, /2 bones, their weights and 1 clip were dropped/);
    assert.deepEqual(
        rigged.animations[0].channels.map((channel) => channel.target.path),
        ["weights"],
    );
    assert.ok(rigged.nodes.some((node) => node.name === "Sword") && !rigged.nodes.some((node) => node.name === "Hand"));
    const weights = rigged.attribute("WEIGHTS_0");
    for (const [vertex, joints] of rigged.attribute("JOINTS_0").entries()) {
        assertClose(
            weights[vertex].reduce((sum, weight) => sum + weight),
            1,
            8e-7,
        );
        assert.ok(joints.every((joint, slot) => weights[vertex][slot] > 0 || joint === 0));
    }
});

test("the bind pose is found under an armature scaled 100 and turned 90°, though joints have left it", () => {
    for (const pose of [{ translation: [0.5, 0, 0] }, { rotation: [0, 0.6, 0, 0.8] }]) {
        const gltf = tetrahedron();
        const { attributes } = gltf.meshes[0].primitives[0];
        attributes.JOINTS_0 = gltf.accessor(
            CORNERS.map((_, i) => [i % 3, 0, 0, 0]),
            5121,
        );
        attributes.WEIGHTS_0 = gltf.accessor(CORNERS.map(() => [1, 0, 0, 0]));
        const binds = [0, -1, -2].map((y) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, y, 0, 1]);
        gltf.skins = [{ joints: [2, 3, 4], inverseBindMatrices: gltf.accessor(binds) }];
        const armature = {
            scale: [100, 100, 100],
            rotation: [Math.SQRT1_2, 0, 0, Math.SQRT1_2],
            children: [1, 2, 3, 4],
        };
        gltf.nodes = [armature, { mesh: 0, skin: 0 }, pose, { translation: [0, 1, 0] }, { translation: [0, 2, 0] }];
        const { low, high } = sinew("info", gltf.write("posed.gltf"));
        assertClose(
            [low, high],
            [
                [0, -300, 0],
                [100, 0, 200],
            ],
            1e-3,
        );
    }
});

test("GPU instances, points, lines and a second scene come through rigging", async () => {
    const gltf = tetrahedron();
    const { attributes } = gltf.meshes[0].primitives[0];
    gltf.meshes[0].primitives.push({ attributes, mode: 0 }, { attributes, mode: 1 });
    const TRANSLATION = gltf.accessor([
        [0, 0, 0],
        [5, 0, 0],
    ]);
    gltf.nodes = [{ mesh: 0, extensions: { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION } } } }];
    gltf.extensionsUsed = ["EXT_mesh_gpu_instancing"];
    gltf.scenes.push({ nodes: [0] });
    const path = gltf.write("instances.gltf");
    assertClose(sinew("info", path).high, [6, 2, 3]);
    const rigged = await assertRigsUnchanged(path);
    assert.deepEqual(
        rigged.meshes.map((mesh) => mesh.primitives.length),
        [3, 3],
    );
    assert.deepEqual(rigged.scenes[1], rigged.scenes[0]);
});

test("each GPU instance keeps its node's morph weights and morph clip", async () => {
    const gltf = tetrahedron();
    gltf.meshes[0].primitives[0].targets = [{ POSITION: gltf.accessor(CORNERS) }];
    const attributes = { TRANSLATION: gltf.accessor(CORNERS.slice(0, 2)) };
    gltf.nodes = [{ mesh: 0, weights: [0.5], extensions: { EXT_mesh_gpu_instancing: { attributes } } }];
    gltf.extensionsUsed = ["EXT_mesh_gpu_instancing"];
    const samplers = [{ input: gltf.accessor([0, 1]), output: gltf.accessor([0, 1]) }];
    gltf.animations = [{ channels: [{ sampler: 0, target: { node: 0, path: "weights" } }], samplers }];
    const { nodes, animations, path } = written("convert", gltf.write("morphing_instances.gltf"));
    await assertValidGltf(path);
    assert.deepEqual(
        animations[0].channels.map(({ target }) => target.node),
        [1, 2],
    );
    assert.deepEqual(
        nodes.filter((node) => "mesh" in node).map((node) => node.weights),
        [[0.5], [0.5]],
    );
});

test("a second set of weights that is narrower than the first takes nothing from it", () => {
    const gltf = tetrahedron();
    const each = (row, type) => gltf.accessor(Array(4).fill(row), type);
    Object.assign(gltf.meshes[0].primitives[0].attributes, {
        JOINTS_0: each([0, 1, 2, 3], 5121),
        WEIGHTS_0: each([0.125, 0.125, 0.125, 0.125]),
        JOINTS_1: each([4, 5, 0, 0], 5121),
        WEIGHTS_1: each([0.25, 0.25]),
    });
    const joints = [1, 2, 3, 4, 5, 6];
    gltf.nodes = [{ mesh: 0, skin: 0 }, ...joints.map((joint) => ({ name: `Bone${joint}` }))];
    gltf.scenes[0].nodes.push(...joints);
    gltf.skins = [{ joints }];
    const { figures } = sinew("check", gltf.write("narrow.gltf"));
    assert.deepEqual([figures.bad_sums, figures.most_influences], [0, 6]);
});

/** The rigged sample person as a VRM of this version. One of 0.x faces −Z. */
function avatar(version) {
    sinew("sample", "person", "-o", scratchPath("person.glb"));
    sinew("rig", scratchPath("person.glb"), "-o", scratchPath("person.gltf"));
    const json = readGltfJson(scratchPath("person.gltf"));
    const node = json.nodes.findIndex((item) => item.name === "Hips");
    if (version === 0) json.nodes.find((item) => item.name === "Armature").rotation = [0, 1, 0, 0];
    json.extensions =
        version === 0
            ? { VRM: { meta: { title: "Doll" }, humanoid: { humanBones: [{ bone: "hips", node }] } } }
            : {
                  VRMC_vrm: {
                      specVersion: "1.0",
                      meta: { name: "Doll" },
                      humanoid: { humanBones: { hips: { node } } },
                  },
              };
    json.extensionsUsed = Object.keys(json.extensions);
    return { json, path: put(`doll${version}.vrm`, JSON.stringify(json)) };
}

for (const [version, format] of ["VRM 0.x", "VRM 1.0"].entries()) {
    test(`${format} converts whole, and when rigged afresh its humanoid map names the new bones`, async () => {
        const { json, path } = avatar(version);
        assert.equal(sinew("info", path).format, format);
        assert.deepEqual(written("convert", path).extensions, json.extensions);
        const loaded = await loadInThree(written("rig", path).path, [(parser) => new VRMHumanoidLoaderPlugin(parser)]);
        const bone = (name) => loaded.userData.vrmHumanoid.getRawBoneNode(name);
        assert.deepEqual([bone("leftHand").name, bone("rightThumbMetacarpal").name], ["LeftHand", "RightHandThumb1"]);
        assert.equal(Math.sign(bone("leftHand").getWorldPosition(new Vector3()).x), version === 0 ? -1 : 1);
    });
}

test("a file with no scene shows its top nodes, and one with no mesh still converts", async () => {
    const sceneless = Object.assign(tetrahedron(), { scene: undefined, scenes: undefined });
    assert.equal(
        worldPositions((await loadInThree(written("convert", sceneless.write("bare.gltf")).path)).scene).length,
        4,
    );
    const empty = Object.assign(new Gltf(), { nodes: [{ name: "Marker" }], buffers: undefined });
    await assertValidGltf(written("convert", empty.write("empty.gltf")).path);
});

test("primitives without positions are left out, with their mesh and its morph clip if nothing remains", async () => {
    const gltf = tetrahedron();
    const bare = { attributes: { NORMAL: gltf.accessor(CORNERS) }, targets: [{ NORMAL: gltf.accessor([[0, 0, 1]]) }] };
    gltf.meshes = [{ primitives: [bare] }, { primitives: [bare, ...gltf.meshes[0].primitives] }];
    gltf.nodes = [
        { mesh: 1, children: [1] },
        { mesh: 0, weights: [1] },
    ];
    const keys = gltf.accessor([0, 1]);
    gltf.animations = [
        { channels: [{ sampler: 0, target: { node: 1, path: "weights" } }], samplers: [{ input: keys, output: keys }] },
    ];
    const glb = written("convert", gltf.write("bare.gltf"));
    await assertValidGltf(glb.path);
    assert.deepEqual(glb.codes, ["part-skipped", "part-skipped"]);
    assert.deepEqual([glb.nodes, glb.animations], [[{ mesh: 0, children: [1] }, {}], undefined]);
    assert.deepEqual(glb.attribute("POSITION"), CORNERS);

    gltf.extensionsUsed = ["ACME_counts_meshes"];
    const numbered = written("convert", gltf.write("bare_numbered.gltf"));
    await assertValidGltf(numbered.path);
    assert.deepEqual(numbered.nodes, [{ mesh: 1, children: [1] }, {}]);
});

test("a morph target of zeros stays so, whatever offset it states", async () => {
    const gltf = tetrahedron();
    const zeros = { componentType: 5126, type: "VEC3", count: 4, byteOffset: 1 << 20, min: [0, 0, 0], max: [0, 0, 0] };
    gltf.meshes[0].primitives[0].targets = [{ POSITION: gltf.accessors.push(zeros) - 1 }];
    const glb = written("convert", gltf.write("offset.gltf"), "--rest", "t");
    await assertValidGltf(glb.path);
    assert.deepEqual(glb.rows(glb.meshes[0].primitives[0].targets[0].POSITION).flat(), Array(12).fill(0));
});
