// Nothing that a script or a callback does may crash, stall or swell the host process.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createSandbox, listLeases, setProcessLimits } from "sunaba";
import { createToolkit } from "sunaba/tools";
import { folder, inOwnProcess, output, sandbox } from "./support/fixtures.mjs";

const MEGABYTE = 1 << 20;
const reject = async () => {
  throw new Error("socket closed");
};
const warning = async () => (await once(process, "warning"))[0].message;

describe("a callback that rejects", () => {
  it("stops exec and rejects it, even at the last chunk", async (t) => {
    const box = await sandbox(t);
    await assert.rejects(box.exec("echo a; sleep 1000", { onOutput: reject }), /socket closed/);
    await assert.rejects(box.exec("echo a", { onOutput: () => sleep(10).then(reject) }), /socket closed/);
  });

  it("is a warning once the call has answered, and one that hangs holds nothing up", async (t) => {
    const box = await sandbox(t);
    let fail;
    const onOutput = () =>
      new Promise((_, reject) => {
        fail = reject;
      });
    assert.equal((await box.exec("echo a", { onOutput })).stdout, "a\n");
    fail(new Error("late"));
    assert.match(await warning(), /onOutput threw: late/);
  });

  it("rejects a transfer", async (t) => {
    const box = await sandbox(t);
    await assert.rejects(box.push(folder(t, { a: "a" }), "in", { onProgress: reject }), /socket closed/);
  });

  it("is a warning if it only observes", async (t) => {
    const logged = warning();
    await (await sandbox(t, { logger: { debug: reject } })).exec(":");
    assert.match(await logged, /the logger threw: socket closed/);
    const kit = await createToolkit(await sandbox(t), { onCall: reject });
    const [message] = await Promise.all([warning(), kit.call("bash", { command: ":" })]);
    assert.match(message, /onCall threw: socket closed/);
  });

  it("fails its command, whatever it throws", async (t) => {
    const box = await sandbox(t, { commands: { odd: () => Promise.reject(Object.create(null)) } });
    assert.match(await output(box, "odd; echo $?"), /cannot be shown as text\n1\n$/);
  });
});

it("an argument too large for JavaScript fails its command", async (t) => {
  const huge = 'x=$(head -c 8M /dev/zero | tr "\\0" "\\1")';
  const hosted = await sandbox(t, { commands: { take: () => {} } });
  assert.equal(await output(hosted, `${huge}; take "$x"; take small; echo $?`), "take: Argument list too long\n0\n");
  const guarded = await sandbox(t, { beforeCommand: () => true });
  assert.match(await output(guarded, `${huge}; : "$x"; echo $?`), /Argument list too long\n126\n$/);
});

it("every method rejects an argument that it does not know", async (t) => {
  const box = await sandbox(t);
  const [job, shell, extra] = [await box.jobs.start(":"), box.shell(), { paths: ["a"] }];
  for (const call of [
    () => createSandbox({}, extra),
    () => listLeases({}, extra),
    () => box.exec(":", {}, extra),
    () => box.snapshot(extra),
    () => box.fork(extra),
    () => box.close(extra),
    () => box.fs.stat(".", extra),
    () => box.fs.rename("a", "b", extra),
    () => box.jobs.list(extra),
    () => job.cancel(extra),
    () => shell.close(extra),
  ]) {
    await assert.rejects(call(), { type: "validation", message: /takes (no|at most \d) argument/ }, String(call));
  }
  assert.throws(() => box.shell(extra), { type: "validation" });
  assert.throws(() => setProcessLimits({}, extra), { type: "validation" });
  assert.ok((await box.fs.stat(".", undefined)).isDirectory());
});

