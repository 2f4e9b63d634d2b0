// Runs the `sh` blocks of each page of the manual, compiles its whole C files, and follows its links.
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { before, test } from "node:test";
import { succeed } from "../support/building.mjs";
import { buildPath, scratchPath, sinew, sourcePath } from "../support/sinew.mjs";

const pages = readdirSync(sourcePath("docs")).filter((name) => name.endsWith(".md"));
const blocks = (text, language) => text.match(RegExp(`(?<=^ *\`\`\`${language}\n)[^]*?(?=^ *\`\`\`)`, "gm")) ?? [];

before(() => {
    mkdirSync(scratchPath("models"));
    for (const [kind, name] of Object.entries({ person: "hero", animal: "wolf" })) {
        const model = sinew("sample", kind, "-o", scratchPath(`models/${name}.glb`)).output;
        sinew("rig", model, "-o", scratchPath(`models/${name}_Rigged.glb`));
    }
});

for (const page of ["README.md", "ARCHITECTURE.md", ...pages.map((name) => `docs/${name}`)]) {
    test(page, () => {
        const text = readFileSync(sourcePath(page), "utf8");
        const cwd = scratchPath(page);
        cpSync(scratchPath("models"), cwd, { recursive: true });
        const env = { PATH: `${buildPath("")}:${process.env.PATH}` };
        // Node gives it a socket for stdin, so without --norc it may take itself for a remote shell and read .bashrc.
        succeed("bash", ["--norc", "-euo", "pipefail", "-c", blocks(text, "sh").join("")], { cwd, env });
        const flags = ["-std=c17", "-fsyntax-only", "-Wall", "-Werror", `-I${sourcePath("include")}`, "-x", "c", "-"];
        for (const input of blocks(text, "c")) if (input.includes("#include")) succeed("cc", flags, { input });
        for (const link of text.match(/(?<=\]\()(?!https?:)[^)#]+/g) ?? [])
            assert.ok(existsSync(join(dirname(sourcePath(page)), link)), `the link to ${link} leads nowhere`);
    });
}

test("the README lists every page", () => {
    const readme = readFileSync(sourcePath("README.md"), "utf8");
    assert.deepEqual(
        pages.filter((name) => !readme.includes(`(docs/${name})`)),
        [],
    );
});
