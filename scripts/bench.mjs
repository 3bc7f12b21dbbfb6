// Installs the peers and runs the benchmarks. Arguments pick groups or rows of the speed comparison.
import { join } from "node:path";
import { TEST_TOOLS } from "../bench/projects.mjs";
import { install, ROOT, run } from "./shared.mjs";

const filters = process.argv.slice(2);
install(join(ROOT, "bench"));
install(TEST_TOOLS);
run(process.execPath, ["bench/speed.mjs", ...filters]);
if (filters.length === 0) run(process.execPath, ["bench/load.mjs"]);
if (filters.length === 0) run(process.execPath, ["bench/git.mjs"]);
