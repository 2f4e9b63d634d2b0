// The editor's page in Chromium, driven by the mouse as an artist would.
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { AnimationMixer, Vector3 } from "three";
import { launchBrowser, openPage, withoutChromium } from "../support/browser.mjs";
import { dollGltf, editorFolder, eventually, named, startEditor } from "../support/editor.mjs";
import { assertValidGltf, readGltfJson } from "../support/gltf.mjs";
import { loadInThree, worldPositions } from "../support/three.mjs";

const options = { skip: withoutChromium };
let browser;
before(async () => {
    if (!withoutChromium) browser = await launchBrowser();
});
after(() => browser?.close());

async function openDoll(t) {
    const folder = editorFolder("doll.gltf");
    const editor = await startEditor(t, folder, "doll.gltf");
    const ui = await openPage(t, browser, editor);
    await ui.page.getByRole("tab", { name: "Markers", selected: true }).waitFor();
    await ui.settle();
    return { folder, editor, ui };
}

const stateOf = async (editor) => (await editor.look()).state;
const headOf = async (editor, name) => named((await stateOf(editor)).bones, name).head;
const between = (a, b) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
const jointIn = (scene, name) => scene.getObjectByName(name).getWorldPosition(new Vector3());

function assertNear(actual, expected, tolerance) {
    const off = Math.hypot(...actual.map((value, at) => value - expected[at]));
    assert.ok(off <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

/** The places of the vertices on which a bone has more than `least`. */
async function movedBy(editor, name, least) {
    const { state, weights, mesh } = await editor.look();
    const { index } = named(state.bones, name);
    const slots = [...weights.bones.keys()].filter((at) => weights.bones[at] === index && weights.shares[at] > least);
    return slots.map((at) => new Vector3().fromArray(mesh.positions, 3 * Math.floor(at / 4)));
}

async function moveMarkers(ui, editor) {
    const before = await headOf(editor, "LeftLeg");
    const knee = await ui.place("marker", "left_knee");
    await ui.page.mouse.move(knee.x, knee.y);
    assert.match(await ui.page.getByRole("tooltip").innerText(), /^Left knee\s+.*bend/);

    await ui.page.mouse.down();
    const skeleton = () =>
        ui.page.locator("polyline.bone.right").evaluateAll((lines) => lines.map((line) => line.getAttribute("points")));
    const drawn = await skeleton();
    await ui.page.mouse.move(knee.x + 5, knee.y + 25, { steps: 3 });
    await ui.settle();
    assert.notDeepEqual(await skeleton(), drawn, "the skeleton follows before the marker is let go");
    await ui.page.mouse.up();
    await ui.settle();
    const [x, y, z] = await headOf(editor, "LeftLeg");
    assert.ok(y < before[1] - 0.05 && Math.abs(z) < 0.03, `the knee went down, inside the leg: ${[x, y, z]}`);
    assertNear(await headOf(editor, "RightLeg"), [-x, y, z], 0.01);

    await ui.key("Control+z");
    assert.deepEqual(await headOf(editor, "LeftLeg"), before, "the whole drag is one step");
    await ui.key("Control+Shift+z");
    assert.deepEqual(await headOf(editor, "LeftLeg"), [x, y, z]);
}

async function editBones(ui, editor) {
    await ui.choose("tab", "Bones");
    const elbow = await ui.place("joint", "LeftForeArm");
    const [x, y, z] = await headOf(editor, "LeftForeArm");
    await ui.drag(elbow, 0, 0);
    await ui.drag(await ui.place("gizmo", "x"), 12, 9);
    const moved = await headOf(editor, "LeftForeArm");
    assert.ok(moved[0] > x + 0.02);
    assertNear(moved.slice(1), [y, z], 1e-5);
    assertNear(await headOf(editor, "RightForeArm"), [-moved[0], y, z], 0.01);

    await ui.clickWith("Shift", between(elbow, await ui.place("joint", "LeftHand")));
    await ui.type("Name", "Socket_L");
    await ui.choose("checkbox", "Bends the mesh");
    await ui.press("Mirror to the Other Side");
    const { bones } = await stateOf(editor);
    const twin = named(bones, "Socket_R");
    assert.deepEqual([bones[twin.parent].name, twin.deforms], ["RightForeArm", false]);
    assertNear(twin.head.slice(1), [1.4, 0], 0.02);

    await ui.choose("treeitem", "Spine1");
    await ui.page.getByText("Envelope", { exact: true }).click();
    await ui.page.locator(".envelope.selected").first().waitFor();
    await ui.type("Head radius", "0.125");
    assert.equal(named((await stateOf(editor)).bones, "Spine1").envelope.headRadius, 0.125);

    const stale = ui.page.getByText("The weights are stale");
    assert.ok(await stale.isVisible());
    await ui.press("Make Weights Again");
    assert.ok(await stale.isHidden());
}

/** Gives the upper arms to the head, which no guess would. */
async function paintWeights(ui, editor) {
    const [head, shoulder, elbow] = await Promise.all(
        ["HeadTop_End", "LeftArm", "LeftForeArm"].map((name) => ui.place("joint", name)),
    );
    const cheek = { x: head.x + 10, y: head.y + 30 };
    const [red, green, blue] = await ui.colourAt(cheek);
    assert.ok(red > green && green > blue && green > red / 2, `the doll is orange, not ${[red, green, blue]}`);
    await ui.choose("tab", "Weights");
    const strongestChannel = async () => {
        const colour = await ui.colourAt(cheek);
        return colour.findIndex((value, at) => colour.every((other, of) => at === of || value > 2 * other));
    };
    assert.equal(await strongestChannel(), 2, "the spine has no weight on the head, which is blue");
    await ui.clickWith("Control", { x: head.x, y: head.y + 20 });
    assert.equal(await ui.page.getByRole("treeitem", { selected: true }).innerText(), "Head");
    assert.equal(await strongestChannel(), 0, "full weight is red");
    await ui.choose("checkbox", "Mirror");
    assert.ok(await ui.page.getByText("100% of the model has a mirror image").isVisible());
    await ui.field("Strength").fill("1");
    const onArms = async () => (await movedBy(editor, "Head", 0.9)).filter(({ x }) => Math.abs(x) > 0.25);
    assert.deepEqual(await onArms(), []);

    const start = between(shoulder, elbow);
    await ui.drag(start, elbow.x - start.x, elbow.y - start.y);
    assert.ok(await ui.page.locator(".ring").first().isVisible());
    const painted = await onArms();
    assert.deepEqual(new Set(painted.map(({ x }) => Math.sign(x))), new Set([-1, 1]));
    await ui.key("Control+z");
    assert.deepEqual(await onArms(), [], "the whole stroke is one step");
    await ui.key("Control+Shift+z");
    await ui.press("Smooth All");
    await ui.press("Envelope Weights");
    await ui.press("Make Weights Again");
    assert.deepEqual(await onArms(), painted, "paint overrules new weights");
    return painted;
}

async function turnJoints(ui) {
    await ui.choose("tab", "Pose");
    const [foot, hip] = [await ui.place("joint", "LeftFoot"), await ui.place("joint", "LeftUpLeg")];
    await ui.drag(hip, 0, 0);
    const ring = await ui.page.locator('[data-gizmo="view"]').boundingBox();
    await ui.drag({ x: hip.x + ring.width / 2, y: hip.y }, -ring.width / 2, -ring.width / 2);
    assertNear(
        Object.values(await ui.place("joint", "LeftFoot")),
        [hip.x + foot.y - hip.y, hip.y + hip.x - foot.x],
        12,
    );
    assert.ok(Math.abs(Math.abs(await ui.field("Turn Z").inputValue()) - 90) < 8);
    await ui.press("Reset Pose");
    assert.ok(apart(await ui.place("joint", "LeftFoot"), foot) < 1);
    await ui.type("Turn Z", "30");
    assert.ok(apart(await ui.place("joint", "LeftFoot"), foot) > 50);
}

test("an artist goes through all four steps, and the file holds each change", options, async (t) => {
    const { ui, editor, folder } = await openDoll(t);
    await moveMarkers(ui, editor);
    await ui.press("Build Skeleton and Weights");
    assert.ok(await ui.page.getByRole("tab", { name: "Weights", selected: true }).isVisible());
    await ui.choose("tab", "Markers");
    assert.ok(await ui.button("Go On to Weights").isVisible(), "good weights are not made again");
    await editBones(ui, editor);
    const painted = await paintWeights(ui, editor);
    await turnJoints(ui);
    await ui.press("Export Rigged Model");

    const path = join(folder, "doll_Rigged.glb");
    await assertValidGltf(path);
    const { scene, animations } = await loadInThree(path);
    for (const name of ["LeftLeg", "RightForeArm", "Socket_R", "LeftFoot"])
        assertNear(jointIn(scene, name).toArray(), await headOf(editor, name), 1e-4);
    const rest = worldPositions(scene);
    const { positions } = (await editor.look()).mesh;
    for (const [at, point] of rest.entries()) assertNear(point.toArray(), positions.subarray(3 * at), 1e-4);
    assert.deepEqual(animations, []);
    scene.getObjectByName("Head").position.y += 1;
    const carried = worldPositions(scene).filter(
        (point, at) => Math.abs(rest[at].x) > 0.25 && point.distanceTo(rest[at]) > 0.9,
    );
    assert.equal(carried.length, painted.length);

    await ui.page.reload();
    await ui.page.getByRole("tab", { name: "Pose", selected: true }).waitFor();
    assert.ok(await ui.page.getByRole("treeitem", { name: "Socket_R" }).isVisible());
});

test("clips are played, keyed with IK and hand sliders, and exported", options, async (t) => {
    const { ui, folder } = await openDoll(t);
    await ui.choose("tab", "Pose");
    const atRest = await ui.place("ik", "LeftHand");
    await ui.button("walk").click();
    await eventually(async () => assert.ok((await ui.field("Timeline").inputValue()) > 0));
    await ui.press("Pause");
    assert.ok((await ui.place("ik", "LeftHand")).y > atRest.y + 50, "a walker's arms hang");
    await ui.choose("checkbox", "Export walk");

    await ui.press("Reset Pose");
    await ui.press("New Clip");
    await ui.type("Clip name", "reach");
    await ui.press("Key Pose");
    const track = await ui.field("Timeline").boundingBox();
    await ui.drag({ x: track.x + 8, y: track.y + track.height / 2 }, track.width / 2 - 8, 0);
    await ui.drag(atRest, -50, -70);
    assert.ok(apart(await ui.place("ik", "LeftHand"), { x: atRest.x - 50, y: atRest.y - 70 }) < 2);
    const foot = await ui.place("ik", "RightFoot");
    await ui.drag(await ui.place("ik", "Hips"), 0, 30);
    assert.ok(apart(await ui.place("ik", "RightFoot"), foot) < 1, "the feet stay under a crouch");
    await ui.field("Index").fill("1");
    await ui.choose("checkbox", "Preserve Volume");
    await ui.press("Key Pose");
    const keys = ui.page.getByRole("button", { name: /^Key at/ });
    await ui.key("Control+z");
    assert.equal(await keys.count(), 1);
    await ui.key("Control+Shift+z");
    await ui.press("Export Rigged Model");

    const path = join(folder, "doll_Rigged.glb");
    await assertValidGltf(path);
    const { scene, animations } = await loadInThree(path);
    assert.deepEqual(
        animations.map(({ name }) => name),
        ["walk", "reach"],
    );
    assert.ok(Math.abs(animations[1].duration - 1) < 0.04);
    const finger = scene.getObjectByName("LeftHandIndex2").quaternion;
    const [hand, hips, straight] = [jointIn(scene, "LeftHand"), jointIn(scene, "Hips"), finger.clone()];
    const mixer = new AnimationMixer(scene);
    mixer.clipAction(animations[1]).play();
    mixer.setTime(animations[1].duration - 1e-4);
    assert.ok(jointIn(scene, "LeftHand").y > hand.y + 0.08 && jointIn(scene, "Hips").y < hips.y - 0.05);
    assert.ok(finger.angleTo(straight) > 0.8);

    await ui.press("Export Options");
    await ui.key("Escape");
    assert.ok(await ui.field("Engine").isHidden());
    await ui.press("Export Options");
    await ui.field("Engine").selectOption("Unity");
    await ui.type("Height, m", "2");
    await ui.press("Export Rigged Model");
    assert.equal(await ui.field("Export file name").inputValue(), "doll_Rigged.fbx");
    assert.ok(existsSync(join(folder, "doll_Rigged.fbx")));

    await ui.drop("moves.glb", readFileSync(path));
    await ui.page.getByRole("listitem").filter({ hasText: "dropped" }).nth(1).waitFor();
    await ui.press("Pause");
    await ui.drop("doll.gltf", dollGltf());
    assert.match(await ui.page.getByRole("alert").innerText(), /^doll\.gltf.*clip/);
});

test("a narrow window shows every control, and an uneven model starts without symmetry", options, async (t) => {
    const folder = editorFolder();
    const doll = JSON.parse(dollGltf(100));
    doll.nodes[0].rotation = [0, 0, Math.sin(0.1), Math.cos(0.1)];
    writeFileSync(join(folder, "doll.gltf"), JSON.stringify(doll));
    const screen = { viewport: { width: 680, height: 500 }, deviceScaleFactor: 0.4 };
    const ui = await openPage(t, browser, await startEditor(t, folder, "doll.gltf"), screen);
    await ui.page.getByText("two sides differ").waitFor();
    assert.ok(!(await ui.page.getByRole("checkbox", { name: "Symmetry" }).isChecked()));
    assert.equal(await ui.page.evaluate(() => document.documentElement.scrollWidth), 680);
    await ui.press("Export Rigged Model");
    assert.match(await ui.page.getByText("units tall").innerText(), /metres\. Give it a height under Export Options/);
});

test("a dropped model is rigged by hand, and names stay text", options, async (t) => {
    const MARKUP = "<img src=x onerror=alert(1)>";
    const folder = editorFolder();
    const editor = await startEditor(t, folder);
    const ui = await openPage(t, browser, editor);
    await ui.button("Sample Animal").waitFor();
    await ui.drop("notes.txt", "no model");
    assert.match(await ui.page.getByRole("alert").innerText(), /notes\.txt is not a model/);
    await ui.drop(`${MARKUP}.gltf`, dollGltf());
    await ui.page.getByRole("tab", { name: "Markers", selected: true }).waitFor();
    await ui.settle();

    const [knee, chin] = [await ui.place("marker", "left_knee"), await ui.place("marker", "chin")];
    const spread = async () => apart(await ui.place("marker", "left_wrist"), await ui.place("marker", "right_wrist"));
    const wide = await spread();
    await ui.drag({ x: knee.x + 120, y: knee.y }, 150, 0);
    assert.ok((await spread()) < 0.6 * wide, "a drag beside the model orbits");
    await ui.press("Left knee");
    const view = await ui.page.getByLabel("3D view").boundingBox();
    assert.ok(
        apart(await ui.place("marker", "left_knee"), { x: view.x + view.width / 2, y: view.y + view.height / 2 }) < 2,
    );

    await ui.field("Template").selectOption("custom");
    await ui.press("Place Joints");
    await ui.press("Front View");
    for (const down of [150, 90, -15]) await ui.clickWith("Shift", { x: chin.x + 2, y: chin.y + down });
    await ui.type("Name", MARKUP);
    await ui.choose("treeitem", "Bone2");
    await ui.page.getByText("Curve", { exact: true }).click();
    await ui.type("Segments", "3");
    await ui.type("Export file name", "by hand");
    await ui.press("Export Rigged Model");
    const { nodes, skins } = readGltfJson(join(folder, "by hand.glb"));
    assert.ok(skins[0].joints.filter((joint) => nodes[joint].name.startsWith("Bone2")).length >= 3);
    assert.ok(nodes.some(({ name }) => name === MARKUP));
    assertNear([(await headOf(editor, MARKUP))[0]], [0], 1e-3);

    await ui.press("Delete Bone");
    assert.deepEqual(await ui.page.getByRole("treeitem").allInnerTexts(), ["Bone1", MARKUP]);
    assert.equal(await ui.page.locator("img").count(), 0);
    await ui.type("Name", MARKUP);
    assert.match(await ui.page.getByRole("alert").innerText(), /^There is a bone named/);
    await ui.key("?");
    assert.match(await ui.page.getByRole("dialog").innerText(), /Ctrl\+Shift\+Z\s+Redo/);
    await ui.key("Escape");

    // The request is held back, to stand for long work.
    await ui.page.route(/\/command/, async (route) => {
        if (route.request().postData().includes("make_weights")) await ui.page.waitForRequest(/\/cancel/);
        await route.continue();
    });
    await ui.button("Make Weights Again").click();
    await ui.page.getByRole("progressbar").waitFor();
    await ui.press("Cancel");
    assert.ok(await ui.page.getByRole("progressbar").isHidden());
    await eventually(() => assert.ok(existsSync(join(folder, `${MARKUP}.sinew`))));
});
