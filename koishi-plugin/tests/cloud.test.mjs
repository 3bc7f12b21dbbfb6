import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { E2b } from "../../tests/remote/support/e2b.mjs";
import { scratch, unavailable as skip } from "../../tests/remote/support/machine.mjs";
import { serve } from "../../tests/remote/support/services.mjs";
import { logs, plugin, startApp, until } from "./support/app.mjs";

const OWNER = { user: "4" };
const CHANNEL = { platform: "mock", channelId: "private:4" };

const settings = ({ key, url }) => ({ backend: "e2b", apiKey: key, baseUrl: url, sandboxUrl: url, template: "" });

async function start(t, service, { config, ...options } = {}) {
  const started = await startApp(t, { cloud: settings(service), ...config }, options);
  await started.app.mock.initUser("4", 4);
  const use = (name, input, channel = CHANNEL) =>
    started.app.sunaba.use(channel, ({ kit }) => kit.tools[`sunaba_cloud_${name}`].execute(input));
  return { ...started, use };
}

test("cloud machines are off by default, and the key is a secret field", async (t) => {
  const { app, say } = await startApp(t);
  assert.equal(await say("sunaba.machines"), "");
  assert.doesNotMatch(await app.sunaba.use(CHANNEL, ({ kit }) => kit.instructions), /cloud/);
  const [, ...services] = plugin.Config.dict.cloud.list[1].list;
  assert.deepEqual(
    services.map(({ dict }) => dict.apiKey.meta.role),
    Array(4).fill("secret"),
  );
  assert.throws(() => plugin.Config({ cloud: { backend: "e2b", authority: 0 } }));
});

test("wrong cloud settings are logged, and the workspace still works", async (t) => {
  const { say } = await startApp(t, { cloud: { backend: "e2b", apiKey: "k", baseUrl: "no address" } });
  assert.equal(await say("sunaba.run echo hi"), "hi");
  assert.match(logs.join("\n"), /no cloud machine can be rented/);
});

test("a machine is listed and released only with the higher authority", { skip }, async (t) => {
  const service = await serve(t, E2b);
  const { app, say, use } = await start(t, service);
  const { machine } = await use("create", { minutes: 20 });
  await use("exec", { machine, command: "touch '<b>a'" });
  await assert.rejects(use("exec", { machine, command: "true" }, { ...CHANNEL, channelId: "x" }), /no machine/);
  for (const command of ["machines", `release -y ${machine}`]) {
    assert.match(await say(`sunaba.${command}`), /^Low authority/i);
  }
  assert.equal(await say("sunaba.machines", OWNER), `${machine} (e2b): Rented, 20 min left`);
  const [[id, , , created, expires]] = (await [...app.sunaba.tables][0]((key) => key)).rows;
  assert.deepEqual([id, Math.round((expires - created) / 60_000)], [machine, 20]);
  assert.match(await say("sunaba.release -y other", OWNER), /has not rented other/);
  assert.match(await say(`sunaba.release ${machine}`, OWNER), /saves nothing. Files: .*<b>a/);
  assert.equal(service.live().length, 1);
  assert.equal(await say(`sunaba.release -y ${machine}`, OWNER), `Released ${machine}.`);
  assert.deepEqual([service.live(), await say("sunaba.machines", OWNER)], [[], "No machine is rented."]);
});

test("ChatLuna's model spends only for a user with the higher authority", { skip }, async (t) => {
  const service = await serve(t, E2b);
  const tools = new Map();
  const platform = { registerTool: (name, spec) => tools.set(name, spec) && (() => tools.delete(name)) };
  const hook = () => () => {};
  const before = (app) =>
    app.set("chatluna", { platform, contextManager: { pipeline: hook }, messageTransformer: { before: hook } });
  const { say } = await start(t, service, { before });
  const run = await until(() => tools.has("sunaba_cloud_run")).then(() => tools.get("sunaba_cloud_run"));
  const session = (authority) => ({ ...CHANNEL, user: { authority } });
  const invoke = (authority) =>
    run
      .createTool()
      .invoke({ command: "echo hi >out", outputs: ["out"] }, { configurable: { session: session(authority) } });
  assert.deepEqual([run.authorization(session(3)), tools.get("sunaba_bash").authorization(session(3))], [false, true]);
  assert.match(await invoke(3), /^Error: this user may not/);
  assert.equal(service.count("create"), 0);
  assert.match(await invoke(4), /out: pulled.*released/s);
  assert.equal(await say("sunaba.run cat out", OWNER), "hi");
});

test("stopping the plugin saves the outputs and releases", { skip }, async (t) => {
  const service = await serve(t, E2b);
  const { app, fork, use, say } = await start(t, service, { locale: "zh-CN" });
  const { machine } = await use("create", { outputs: ["out"] });
  assert.equal(await say("sunaba.machines", OWNER), `${machine}（e2b）：租用中，剩余 30 分钟`);
  await use("exec", { machine, command: "echo hi >out" });
  fork.dispose();
  await until(() => service.live().length === 0 && logs.some((line) => line.includes(`${machine} are in`)));
  const saved = join(app.baseDir, "data/sunaba/cloud/saved");
  assert.equal(readFileSync(join(saved, readdirSync(saved)[0], "1-out"), "utf8"), "hi\n");
  assert.ok(!logs.join("\n").includes(service.key));
});

test("the machine of a bot that was killed is reaped at the next start", { skip }, async (t) => {
  const service = await serve(t, E2b);
  const dataDir = scratch();
  const counter = join(dataDir, "counter");
  writeFileSync(counter, "");
  const options = { ...service.options, domain: undefined, stateDir: join(dataDir, "cloud") };
  const env = { ...process.env, OWNER: JSON.stringify({ options, counter }) };
  const owner = fork(new URL("../../tests/remote/support/owner.mjs", import.meta.url), { env, execArgv: [] });
  owner.on("message", () => (service.live().length > 0 ? owner.kill("SIGKILL") : owner.send("go on")));
  await once(owner, "exit");
  assert.equal(service.live().length, 1);
  await start(t, service, { config: { dataDir } });
  await until(() => logs.some((line) => line.includes("had no owner: released")));
  assert.deepEqual(service.live(), []);
});
