// Builds sunaba-python-packages into python-packages/runtime. CARGO_BUILD_TARGET is honoured.
import { join } from "node:path";
import { PACKAGES_BUILD_PATH, pythonProgram, ROOT, run } from "./shared.mjs";

const target = process.env.CARGO_BUILD_TARGET;
process.env.PYTHONPATH = PACKAGES_BUILD_PATH;
const [script, output] = ["build/build.py", "runtime"].map((path) => join(ROOT, "python-packages", path));
run(pythonProgram(), ["-B", script, output, ...(target ? [target] : [])]);
