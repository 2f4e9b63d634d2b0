// People in files that are awkwardly put together: cut up, under odd nodes, holding props, or with doubled names.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Matrix4, Quaternion, Vector3 } from "three";
import { addFloats, variant } from "../export/character.mjs";
import { Gltf, openGlb } from "../formats/files.mjs";
import { assertValidGltf, readGltfJson } from "../support/gltf.mjs";
import { scratchPath, sinew } from "../support/sinew.mjs";
import { loadInThree, worldPositions } from "../support/three.mjs";

const [still, hero, out] = ["still.glb", "hero.gltf", "out.glb"].map(scratchPath);
sinew("sample", "person", "--triangles", "4000", "-o", still);
sinew("rig", still, "-o", hero);
const plain = (await loadInThree(sinew("convert", hero, "-o", out).output)).scene;
const person = openGlb(still);
const [points, corners] = [person.attribute("POSITION"), person.rows(person.meshes[0].primitives[0].indices)];
const codes = (report) => report.warnings.map((warning) => warning.code);
const placeOf = (scene, name) => scene.getObjectByName(name).getWorldPosition(new Vector3());

function assertNear(actual, expected, tolerance, what) {
    assert.ok(actual.distanceTo(expected) <= tolerance, `${what} is off by ${actual.distanceTo(expected)}`);
}

/** For each place, the rows of bones and shares that its vertices have, and the meshes that they are in. */
function weightsByPlace(path) {
    const [gltf, places] = [openGlb(path), new Map()];
    for (const mesh of gltf.meshes.keys()) {
        const [at, bones, shares] = ["POSITION", "JOINTS_0", "WEIGHTS_0"].map((name) => gltf.attribute(name, mesh));
        for (const [i, point] of at.entries()) {
            const place = places.get(`${point}`) ?? { rows: new Set(), meshes: new Set() };
            place.rows.add(`${bones[i]}: ${shares[i]}`);
            place.meshes.add(mesh);
            places.set(`${point}`, place);
        }
    }
    return [...places.values()];
}

test("a body that is cut into several meshes has one set of weights in each place", () => {
    // The cuts run through the elbows, the knees and the waist, where bones blend.
    const pieceOf = ([x, y]) => (Math.abs(x) > 0.38 ? (x > 0 ? 0 : 1) : y < 0.48 ? 2 : y < 1.05 ? 3 : 4);
    const pieces = [[], [], [], [], []];
    for (let i = 0; i < corners.length; i += 3)
        pieces[pieceOf(points[corners[i]])].push(...corners.slice(i, i + 3).map((corner) => points[corner]));
    const gltf = new Gltf();
    gltf.meshes = pieces.map((piece) => ({ primitives: [{ attributes: { POSITION: gltf.accessor(piece) } }] }));
    gltf.nodes = pieces.map((_, mesh) => ({ mesh }));
    gltf.scenes = [{ nodes: [...pieces.keys()] }];
    const rigged = sinew("rig", gltf.write("cut.gltf"), "-o", scratchPath("cut.glb")).output;
    for (const path of [rigged, sinew("weights", rigged, "-o", out).output]) {
        const places = weightsByPlace(path);
        assert.ok(places.filter((place) => place.meshes.size > 1).length > 50);
        assert.deepEqual(
            places.filter((place) => place.rows.size > 1),
            [],
        );
    }
});

const turn = (axis, degrees) =>
    new Quaternion().setFromAxisAngle(new Vector3(...axis).normalize(), (degrees * Math.PI) / 180).toArray();
const matrixOf = ({ translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }) =>
    new Matrix4().compose(new Vector3(...translation), new Quaternion(...rotation), new Vector3(...scale));
const MOVED = { translation: [3, 0.5, -2], rotation: turn([0, 1, 0], 90) };
const CENTIMETRES_Z_UP = { rotation: turn([1, 0, 0], 90), scale: [100, 100, 100] };
const MIRRORED = { translation: [0.2, 0, 0], scale: [-2, 2, 2] };

// `stored` is baked into the vertices, and `nodes` run from the top down to the mesh's.
for (const [what, { stored = {}, nodes, up = "y", faces }] of Object.entries({
    "under moved, turned and scaled nodes": { nodes: [MOVED, { scale: [3, 3, 3] }], faces: "+x" },
    "under a mirrored node": { nodes: [MOVED, MIRRORED, {}], faces: "+x" },
    "in centimetres with Z up": { stored: CENTIMETRES_Z_UP, nodes: [{}], up: "z", faces: "-y" },
    "in centimetres with Z up, under nodes that stand it up and mirror it": {
        stored: CENTIMETRES_Z_UP,
        nodes: [MOVED, MIRRORED, { rotation: turn([1, 0, 0], -90), scale: [0.01, 0.01, 0.01] }],
        faces: "+x",
    },
})) {
    test(`a person ${what} stays in place, and the skeleton lines up`, async () => {
        const gltf = new Gltf();
        const moved = (matrix) => points.map((point) => new Vector3(...point).applyMatrix4(matrix));
        const POSITION = gltf.accessor(moved(matrixOf(stored)).map((point) => point.toArray()));
        gltf.meshes = [{ primitives: [{ attributes: { POSITION }, indices: gltf.accessor(corners, 5125) }] }];
        gltf.nodes = nodes.map((node, i) => ({ ...node, ...(nodes[i + 1] ? { children: [i + 1] } : { mesh: 0 }) }));
        const report = sinew("rig", gltf.write("placed.gltf"), "-o", out);
        assert.deepEqual([report.up, report.faces], [up, faces]);
        await assertValidGltf(out);

        const world = [...nodes, stored].map(matrixOf).reduce((above, own) => above.multiply(own));
        const [metre, shown, { scene }] = [world.getMaxScaleOnAxis(), moved(world), await loadInThree(out)];
        const rest = worldPositions(scene);
        for (const [i, point] of shown.entries()) assertNear(rest[i], point, 1e-5 * metre, `vertex ${i}`);

        // In a mirror, what was the right arm is the left.
        const [left, right] = world.determinant() < 0 ? ["Right", "Left"] : ["Left", "Right"];
        const limbs = ["Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot"];
        const pairs = limbs.flatMap((limb) => [`Left${limb} ${left}${limb}`, `Right${limb} ${right}${limb}`]);
        for (const [name, was = name] of ["Hips", "Head", ...pairs].map((pair) => pair.split(" ")))
            assertNear(placeOf(scene, name), placeOf(plain, was).applyMatrix4(world), 0.04 * metre, name);

        // A fingertip swings about the elbow, which it does not if the skin is bound in another space.
        const reach = (i) => points[i][0] * Math.sign(world.determinant());
        const tip = [...points.keys()].reduce((best, i) => (reach(i) > reach(best) ? i : best));
        const elbow = placeOf(scene, "LeftForeArm");
        scene.getObjectByName("LeftForeArm").rotateZ(Math.PI / 2);
        const bent = worldPositions(scene)[tip];
        assert.ok(bent.distanceTo(rest[tip]) > 0.4 * metre);
        assert.ok(Math.abs(bent.distanceTo(elbow) - rest[tip].distanceTo(elbow)) < 1e-3 * metre);
    });
}

