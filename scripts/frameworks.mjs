// Installs the agent frameworks beside a copy of the built package, and tests the adapters and the other runtimes.
// The frameworks need Node 22: this Node, or the one that SUNABA_CURRENT_NODE names.
import { cpSync, existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fail, install, ROOT, run } from "./shared.mjs";

const cwd = join(ROOT, "examples/frameworks");
const node = process.env.SUNABA_CURRENT_NODE ?? (Number.parseInt(process.versions.node, 10) >= 22 && process.execPath);

if (node) {
  install(cwd);
  // A copy, not a link: an adapter finds its framework from where the package really lies.
  const copy = join(cwd, "node_modules/sunaba");
  rmSync(copy, { recursive: true, force: true });
  mkdirSync(copy);
  for (const name of [
    "bin",
    "dist",
    "skills",
    "package.json",
    "index.d.ts",
    "protocol.d.ts",
    "remote.d.ts",
    "sunaba.node",
  ]) {
    cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  }
  if (existsSync(join(ROOT, "runtime"))) symlinkSync(join(ROOT, "runtime"), join(copy, "runtime"), "junction");
  const strictly = ["--noEmit", "--strict", "--skipLibCheck", "--module", "node16", "--target", "es2022"];
  run(node, [join(ROOT, "node_modules/typescript/bin/tsc"), ...strictly, "tests/types.mts"], { cwd });
  run(node, ["--test", "--test-reporter=../../tests/support/reporter.mjs", "tests/*.test.mjs"], { cwd });
} else if (process.env.CI) {
  fail("The framework tests need Node 22 or later: name one in SUNABA_CURRENT_NODE.");
} else {
  console.log("SKIPPED: the tests of framework adapters, Bun and Deno need Node 22 or later in SUNABA_CURRENT_NODE.");
}
