// Many calls at once, and the caps over all sandboxes. The caps are the process's, so this file has it to itself.
import assert from "node:assert/strict";
import { afterEach, describe, it } from "node:test";
import { createSandbox, setProcessLimits } from "sunaba";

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
  afterEach(() => setProcessLimits({ maxThreads: 4096, maxMemoryBytes: 2 ** 50 }));

  it("caps memory over all sandboxes, files included", async () => {
    setProcessLimits({ maxMemoryBytes: 64 * MEGABYTE });
    const [one, other] = await open(2);
    const write = `head -c ${40 * MEGABYTE} /dev/zero > file`;
    assert.equal((await one.exec(write)).exitCode, 0);
    assert.match((await other.exec(`${write}; rm file`)).stderr, /No space left|memory/);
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
