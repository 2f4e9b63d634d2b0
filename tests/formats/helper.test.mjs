// FBX and DAE: units, axes, skins, morphs, clips and materials.
import assert from "node:assert/strict";
import { chmodSync, copyFileSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { AnimationMixer, Triangle, Vector3 } from "three";
import { runBlender, withoutBlender } from "../support/blender.mjs";
import { assertValidGltf } from "../support/gltf.mjs";
import { buildPath, runProgram, scratchPath, sinew, sourcePath } from "../support/sinew.mjs";
import { loadInThree, worldPositions } from "../support/three.mjs";
import { assertClose, CORNERS, PNG, put, seed, tetrahedron, written } from "./files.mjs";

/** Every vertex, at this time in the first clip. */
async function positionsAt(path, seconds) {
    await assertValidGltf(path);
    const { scene, animations } = await loadInThree(path);
    const mixer = new AnimationMixer(scene);
    if (animations.length > 0) mixer.clipAction(animations[0]).play();
    mixer.setTime(seconds);
    return worldPositions(scene);
}

function assertSamePoints(actual, expected, tolerance) {
    const others = expected.map((point) => new Vector3(...point));
    const gap = (from, to) => Math.max(...from.map((a) => Math.min(...to.map((b) => a.distanceTo(b)))));
    assertClose([gap(actual, others), gap(others, actual)], [0, 0], tolerance);
}

test("an ASCII FBX in inches with Z up: its clip turns what is weighted, and leaves what is not", async () => {
    put("flag/cloth.png", PNG);
    const glb = written("convert", put("flag/flag.fbx", seed("framing/flag.fbx")));
    const side = 2.54 * Math.SQRT1_2;
    assertSamePoints(
        await positionsAt(glb.path, 0.5),
        [
            [0, 0, 0],
            [side, 0, -side],
            [side, 5.08, -side],
            [0, 5.08, 0],
        ],
        1e-4,
    );
    assert.deepEqual([glb.animations[0].name, glb.materials[0].name], ["Turn", "Cloth"]);
    assert.deepEqual(glb.picture(glb.materials[0].pbrMetallicRoughness.baseColorTexture), PNG);
    assert.ok(
        glb.nodes.every((node) => !node.scale),
        "the unit is in the lengths, not in a scale",
    );
});

test("a skinned FBX mesh that lies two nodes deep stays where it is", async () => {
    const lift = 'Version: 232\nProperties70: {\nP: "Lcl Translation", "Lcl Translation", "", "A",0,0,100\n}';
    const nested = seed("framing/flag.fbx")
        .toString()
        .replace(
            "Objects:  {",
            `$&\nModel: 30, "Model::Hill", "Null" {\n${lift}\n}\nModel: 31, "Model::Tower", "Null" {\n${lift}\n}`,
        )
        .replace("0,0,0,1\n", "0,0,200,1\n")
        .replace('C: "OO",11,0', 'C: "OO",30,0\nC: "OO",31,30\nC: "OO",11,31');
    const expected = [
        [0, 5.08, 0],
        [2.54, 5.08, 0],
        [2.54, 10.16, 0],
        [0, 10.16, 0],
    ];
    assertSamePoints(await positionsAt(written("convert", put("nested.fbx", nested)).path, 0), expected, 1e-4);
});

test("a broken part that assimp leaves out is a warning", () => {
    const glb = written("convert", put("keys.fbx", seed("framing/flag.fbx").toString().replace("a: 0,90", "a: 0")));
    assert.ok(glb.codes.includes("part-skipped"));
    assert.match(glb.texts, /number of key times/);
});

test("a moved pivot shifts and mirrors its own mesh, skinned or still, and not its children", async () => {
    const properties = [
        ["Lcl Translation", "0,0,100"],
        ["GeometricTranslation", "300,0,0"],
        ["GeometricScaling", "-1,1,1"],
    ].map(([name, value]) => `P: "${name}", "Vector3D", "Vector", "",${value}\n`);
    const skinned = seed("framing/flag.fbx")
        .toString()
        .replace("2.54", "1")
        .replace(/"Model::Flag", "Mesh" \{\n.*\n/, `$&Properties70: {\n${properties.join("")}}\n`)
        .replace(/(TransformLink: .*\n.*)0,0,0,1/, "$10,0,100,1")
        .replace('"OO",12,0', '"OO",12,11');
    for (const text of [skinned, skinned.replace('C: "OO",15,10', "")]) {
        const { path } = written("convert", put("pivot/flag.fbx", text));
        const corners = [2, 3].flatMap((x) => [1, 3].map((y) => [x, y, 0]));
        assertSamePoints(await positionsAt(path, 0), corners, 1e-5);
        const { scene } = await loadInThree(path);
        assertClose(scene.getObjectByName("Pole").getWorldPosition(new Vector3()).toArray(), [0, 1, 0]);
        const points = worldPositions(scene);
        const first = scene.getObjectByProperty("isMesh", true).geometry.index.array.slice(0, 3);
        assertClose(new Triangle(...Array.from(first, (i) => points[i])).getNormal(new Vector3()).toArray(), [0, 0, 1]);
    }
});

test("an FBX's morph targets keep the weights that they rest at, in binary and in text", () => {
    const gltf = tetrahedron();
    const [mesh] = gltf.meshes;
    mesh.primitives[0].targets = Array(3).fill({ POSITION: gltf.accessor(CORNERS) });
    Object.assign(mesh, { weights: [0.25, 0, 1], extras: { targetNames: ["Smile", "Blink", "Jaw.Open"] } });
    const { output } = sinew("convert", gltf.write("face.gltf"), "-o", scratchPath("face.fbx"));
    assert.deepEqual(written("convert", output).meshes[0].weights, mesh.weights);
    const objects = `Objects:  {
        Geometry: 30, "Geometry::Wave", "Shape" {
            Indexes: *1 { a: 2 }
            Vertices: *3 { a: 0,10,0 }
            Normals: *3 { a: 0,0,0 }
        }
        Deformer: 31, "Deformer::Shapes", "BlendShape" {
        }
        Deformer: 32, "SubDeformer::Shapes.Wave", "BlendShapeChannel" {
            DeformPercent: 75
        }
        Deformer: 33, "SubDeformer::Shapes.Wave", "BlendShapeChannel" {
            DeformPercent: 10
        }`; // the last is another mesh's
    const text = seed("framing/flag.fbx")
        .toString()
        .replace("Objects:  {", objects)
        .replace("Connections:  {", '$&\nC: "OO",31,10\nC: "OO",32,31\nC: "OO",30,32');
    assert.deepEqual(written("convert", put("wave.fbx", text)).meshes[0].weights, [0.75]);
});

test("two FBX meshes keep their own order and weights for morph targets of the same names", () => {
    const gltf = tetrahedron();
    const [{ primitives }] = gltf.meshes;
    const morphing = (weights) => ({
        primitives: [
            { ...primitives[0], targets: Object.keys(weights).map(() => ({ POSITION: gltf.accessor(CORNERS) })) },
        ],
        weights: Object.values(weights),
        extras: { targetNames: Object.keys(weights) },
    });
    gltf.meshes = [morphing({ Smile: 0.5, Blink: 0.25 }), morphing({ Brow: 0.125, Blink: 1, Smile: 0 })];
    gltf.nodes = ["Face", "Lashes"].map((name, mesh) => ({ name, mesh }));
    gltf.scenes = [{ nodes: [0, 1] }];
    const { output } = sinew("convert", gltf.write("faces.gltf"), "-o", scratchPath("faces.fbx"));
    const morphs = ({ meshes }) => meshes.map(({ weights, extras }) => [weights, extras.targetNames]);
    assert.deepEqual(morphs(written("convert", output)), morphs(gltf));
});

test("a DAE in centimetres with Z up, whose second instance is sheared", async () => {
    const glb = written("convert", put("leaning.dae", seed("framing/leaning.dae")));
    assertSamePoints(
        await positionsAt(glb.path, 0),
        [
            [0, 0, 0],
            [1, 0, 0],
            [0, 2, 0],
            [0, 0, -1],
            [1, 0, -1],
            [3, 2, -1],
        ],
        1e-4,
    );
});

test("what Blender exports moves as it did in Blender", { skip: withoutBlender }, async (context) => {
    const names = ["y_up.fbx", "z_up.fbx", "z_up.dae"];
    const given = Object.fromEntries([...names, "bare.fbx"].map((name) => [name, put(`${name}/${name}`, "")]));
    const picture = put("z_up.fbx/paint.png", PNG);
    const shown = runBlender(readFileSync(sourcePath("tests/formats/exported.py"), "utf8"), { ...given, picture });
    assert.deepEqual(sinew("info", given["bare.fbx"]).warnings, [], "a mesh needs no material");
    if (shown.dae) {
        const nameless = readFileSync(given["z_up.dae"], "utf8").replace(/(<node id="\w+") name="\w+"/g, "$1");
        assertSamePoints(await positionsAt(written("convert", put("ids.dae", nameless)).path, 7 / 24), shown.dae, 1e-3);
    } else context.diagnostic("this Blender cannot write DAE");
    for (const name of names.filter((each) => shown[each.slice(-3)])) {
        const glb = written("convert", given[name]);
        assertSamePoints(await positionsAt(glb.path, 7 / 24), shown[name.slice(-3)], 1e-3);
        assert.deepEqual(
            glb.skins[0].joints.map((joint) => glb.nodes[joint].name),
            ["Upper", "Lower"],
        );
        assert.deepEqual(
            glb.picture(glb.materials.find((item) => item.name === "Paint").pbrMetallicRoughness.baseColorTexture),
            PNG,
        );
        assertClose(
            glb.nodes.flatMap((node) => node.scale ?? []).filter((scale) => Math.abs(scale - 1) > 1e-4),
            [],
        );
        const meshOf = (node) => glb.nodes.find((item) => item.name === node).mesh;
        assertClose(glb.attribute("COLOR_0", meshOf("Badge"))[0], [1, 0.2159, 0, 1], 5e-3);
        if (name.endsWith("fbx")) assert.deepEqual(glb.meshes[meshOf("Limb")].extras.targetNames, ["Bulge"]);
    }
});

test("an installed command finds the helper in libexec", () => {
    const [command, helper] = [put("prefix/bin/sinew", ""), put("prefix/libexec/sinew/sinew-import", "")];
    copyFileSync(buildPath("sinew"), command);
    copyFileSync(buildPath("libexec/sinew/sinew-import"), helper);
    for (const program of [command, helper]) chmodSync(program, 0o755);
    assert.match(runProgram(command, ["info", put("plate.fbx", seed("framing/plate.fbx"))]).out, /FBX\n.*2 triangles/);
    chmodSync(helper, 0o644);
    assert.match(
        runProgram(command, ["info", scratchPath("plate.fbx")]).err,
        /needs the program .*prefix.*sinew-import/,
    );
});
