// The packed plugin in a real Koishi process, loaded through koishi.yml, with the real ChatLuna and console.
import assert from "node:assert/strict";
import { execFileSync, fork, spawnSync } from "node:child_process";
import { on, once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { filesIn, folder, ROOT } from "../../tests/support/fixtures.mjs";
import { ADMIN, GUEST, require, until } from "./support/app.mjs";

const PLUGIN = join(ROOT, "koishi-plugin");
const windows = process.platform === "win32";

const chromium = process.env.PATH.split(delimiter)
  .flatMap((path) => ["chromium", "chromium-browser", "google-chrome", "chrome.exe"].map((name) => join(path, name)))
  .find(existsSync);

/** A Koishi project with the plugin's tarball unpacked in it, and links to the other packages. */
function project(t, files, { without } = {}) {
  const root = folder(t, { "package.json": "{}", ...files });
  const modules = join(root, "node_modules");
  mkdirSync(modules);
  for (const name of readdirSync(join(PLUGIN, "node_modules"))) {
    if (!name.startsWith(".") && name !== without)
      symlinkSync(join(PLUGIN, "node_modules", name), join(modules, name), "junction");
  }
  const pack = ["pack", "--silent", "--ignore-scripts", "--pack-destination", root];
  const tarball = execFileSync("npm", pack, { cwd: PLUGIN, encoding: "utf8", shell: windows }).trim();
  execFileSync("tar", ["-xzf", tarball], { cwd: root });
  renameSync(join(root, "package"), join(modules, "koishi-plugin-sunaba"));
  return root;
}

/** It gives the next of `steps` to each request. */
async function scriptedModel(t) {
  const model = { steps: [], requests: [] };
  const server = createServer(async (request, response) => {
    model.requests.push(await json(request));
    response.end(JSON.stringify(model.steps.shift() ?? { text: "(no more steps)" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}` });
}

const KOISHI_YML = `
i18n: { locales: [en-US] }
plugins:
  server: { host: 127.0.0.1, port: 25140, maxPort: 25999 }
  console: { open: false, devMode: false }
  database-memory: {}
  mock: {}
  chatluna: { defaultModel: scripted/gpt-4o, defaultChatMode: plugin, sendThinkingMessage: false, msgCooldown: 0 }
  sunaba: { workspace: { quotaMiB: 64 } }
  ./scripted.cjs: {}
`;

async function startKoishi(t, model) {
  let child;
  // Registered before the folder's own hook, so that Koishi ends first.
  t.after(() => child?.kill("SIGKILL") && once(child, "exit"));
  // ChatLuna downloads these tables unless it finds them.
  const tokenizers = ["gpt2", "cl100k_base", "o200k_base"].map((name) => [
    `tmp/chatluna/tiktoken/${name}.json`,
    JSON.stringify(require(`js-tiktoken/ranks/${name}`)),
  ]);
  const scripted = readFileSync(join(PLUGIN, "tests/support/scripted-model.cjs"));
  const root = project(t, { "koishi.yml": KOISHI_YML, "scripted.cjs": scripted, ...Object.fromEntries(tokenizers) });
  const env = { SCRIPTED_MODEL: model.url, TMPDIR: join(root, "tmp"), TEMP: join(root, "tmp") };
  // Koishi looks for plugins beside itself, so it must take the links for the real thing.
  const execArgv = ["--preserve-symlinks", "--preserve-symlinks-main"];
  child = fork(join(root, "node_modules/koishi/lib/worker"), { cwd: root, env, execArgv, silent: true });
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (log += chunk));

  async function next(type) {
    try {
      for await (const [message] of on(child, "message", { signal: AbortSignal.timeout(60_000) })) {
        if (message.type === type) return message;
      }
    } catch (cause) {
      throw new Error(`Koishi sent no "${type}". Its log:\n${log}`, { cause });
    }
  }
  async function say(content, user = ADMIN, channel = undefined) {
    child.send({ user, channel, content });
    return (await next("replies")).replies;
  }
  return { root, say, url: (await next("serving")).url, log: () => log };
}

test("the packed plugin in Koishi", async (t) => {
  const model = await scriptedModel(t);
  const { root, say, url, log } = await startKoishi(t, model);
  const workspaceFiles = () =>
    Object.entries(filesIn(join(root, "data/sunaba"))).filter(([path]) => path.includes("/workspace/"));

  // ChatLuna gives no sign of when it starts to listen.
  await until(async () => (await say("Hello.")).length > 0);
  model.requests.length = 0;

  await t.test("a chat message leads to tool calls, a file and a reply", async () => {
    model.steps.push(
      { call: ["sunaba_bash", { command: "seq 3 | paste -sd, | tee list.csv" }] },
      { call: ["sunaba_job", { action: "start", label: "long-report", command: "sleep 600" }] },
      { call: ["sunaba_send_file", { path: "list.csv" }] },
      { text: "Here is the list." },
    );
    const replies = await say("Make me a list.");
    const file = `<file title="list.csv" src="data:application/octet-stream;base64,${btoa("1,2,3\n")}"/>`;
    assert.deepEqual(replies, [file, "Here is the list."], log());
    assert.equal(workspaceFiles()[0][1], "1,2,3\n");

    const [first, second] = model.requests;
    const names = first.tools.map(({ name }) => name.replace("sunaba_", ""));
    assert.deepEqual(names, ["bash", "read_file", "write_file", "edit_file", "job", "send_file"]);
    assert.ok(
      first.messages.some(
        ({ role, content }) => role === "system" && /## Workspace.*64 MiB.*sunaba_bash/s.test(content),
      ),
    );
    assert.equal(second.messages.find(({ role }) => role === "tool").content, "exit code: 0\n\nstdout:\n1,2,3\n");
  });

  await t.test("a user below the authority gets nothing run, even if the model tries", async () => {
    model.requests.length = 0;
    model.steps.push({ call: ["sunaba_bash", { command: "touch intruder" }] }, { text: "I cannot." });
    await say("Make me a file.", GUEST);
    assert.deepEqual(model.requests[0].tools, []);
    assert.doesNotMatch(JSON.stringify(model.requests[0]), /## Workspace/);
    assert.equal(workspaceFiles().length, 1);
  });

  const skip = !chromium && process.env.CI !== "true" && "Chromium is not on the PATH";
  await t.test("the console page shows workspaces, jobs and commands", { skip }, async (t) => {
    assert.ok(chromium, "Chromium is not on the PATH");
    const script = "echo '<img src=x onerror=alert(1)>' > 页面.html\nseq 50000 > n; grep -q 茶 n";
    await say(`sunaba.run ${require("koishi").h.escape(script)}`, ADMIN, "20481024");
    const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
    const browser = await require("playwright-core").chromium.launch({ executablePath: chromium, args });
    t.after(() => browser.close());

    const page = await browser.newPage({ locale: "en-US", viewport: { width: 1200, height: 640 } });
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await page.addInitScript(() => localStorage.setItem("koishi.console.config", '{"locale":"en-US"}'));
    await page.route(
      (address) => address.origin !== url,
      (route) => route.abort(),
    );
    await page.goto(`${url}/sunaba`);
    await page.getByText("Recent commands").or(page.getByText("最近的命令")).waitFor();
    if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });

    const tables = await page.$$eval(".sunaba tbody", (bodies) =>
      bodies.map((body) => [...body.rows].map((row) => [...row.cells].map((cell) => cell.textContent))),
    );
    assert.deepEqual(tables[0], [
      ["mock:20481024", "Open", "282.2 KiB", "64 MiB"],
      ["mock:private:3", "Open", "6 B", "64 MiB"],
    ]);
    assert.deepEqual(tables[1][0].slice(0, 2), ["mock:private:3", "long-report"]);
    assert.deepEqual(tables[2][0].slice(1, 4), ["mock:20481024", script, "1"]);
    assert.match(tables[2][0][4], /^[\d.]+ m?s$/);
    assert.deepEqual([errors, await page.locator(".sunaba img").count()], [[], 0]);
  });
});

const SHORT_LIFE = `const { Context } = require("koishi");
  const plugin = require("koishi-plugin-sunaba");
  const app = new Context({ i18n: { locales: ["en-US"] } });
  app.plugin(plugin, plugin.Config({}));
  app.start().then(async () => {
    const channel = { platform: "test", channelId: "1" };
    await app.sunaba.use(channel, ({ box }) => box.jobs.start("sleep 600")).then(() => console.log("started"), () => {});
    await app.stop();
  });`;

/** Fails unless Node exits by itself. */
function liveBriefly(root) {
  const { status, stdout, stderr } = spawnSync(process.execPath, ["-e", SHORT_LIFE], { cwd: root, timeout: 60_000 });
  assert.equal(status, 0, String(stderr));
  return String(stdout);
}

test("without the addon the plugin loads and says what to install; with it, a stopped app lets Node exit", (t) => {
  const root = project(t, {}, { without: "sunaba" });
  const copy = join(root, "node_modules/sunaba");
  for (const name of ["package.json", "dist", "skills"])
    cpSync(join(ROOT, name), join(copy, name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(copy, "node_modules"), "junction");
  assert.match(liveBriefly(root), /No sandbox can start.*native addon.*Install the package sunaba-/s);

  renameSync(copy, join(root, "unused"));
  symlinkSync(ROOT, copy, "junction");
  assert.equal(liveBriefly(root), "started\n");
});
