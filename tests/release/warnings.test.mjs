// The manual's table of warning codes agrees with the recorded ones.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { recordedApi } from "../../scripts/list-api.mjs";
import { sourcePath } from "../support/sinew.mjs";

test("each recorded code has one row with a meaning and a remedy, and no other code has one", () => {
    const recorded = recordedApi().flatMap((fact) => fact.match(/(?<=^code ).+/) ?? []);
    const rows = [...readFileSync(sourcePath("docs/warnings.md"), "utf8").matchAll(/^\| `([^`]+)` (.*)/gm)];
    assert.deepEqual(rows.map(([, code]) => code).sort(), recorded.sort());
    for (const [row, , cells] of rows) assert.match(cells, /^\| [^|]+ \| [^|]+ \|$/, row);
});
