// Makes small model files, and looks into the .glb files that Sinew writes.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { readGltfJson } from "../support/gltf.mjs";
import { scratchPath, sinew, sourcePath } from "../support/sinew.mjs";

export const seed = (name) => readFileSync(sourcePath(`fuzz/seeds/${name}`));

/** Writes a file in the scratch folder, and gives its path. */
export function put(name, content) {
    const path = scratchPath(name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
}

/** A 32-bit TGA of one row. Each pixel is [red, green, blue, alpha]. */
export function tga(...pixels) {
    const header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, pixels.length, 0, 1, 0, 32, 8];
    return Buffer.from([...header, ...pixels.flatMap(([r, g, b, a = 255]) => [b, g, r, a])]);
}

export const PNG = Buffer.from(JSON.parse(seed("gltf/rigged.gltf")).images[0].uri.split(",")[1], "base64");

const ARRAYS = { 5120: Int8Array, 5121: Uint8Array, 5122: Int16Array, 5123: Uint16Array, 5125: Uint32Array };
ARRAYS[5126] = Float32Array;
const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };

/** A glTF under construction. Its JSON is its own members. */
export class Gltf {
    #data = Buffer.alloc(0);
    asset = { version: "2.0" };
    scene = 0;
    scenes = [{ nodes: [0] }];
    nodes = [{ mesh: 0 }];
    accessors = [];
    bufferViews = [];

    view(array, more = {}) {
        const bytes = Buffer.from(array.buffer, array.byteOffset, array.byteLength);
        this.bufferViews.push({ buffer: 0, byteOffset: this.#data.length, byteLength: bytes.length, ...more });
        this.#data = Buffer.concat([this.#data, bytes, Buffer.alloc(-bytes.length & 3)]);
        return this.bufferViews.length - 1;
    }

    /** `rows` are numbers or arrays of them. */
    accessor(rows, componentType = 5126, more = {}) {
        const width = rows[0].length ?? 1;
        const values = new ARRAYS[componentType](rows.flat());
        const bound = (pick) =>
            Array.from({ length: width }, (_, k) => pick(...values.filter((_, i) => i % width === k)));
        const type = Object.keys(WIDTHS).find((name) => WIDTHS[name] === width);
        const bounds = values.some(Number.isNaN) ? {} : { min: bound(Math.min), max: bound(Math.max) };
        const item = { bufferView: this.view(values), componentType, count: rows.length, type, ...bounds, ...more };
        return this.accessors.push(item) - 1;
    }

    /** Writes a .gltf whose data is a data URI, or the file `bin` beside it. */
    write(name, bin) {
        const path = put(name, "");
        if (bin) writeFileSync(`${dirname(path)}/${bin}`, this.#data);
        const uri = bin
            ? encodeURIComponent(bin)
            : `data:application/octet-stream;base64,${this.#data.toString("base64")}`;
        return put(name, JSON.stringify({ buffers: [{ byteLength: this.#data.length, uri }], ...this }));
    }
}

export const CORNERS = [
    [0, 0, 0],
    [1, 0, 0],
    [0, 2, 0],
    [0, 0, 3],
];
export const FACES = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3];

export function tetrahedron() {
    const gltf = new Gltf();
    const attributes = { POSITION: gltf.accessor(CORNERS) };
    gltf.meshes = [{ primitives: [{ attributes, indices: gltf.accessor(FACES, 5123) }] }];
    return gltf;
}

/** A .glb's JSON, with view(index) for bytes and rows(accessor) for packed values. */
export function openGlb(path) {
    const json = readGltfJson(path);
    const bytes = readFileSync(path);
    json.view = (index) => {
        const start = 28 + bytes.readUInt32LE(12) + json.bufferViews[index].byteOffset;
        return bytes.subarray(start, start + json.bufferViews[index].byteLength);
    };
    json.rows = (index) => {
        const { bufferView, componentType, count, type } = json.accessors[index];
        const values = [...new ARRAYS[componentType](new Uint8Array(json.view(bufferView)).buffer)];
        const width = WIDTHS[type];
        return width === 1 ? values : Array.from({ length: count }, (_, i) => values.slice(i * width, (i + 1) * width));
    };
    json.attribute = (name, mesh = 0) => json.rows(json.meshes[mesh].primitives[0].attributes[name]);
    json.picture = (slot) => json.view(json.images[json.textures[slot.index].source].bufferView);
    return json;
}

/** Runs a command that writes a model, and opens that. It also has `path` and the warnings' `codes` and `texts`. */
export function written(command, input, ...flags) {
    const path = scratchPath(`written${written.count++}.glb`);
    const { warnings } = sinew(command, input, "-o", path, ...flags);
    const [codes, texts] = [
        warnings.map((warning) => warning.code),
        warnings.map((warning) => warning.text).join("\n"),
    ];
    return Object.assign(openGlb(path), { path, codes, texts });
}
written.count = 0;

/** Compares numbers, or nested lists of them. */
export function assertClose(actual, expected, tolerance = 1e-5) {
    const [a, b] = [[actual].flat(3), [expected].flat(3)];
    const close = a.length === b.length && a.every((value, i) => Math.abs(value - b[i]) <= tolerance);
    assert.ok(close, `${JSON.stringify(actual)} is not ${JSON.stringify(expected)}`);
}

/** Seeded numbers from 0 to 1. */
export function random(state) {
    return () => {
        state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
        return state / 2 ** 32;
    };
}
