// Takes the pictures of docs/editor.md from the built program. Usage: node scripts/editor-pictures.mjs
import { test } from "node:test";
import { launchBrowser, openPage } from "../tests/support/browser.mjs";
import { editorFolder, startEditor } from "../tests/support/editor.mjs";
import { sourcePath } from "../tests/support/sinew.mjs";

const middle = (a, b) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });

test("pictures", async (t) => {
    const browser = await launchBrowser();
    const ui = await openPage(t, browser, await startEditor(t, editorFolder()), {
        viewport: { width: 1280, height: 780 },
    });
    t.after(() => browser.close());
    async function take(name, { x, y } = { x: 300, y: 640 }) {
        await ui.page.getByText("Saved", { exact: true }).waitFor();
        await ui.page.mouse.move(x, y);
        await ui.settle();
        await ui.page.screenshot({ path: sourcePath(`docs/images/editor-${name}.jpg`), quality: 86 });
    }

    await ui.press("Sample Person");
    await take("markers", await ui.place("marker", "left_knee"));
    await ui.press("Build Skeleton and Weights");
    await ui.choose("tab", "Bones");
    const elbow = await ui.place("joint", "LeftForeArm");
    await ui.choose("tab", "Weights");
    await ui.choose("treeitem", "LeftArm");
    await ui.choose("checkbox", "Mirror");
    await take("weights", elbow);

    await ui.choose("tab", "Pose");
    await ui.press("New Clip");
    await ui.type("Clip name", "cheer");
    await ui.press("Key Pose");
    await ui.field("Timeline").fill("1");
    await ui.drag(await ui.place("ik", "Hips"), 0, 25);
    await ui.drag(await ui.place("ik", "LeftHand"), -50, -190);
    await ui.drag(await ui.place("ik", "RightHand"), 50, -190);
    await ui.press("Fist");
    await ui.press("Key Pose");
    await ui.choose("treeitem", "Spine1");
    await ui.drag({ x: 300, y: 600 }, -55, 15);
    await take("pose");

    await ui.press("Close Model");
    await ui.press("Sample Animal");
    await ui.choose("tab", "Bones");
    await ui.drag({ x: 300, y: 700 }, 45, 20);
    await ui.drag(middle(await ui.place("joint", "Tail2"), await ui.place("joint", "Tail3")), 0, 0);
    await ui.page.getByText("Envelope", { exact: true }).click();
    await take("bones");

    await ui.choose("tab", "Weights");
    await ui.press("All Bones");
    await ui.press("Export Options");
    await ui.field("Engine").selectOption("Godot");
    await ui.type("Triangles", "5000");
    await take("export");
});
