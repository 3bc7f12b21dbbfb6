// Compares speed: node bench/speed.mjs [GROUP or ROW]... ENGINES=sunaba leaves the peers out.
// SUNABA_BASELINE, the absolute path of another built checkout, adds a column for that.
import { fork } from "node:child_process";
import { cpus } from "node:os";
import { WORKLOADS } from "./workloads.mjs";

const PEERS = ["just-bash", "bashkit"].filter((name) => process.env.ENGINES?.includes(name) ?? true);
const OTHERS = process.env.SUNABA_BASELINE ? [...PEERS, "baseline"] : PEERS;
const TURNS = 3;
const ONCE_ONLY_MS = 1500;
const GIVE_UP_MS = 150_000;

/** @param {object} task @returns {Promise<{ ms?: number, expected?: string, error?: string }>} */
function measure(task) {
  const child = fork(new URL("measure.mjs", import.meta.url), {
    timeout: GIVE_UP_MS,
    killSignal: "SIGKILL",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  child.send(task);
  return new Promise((resolve) =>
    child.once("message", resolve).once("close", () => resolve({ error: "crashed or hung" })),
  );
}

/** @param {number} value */
const round = (value) =>
  Number(value.toPrecision(value < 10 ? 2 : 3)).toLocaleString("en-US", { maximumFractionDigits: 4 });
/** @param {string[]} cells */
const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);

const filters = process.argv.slice(2);
const rows = WORKLOADS.filter(
  ({ group, name }) => filters.length === 0 || filters.includes(group) || filters.includes(name),
);
const leads = new Map();

console.log(
  `${cpus().length} × ${cpus()[0].model}, Node ${process.version}. A ratio is that engine's median time over sunaba's.\n`,
);
printRow(["Group", "Row", "sunaba", ...OTHERS, "real bash"]);
printRow(Array(4 + OTHERS.length).fill("---"));
for (const { group, name, alone } of rows) {
  const real = await measure({ engine: "bash", row: name });
  if (real.error) throw new Error(`${name} failed on the host, which gives the expected output: ${real.error}`);
  const results = new Map([["bash", real]]);
  if (alone) for (const peer of OTHERS) results.set(peer, { error: "not run" });
  // A shared machine changes speed from one second to the next, so the engines take turns and each keeps its best.
  for (let turn = 0; turn < TURNS; turn++) {
    for (const engine of ["sunaba", ...OTHERS, "bash"]) {
      const best = results.get(engine);
      if (best && !(best.ms < ONCE_ONLY_MS)) continue;
      const result = await measure({ engine, row: name, expected: real.expected });
      if (!best || result.error || result.ms < best.ms) results.set(engine, result);
    }
  }
  const ours = results.get("sunaba");
  if (ours.error) process.exitCode = 1;
  const ratios = [...OTHERS, "bash"]
    .map((engine) => results.get(engine))
    .map(({ ms, error }) => error ?? `${round(ms / ours.ms)}×`);
  printRow([group, name, ours.error ?? `${round(ours.ms)} ms`, ...ratios]);
  const best = Math.min(...PEERS.map((peer) => results.get(peer).ms ?? Infinity));
  if (best < Infinity) leads.set(group, [...(leads.get(group) ?? []), best / ours.ms]);
}
console.log();
for (const [group, ratios] of leads) {
  const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
  console.log(`${group}: ${round(mean)}× the better peer (geometric mean of ${ratios.length} rows)`);
}
