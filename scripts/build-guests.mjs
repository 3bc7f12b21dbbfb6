// Builds WebAssembly guests into runtime/: node scripts/build-guests.mjs [GUEST]...
// A guest is a crate with a build/build.py. CARGO_BUILD_TARGET is honoured.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fail, pythonProgram, ROOT, run } from "./shared.mjs";

/** @param {string} guest */
const script = (guest) => join(ROOT, "crates", guest, "build/build.py");
const all = readdirSync(join(ROOT, "crates")).filter((name) => existsSync(script(name)));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = wanted.find((guest) => !all.includes(guest));
if (unknown) fail(`There is no guest "${unknown}". There are: ${all.join(", ")}`);

const target = process.env.CARGO_BUILD_TARGET;
process.env.PYTHONPATH = join(ROOT, "crates/wasm/build");
for (const guest of wanted) {
  run(pythonProgram(), ["-B", script(guest), join(ROOT, "runtime", guest), ...(target ? [target] : [])]);
}
