// Runs the outside conformance suites, and fails on a drop: node scripts/conformance.mjs FOLDER
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fail, ROOT } from "./shared.mjs";

/** How many cases of each suite may fail. Lower a number when you fix one. @type {Record<string, number>} */
const known = JSON.parse(readFileSync(join(ROOT, "tests/conformance-failures.json"), "utf8"));

const args = [
  join(process.argv[2], "run.mjs"),
  "--engine",
  "sunaba",
  "--from",
  ROOT,
  "--suite",
  Object.keys(known).join(),
];
const { stdout } = spawnSync(process.execPath, args, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
process.stdout.write(stdout);

const drops = Object.keys(known).filter((suite) => {
  const [, passed, total] =
    new RegExp(`^${suite} *(\\d+)/(\\d+).* hangs 0 +crashes 0 +errors 0$`, "m").exec(stdout) ?? [];
  return !(total - passed <= known[suite]);
});
if (drops.length > 0) fail(`These suites dropped, hung or crashed: ${drops.join(", ")}`);
