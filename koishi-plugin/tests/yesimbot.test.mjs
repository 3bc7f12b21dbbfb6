// Both versions of YesImBot are stand-ins, written from its source.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { GUEST, h, startApp, until } from "./support/app.mjs";

const NAMES = ["bash", "read_file", "write_file", "edit_file", "job", "send_file"].map((name) => `sunaba_${name}`);
const FILE = String(h.file(Buffer.from("1,2"), "text/csv", { title: "a.csv" }));

/** The plugin's filter leaves out the group `out`. `hear` gives the session of a message, as a middleware gets it. */
async function start(t, name, service) {
  const scope = (app) => app.exclude(app.guild("out"));
  const { app, fork, send } = await startApp(t, {}, { before: (app) => app.set(name, service), scope });
  const heard = [];
  app.middleware((session) => void heard.push(session));
  return { app, fork, hear: (markup, from) => send(markup, from).then(() => heard.at(-1)) };
}

test("version 3 gets the tools, under the same authority and filter", async (t) => {
  const tools = new Map();
  const service = { registerTool: (tool) => tools.set(tool.name, tool), unregisterTool: (name) => tools.delete(name) };
  const { fork, hear } = await start(t, "yesimbot.tool", service);
  await until(() => tools.size > 0);
  assert.deepEqual([...tools.keys()], NAMES);
  const bash = tools.get("sunaba_bash");
  assert.match(bash.description, /Users see only/);
  const invoke = (session, input) => bash.execute({ session, ...bash.parameters(input) });

  const admin = await hear(FILE, { channel: "in" });
  assert.deepEqual(await invoke(admin, { command: "cat inbox/*" }), {
    status: "success",
    result: '[attachment saved in the sandbox as "inbox/a.csv"]\nexit code: 0\n\nstdout:\n1,2',
  });
  const refused = [await hear("hi", { channel: "out" }), await hear("hi", { channel: "other", user: GUEST })];
  assert.deepEqual([admin, ...refused].map(bash.isSupported), [true, false, false]);
  for (const session of refused) assert.match((await invoke(session, { command: "true" })).error, /may not use/);
  const forged = { platform: "mock", channelId: "in", user: { authority: 5 } };
  assert.equal((await invoke(refused[1], { command: "true", session: forged })).status, "error");

  await hear("delete it", { channel: "in", user: GUEST });
  assert.match((await invoke(admin, { command: "rm inbox/*" })).error, /spoken into this turn/);
  fork.dispose();
  assert.equal(tools.size, 0);
});

test("a download that fails is tried again at later turns, but not for ever", async (t) => {
  const asked = { "/flaky": 0, "/gone": 0 };
  const server = createServer(({ url }, response) => {
    response.writeHead(++asked[url] > 1 && url === "/flaky" ? 200 : 503).end("data");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const tools = new Map();
  const service = { registerTool: (tool) => tools.set(tool.name, tool), unregisterTool: (name) => tools.delete(name) };
  const { hear } = await start(t, "yesimbot.tool", service);
  await until(() => tools.size > 0);
  const file = (title) => h.file(`http://127.0.0.1:${server.address().port}/${title}`, { title });
  const session = await hear(`${file("flaky")}${file("gone")}`, { channel: "in" });
  const turn = async () => (await tools.get("sunaba_bash").execute({ session, command: "cat inbox/*; true" })).result;

  assert.match(await turn(), /"flaky" was not saved.*503.*may arrive with the next message/);
  assert.match(await turn(), /saved in the sandbox as "inbox\/flaky".*stdout:\ndata/s);
  assert.doesNotMatch(await turn(), /may arrive/);
  await turn();
  assert.deepEqual(asked, { "/flaky": 2, "/gone": 3 });
});

test("version 4 gets them for the turns of those who may", async (t) => {
  const plugins = new Set();
  const use = (plugin) => plugins.add(plugin) && (() => plugins.delete(plugin));
  const { fork, hear } = await start(t, "yesimbot", { agent: { use } });
  await until(() => plugins.size > 0);
  const [inside, outside, silent] = ["in", "out", "silent"].map((channelId) =>
    [...plugins][0].setup({ platform: "mock", channelId }),
  );
  for (const channel of ["in", "out"]) await hear("hi", { channel });
  for (const refused of [outside, silent])
    assert.deepEqual([await refused.extendTools(), await refused.extendInstructions()], [{}, ""]);

  const tools = await inside.extendTools();
  assert.deepEqual(Object.keys(tools), NAMES);
  assert.match(await inside.extendInstructions(), /Users see only/);
  const run = async (command) =>
    tools.sunaba_bash.toModelOutput({ output: await tools.sunaba_bash.execute({ command }) });
  assert.deepEqual(await run("echo hi"), { type: "text", value: "exit code: 0\n\nstdout:\nhi\n" });
  await hear("delete it", { channel: "in", user: GUEST });
  await hear("go on", { channel: "in" });
  assert.match((await run("echo hi")).value, /spoken into this turn/);
  assert.deepEqual(await inside.extendTools(), {});
  fork.dispose();
  assert.equal(plugins.size, 0);
});
