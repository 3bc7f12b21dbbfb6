import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { filesIn } from "../../tests/support/fixtures.mjs";
import { GUEST, h, logs, plugin, require, startApp, until } from "./support/app.mjs";

const PRIVATE = { platform: "mock", channelId: "private:3" };
const stored = (app) => filesIn(join(app.baseDir, "data/sunaba/channels"));

test("a script runs exactly as typed, and its output stays text", async (t) => {
  const { app, say, send } = await startApp(t);
  let executed = 0;
  app.command("probe").action(() => String(++executed));
  app.command("sunaba.run").alias("sh");
  for (const text of ["$(probe) `probe`", `-h "a  b" 'c' “d” \\`, "<execute>probe</execute> &amp; {0}", "a\n\n  b"]) {
    for (const name of ["sunaba.run ", "sunaba run\n", "sh "])
      assert.equal(await say(`${name}cat <<'E'\n${text}\nE`), text);
  }
  assert.match(await say("sunaba.get '<execute>probe</execute>'"), /^Failed: '<execute>probe.*no such file/);
  assert.equal(executed, 0);
  assert.equal(await say("sunaba.run echo $(echo a) >&2; exit 3"), "a\n(exit code 3)");
  assert.equal(await say("sunaba.run true"), "(no output)");
  assert.match(await say("sunaba.run"), /Write the script/);
  assert.equal(await send('sunaba.run echo <a href="x">x.com</a><br/>echo b'), "x.com\nb");
  assert.match(await send("sunaba.run ls <i>a</i>"), /Not run.*\(i\)/);
  app.command("relay").action(({ session }) => session.execute("sunaba.run touch x"));
  assert.match(await say("relay"), /Not run: passed on/);
  app.command("slash").action(({ session }) => session.execute({ name: "sunaba.run", args: ["echo $((1 < 2))"] }));
  assert.equal(await say("slash"), "1");
});

const ALL_COMMANDS = ["run touch x", "put", "get x", "jobs", "cancel", "reset -y"].map((rest) => `sunaba.${rest}`);

test("a user below the authority gets nothing run", async (t) => {
  const { app, say } = await startApp(t);
  for (const command of ALL_COMMANDS) assert.match(await say(command, { user: GUEST }), /^Low authority/i);
  assert.deepEqual(readdirSync(app.baseDir), []);
});

test("without a database every command refuses", async (t) => {
  const { app, say } = await startApp(t, {}, { database: false, locale: "zh-CN" });
  for (const command of ALL_COMMANDS) assert.match(await say(command), /没有数据库插件/);
  assert.deepEqual(readdirSync(app.baseDir), []);
});

test("channels of any id get separate, safe folders", async (t) => {
  const { app } = await startApp(t);
  const ids = ["private:1", "private/1", "../x", "..", "abc", "ABC", "abc.", "CON", "群", "组", "\ud800", "\ud801"];
  const channels = [...ids, "x".repeat(999), "a:b"].map((channelId) => ({ platform: "p", channelId }));
  channels.push({ platform: "p:a", channelId: "b" });
  for (const [index, channel] of channels.entries()) {
    const script = `echo ${index} | tee -a mine >> /tmp/mine; cat mine /tmp/mine; find /home -name mine`;
    const { stdout } = await app.sunaba.use(channel, ({ box }) => box.exec(script));
    assert.equal(stdout, `${index}\n${index}\n/home/workspace/mine\n`);
  }
  const names = readdirSync(join(app.baseDir, "data/sunaba/channels"));
  assert.equal(names.filter((name) => /^[a-z0-9-]{25,65}$/.test(name)).length, channels.length);
});

test("a folder of version 1 opens whole, and stays one", async (t) => {
  const name = "mock-private-3-27fa58cd94b41ecf26376c47";
  const record = '{"version":1,"platform":"mock","channelId":"private:3"}\n';
  const kept = {
    [`${name}/workspace/a`]: "hi\n",
    [`${name}/workspace/.local`]: "mine",
    [`${name}/workspace/资料/b`]: "",
  };
  const released = Object.entries({ ...kept, [`${name}/channel.json`]: record });
  const files = Object.fromEntries(released.map(([path, text]) => [`data/sunaba/channels/${path}`, text]));
  const { app, say } = await startApp(t, {}, { files });
  assert.deepEqual(
    (await app.sunaba.stored()).map(({ channelId }) => channelId),
    ["private:3"],
  );
  assert.equal(await say("sunaba.run cat a .local; ls 资料"), "hi\nmineb");
  assert.deepEqual(stored(app), { ...kept, [`${name}/channel.json`]: record.replace("}", ',"name":"3"}') });
});

test("a workspace has a quota, and reset empties only its own", async (t) => {
  const { say } = await startApp(t, { workspace: { quotaMiB: 1 } });
  await say("sunaba.run echo kept > a", { channel: "other" });
  assert.equal(await say("sunaba.run head -c 700000 /dev/zero > a; mkdir -p d/e; chmod 0 d"), "(no output)");
  assert.match(await say("sunaba.run cp a b"), /No space left|quota/);
  assert.match(await say("sunaba.reset"), /sunaba.reset -y/);
  assert.equal(await say("sunaba.reset -y"), "The workspace is empty again.");
  assert.equal(await say("sunaba.run ls; head -c 700000 /dev/zero > a"), "(no output)");
  assert.equal(await say("sunaba.run cat a", { channel: "other" }), "kept");
});

test("attachments go in and files come out", async (t) => {
  const server = createServer((request, response) =>
    response.end(request.url === "/big" ? Buffer.alloc(2 << 20) : "好"),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const { app, say, send } = await startApp(t, { chat: { maxFileMiB: 1 } }, { files: { local: "x" } });

  assert.equal(await send(`sunaba.put ${h.file(url, { title: "../../a b.txt" })}`), "Saved a b.txt (3 bytes).");
  assert.equal(
    await send(`sunaba.put in/p.png${h.image(Buffer.from("png"), "image/png")}`),
    "Saved in/p.png (3 bytes).",
  );
  assert.equal(
    await send(`<quote id="1">${h.file(url, { title: "q" })}</quote>sunaba.put in/`),
    "Saved in/q (3 bytes).",
  );
  assert.match(await send(`sunaba.put ${h.file(`${url}/big`)}`), /over the limit of 1 MiB/);
  assert.match(await send(`sunaba.put ${h.file(pathToFileURL(join(app.baseDir, "local")).href)}`), /cannot be fetched/);
  const client = app.mock.client("3");
  assert.deepEqual(await client.receive("sunaba.put later", 1), ["Send the file or image now."]);
  assert.deepEqual(await client.receive(String(h.file(url)), 1), ["Saved later (3 bytes)."]);

  assert.equal(
    await say("sunaba.get a b.txt"),
    '<file title="a b.txt" src="data:application/octet-stream;base64,5aW9"/>',
  );
  assert.equal(await say("sunaba.get in/p.png"), '<img src="data:image/png;base64,cG5n"/>');
  assert.match(await say("sunaba.get /dev/zero"), /is not a file/);
  await say("sunaba.run head -c 2000000 /dev/zero > big");
  assert.match(await say("sunaba.get big"), /over the limit/);
});

test("an idle sandbox closes, but not under a job, and its workspace is kept", async (t) => {
  const { app, say } = await startApp(t, { workspace: { idleMinutes: 0 } });
  assert.equal(await say("sunaba.jobs"), "There are no jobs.");
  const job = await app.sunaba.use(PRIVATE, ({ box }) => box.jobs.start("sleep 600", { label: "nap" }));
  await say("sunaba.run touch kept /tmp/lost");
  await new Promise((resolve) => setTimeout(resolve, 400));
  assert.equal(await say("sunaba.jobs"), "nap: running");
  await job.cancel();
  await until(async () => (await say("sunaba.jobs")) === "There are no jobs.");
  assert.equal(await say("sunaba.run ls . /tmp"), ".:\nkept\n\n/tmp:");
});

test("a reload stops all that runs, and keeps the files", async (t) => {
  const { app, fork, say } = await startApp(t);
  const box = await app.sunaba.use(PRIVATE, ({ box }) => box);
  await box.jobs.start("while :; do echo >> log; sleep 0.01; done");
  const call = box.exec("sleep 600");
  await say("sunaba.run until [ -s log ]; do sleep 0.01; done");
  fork.update({ authority: 1 });
  assert.equal((await call).stopped, "aborted");
  await assert.rejects(box.exec("true"), /closed/);
  await until(() => app.get("sunaba"));
  const unchanged = "sunaba.run a=$(wc -c < log); sleep 0.3; (( a > 0 && a == $(wc -c < log) ))";
  assert.equal(await say(unchanged), "(no output)");
  assert.equal(await say("sunaba.run echo hi", { user: GUEST }), "hi");
});

test("shared mounts and skills reach the sandbox, and a bad mount is logged", async (t) => {
  const files = { "docs/a": "shared", "data/sunaba/skills/tea/SKILL.md": "---\ndescription: Tea\n---\n" };
  const { say } = await startApp(t, { workspace: { mounts: ["docs:/docs:ro"] } }, { files });
  assert.equal(await say("sunaba.run ls /home/skills; cat /docs/a"), "sandbox-environment\ntea\nshared");
  await startApp(t, { workspace: { mounts: ["docs"] } });
  assert.match(logs.join("\n"), /The mount “docs” is not valid/);
});

test("Python finds the operator's packages", async (t) => {
  const { say } = await startApp(t, { workspace: { pythonPackages: "py" } }, { files: { "py/tea.py": "print('茶')" } });
  assert.equal(await say("sunaba.run python3 -c 'import tea'"), "茶");
});

test("in a group, a script needs the command prefix", async (t) => {
  const { app, say } = await startApp(t);
  app.koishi.config.prefix = ["/"];
  assert.equal(await say("sunaba.run echo a", { channel: "group" }), "");
  assert.equal(await say("/sunaba.run echo $(echo a)", { channel: "group" }), "a");
});

test("every setting is described in both languages", () => {
  const check = (schema, path) => {
    for (const inner of [schema.inner, ...(schema.list ?? [])].filter(Boolean)) check(inner, path);
    for (const [key, inner] of Object.entries(schema.dict ?? {}).filter(([, { type }]) => type !== "const")) {
      const { description } = (inner.type === "intersect" ? inner.list[0] : inner).meta;
      for (const locale of ["zh-CN", "en-US"]) assert.ok(description?.[locale], `${path}${key} in ${locale}`);
      check(inner, `${key}.`);
    }
  };
  check(plugin.Config, "");
  check(require("../../dist/ishiki/profile").Profile, "profile.");
});
