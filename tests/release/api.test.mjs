// What users' programs depend on stays as it was recorded. ARCHITECTURE.md says how to add to it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { currentApi, recordedApi } from "../../scripts/list-api.mjs";
import { succeed } from "../support/building.mjs";
import { buildPath } from "../support/sinew.mjs";

const [current, recorded] = [currentApi(), recordedApi()];
const without = (facts, others) => facts.filter((fact) => !others.includes(fact));

test("nothing that was recorded has changed or gone", () => assert.deepEqual(without(recorded, current), []));

test("all that is new has been recorded, by `node scripts/list-api.mjs`", () =>
    assert.deepEqual(without(current, recorded), []));

test("the shared library exports exactly the functions that the headers declare", () => {
    const exported = succeed("nm", ["--dynamic", "--defined-only", buildPath("libsinew.so")]).match(/\S+$/gm);
    const declared = current.flatMap((fact) => fact.match(/(?<=^function )\w+/) ?? []);
    assert.deepEqual(exported.sort(), declared.sort());
});
