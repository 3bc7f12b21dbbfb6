// Measures memory, behaviour under load, and growth with size: node bench/load.mjs [EXPERIMENT]
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { getHeapSpaceStatistics } from "node:v8";
import { ENGINES } from "./engines.mjs";

const { createSandbox, processUsage } = createRequire(import.meta.url)("..");

/** @param {number} bytes */
const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;

function settledMemory() {
  globalThis.gc();
  return process.memoryUsage.rss();
}

/** V8 doubles it under steady allocation, up to a fixed size, which can look like a leak. */
function youngGeneration() {
  return getHeapSpaceStatistics().find((space) => space.space_name === "new_space")?.physical_space_size ?? 0;
}

/** @param {() => Promise<unknown>} work */
async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** @param {string} engine */
async function idle(engine) {
  const open = await ENGINES[engine]();
  for (let count = 0; count < 200; count++) await (await open()).exec("true");
  const [boxes, before] = [[], settledMemory()];
  const ms = await time(async () => {
    while (boxes.length < 3000) boxes.push(await open());
  });
  const each = (settledMemory() - before) / boxes.length;
  return `${(each / 1000).toFixed(1)} KB each, created in ${((ms / boxes.length) * 1000).toFixed(0)} µs`;
}

/** Scripts whose work is in proportion to $1. */
const GROWING = {
  "string append": "for ((i = 0; i < $1 * 10; i++)); do s+=abcdefgh; done; echo ${#s}",
  "array append": "for ((i = 0; i < $1 * 10; i++)); do a+=($i); done; echo ${#a[@]}",
  "file append": "for ((i = 0; i < $1; i++)); do echo line $i >> f; done; rm f",
  directory: "mkdir d; for ((i = 0; i < $1; i++)); do : > d/$i; done; ls d | wc -l; rm -r d",
};

/** @type {Record<string, () => Promise<string>>} */
const EXPERIMENTS = {
  "idle sunaba": () => idle("sunaba"),
  "idle bashkit": () => idle("bashkit"),
  "idle just-bash": () => idle("just-bash"),

  async "1 GB through a pipeline"() {
    const box = await createSandbox({ limits: { timeoutMs: Infinity } });
    await box.exec("yes | head -c 1000");
    const before = process.resourceUsage().maxRSS;
    assert.equal(
      (await box.exec("yes abcdefghi | head -c 1000000000 | tr a-z A-Z | grep -v x | wc -c")).stdout,
      "1000000000\n",
    );
    return `adds ${megabytes((process.resourceUsage().maxRSS - before) * 1024)} at the peak`;
  },

  async "100,000 calls"() {
    const box = await createSandbox();
    const calls = async () => {
      for (let count = 0; count < 100_000; count++)
        assert.equal((await box.exec(`echo ${count} > f; cat f | wc -l`)).stdout, "1\n");
      return { all: settledMemory(), young: youngGeneration() };
    };
    const [first, second] = [await calls(), await calls()];
    const young = megabytes(second.young - first.young);
    return `memory changes by ${megabytes(second.all - first.all)} from one such run to the next, of which V8's young generation is ${young}`;
  },

  async "10,000 sandboxes, 1,000 calls in flight"() {
    const boxes = [];
    while (boxes.length < 10_000) boxes.push(await createSandbox());
    const delay = monitorEventLoopDelay({ resolution: 1 });
    delay.enable();
    const hogs = boxes
      .slice(0, 500)
      .map((box, index) => box.exec(index < 20 ? "while :; do :; done" : "sleep 1000", { timeoutMs: Infinity }));
    await sleep(500);
    const queue = boxes.slice(500).entries();
    let slowest = 0;
    const client = async () => {
      for (const [index, box] of queue) {
        const call = async () =>
          assert.equal((await box.exec(`echo ${index} > f; cat f | tr -d x`)).stdout, `${index}\n`);
        slowest = Math.max(await time(call), slowest);
      }
    };
    await Promise.all(Array.from({ length: 500 }, client));
    delay.disable();
    const stopping = await time(() => Promise.all([...boxes.slice(0, 500).map((box) => box.close()), ...hogs]));
    const stall = `the event loop stalls at most ${(delay.max / 1e6).toFixed(0)} ms`;
    return `beside 20 that spin and 480 that sleep, the slowest call takes ${slowest.toFixed(0)} ms and ${stall}; closing those 500 takes ${stopping.toFixed(0)} ms`;
  },

  async "200 guests at once"() {
    const GUESTS = [
      "sqlite3 :memory: 'select 1' '.shell meet'",
      `node -e 'console.log(1); require("child_process").execSync("meet")'`,
      `python3 -c 'import os; print(1); os.system("meet")'`,
    ];
    let [arrived, peak, charged] = [0, 0, 0];
    /** @type {(value?: unknown) => void} */
    let release = () => {};
    const together = new Promise((resolve) => (release = resolve));
    async function meet() {
      if (++arrived === 200) {
        [peak, charged] = [settledMemory(), processUsage().memoryBytes];
        release();
      }
      await together;
      return {};
    }
    const open = () => createSandbox({ javascript: true, python: true, commands: { meet } });
    const boxes = await Promise.all(Array.from({ length: 200 }, open));
    const before = settledMemory();
    const ms = await time(async () => {
      const results = await Promise.all(boxes.map((box, index) => box.exec(GUESTS[index % GUESTS.length])));
      for (const { stdout, stderr } of results) assert.deepEqual([stdout, stderr], ["1\n", ""]);
    });
    return `all are done in ${ms.toFixed(0)} ms; together they are charged ${megabytes(charged)}, and add ${megabytes(peak - before)} to the resident size, which counts a shared page once for each`;
  },

  async "time at ten times the size"() {
    const source = mkdtempSync(join(tmpdir(), "sunaba-bench-"));
    const box = await createSandbox({
      mounts: [{ source, target: "/host", mode: "rw" }],
      limits: { timeoutMs: Infinity },
    });
    const ratios = [];
    for (const [name, script] of Object.entries(GROWING)) {
      for (const cwd of /file|directory/.test(name) ? ["/tmp", "/host"] : ["/tmp"]) {
        /** @param {number} size */
        const run = (size) =>
          time(async () => assert.equal((await box.exec(script, { cwd, args: [`${size}`] })).stderr, ""));
        /** @param {number} size */
        const best = async (size) => Math.min(await run(size), await run(size), await run(size));
        ratios.push(
          `${name}${cwd === "/host" ? " on the host" : ""} ${((await best(30_000)) / (await best(3000))).toFixed(1)}×`,
        );
      }
    }
    rmSync(source, { recursive: true });
    return ratios.join(", ");
  },
};

const [chosen] = process.argv.slice(2);
if (chosen && globalThis.gc) {
  console.log(`${chosen}: ${await EXPERIMENTS[chosen]()}`);
  process.exit();
}
// A process each, so that one's memory does not hide the next one's.
for (const name of chosen ? [chosen] : Object.keys(EXPERIMENTS)) {
  execFileSync(process.execPath, ["--expose-gc", fileURLToPath(import.meta.url), name], { stdio: "inherit" });
}
