// Lists all that a user's program can depend on, a fact a line: functions, struct layouts, constants and flags.
// Run by itself, it adds the new facts to tests/release/api.txt. It never takes one out.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { succeed } from "../tests/support/building.mjs";
import { buildPath, sourcePath } from "../tests/support/sinew.mjs";

const RECORD = sourcePath("tests/release/api.txt");
const HEADER = sourcePath("include/sinew/sinew.h");
// The library makes these and hands out one at a time, so they may gain members at the end.
const GROWING = /_info$/;

const children = (node, kind) => (node.inner ?? []).filter((child) => child.kind === kind);
const constantIn = (node) => node.value ?? (node.inner ?? []).map(constantIn).find((value) => value !== undefined);

// An older program's `size` covers its padding, so a new member must not lie there.
function startsPastPadding(struct, member) {
    const input = `_Static_assert(offsetof(${struct}, ${member}) % _Alignof(${struct}) == 0, "");`;
    return spawnSync("clang", ["-fsyntax-only", "-include", HEADER, "-x", "c", "-"], { input }).status === 0;
}

function structFacts(node, recorded) {
    const fields = children(node, "FieldDecl");
    const facts = fields.map((field, i) => `struct ${node.name} member ${i}: ${field.type.qualType} ${field.name}`);
    if (GROWING.test(node.name)) return facts;
    if (fields[0].name !== "size") return [...facts, `struct ${node.name} has ${fields.length} members`];
    const ending = (count) => `struct ${node.name} may end after ${count} members`;
    const earlier = fields.flatMap((field, i) =>
        recorded.has(ending(i)) && startsPastPadding(node.name, field.name) ? [ending(i)] : [],
    );
    return [...facts, ...earlier, ending(fields.length)];
}

function enumFacts(node) {
    let next = 0;
    return children(node, "EnumConstantDecl").map((constant) => {
        next = Number(constantIn(constant) ?? next);
        return `constant ${constant.name} = ${next++}`;
    });
}

function headerFacts() {
    const recorded = new Set(recordedApi());
    const nodes = JSON.parse(succeed("clang", ["-fsyntax-only", "-Xclang", "-ast-dump=json", "-x", "c", HEADER])).inner;
    const structs = nodes.filter((node) => node.completeDefinition && node.name?.startsWith("sinew_"));
    const ours = (kind) => nodes.filter((node) => node.kind === kind && node.name.startsWith("sinew_"));
    // A caller makes room for a returned struct, so an exported function can never return a longer one.
    const functions = ours("FunctionDecl").map(({ name, type, storageClass }) => {
        const returned = structs.find((each) => type.qualType.startsWith(`${each.name} (`));
        const length = returned && !storageClass ? `, returning ${children(returned, "FieldDecl").length} members` : "";
        return `${storageClass ? "inline" : "function"} ${name}: ${type.qualType}${length}`;
    });
    const macros = succeed("clang", ["-E", "-dM", "-x", "c", HEADER]).matchAll(/^#define (SINEW_\w+) (\d+)$/gm);
    return [
        ...functions,
        ...ours("TypedefDecl").map(({ name, type }) => `type ${name}: ${type.qualType}`),
        ...structs.flatMap((node) => structFacts(node, recorded)),
        ...nodes.filter((node) => node.kind === "EnumDecl").flatMap(enumFacts),
        ...[...macros].map(([, name, value]) => `constant ${name} = ${value}`),
    ].filter((fact) => /^\w+ sinew_/i.test(fact));
}

function flagFacts() {
    const help = (...words) => succeed(buildPath("sinew"), ["help", ...words]);
    return [...help().matchAll(/^ {2}(\w+)/gm)].flatMap(([, command]) =>
        [...help(command).matchAll(/^ {2}(-[\w-]+) (\S*)/gm)].flatMap(([, flag, value]) =>
            (value.includes("|") ? value.split("|") : [value && "VALUE"]).map((word) =>
                `flag sinew ${command} ${flag} ${word}`.trim(),
            ),
        ),
    );
}

export const currentApi = () => [...new Set([...headerFacts(), ...flagFacts()])];
export const recordedApi = () => (existsSync(RECORD) ? readFileSync(RECORD, "utf8").trim().split("\n") : []);

if (process.argv[1] === fileURLToPath(import.meta.url))
    writeFileSync(RECORD, `${[...new Set([...recordedApi(), ...currentApi()])].sort().join("\n")}\n`);
