// Times one row on one engine, in a process of its own, so that no engine pays for another's garbage.
import { ENGINES } from "./engines.mjs";
import { WORKLOADS } from "./workloads.mjs";

const WARM_UP_MS = 200;
const BUDGET_MS = 600;
const SLOW_MS = 3000;

/** @param {{ engine: string, row: string, expected?: string }} task */
async function measure({ engine, row, expected }) {
  const workload = WORKLOADS.find(({ name }) => name === row);
  const box = await (await ENGINES[engine]())(workload.runtimes);
  try {
    for (const [path, text] of Object.entries(workload.files?.() ?? {})) await box.write(path, text);
    /** @param {number} budget @param {number} atLeast */
    const repeat = async (budget, atLeast) => {
      const times = [];
      for (const end = performance.now() + budget; times.length < atLeast || performance.now() < end; ) {
        const start = performance.now();
        const { stdout } = await box.exec(workload.scripts?.[engine] ?? workload.script);
        times.push(performance.now() - start);
        expected ??= stdout;
        if (stdout !== expected || !stdout) throw new Error("wrong output");
      }
      return times.sort((a, b) => a - b);
    };
    const [first] = await repeat(WARM_UP_MS, 1);
    const times = await repeat(BUDGET_MS, first > SLOW_MS ? 1 : 3);
    return { ms: times[times.length >> 1], expected };
  } finally {
    await box.close();
  }
}

process.once("message", async (task) => {
  const result = await measure(task).catch((error) => ({ error: String(error.message).split("\n")[0] }));
  process.send(result, () => process.exit());
});
