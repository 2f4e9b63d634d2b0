// `sinew weights` and `sinew rig` from process start to file written, against Blender's weighting step alone, on the
// sample person: see weights.c. Sinew's times are the best of three on two threads. Blender takes minutes and about
// 8 GB at a million vertices, so it is run there only if SINEW_BENCH_LONG is set.
import assert from "node:assert/strict";
import { runBlender, withoutBlender } from "../tests/support/blender.mjs";
import { buildPath, runProgram, scratchPath } from "../tests/support/sinew.mjs";

const ARRAYS = scratchPath("arrays.bin");

// Its solver fails less often on a large model, so the body is scaled up.
const IN_BLENDER = `
import resource, time
words = numpy.fromfile(given["arrays"], numpy.uint32)
points_end = 2 + 3 * int(words[0])
corners_end = points_end + 3 * int(words[1])
mesh = bpy.data.meshes.new("Body")
mesh.from_pydata((12 * words[2:points_end].view(numpy.float32)).reshape(-1, 3).tolist(), [],
                 words[points_end:corners_end].reshape(-1, 3).tolist())
skin, rig = bpy.data.objects.new("Body", mesh), bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
for thing in skin, rig:
    bpy.context.collection.objects.link(thing)
bpy.context.view_layer.objects.active = rig
bpy.ops.object.mode_set(mode="EDIT")
for head, tail in 12 * words[corners_end:].view(numpy.float32).reshape(-1, 2, 3):
    bone = rig.data.edit_bones.new("Bone")
    bone.head, bone.tail = head, tail
bpy.ops.object.mode_set(mode="OBJECT")
for thing in skin, rig:
    thing.select_set(True)
start = time.perf_counter()
bpy.ops.object.parent_set(type="ARMATURE_AUTO")
result = {"seconds": time.perf_counter() - start, "peak": 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
          "weighted": sum(len(vertex.groups) > 0 for vertex in mesh.vertices) / len(mesh.vertices)}
`;

function make(kind, size) {
    const path = scratchPath(`${kind}.glb`);
    const run = runProgram(buildPath("bench_weights"), [kind, String(size), path, ARRAYS]);
    assert.equal(run.code, 0, run.err);
    return { path, vertices: Number(run.out) };
}

function measure(command, { path }, threads = 2, rounds = 3) {
    const words = [buildPath("sinew"), command, path, "-o", scratchPath("out.glb"), "--threads", String(threads)];
    const best = { seconds: Infinity, peak: 0 };
    for (let round = 0; round < rounds; round++) {
        const start = performance.now();
        const run = runProgram("/usr/bin/time", ["-f", "%M", ...words]);
        best.seconds = Math.min(best.seconds, (performance.now() - start) / 1000);
        assert.equal(run.code, 0, run.err);
        best.peak = 1024 * Number(run.err.trim().split("\n").at(-1));
    }
    return best;
}

const row = (...cells) => console.log(cells.join("\t"));
const time = ({ seconds }) => `${seconds.toPrecision(3)} s`;
const blenderTime = (peer) => `Blender ${time(peer)}${peer.weighted < 0.99 ? " (it failed)" : ""}`;
const ratio = (value, target) => `${value.toFixed(value < 10 ? 2 : 0)}x (target ${target})`;
const inBlender = () => runBlender(IN_BLENDER, { arrays: ARRAYS });

for (const [command, kind, size, target] of [
    ["rig", "still", 20_000, 1],
    ["weights", "body", 53_000, 40],
    ["weights", "body", 213_000, 50],
]) {
    if (withoutBlender) break;
    const own = measure(command, make(kind, size));
    const peer = inBlender();
    row(
        `${command}, ${size / 1000}k vertices`,
        time(own),
        blenderTime(peer),
        ratio(peer.seconds / own.seconds, target),
    );
}

for (const [command, kind] of [
    ["weights", "body"],
    ["rig", "still"],
]) {
    const model = make(kind, 213_000);
    // In turns, so that a slow spell of the machine falls on both.
    const turns = Array.from({ length: 7 }, () => [1, 2].map((threads) => measure(command, model, threads, 1).seconds));
    const [one, two] = [0, 1].map((side) => ({ seconds: Math.min(...turns.map((turn) => turn[side])) }));
    row(
        `${command}, 213k vertices, two threads`,
        time(two),
        `one thread ${time(one)}`,
        ratio(one.seconds / two.seconds, 1.6),
    );
}

for (const [command, kind, what] of [
    ["rig", "still", "rig"],
    ["weights", "pieces", "weights, 10,000 pieces"],
    ["weights", "bones", "weights, 250 bones"],
    ["weights", "body", "weights"],
]) {
    const [small, large] = [100_000, 1_000_000].map((size) => {
        const model = make(kind, size);
        const { seconds, peak } = measure(command, model, 2, size < 1_000_000 ? 3 : 2);
        return { each: (1e6 * seconds) / model.vertices, peak, bytes: peak / model.vertices };
    });
    const perVertex = ({ each }) => `${each.toFixed(2)} µs a vertex`;
    row(
        `${what}, 1M vertices`,
        perVertex(large),
        `at 100k ${perVertex(small)}`,
        ratio(large.each / small.each, "under 1.5"),
    );
    row(
        `${what}, 1M vertices, peak memory`,
        `${large.bytes.toFixed(0)} bytes a vertex`,
        "limit 800",
        ratio(large.bytes / 800, "under 1"),
    );
    if (kind === "body" && process.env.SINEW_BENCH_LONG && !withoutBlender) {
        const { peak } = inBlender();
        const megabytes = (bytes) => `${(bytes / 1e6).toFixed(0)} MB`;
        row(
            "weights, 1M vertices, peak memory",
            megabytes(large.peak),
            `Blender ${megabytes(peak)}`,
            ratio(peak / large.peak, 8),
        );
    }
}
