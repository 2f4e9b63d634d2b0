// The Blender add-on, with no display.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { runBlender, withoutBlender } from "../support/blender.mjs";
import { buildPath, scratchPath, sinew, sourcePath } from "../support/sinew.mjs";

test("Rig with Sinew and Weights with Sinew work on the user's own objects", { skip: withoutBlender }, () => {
    const model = sinew("sample", "person", "-o", scratchPath("person.glb")).output;
    process.env.BLENDER_USER_SCRIPTS = scratchPath("scripts");
    const given = { addon: sourcePath("apps/blender/sinew_blender.py"), model, folder: buildPath("") };
    const { missing, selected, rig, weights } = runBlender(
        readFileSync(sourcePath("tests/release/blender_addon.py")),
        given,
    );
    const shown = JSON.stringify({ rig, weights });
    assert.match(missing, /sinew program was not found/);
    assert.deepEqual([rig.bones, selected], [41, true]);
    assert.ok(rig.gap < 1e-3 && rig.moved < 1e-4 && rig.sum < 1e-5, shown);
    assert.ok(rig.bend[0] > 0.8 && rig.bend[1] < 1e-4, shown);
    assert.equal(weights.mask, 0.25);
    assert.ok(weights.sum < 1e-5 && weights.bend[0] < 1e-4 && weights.bend[1] > 0.8, shown);
});
