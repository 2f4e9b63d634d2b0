// The editor's edits against a full weighting: see editor.c.
import { execFileSync } from "node:child_process";
import { buildPath } from "../tests/support/sinew.mjs";

execFileSync(buildPath("bench_editor"), { stdio: "inherit" });
