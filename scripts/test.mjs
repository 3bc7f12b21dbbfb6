// Runs all tests on a built package: Rust's, the package's and the plugin's.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { buildPlugin, npm, ROOT, run } from "./shared.mjs";

const files = readdirSync(join(ROOT, "tests"), { recursive: true })
  .filter((name) => name.endsWith(".test.mjs"))
  .map((name) => join("tests", name));

run("cargo", ["test", "--release", "--locked", "--workspace", "--quiet"]);
buildPlugin();
run(process.execPath, ["--test", "--test-reporter=./tests/support/reporter.mjs", ...files.sort()]);
npm(["test"], { cwd: join(ROOT, "koishi-plugin") });
run(process.execPath, [join(ROOT, "scripts/frameworks.mjs")]);
