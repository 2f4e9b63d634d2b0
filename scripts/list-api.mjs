// Lists all that a user's program can depend on, a fact a line: functions, struct layouts, constants, flags,
// the fields of reports, the codes of warnings and findings, and the editor's routes and commands.
// Run by itself, it adds the new facts to tests/release/api.txt. It never takes one out.
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { succeed } from "../tests/support/building.mjs";
import { buildPath, runProgram, scratchPath, sourcePath } from "../tests/support/sinew.mjs";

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

// Between them, these bring out every field. That of `edit` is left to its own tests.
const REPORTING = [
    "sample person --triangles 800 -o a.glb",
    "rig a.glb --fingers none --twist 1 --preview a.png",
    "rig a.glb --skip-existing",
    "rig missing.glb",
    "animate a_Rigged.glb idle -o b.glb",
    "animate a_Rigged.glb b.glb --root",
    "weights a_Rigged.glb --method envelope -o c.glb",
    "check c.glb --influences 1",
    "pose b.glb",
    "twist b.glb",
    "fit b.glb --skeleton b.glb",
    "preview a.glb --size 64",
    "info b.glb --list",
    "convert b.glb --height 900 -o c.glb",
    "deform scene.json",
    "soft a.glb --seconds 0 --tets 200 -o a.softbody",
];
// Their keys are names, and no fields.
const TABLES = [".markers", ".sources[].map"];

function fieldFacts(path, value) {
    if (value === null || typeof value !== "object" || TABLES.some((table) => path.endsWith(table))) return [];
    if (Array.isArray(value)) return value.flatMap((item) => fieldFacts(`${path}[]`, item));
    return Object.entries(value).flatMap(([key, field]) => [`${path}.${key}`, ...fieldFacts(`${path}.${key}`, field)]);
}

function reportFacts() {
    copyFileSync(sourcePath("tests/fixtures/scene/version1.json"), scratchPath("scene.json"));
    return REPORTING.flatMap((line) => {
        const words = [...line.split(" "), "--json"];
        const { out } = runProgram(buildPath("sinew"), words, { cwd: scratchPath("") });
        const { warnings, ...report } = JSON.parse(out); // which job warns may change
        return [...fieldFacts(`report sinew ${words[0]} `, report), ...fieldFacts("report sinew ", { warnings })];
    });
}

/** The C code in the folders, as one text. */
const codeIn = (...folders) =>
    succeed("find", [...folders.map(sourcePath), "-name", "*.c", "-exec", "cat", "{}", "+"], { maxBuffer: 1 << 26 });

function codeFacts() {
    const code = codeIn("src", "apps/cli");
    const named = [...code.matchAll(/(?:_warn|_audit_add|report\w*)\([^";{]*"([a-z-]+)",/g)];
    const chosen = code.match(/sn_finding_code\([^)]*\) \{[^}]*/)[0].matchAll(/"([a-z-]+)"/g);
    return [...named, ...chosen].map(([, name]) => `code ${name}`);
}

function editorFacts() {
    const all = (pattern) => [...codeIn("apps/server").matchAll(pattern)];
    return [
        ...all(/\{"(GET|POST)", "(\S+)",/g).map(([, method, path]) => `editor route ${method} ${path}`),
        ...all(/\{"(\w+)", \w+, (?:0|COMMAND_[^}]*)\}/g).map(([, name]) => `editor command ${name}`),
    ];
}

export const currentApi = () => [
    ...new Set([...headerFacts(), ...flagFacts(), ...reportFacts(), ...codeFacts(), ...editorFacts()]),
];
export const recordedApi = () => (existsSync(RECORD) ? readFileSync(RECORD, "utf8").trim().split("\n") : []);

if (process.argv[1] === fileURLToPath(import.meta.url))
    writeFileSync(RECORD, `${[...new Set([...recordedApi(), ...currentApi()])].sort().join("\n")}\n`);
