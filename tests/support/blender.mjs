// Runs Python in Blender, in an empty scene.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { runProgram, scratchPath } from "./sinew.mjs";

/** For a test's `skip` option: false, or the reason. */
export const withoutBlender = spawnSync("sh", ["-c", "command -v blender"]).status !== 0 && "Blender is not installed";

// Blender 3.4's importer uses a name that numpy has dropped.
const PRELUDE = `import bpy, json, sys, numpy
numpy.bool = bool
bpy.ops.wm.read_factory_settings(use_empty=True)
given = json.loads(sys.argv[-1])
result = None
`;

/** The script sees `bpy` and `given`, and sets `result` to anything that JSON can hold, which is returned. */
export function runBlender(script, given = {}) {
    const [file, answer] = [scratchPath("blender.py"), scratchPath("blender.json")];
    rmSync(answer, { force: true });
    writeFileSync(file, `${PRELUDE}${script}\nwith open(sys.argv[-2], "w") as answer: json.dump(result, answer)\n`);
    const flags = ["--background", "--factory-startup", "-noaudio", "--python-exit-code", "1"];
    const run = runProgram("blender", [...flags, "--python", file, "--", answer, JSON.stringify(given)]);
    assert.equal(run.code, 0, run.out + run.err);
    return JSON.parse(readFileSync(answer, "utf8"));
}
