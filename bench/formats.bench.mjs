// `sinew convert` on an OBJ of 500k triangles with UVs and normals, against Blender's import of it. Sinew's time is
// the whole command, with writing the .glb; Blender's is its operator alone. Each is the best of three.
import { writeFileSync } from "node:fs";
import { runBlender } from "../tests/support/blender.mjs";
import { scratchPath, sinew } from "../tests/support/sinew.mjs";

const SIDE = 500;
const RUNS = 3;

function torus() {
    const lists = { v: [], vt: [], vn: [], f: [] };
    const corner = (i, k) =>
        Array(3)
            .fill((i % SIDE) * SIDE + (k % SIDE) + 1)
            .join("/");
    for (let i = 0; i < SIDE; i++) {
        for (let k = 0; k < SIDE; k++) {
            const [around, across] = [i, k].map((step) => (2 * Math.PI * step) / SIDE);
            const at = (radius) => [radius * Math.cos(around), Math.sin(across), radius * Math.sin(around)];
            const rows = { v: at(3 + Math.cos(across)), vt: [i / SIDE, k / SIDE], vn: at(Math.cos(across)) };
            for (const [word, row] of Object.entries(rows)) lists[word].push(row.map((x) => x.toFixed(6)).join(" "));
            lists.f.push(`${corner(i, k)} ${corner(i, k + 1)} ${corner(i + 1, k + 1)}`);
            lists.f.push(`${corner(i, k)} ${corner(i + 1, k + 1)} ${corner(i + 1, k)}`);
        }
    }
    return Object.entries(lists)
        .map(([word, lines]) => `${word} ${lines.join(`\n${word} `)}\n`)
        .join("");
}

const path = scratchPath("torus.obj");
writeFileSync(path, torus());

const ours = Math.min(
    ...Array.from({ length: RUNS }, () => {
        const started = performance.now();
        sinew("convert", path, "-o", scratchPath("torus.glb"));
        return (performance.now() - started) / 1000;
    }),
);
const blender = runBlender(
    `
import time
def timed():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    started = time.perf_counter()
    bpy.ops.wm.obj_import(filepath=given)
    return time.perf_counter() - started
result = min(timed() for _ in range(${RUNS}))`,
    path,
);
const figures = [`${ours.toFixed(2)} s`, `Blender's import ${blender.toFixed(2)} s`, `${(blender / ours).toFixed(1)}×`];
console.log(["Convert an OBJ of 500k triangles", ...figures].join("\t"));
