// bench.mjs BUILD [NAME]...: runs each bench/NAME.bench.mjs, one at a time, and prints their rows as one table.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { resolve } from "node:path";

const [build, ...chosen] = process.argv.slice(2);
const all = readdirSync("bench").flatMap((name) => name.match(/.*(?=\.bench\.mjs$)/) ?? []);
const names = chosen.length ? chosen : all;
const rows = [["What", "Sinew", "Peer", "Ratio"]];
for (const [i, name] of names.entries()) {
    console.error(`[${i + 1}/${names.length}] Measuring ${name}`);
    const env = { ...process.env, SINEW_BUILD: resolve(build) };
    const run = spawnSync(process.execPath, [`bench/${name}.bench.mjs`], { env, stdio: ["ignore", "pipe", "inherit"] });
    rows.push(...(String(run.stdout).match(/.+/g) ?? []).map((line) => line.split("\t")));
    if (run.status !== 0) process.exitCode = 1;
}
const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => (row[column] ?? "").length)));
rows.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
);
for (const row of rows) console.log(`| ${widths.map((width, i) => (row[i] ?? "").padEnd(width)).join(" | ")} |`);
