// Real files, if ../shared is there: each converts and rigs, with no validator error that its source lacks.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertValidGltf } from "../support/gltf.mjs";
import { sharedPath, sinew } from "../support/sinew.mjs";
import { assertClose, written } from "./files.mjs";

function* modelsIn(folder) {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
        if (entry.isDirectory()) yield* modelsIn(join(folder, entry.name));
        else if (/\.(glb|gltf|vrm|fbx|dae|obj|ply|stl)$/.test(entry.name)) yield join(folder, entry.name);
    }
}

for (const name of ["formats", "still"]) {
    const folder = sharedPath(`corpus/${name}`);
    test(`every file in ${name} converts and rigs`, { skip: !folder && "../shared is not there" }, async () => {
        const paths = [...modelsIn(folder)];
        assert.ok(paths.length > 0);
        for (const path of paths) {
            const before = sinew("info", path);
            for (const command of ["convert", "rig"]) {
                const output = written(command, path).path;
                await assertValidGltf(output, /glTF|VRM/.test(before.format) ? path : undefined);
                const after = sinew("info", output);
                assert.equal(after.triangles, before.triangles, path);
                assertClose(
                    [after.low, after.high],
                    [before.low, before.high],
                    1e-4 * Math.hypot(...before.high, ...before.low),
                );
            }
        }
    });
}
