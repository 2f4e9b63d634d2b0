// Starts `sinew edit` on a small model in a folder of its own, and talks to it as the page does.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { CapsuleGeometry, Quaternion, Vector3 } from "three";
import { mergeGeometries } from "three/examples/jsm/utils/BufferGeometryUtils.js";
import { buildPath, scratchPath } from "./sinew.mjs";

function limb(from, to, radius) {
    const [start, end] = [new Vector3(...from), new Vector3(...to)];
    const along = end.clone().sub(start);
    const geometry = new CapsuleGeometry(radius, along.length(), 3, 10);
    geometry.applyQuaternion(new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), along.normalize()));
    return geometry.translate(...start.lerp(end, 0.5).toArray());
}

/** A .gltf's text: a doll of capsules in a T-pose, facing +Z, about 1.75 tall before `scale`. */
export function dollGltf(scale = 1) {
    const side = (x) => [
        limb([0.14 * x, 1.4, 0], [0.45 * x, 1.4, 0], 0.055),
        limb([0.45 * x, 1.4, 0], [0.85 * x, 1.4, 0], 0.045),
        limb([0.1 * x, 0.9, 0], [0.12 * x, 0.5, 0], 0.07),
        limb([0.12 * x, 0.5, 0], [0.13 * x, 0.08, 0], 0.055),
        limb([0.13 * x, 0.045, 0], [0.13 * x, 0.045, 0.16], 0.045),
    ];
    const middle = [
        limb([0, 1, 0], [0, 1.33, 0], 0.15),
        limb([0, 1.4, 0], [0, 1.58, 0], 0.05),
        limb([0, 1.62, 0.01], [0, 1.66, 0.01], 0.1),
    ];
    const geometry = mergeGeometries([...middle, ...side(1), ...side(-1)]).scale(scale, scale, scale);
    geometry.computeBoundingBox();
    const arrays = [geometry.attributes.position.array, Uint32Array.from(geometry.index.array)];
    const uri = ({ buffer }) => `data:application/octet-stream;base64,${Buffer.from(buffer).toString("base64")}`;
    const { min, max } = geometry.boundingBox;
    return JSON.stringify({
        asset: { version: "2.0" },
        scenes: [{ nodes: [0] }],
        nodes: [{ name: "Doll", mesh: 0 }],
        meshes: [{ primitives: [{ attributes: { POSITION: 0 }, indices: 1, material: 0 }] }],
        materials: [{ pbrMetallicRoughness: { baseColorFactor: [0.8, 0.3, 0.05, 1] } }],
        buffers: arrays.map((array) => ({ byteLength: array.byteLength, uri: uri(array) })),
        bufferViews: arrays.map(({ byteLength }, buffer) => ({ buffer, byteLength })),
        accessors: [
            {
                bufferView: 0,
                componentType: 5126,
                type: "VEC3",
                count: arrays[0].length / 3,
                min: min.toArray(),
                max: max.toArray(),
            },
            { bufferView: 1, componentType: 5125, type: "SCALAR", count: arrays[1].length },
        ],
    });
}

/** A new folder, which holds the doll under `name` unless that is undefined. */
export function editorFolder(name) {
    const folder = mkdtempSync(scratchPath("editor-"));
    if (name) writeFileSync(join(folder, name), dollGltf());
    return folder;
}

const ARRAYS = { u8: Uint8Array, u16: Uint16Array, u32: Uint32Array, f32: Float32Array };

function decode(bytes) {
    const length = new Uint32Array(bytes, 0, 1)[0];
    const start = 4 + 4 * Math.ceil(length / 4);
    const revive = (_, value) =>
        value?.$array ? new ARRAYS[value.$array](bytes, start + value.at, value.count) : value;
    return { ...JSON.parse(Buffer.from(bytes, 4, length).toString(), revive), bytes: bytes.byteLength };
}

/** Runs the editor in `folder` until the test ends. */
export async function startEditor(test, folder, ...words) {
    const child = spawn(buildPath("sinew"), ["edit", "--no-open", "--quiet", ...words], {
        cwd: folder,
        stdio: ["ignore", "pipe", "inherit"],
    });
    const exited = once(child, "exit").then(([code, signal]) => code ?? signal);
    const stop = (signal = "SIGINT") => {
        child.kill(signal);
        return exited;
    };
    test.after(async () => child.killed || assert.equal(await stop(), 0, "the editor must end cleanly"));
    const [line] = await Promise.race([
        once(createInterface(child.stdout), "line"),
        exited.then((code) => assert.fail(`it ended with ${code}`)),
    ]);
    const address = new URL(line);
    const at = (path, more = "") => `${address.origin}${path}${address.search}${more}`;
    const post = async (body) => decode(await (await fetch(at("/command"), { method: "POST", body })).arrayBuffer());
    const held = {};
    return {
        address,
        at,
        post,
        stop,
        /** The reply, with only what has changed since the last. */
        async send(command, fields = {}) {
            const reply = await post(JSON.stringify({ command, ...fields, ...held }));
            held.revision = reply.revision;
            held.model = (reply.state ?? reply.patch)?.model?.serial ?? held.model;
            return reply;
        },
        /** All that a new page would get. */
        look: () => post('{"command":"end_gesture"}'),
    };
}

/** Waits until `check` no longer throws. */
export async function eventually(check) {
    const PATIENCE_MILLISECONDS = 60_000;
    for (const end = Date.now() + PATIENCE_MILLISECONDS; ; await sleep(50)) {
        try {
            return await check();
        } catch (error) {
            if (Date.now() > end) throw error;
        }
    }
}

export const named = (table, name) => Object.values(table).find((item) => item.name === name);
