// What bounds a bot that is open to anyone.
import assert from "node:assert/strict";
import { readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { GUEST, h, require, startApp, until } from "./support/app.mjs";

const { neededAuthority } = require("../../dist/access");
const { Config } = require("../..");

const group = (channelId) => ({ platform: "mock", channelId });
const folders = (app) => readdirSync(join(app.baseDir, "data/sunaba/channels")).map((name) => name.split("-")[1]);

test("each right has its authority, and a group's never opens more than it should", () => {
  const needs = (config, override = {}) =>
    ["tools", "run", "files", "reset", "spend"].map((right) =>
      neededAuthority(Config({ cloud: { backend: "e2b" }, ...config }), right, override),
    );
  assert.deepEqual(needs({}), [3, 3, 3, 3, 4]);
  assert.deepEqual(needs({ authority: 1 }), [1, 1, 1, 3, 4]);
  assert.deepEqual(needs({ authorities: { tools: 1, reset: 2 } }), [1, 3, 1, 2, 4]);
  assert.deepEqual(needs({}, { authority: 1 }), [1, 1, 1, 3, 4]);
  assert.deepEqual(needs({ authorities: { run: 4 } }, { authority: 1 }), [1, 4, 1, 3, 4]);
  assert.deepEqual(needs({ authorities: { tools: 1, run: 1, reset: 1 } }, { authority: 5 }), [5, 5, 5, 5, 5]);
});

test("a group has its own switch, authority, network and quota", async (t) => {
  const groups = { 1: { authority: 1, quotaMiB: 1, network: true }, "mock:2": { enabled: false }, 3: null };
  const { app, say } = await startApp(t, { groups });
  const member = { user: GUEST, channel: "1" };
  assert.equal(await say("sunaba.run echo hi", member), "hi");
  assert.match(await say("sunaba.reset -y", member), /^Low authority/);
  assert.match(await say("sunaba.run echo hi", { ...member, channel: "3" }), /^Low authority/);
  assert.equal(await say("sunaba.run echo hi", { channel: "2" }), "The sandbox is switched off here.");
  const fill = "sunaba.run head -c 2M /dev/zero 2>/dev/null > a; echo $?";
  assert.deepEqual([await say(fill, member), await say(fill, { channel: "3" })], ["1", "0"]);
  const instructions = (id) => app.sunaba.use(group(id), ({ kit }) => kit.instructions);
  assert.match(await instructions("1"), /up to 1 MiB.*HTTP reaches any public address/s);
  assert.match(await instructions("3"), /up to 256 MiB.*There is no network/s);
});

test("a user who calls too often waits, and nobody else does", async (t) => {
  const { app, say } = await startApp(t, { authority: 1, limits: { callsPerMinute: 2 } });
  for (const channel of ["1", "2"]) assert.equal(await say("sunaba.jobs", { channel }), "There are no jobs.");
  assert.match(await say("sunaba.run true"), /may make 2 calls a minute. Try again in \d+ s/);
  assert.equal(await say("sunaba.run echo hi", { user: GUEST }), "hi");
  app.sunaba.access.charge({ uid: "mock:3" }, Date.now() + 60_001);
});

test("commands queue over all channels, and a busy channel does not go first", async (t) => {
  const { app } = await startApp(t, {
    limits: { commands: 1 },
    workspace: { mounts: ["shared:/shared"], timeoutSeconds: 600 },
  });
  const run = (channel, script) => app.mock.client("3", channel).receive(`sunaba.run ${h.escape(script)}`);
  const calls = [run("a", "until [ -e /shared/go ]; do sleep 0.02; done")];
  await until(() => app.sunaba.capacity.usage.calls === 1);
  for (const channel of ["a", "a", "b", "c"]) {
    calls.push(run(channel, `printf ${channel} >> /shared/order`));
    await until(() => app.sunaba.capacity.usage.waiting === calls.length - 1);
  }
  await app.sunaba.use(group("a"), ({ box }) => box.fs.writeFile("/shared/go", ""));
  await Promise.all(calls);
  assert.equal(await app.sunaba.use(group("a"), ({ box }) => box.fs.readFile("/shared/order", "utf8")), "bcaa");
});

test("all workspaces together stay within the disk's cap", async (t) => {
  const { app, say } = await startApp(t, { limits: { diskMiB: 5 }, workspace: { quotaMiB: 4 } });
  const fill = (channel) => say("sunaba.run head -c 3M /dev/zero 2>/dev/null > a; echo $?", { channel });
  assert.deepEqual([await fill("1"), await fill("2"), await fill("3")], ["0", "1", "1"]);
  const sizes = ["1", "2", "3"].map((id) => app.sunaba.disk.sizeOf(app.sunaba.workspace(group(id)).options.folder, 0));
  assert.ok((await Promise.all(sizes)).reduce((a, b) => a + b) <= 5 << 20);
  await say("sunaba.reset -y", { channel: "1" });
  assert.equal(await fill("3"), "0");
});

test("only so many sandboxes stay open, but one with a job does", async (t) => {
  const { app, say } = await startApp(t, { limits: { openSandboxes: 3, jobs: 1 } });
  const startJob = (id) =>
    app.sunaba.use(group(id), ({ kit }) =>
      kit.call("sunaba_job", { action: "start", label: "j", command: "sleep 600" }),
    );
  assert.equal((await startJob("1")).text, "job j: running");
  assert.match((await startJob("2")).text, /as many jobs as it may/);
  for (const channel of ["3", "4"]) await say("sunaba.run true", { channel });
  const states = await Promise.all(["1", "2", "3", "4"].map((id) => app.sunaba.workspace(group(id)).state()));
  assert.deepEqual(states, ["running", "closed", "idle", "idle"]);
});

test("an unused workspace expires only when that is switched on", async (t) => {
  const { app, fork, say } = await startApp(t);
  for (const channel of ["old", "new"]) await say("sunaba.run touch a", { channel });
  const old = app.sunaba.workspace(group("old"));
  await old.close();
  const longAgo = new Date(Date.now() - 31 * 86_400_000);
  utimesSync(join(old.options.folder, "../channel.json"), longAgo, longAgo);
  for (const expireDays of [0, 32]) {
    fork.update({ workspace: { expireDays }, logLevel: expireDays ? 2 : 1 });
    await until(async () => (await say("sunaba.run ls", { channel: "new" })) === "a");
    assert.deepEqual(folders(app), ["new", "old"]);
  }
  fork.update({ workspace: { expireDays: 30 } });
  await until(async () => (await app.get("sunaba")?.audit.log.search("expiry mock:old"))?.length === 1);
  assert.deepEqual(folders(app), ["new"]);
});

test("use is recorded on disk while the sandbox is open, so a crash does not make it expire", async (t) => {
  const { app, say } = await startApp(t);
  await say("sunaba.run touch a", { channel: "busy" });
  const longAgo = new Date(Date.now() - 31 * 86_400_000);
  utimesSync(join(app.sunaba.workspace(group("busy")).options.folder, "../channel.json"), longAgo, longAgo);
  await say("sunaba.run touch b", { channel: "busy" });
  const [{ usedAt }] = await app.sunaba.stored();
  assert.ok(Date.now() - usedAt < 86_400_000);
});

test("the audit log says who did what, where, and how it ended", async (t) => {
  const { app, say, send } = await startApp(t, { authorities: { tools: 1 } });
  const place = { channel: "9" };
  await say("sunaba.run exit 3", place);
  await send(`sunaba.put ${h.file(Buffer.from("private"), "text/plain", { title: "a" })}`, place);
  await say("sunaba.get a", { ...place, user: GUEST });
  await say("sunaba.get b", place);
  await say("sunaba.reset -y", { ...place, user: GUEST });
  await say("sunaba.reset -y", place);
  const entries = (await app.sunaba.audit.log.search("mock:9")).reverse();
  assert.deepEqual(
    entries.map(({ who, via, action, detail, outcome, exitCode }) =>
      [who, via, action, detail, outcome, exitCode].filter(Boolean).join(" "),
    ),
    [
      "mock:3 command bash exit 3 failed 3",
      "mock:3 command upload a ok",
      "mock:1 command send_file a ok",
      "mock:3 command send_file b error",
      "mock:1 command sunaba.reset refused",
      "mock:3 command reset ok",
    ],
  );
});
