// Builds the skinning kernels for 64-bit ARM, and runs them under qemu-user.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

const COMPILER = "aarch64-linux-gnu-gcc";
const EMULATOR = "qemu-aarch64";
const FLAGS = ["-std=c17", "-O0", "-ffp-contract=off", "-D_GNU_SOURCE", "-Iinclude", "-Isrc", "-Itests"];
const KERNELS = ["src/deform/skinning.lanes.c", "src/deform/tabled.lanes.c"];

const missing = [COMPILER, EMULATOR].find((program) => spawnSync(program, ["--version"]).error);

test("NEON gives the scalar bits", { skip: missing && `${missing} is not installed` }, () => {
    const folder = mkdtempSync(join(tmpdir(), "sinew-neon-"));
    try {
        const program = join(folder, "neon");
        const objects = KERNELS.map((_, i) => join(folder, `neon${i}.o`));
        const base = readdirSync("src/base").filter((name) => name.endsWith(".c"));
        const sources = ["tests/cross/neon.c", "src/deform/skinning.c", "src/deform/prepared.c", ...KERNELS];
        sources.push(...base.map((name) => join("src/base", name)));
        for (const [i, kernel] of KERNELS.entries())
            execFileSync(COMPILER, [...FLAGS, "-O2", "-DSN_LANES_NEON", "-c", kernel, "-o", objects[i]]);
        execFileSync(COMPILER, [...FLAGS, "-static", ...sources, ...objects, "-lm", "-pthread", "-o", program]);
        const [scalarHash, neonHash] = execFileSync(EMULATOR, [program], { encoding: "utf8" }).trim().split(" ");
        assert.match(scalarHash, /^[0-9a-f]{8,}$/);
        assert.equal(neonHash, scalarHash);
    } finally {
        rmSync(folder, { recursive: true });
    }
});