it("the addon refuses a limit that is missing or misspelt", async (t) => {
  const { BaseSandbox } = createRequire(import.meta.url)("../dist/sandbox.js");
  const { link } = BaseSandbox.internals(await sandbox(t));
  const script = { script: ":", maxOutputBytes: 1 };
  await assert.rejects(link.call("exec", script), /missing field `timeoutMs`/);
  await assert.rejects(link.call("exec", { ...script, timeoutMs: null }), { type: "validation" });
  await assert.rejects(link.call("exec", { ...script, timeoutMs: 1, timeout: 1 }), /unknown field `timeout`/);
  const local = { restores: false, env: [], mounts: [], commands: [], approves: false, logs: false, runtime: "" };
  await assert.rejects(link.call("sandbox.openLocal", local), /missing field `maxMemoryBytes`/);
  await assert.rejects(link.call("sandbox.openLocal", { ...local, maxMemory: 1 }), /unknown field `maxMemory`/);
  await assert.rejects(link.call("sandbox.openNative", { env: [], logs: false }), /missing field `inheritEnv`/);
  await assert.rejects(link.call("sandbox.openLocal", { python: { indexUrl: "" } }), /unknown field `indexUrl`/);
  await assert.rejects(link.call("fs.mkdir", { path: "d", force: true }), /unknown field `force`/);
  await assert.rejects(link.call("machine.info", { all: true }), /unknown field `all`/);
  await assert.rejects(link.call("fs.nothing", {}), { type: "internal", message: /no method fs.nothing/ });
});

describe("a background process that is killed at the end of its call", () => {
  it("is named on stderr", async (t) => {
    const box = await sandbox(t);
    const { stderr, exitCode } = await box.exec("mkfifo p; (echo >p; sleep 100; :) & read <p; sleep 0.2");
    assert.match(stderr, /^sunaba: killed 1 background process at the end of the call \(sleep 100\); .*\n$/);
    assert.equal(exitCode, 0);
    assert.match((await box.exec("for i in {1..9}; do while :; do :; done & done")).stderr, /killed 9 .*a subshell/);
  });

  it("is not, if the script killed it or waited", async (t) => {
    const box = await sandbox(t);
    assert.equal((await box.exec("sleep 0.1 & wait; sleep 100 & kill $!")).stderr, "");
  });
});

describe("a wait for a shell's earlier call", () => {
  it("ends at the deadline or an abort, and later calls still wait", async (t) => {
    const box = await sandbox(t);
    const shell = box.shell();
    const first = shell.exec("until [ -e go ]; do sleep 0.01; done; x=1");
    const late = shell.exec("x=late", { timeoutMs: 20 });
    const aborted = shell.exec("x=aborted", { signal: AbortSignal.timeout(20) });
    const last = shell.exec("echo $x");
    assert.deepEqual([(await late).stopped, (await aborted).stopped], ["timeout", "aborted"]);
    assert.match((await late).stderr, /never started/);
    await box.fs.writeFile("go", "");
    assert.deepEqual([(await first).exitCode, (await last).stdout], [0, "1\n"]);
  });
});

it("a deadline covers a working directory whose provider never answers", async (t) => {
  const provider = { stat: () => new Promise(() => {}), readdir: () => [], readFile: () => "" };
  const box = await sandbox(t, { mounts: [{ target: "/p", provider }] });
  assert.equal((await box.exec("pwd", { cwd: "/p/slow", timeoutMs: 50 })).stopped, "timeout");
  await assert.rejects(box.exec("pwd", { cwd: "missing" }), { code: "ENOENT" });
});

