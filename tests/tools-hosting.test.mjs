// What `sunaba/tools` has for a host that serves many users.
import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { AuditLog, Capacity, describeCall, saveUpload } from "sunaba/tools";
import { filesIn, folder, sandbox } from "./support/fixtures.mjs";
import { PNG, toolkit } from "./support/toolkit.mjs";

const settled = () => new Promise(setImmediate);

test("a capacity takes owners in turn, keeps half for the others, and lets a caller leave", async () => {
  const capacity = new Capacity({ maxCalls: 2, maxJobs: 1 });
  const [order, ends] = [[], []];
  const run = (owner, signal) =>
    capacity.run(owner, () => new Promise((end) => order.push(owner) && ends.push(end)), signal);
  const leaving = new AbortController();
  const left = run("x", AbortSignal.abort());
  const calls = [..."aaabbc"].map((owner) => run(owner));
  const waited = run("d", leaving.signal);
  await Promise.all([assert.rejects(left), settled()]);
  assert.deepEqual([order.join(""), capacity.usage], ["ab", { calls: 2, waiting: 5, jobs: 0 }]);
  leaving.abort();
  await assert.rejects(waited, { name: "AbortError" });
  for (; ends.length > 0; await settled()) ends.shift()();
  await Promise.all(calls);
  assert.deepEqual([order.join(""), capacity.usage], ["abcaba", { calls: 0, waiting: 0, jobs: 0 }]);

  for (let count = 0; count < 33; count++) run("flood");
  await assert.rejects(run("flood"), { code: "EBUSY" });
  assert.throws(() => new Capacity({ maxCalls: 1 }), /limits.maxJobs must be/);
});

test("toolkits share a capacity for jobs, and tell who started one that has ended", async (t) => {
  const capacity = new Capacity({ maxCalls: 1, maxJobs: 1 });
  let onJobEnd;
  const ended = new Promise((resolve) => (onJobEnd = (job, caller) => resolve([job.label, job.state, caller])));
  const [first, second] = [await toolkit(t, {}, { capacity, onJobEnd }), await toolkit(t, {}, { capacity })];
  const start = { action: "start", label: "nap", command: "sleep 600" };
  await first.kit.call("job", start, { caller: "owner" });
  assert.match(await second.say("job", start), /as many jobs as it may/);
  await first.say("job", { action: "cancel", label: "nap" });
  assert.deepEqual(await ended, ["nap", "cancelled", "owner"]);
  assert.equal(await second.say("job", start), "job nap: running");
});

test("an upload gets a safe name, and overwrites nothing", async (t) => {
  const root = folder(t);
  const box = await sandbox(t, {
    mounts: [{ source: root, target: "/home/workspace", mode: "rw", maxBytes: 1 << 20 }],
  });
  const save = (name, content = name) => saveUpload(box, "in", name, Buffer.from(content));
  for (const [name, expected] of [
    ["销量 2024.xlsx", "销量 2024.xlsx"],
    ["..\\../etc/passwd", "passwd"],
    ["..", "file"],
    ["-rf", "rf"],
    [".bashrc", "bashrc"],
    ["a\u202egpj.exe\n", "agpj.exe"],
    ["$(x):y?. ", "_(x)_y_"],
    ["NUL.txt", "NUL_.txt"],
    [`${"长".repeat(300)}.tar.gz`, `${"长".repeat(50)}.tar.gz`],
  ]) {
    assert.equal(await save(name), `in/${expected}`);
  }
  assert.equal(await save("", PNG), "in/image.png");
  await box.fs.symlink("../target", "in/a.txt");
  const paths = await Promise.all(["1", "2", "1"].map((content) => save("a.txt", content)));
  assert.deepEqual(paths, ["in/a-2.txt", "in/a-3.txt", "in/a-2.txt"]);
  const before = filesIn(root);
  await assert.rejects(save("big", Buffer.alloc(2 << 20)), /ENOSPC|EDQUOT/);
  assert.deepEqual([filesIn(root), before.target], [before, undefined]);
});

test("the audit log is bounded, and finds words in values only", async (t) => {
  const root = folder(t);
  const log = new AuditLog(root, { maxBytes: 20_000 });
  for (let number = 0; number < 400; number++)
    log.record({ who: "owner", action: "bash", detail: `n${number}.`, outcome: "ok" });
  await log.record({ action: "bash", detail: `rm "茶"\n${"x".repeat(1e6)}; end`, outcome: "failed" });
  assert.ok(readdirSync(root).reduce((sum, name) => sum + statSync(join(root, name)).size, 0) <= 20_000);
  assert.deepEqual(
    (await log.search("OWNER", 2)).map(({ detail }) => detail),
    ["n399.", "n398."],
  );
  assert.match((await log.search('"茶" failed'))[0].detail, /^rm "茶"\nx+\[… \d+ …\]x+; end$/);
  assert.deepEqual([await log.search("n0."), await log.search("outcome")], [[], []]);
  const call = { name: "write_file", input: { path: "a", content: "private" }, output: {}, durationMs: 1 };
  assert.doesNotMatch(JSON.stringify(describeCall(call)), /private/);
});

test("an audit log of version 1 opens, also with half a line from a crash", async (t) => {
  const line = '{"version":1,"time":1700000000000,"who":"a","where":"b","action":"reset","outcome":"ok"}\n';
  const log = new AuditLog(folder(t, { "audit.1.jsonl": line, "audit.jsonl": line.slice(0, 30) }));
  await log.record({ action: "bash", outcome: "ok" });
  const [added, ...stored] = await log.search();
  assert.deepEqual(
    [added.action, stored],
    ["bash", [{ time: 1700000000000, who: "a", where: "b", action: "reset", outcome: "ok" }]],
  );
});
