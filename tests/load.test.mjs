// Many calls at once, and the caps over all sandboxes. The caps are the process's, so this file has it to itself.
import assert from "node:assert/strict";
import { afterEach, describe, it } from "node:test";
import { createSandbox, processUsage, setProcessLimits } from "sunaba";

const MEGABYTE = 1 << 20;
const open = (count, options) => Promise.all(Array.from({ length: count }, () => createSandbox(options)));

describe("a crowd", () => {
  it("of endless scripts keeps neither short calls nor a long one from ending", async () => {
    const boxes = await open(240, { limits: { timeoutMs: Infinity } });
    const endless = [
      "while :; do :; done",
      "sleep 1000",
      "yes | cat | wc",
      "for i in 1 2 3; do yes & done > /dev/null; wait",
    ];
    const hogs = boxes.splice(0, 40);
    const running = hogs.map((box, index) => box.exec(endless[index % endless.length]));
    const long = boxes.pop().exec("for ((i = 0; i < 200000; i++)); do :; done; echo $i");
    const outputs = await Promise.all(boxes.map((box, index) => box.exec(`echo ${index} > f; cat f | tr -d x`)));
    assert.deepEqual(
      outputs.map(({ stdout }) => stdout),
      boxes.map((_, index) => `${index}\n`),
    );
    assert.equal((await long).stdout, "200000\n");
    await Promise.all(hogs.map((box) => box.close()));
    for (const { stopped } of await Promise.all(running)) assert.equal(stopped, "aborted");
  });

  it("of pipelines that double without end is stopped", async () => {
    const box = await createSandbox();
    assert.match((await box.exec("f() { f | f; }; f", { timeoutMs: 300 })).stopped, /timeout|memory/);
    assert.equal((await box.exec("echo a | cat")).stdout, "a\n");
  });

  it("of calls in a row lets the event loop turn", async () => {
    const box = await createSandbox();
    let turned = false;
    setImmediate(() => {
      turned = true;
    });
    for (let count = 0; count < 40; count++) await box.exec(":");
    assert.ok(turned);
  });
});

describe("setProcessLimits", () => {
  const defaults = setProcessLimits({});
  afterEach(() => setProcessLimits(defaults));

  /** Starts `script`, and resolves once it has printed something. */
  const begin = (box, script) =>
    new Promise((resolve) => {
      const result = box.exec(script, { onOutput: () => resolve({ result }) });
    });

  it("returns the limits as they were", () => {
    assert.deepEqual(setProcessLimits({ maxRunningCalls: 3, maxMemoryBytes: Infinity }), defaults);
    assert.deepEqual(setProcessLimits({}), { maxThreads: 4096, maxRunningCalls: 3, maxMemoryBytes: Infinity });
  });

  it("counts a wait against the deadline, and ends it at an abort or close()", async () => {
    setProcessLimits({ maxRunningCalls: 1 });
    const [busy, other, closing] = await open(3, { limits: { timeoutMs: Infinity } });
    const { result } = await begin(busy, "echo; sleep 1000");
    const waiting = [
      other.exec("touch ran", { timeoutMs: 50 }),
      other.exec("touch ran", { signal: AbortSignal.timeout(50) }),
      closing.exec("touch ran"),
    ];
    assert.equal((await (await other.jobs.start(":")).wait()).exitCode, 0);
    await closing.close();
    const results = await Promise.all(waiting);
    assert.deepEqual(
      results.map(({ stopped }) => stopped),
      ["timeout", "aborted", "aborted"],
    );
    assert.match(results[0].stderr, /never started.*\n.*time limit of 50 ms/);
    assert.deepEqual(await other.fs.readdir("."), []);
    await busy.close();
    assert.equal((await result).stopped, "aborted");
    assert.equal((await other.exec("echo ok")).stdout, "ok\n");
  });

  it("keeps threads for calls when sandboxes are full of sleepers", async () => {
    setProcessLimits({ maxThreads: 128 });
    const [other, ...hogs] = await open(3);
    for (const hog of hogs) await begin(hog, "(for i in {1..200}; do sleep 1000 & done) 2>&-; echo; sleep 1000");
    assert.equal((await other.exec("sleep 0.01 | cat; echo ok")).stdout, "ok\n");
    await Promise.all(hogs.map((hog) => hog.close()));
  });

  it("caps memory over all sandboxes, files included", async () => {
    setProcessLimits({ maxMemoryBytes: 64 * MEGABYTE });
    const [one, other] = await open(2);
    const write = `head -c ${40 * MEGABYTE} /dev/zero > file`;
    assert.equal((await one.exec(write)).exitCode, 0);
    assert.ok(processUsage().memoryBytes >= 40 * MEGABYTE);
    const { stderr } = await other.exec(`${write}; rm file; echo removed >&2`);
    assert.match(stderr, /No space left.*\nremoved\n.*all sandboxes .* 64 MiB/);
    assert.equal((await other.exec("x=a; while :; do x=$x$x; done")).stopped, "memory");
    await one.close();
    assert.equal((await other.exec(write)).exitCode, 0);
  });

  it("makes calls wait for a thread, and refuses a job that finds none", async () => {
    setProcessLimits({ maxThreads: 8 });
    const boxes = await open(30);
    const results = await Promise.all(boxes.map((box) => box.exec("sleep 0.01; echo done")));
    assert.deepEqual(new Set(results.map(({ stdout }) => stdout)), new Set(["done\n"]));
    const { stderr } = await boxes[0].exec("for i in {1..20}; do sleep 100 & done");
    assert.match(stderr, /fork: Resource temporarily unavailable/);
  });
});
