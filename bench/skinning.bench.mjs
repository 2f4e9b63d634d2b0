// Skinning on one core, four weights with normals: against a loop that only copies the same bytes, where memory sets
// the pace, and against Blender's armature modifier, which moves positions only. All figures are from CPU time.
import { execFileSync } from "node:child_process";
import { withoutBlender } from "../tests/support/blender.mjs";
import { buildPath, sourcePath } from "../tests/support/sinew.mjs";

const output = (program, words) => execFileSync(program, words, { encoding: "utf8" });
const rate = (millions) => `${millions.toFixed(millions < 100 ? 1 : 0)}M vertices/s`;

function measureBlender() {
    const flags = ["--background", "--factory-startup", "-t", "1", "--python-exit-code", "1"];
    const printed = output("blender", [...flags, "--python", sourcePath("bench/skinning_blender.py")]);
    return printed
        .match(/^RATES (\S+) (\S+)$/m)
        .slice(1)
        .map(Number);
}

const { large, small } = JSON.parse(output(buildPath("bench_skinning"), []));
const blender = withoutBlender ? undefined : measureBlender();
const row = (what, own, peer, theirs, target) =>
    console.log([what, rate(own), `${peer} ${rate(theirs)}`, `${(own / theirs).toFixed(2)}x${target}`].join("\t"));

for (const [i, method] of ["linear", "dual quaternion"].entries()) {
    row(`skinning 4M vertices, ${method}, prepared`, large[1 + i], "copying", large[0], " (target 0.55)");
    if (!blender) continue;
    row(`skinning 20k vertices, ${method}, prepared`, small[1 + i], "Blender", blender[i], " (target 25)");
    row(`skinning 20k vertices, ${method}, in any order`, small[3 + i], "Blender", blender[i], "");
}
