// Reads glTF files, and puts them before the Khronos validator.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import validator from "gltf-validator";

/** The JSON of a .glb or .gltf. */
export function readGltfJson(path) {
    const bytes = readFileSync(path);
    const binary = bytes.toString("latin1", 0, 4) === "glTF";
    return JSON.parse(binary ? bytes.subarray(20, 20 + bytes.readUInt32LE(12)) : bytes);
}

/** The validator's errors, each as { code, message, pointer }. */
export async function validatorErrors(path) {
    const report = await validator.validateBytes(new Uint8Array(readFileSync(path)), {
        maxIssues: 0,
        externalResourceFunction: async (uri) =>
            new Uint8Array(readFileSync(join(dirname(path), decodeURIComponent(uri)))),
    });
    return report.issues.messages.filter((issue) => issue.severity === 0);
}

/** Fails on any error, or if `source` names a glTF file, on any kind of error that it does not have. */
export async function assertValidGltf(path, source) {
    const known = new Set(source ? (await validatorErrors(source)).map((issue) => issue.code) : []);
    const fresh = (await validatorErrors(path)).filter((issue) => !known.has(issue.code));
    assert.deepEqual(fresh.slice(0, 5), [], `${path} has ${fresh.length} validator errors`);
}
