// Builds sunaba-python-packages into python-packages/runtime. CARGO_BUILD_TARGET is honoured.
import { delimiter, join } from "node:path";
import { pythonProgram, ROOT, run } from "./shared.mjs";

const target = process.env.CARGO_BUILD_TARGET;
process.env.PYTHONPATH = ["wasm", "python"].map((crate) => join(ROOT, "crates", crate, "build")).join(delimiter);
const [script, output] = ["build/build.py", "runtime"].map((path) => join(ROOT, "python-packages", path));
run(pythonProgram(), ["-B", script, output, ...(target ? [target] : [])]);
