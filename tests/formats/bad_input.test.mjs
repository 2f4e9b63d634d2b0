// Bad files and bad places to write: exit 1, a message with the file and the cause, and the old output intact.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, copyFileSync, readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { buildPath, runProgram, scratchPath } from "../support/sinew.mjs";
import { CORNERS, PNG, put, seed, tetrahedron } from "./files.mjs";

const OLD = "the old output";

function assertOldOutput(output) {
    assert.equal(readFileSync(output, "utf8"), OLD);
    assert.deepEqual(readdirSync(dirname(output)), ["out.glb"]);
}

/** With little memory and time, so a limit that is checked too late shows as another cause. */
function assertRefused(path, cause) {
    const output = put("old/out.glb", OLD);
    const limited = 'ulimit -v 400000 && ulimit -t 5 && exec "$@"';
    const run = runProgram("sh", [
        "-c",
        limited,
        "sh",
        buildPath("sinew"),
        "convert",
        path,
        "-o",
        output,
        "--threads",
        "1",
    ]);
    assert.equal(run.code, 1, `${cause}: ${run.err}`);
    assert.ok(run.err.includes(path), run.err);
    assert.match(run.err, cause);
    assertOldOutput(output);
}

function changed(change) {
    const gltf = tetrahedron();
    change(gltf, gltf.meshes[0].primitives[0]);
    return gltf.write("bad/model.gltf");
}

const edited = (name, from, to) =>
    put("bad/edited", Buffer.from(seed(name).toString("latin1").replace(from, to), "latin1"));

test("empty and mislabelled files are named for what they are", () => {
    const files = [
        ["", /is empty/],
        ["\ufeff\r\n", /is empty/],
        ["\n<!DOCTYPE html>\n<title>404</title>", /HTML page/],
        ['<?xml version="1.0"?><Error>AccessDenied</Error>', /other XML/],
        ["version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n", /Git LFS pointer.*git lfs pull/],
        ['{"error": "not found"}', /JSON, but not glTF/],
        ["PK\x03\x04", /ZIP archive/],
        ["BLENDER-v304", /Blender scene/],
        [PNG, /PNG picture/],
        ["newmtl skin\n", /Choose the .obj/],
        [Buffer.alloc(4096), /not glTF, VRM, FBX/],
    ];
    for (const [content, cause] of files) assertRefused(put("bad/hero.glb", content), cause);
    assertRefused(scratchPath("bad"), /is a folder/);
    assertRefused(scratchPath("bad/gone.fbx"), /no such file/);
});

test("a file that is cut short says so, in every format", () => {
    const names = [
        "gltf/rigged.glb",
        "gltf/rigged.gltf",
        "ply/text.ply",
        "ply/little.ply",
        "stl/text.stl",
        "stl/binary.stl",
    ];
    for (const name of [...names, "framing/flag.fbx", "framing/plate.fbx", "framing/leaning.dae"])
        for (const part of [0.5, 0.95])
            assertRefused(put("bad/cut", seed(name).subarray(0, seed(name).length * part)), /cut short/);
    for (const end of ["", "v 1 2", "f 1 2"])
        assertRefused(put("bad/cut.obj", `v 0 0 0\nv 1 0 0\n${end}`), /cut short/);
});

test("a broken glTF names its fault", () => {
    const faults = [
        [
            (gltf, primitive) => Object.assign(primitive, { indices: gltf.accessor([0, 1, 9], 5125) }),
            /index is out of range: 9/,
        ],
        [(gltf) => Object.assign(gltf.nodes[0], { mesh: 4 }), /index is out of range: nodes.*is 4/],
        [(gltf) => Object.assign(gltf.accessors[0], { count: 400 }), /accessor 0 reaches beyond/],
        [
            (gltf, { attributes }) =>
                Object.assign(attributes, { POSITION: gltf.accessor([...CORNERS, [0, Number.NaN, 0]]) }),
            /vertex 4 .* NaN|vertex 4 .*\(NaN/,
        ],
        [(gltf) => Object.assign(gltf, { nodes: [{ children: [1] }, { mesh: 0, children: [0] }] }), /cycle/],
        [(gltf) => Object.assign(gltf.nodes[0], { children: [0] }), /cycle/],
        [(gltf) => Object.assign(gltf, { buffers: [{ uri: "gone.bin", byteLength: 9 }] }), /"gone.bin" is missing/],
        [
            (gltf) => Object.assign(gltf, { buffers: [{ uri: put("private/keys.bin", PNG), byteLength: 9 }] }),
            /--allow-outside-files/,
        ],
        [(gltf) => Object.assign(gltf, { extensionsRequired: ["ACME_secret"] }), /requires the extension ACME_secret/],
        [(gltf) => Object.assign(gltf, { extensionsRequired: ["KHR_meshopt_compression"] }), /KHR_meshopt_compression/],
        [(gltf) => Object.assign(gltf.asset, { version: "1.0" }), /glTF version 1.0/],
    ];
    for (const [change, cause] of faults) assertRefused(changed(change), cause);
});

test("indices out of range and NaN positions are refused in the other formats too", () => {
    assertRefused(edited("obj/scan.obj", "f 1 2 3", "f 1 2 5"), /index is out of range/);
    assertRefused(edited("obj/scan.obj", "f 1 2 3", "f 1 2 -5"), /index is out of range/);
    assertRefused(edited("obj/scan.obj", "v 1 1 0", "v 1 nan 0"), /line 4 .*NaN/);
    assertRefused(edited("ply/text.ply", "3 0 1 2", "3 0 1 4"), /index is out of range/);
    assertRefused(edited("ply/text.ply", "\n1 1 0", "\n1 nan 0"), /NaN/);
    assertRefused(edited("ply/text.ply", "property float nx", "property\xa0float nx"), /line 8 of its PLY header/);
    assertRefused(edited("stl/text.stl", "vertex 1 1 0", "vertex 1 inf 0"), /line 6 .*NaN/);
    assertRefused(edited("framing/leaning.dae", "0 0 0 100", "0 nan 0 100"), /NaN/);
    assertRefused(edited("framing/leaning.dae", "<p>0 1 2", "<p>0 1 7"), /cannot be read as DAE.*index/);
    assertRefused(edited("framing/flag.fbx", "a: 0,1,2,-4", "a: 0,1,9,-4"), /cannot be read as FBX.*index/);
});

test("a tiny file that claims or instances billions is refused before memory is taken", () => {
    const zeros = (gltf, count) => Object.assign(gltf.accessors[0], { bufferView: undefined, count });
    assertRefused(
        changed((gltf) => zeros(gltf, 3e9)),
        /limit/,
    );
    assertRefused(
        changed((gltf) => {
            zeros(gltf, 4e7);
            gltf.nodes = Array(100).fill({ mesh: 0 });
            gltf.scenes[0].nodes = [...gltf.nodes.keys()];
        }),
        /every instance counted.*limit/,
    );
    assertRefused(
        changed((gltf) => {
            const TRANSLATION = gltf.accessors.push({ componentType: 5126, type: "VEC3", count: 1e8 }) - 1;
            gltf.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION } } };
        }),
        /instances .* limit/,
    );
    assertRefused(edited("ply/little.ply", "vertex 4", "vertex 4000000000"), /limit/);
    assertRefused(edited("ply/little.ply", "vertex 4", "vertex 40000000"), /cut short/);
    assertRefused(edited("stl/binary.stl", "\x02\0\0\0", "\xff\xff\xff\xff"), /limit/);
    assertRefused(edited("framing/plate.fbx", "Verticesd\x0c\0\0\0", "Verticesd\0\0\0\x7f"), /limit/);
    assertRefused(edited("framing/leaning.dae", 'count="9"', 'count="3000000000"'), /limit/);
});

