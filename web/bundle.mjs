// Bundles the page into one HTML file, and writes that as a C array. Usage: node web/bundle.mjs OUTPUT.c
// It must run on Node 18.
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const { buildSync } = await import("esbuild").catch(() => {
    console.error("The editor's page is bundled with esbuild. Run `npm ci` in the checkout, and build again.");
    process.exit(1);
});

function bundle(name) {
    const entryPoints = [fileURLToPath(new URL(name, import.meta.url))];
    const options = { bundle: true, minify: true, write: false, target: "es2022", legalComments: "eof" };
    return buildSync({ entryPoints, ...options }).outputFiles[0].text;
}

const digest = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

const script = bundle("main.ts");
const style = bundle("styles/page.css");
// Only this very script may run, so that no name in a model could ever act as markup.
const policy =
    `default-src 'none'; script-src ${digest(script)}; style-src ${digest(style)}; ` +
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'";
const favicon =
    "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16' fill='#3ddbc0' stroke='#3ddbc0' stroke-width='2'>" +
    "<path fill='none' d='M3 13 6 5l7-2'/><circle cx='3' cy='13' r='1.5'/><circle cx='6' cy='5' r='1.5'/></svg>";

const page = Buffer.from(
    `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Sinew</title>` +
        `<meta name="viewport" content="width=device-width, initial-scale=1">` +
        `<meta http-equiv="Content-Security-Policy" content="${policy}">` +
        `<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(favicon)}"><style>${style}</style></head>` +
        `<body><noscript>The editor needs JavaScript.</noscript><script>${script}</script></body></html>`,
);

const BYTES_PER_LINE = 64;
const lines = [];
for (let at = 0; at < page.length; at += BYTES_PER_LINE) lines.push(page.subarray(at, at + BYTES_PER_LINE).join(","));
writeFileSync(
    process.argv[2],
    `#include "server/server.h"\nconst unsigned char server_page[] = {\n${lines.join(",\n")}};\n` +
        "const size_t server_page_size = sizeof server_page;\n",
);