describe("the memory limit", () => {
  const limits = { maxMemoryBytes: 32 * MEGABYTE, timeoutMs: 120_000 };
  const hold = `awk 'BEGIN { s = sprintf("%10000s", ""); for (i = 0; i < 6000; i++) a[i] = s i }'`;

  it("counts stacks", async (t) => {
    const box = await sandbox(t, { limits });
    const recurse = "jq -n 'def f: if . > 0 then . - 1 | f | . + 1 else 0 end; 1e7 | f'";
    assert.equal((await box.exec(recurse)).stopped, "memory");
    const crowd = "f() { if (($1)); then f $(($1 - 1)); else sleep 100; fi; }; for i in {1..60}; do f 900 & done; wait";
    assert.equal((await box.exec(crowd)).stopped, "memory");
  });

  it("counts zstd's tables", async (t) => {
    const box = await sandbox(t, { limits });
    assert.equal((await box.exec("head -c 200K /dev/zero | zstd -19 >/dev/null")).stopped, "memory");
  });

  it("is not lifted by freeing what the call never paid for", async (t) => {
    const data = Buffer.alloc(4 * MEGABYTE);
    const provider = { stat: (path) => ({ directory: path === "/" }), readdir: () => [], readFile: () => data };
    const box = await sandbox(t, { limits, mounts: [{ target: "/p", provider }] });
    const read = await box.exec(`for i in {1..30}; do head -c1 /p/f >/dev/null; done; echo read; ${hold}`);
    assert.deepEqual([read.stdout, read.stopped], ["read\n", "memory"]);
    assert.equal((await box.exec("for i in {1..30}; do exec {fd}</p/f; done")).stopped, "memory");
  });

  it("is not used up by what JavaScript frees", async (t) => {
    const box = await sandbox(t, { limits, commands: { upload: () => {} } });
    assert.equal((await box.exec("head -c 2M /dev/zero >f; for i in {1..40}; do upload <f; done")).exitCode, 0);
  });

  it("gives a lasting shell back what it frees in a later call", async (t) => {
    const shell = (await sandbox(t, { limits })).shell();
    for (let round = 0; round < 12; round++) {
      assert.equal((await shell.exec("printf -v x %4000000s")).exitCode, 0);
      await shell.exec("unset x");
    }
  });

  it("is half of the machine's for all sandboxes, by default", () => {
    const { stdout } = inOwnProcess(`
      const memory = Math.min(require("node:os").totalmem(), process.constrainedMemory() || Infinity);
      console.log(Math.floor(memory / 2) === require("sunaba").setProcessLimits({}).maxMemoryBytes)`);
    assert.equal(stdout, "true\n");
  });
});

it("sandboxes that are never closed are collected before they fill the host", () => {
  const { stdout, stderr } = inOwnProcess(`
    const { createSandbox, setProcessLimits } = require("sunaba");
    setProcessLimits({ maxMemoryBytes: 2 ** 30 });
    (async () => {
      for (let count = 0; count < 60; count++) {
        const { stderr } = await (await createSandbox()).exec("head -c 25M /dev/zero > f; sleep 0.02");
        if (stderr) return console.log(count, stderr);
      }
      console.log("fits");
    })()`);
  assert.equal(stdout, "fits\n", stderr);
});

it("a long directory is listed whole, and the event loop turns meanwhile", async (t) => {
  const box = await sandbox(t);
  await box.exec("seq -f %0200g 3000 | xargs touch");
  const parse = t.mock.method(JSON, "parse");
  const seen = new Set();
  let turn = setImmediate(function count() {
    seen.add(parse.mock.callCount());
    turn = setImmediate(count);
  });
  const names = await box.fs.readdir(".");
  clearImmediate(turn);
  assert.deepEqual(
    names,
    Array.from({ length: 3000 }, (_, index) => String(index + 1).padStart(200, "0")),
  );
  assert.ok(seen.size > 5);
});

it("thousands of ignore rules with stars fit in memory", async (t) => {
  const box = await sandbox(t, { limits: { maxMemoryBytes: 64 * MEGABYTE } });
  const { stdout } = await box.exec("seq -f '*x%g_*' 4000 >.ignore; touch ax17_b x4000_ x4001_; rg --files");
  assert.equal(stdout, "x4001_\n");
});

describe("pull", () => {
  it("keeps holes", { skip: process.platform === "win32" }, async (t) => {
    const target = folder(t);
    const box = await sandbox(t);
    await box.exec("truncate -s 3M f; echo middle >> f; truncate -s 8M f");
    await box.pull("f", target);
    assert.ok(readFileSync(join(target, "f")).equals(await box.fs.readFile("f")));
    assert.ok(statSync(join(target, "f")).blocks * 512 < MEGABYTE);
  });

  for (const script of ["truncate -s 100T f", "yes | head -c 500K >f; ln f a; ln -s f b"]) {
    it(`refuses more than the quota could hold: ${script}`, async (t) => {
      const target = folder(t);
      const box = await sandbox(t, { limits: { maxFileSystemBytes: MEGABYTE } });
      await box.exec(script);
      await assert.rejects(box.pull(".", target), { code: "EFBIG" });
      assert.deepEqual(readdirSync(target), []);
    });
  }
});
