// The Soft Body tab: its commands, and the page driven by the mouse.
import assert from "node:assert/strict";
import { test } from "node:test";
import { launchBrowser, openPage, withoutChromium } from "../support/browser.mjs";
import { editorFolder, eventually, startEditor } from "../support/editor.mjs";

const START = { tets: 800, uv: "box", up: [0, 1, 0] };
const MATERIAL = { firmness: 1, poissonRatio: 0.45, damping: 3, friction: 0.6, tearStrain: 0, gravity: true };
const startDoll = (t) => startEditor(t, editorFolder("doll.gltf"), "doll.gltf");
const along = ({ positions }, axis) => positions.filter((_, at) => at % 3 === axis);

test("the commands pin, pull and cut, and send triangles only when they change", async (t) => {
    const editor = await startDoll(t);
    assert.match((await editor.send("soft_step", { seconds: 0.1 })).error, /no soft body/);
    assert.match((await editor.send("soft_start", { ...START, tets: 1 })).error, /tets/);
    let { soft } = await editor.send("soft_start", START);
    const inside = soft.materials.length - 1;
    const run = async (frames, fields) => {
        for (let i = 0; i < frames; i++)
            ({ soft } = await editor.send("soft_step", { seconds: 1, shape: soft.shape, ...fields }));
    };
    await editor.send("soft_material", MATERIAL);
    ({ soft } = await editor.send("soft_pin", { point: [0, 1.7, 0], size: 0.08 }));
    assert.ok(soft.pins.length > 0);
    await editor.send("soft_grab", { point: [0.85, 1.4, 0], size: 0.03 });
    await run(10, { hand: [0.7, 1.4, 0.5] });
    assert.equal(soft.indices, undefined);
    assert.ok(Math.max(...along(soft, 2)) > 0.45 && Math.max(...along(soft, 1)) > 1.7);
    await editor.send("soft_release");
    const edges = [-1, 1].flatMap((x) => [0.25 * x, 1.05, -2, 0.25 * x, 1.05, 2]);
    ({ soft } = await editor.send("soft_cut", { edges, shape: soft.shape }));
    assert.equal(soft.pieces, 2);
    assert.ok(soft.triangleMaterials.includes(inside));
    assert.match((await editor.send("soft_cut", { edges: Array(12).fill(0) })).error, /two different/);
    assert.match((await editor.send("soft_cut", { edges: Array(600).fill(1) })).error, /edges/);
    await editor.send("soft_pin");
    await run(45);
    assert.ok(Math.max(...along(soft, 1)) < 1 && Math.min(...along(soft, 1)) > -0.05, "it lies on the floor");
});

test("an artist pins, cuts and pulls the body, and shows the checker", { skip: withoutChromium }, async (t) => {
    const browser = await launchBrowser();
    const ui = await openPage(t, browser, await startDoll(t), { width: 1000, height: 600 });
    t.after(() => browser.close());
    const { page } = ui;
    await page.getByRole("tab", { name: "Markers", selected: true }).waitFor();
    let material;
    page.on("request", (request) => {
        if (request.postData()?.includes("soft_material")) material = request.postDataJSON();
    });
    await page.getByRole("tab", { name: "Soft Body" }).click();
    await ui.press("Pause");
    await ui.field("Gravity").uncheck();
    await ui.type("Tetrahedra", "1500");
    await page.getByText(/^1\d{3} tetrahedra in 1 piece/).waitFor();

    const view = page.getByLabel("3D view");
    const box = await view.boundingBox();
    const at = (x, y) => ({ x: box.x + x * box.width, y: box.y + y * box.height });
    await ui.press("Pin");
    await page.mouse.click(at(0.5, 0.5).x, at(0.5, 0.5).y);
    await page.locator(".soft-pin").first().waitFor();
    await ui.press("Cut");
    await ui.drag(at(0.3, 0.41), 0.4 * box.width, 0);
    await page.getByText(/in 2 pieces/).waitFor();

    const plain = await view.screenshot();
    await ui.field("Checker").check();
    await ui.settle();
    const checkered = await view.screenshot();
    assert.notDeepEqual(checkered, plain);

    await ui.press("Grab");
    await ui.button("Pause").click();
    await page.mouse.move(at(0.5, 0.35).x, at(0.5, 0.35).y);
    await page.mouse.down();
    const pulled = page.waitForResponse((response) => response.request().postData()?.includes('"hand"'));
    await page.mouse.move(at(0.6, 0.25).x, at(0.6, 0.25).y, { steps: 3 });
    await pulled;
    await page.mouse.up();
    await ui.field("Stiffness").fill("-1");
    await eventually(() => assert.equal(material.firmness, 0.1));
    await ui.press("Pause");
    assert.notDeepEqual(await view.screenshot(), checkered);

    await ui.press("Start Again");
    await page.getByText(/in 1 piece/).waitFor();
    assert.equal(await page.locator(".soft-pin").count(), 0);
});