test("nesting has limits", () => {
    const chain = Array.from({ length: 2000 }, (_, i) => (i < 1999 ? { children: [i + 1] } : { mesh: 0 }));
    assertRefused(
        changed((gltf) => Object.assign(gltf, { nodes: chain })),
        /nest deeper than the limit/,
    );
    assertRefused(put("bad/deep.gltf", `{"extras":${"[".repeat(9999)}`), /nesting too deep/);
    assertRefused(put("bad/wide.gltf", `{"extras":[${"{},".repeat(8e6)}{}]}`), /limit/);
    assertRefused(put("bad/deep.fbx", `; FBX 7.4.0\n${"a: {\n".repeat(9999)}`), /nest deeper than the limit/);
});

test("a DAE whose nodes contain themselves, or double forty times, is an error", () => {
    const withNodes = (nodes) =>
        edited(
            "framing/leaning.dae",
            /<library_visual_scenes>(.*?)<instance_geometry url="#sail"\/>/s,
            `<library_nodes>${nodes}</library_nodes><library_visual_scenes>$1<instance_node url="#n0"/>`,
        );
    assertRefused(withNodes('<node id="n0"><instance_node url="#n0"/></node>'), /cycle/);
    const doubling = Array.from(
        { length: 40 },
        (_, i) => `<node id="n${i}">${`<instance_node url="#n${i + 1}"/>`.repeat(2)}</node>`,
    );
    assertRefused(withNodes(`${doubling.join("")}<node id="n40"><instance_geometry url="#sail"/></node>`), /limit/);
});

test("a full disk leaves the old output", () => {
    const output = put("full/out.glb", OLD);
    const words = [buildPath("sinew"), "convert", put("model.glb", seed("gltf/rigged.glb")), "-o", output];
    const run = runProgram("sh", ["-c", 'ulimit -f 1 && exec "$@"', "sh", ...words]);
    assert.equal(run.code, 1);
    assert.match(run.err, /out.glb.*no room on the disk/);
    assertOldOutput(output);
});

test("a read-only folder leaves the old output", () => {
    const output = put("locked/out.glb", OLD);
    const stranger = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {}; // root may write anywhere
    copyFileSync(buildPath("sinew"), scratchPath("sinew"));
    chmodSync(scratchPath(""), 0o755);
    chmodSync(output, 0o666);
    chmodSync(dirname(output), 0o555);
    const run = runProgram(
        scratchPath("sinew"),
        ["convert", put("model.glb", seed("gltf/rigged.glb")), "-o", output],
        stranger,
    );
    chmodSync(dirname(output), 0o755);
    assert.equal(run.code, 1);
    assert.match(run.err, /out.glb.*permission denied/);
    assertOldOutput(output);
});

test("Ctrl+C while a file is read leaves the old output", async () => {
    const output = put("stopped/out.glb", OLD);
    copyFileSync(buildPath("sinew"), put("stalling/sinew", ""));
    chmodSync(scratchPath("stalling/sinew"), 0o755);
    chmodSync(put("stalling/sinew-import", "#!/bin/sh\nkill -INT $PPID\nexec sleep 60\n"), 0o755);
    const child = spawn(scratchPath("stalling/sinew"), [
        "convert",
        put("model.fbx", seed("framing/plate.fbx")),
        "-o",
        output,
    ]);
    const [[code], [said]] = await Promise.all([once(child, "exit"), once(child.stderr, "data")]);
    assert.equal(code, 1);
    assert.match(String(said), /model.fbx.*cancel/);
    assertOldOutput(output);
});