/** The rigged person, with a rod on the right hand's node. It runs along the hand's Z, from its grip at the palm. */
function holding(name, grip) {
    return variant(hero, name, (gltf, find) => {
        const ring = (z) => [0, 1, 2].map((i) => [0.01 * Math.cos(2.1 * i), 0.01 * Math.sin(2.1 * i), z]);
        const ends = [...ring(-0.05), ...ring(0.3)];
        const faces = [0, 2, 1, 3, 4, 5, 0, 1, 4, 0, 4, 3, 1, 2, 5, 1, 5, 4, 2, 0, 3, 2, 3, 5];
        const POSITION = addFloats(
            gltf,
            "VEC3",
            faces.flatMap((corner) => ends[corner]),
        );
        const mesh = gltf.meshes.push({ primitives: [{ attributes: { POSITION } }] }) - 1;
        const rod = { name: "Rod", mesh, scale: [2, 2, 2], ...grip };
        gltf.nodes[find("RightHand")].children.push(gltf.nodes.push(rod) - 1);
    });
}

/** The rod's vertices as seen from the right wrist, in the hand's axes, after these bones are turned. */
async function rodInHand(path, turned = []) {
    const { scene } = await loadInThree(path);
    for (const name of turned) scene.getObjectByName(name).rotateX(0.7).rotateZ(0.5);
    scene.updateMatrixWorld(true);
    const hand = scene.getObjectByName("RightHand");
    return worldPositions(scene.getObjectByName("Rod")).map((point) => hand.worldToLocal(point));
}

const target = scratchPath("target.glb");
sinew("pose", hero, "--turn", "RightArm=-30,0,0", "--turn", "LeftArm=-30,0,0", "-o", target);
sinew("rig", target, "--twist", "1", "-o", target);

// New bones lie a little off the old ones, and `weights` makes none.
for (const [what, tolerance, command, ...flags] of [
    ["rig", 0.03, "rig"],
    ["weights", 1e-5, "weights"],
    ["fit", 0.03, "fit", "--skeleton", target],
    ["fit --keep-proportions", 0.03, "fit", "--keep-proportions", "--skeleton", target],
]) {
    test(`a prop with no skin stays in the hand through ${what}`, async () => {
        // The second runs back along the forearm, whose bone is nearer to most of it.
        for (const rotation of [turn([0, 1, 0], 90), turn([1, 0, 0], 90)]) {
            const armed = holding("armed.gltf", { translation: [0, 0.07, 0.04], rotation });
            sinew(command, armed, ...flags, "-o", out);
            await assertValidGltf(out);
            const before = await rodInHand(sinew("convert", armed, "-o", scratchPath("armed.glb")).output);
            const after = await rodInHand(out);
            const posed = await rodInHand(out, ["Spine", "RightArm", "RightForeArm", "RightHand", "RightHandIndex1"]);
            assert.equal(after.length, 24);
            for (const [i, point] of after.entries()) {
                assertNear(point, before[i], tolerance, "at rest, the rod");
                assertNear(posed[i], point, 1e-4, "in a pose, the rod");
            }
            if (command === "weights") assert.deepEqual(readGltfJson(out).nodes, readGltfJson(armed).nodes);
        }
    });
}

test("animate keeps a node that is named like a bone that moves, and warns once", () => {
    const renamed = (...names) =>
        variant(hero, "renamed.gltf", (gltf, find) => {
            gltf.nodes[find("Person")].name = names[0];
            for (const name of names.slice(1)) gltf.scenes[0].nodes.push(gltf.nodes.push({ name }) - 1);
        });
    const clashing = renamed("Head", "LeftLeg");
    const report = sinew("animate", clashing, "walk", "run", "-o", out);
    assert.deepEqual(codes(report), ["shared-name"]);
    assert.match(report.warnings[0].text, /"Head".*a name of its own/);
    assert.deepEqual(readGltfJson(out).nodes, readGltfJson(clashing).nodes);
    assert.deepEqual(codes(sinew("pose", clashing, "--clip", "walk", "-o", out)), []);
    const harmless = renamed("HeadTop_End", "Lamp", "Lamp");
    assert.deepEqual(codes(sinew("animate", harmless, "walk", "-o", out)), []);
});
