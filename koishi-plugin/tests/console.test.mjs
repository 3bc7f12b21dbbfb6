// The packed plugin's page in the real console, in Chromium. SCREENSHOTS names a folder to save pictures of it in.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { PNG } from "../../tests/support/toolkit.mjs";
import { h, require, until } from "./support/app.mjs";
import { startKoishi } from "./support/koishi.mjs";

const chromium = process.env.PATH.split(delimiter)
  .flatMap((path) => ["chromium", "chromium-browser", "google-chrome", "chrome.exe"].map((name) => join(path, name)))
  .find(existsSync);
const skip = !chromium && process.env.CI !== "true" && "Chromium is not on the PATH";

const MARKUP = "<img src=x onerror=alert(1)>";
const SERVER = { server: { host: "127.0.0.1", port: 25140, maxPort: 25999 }, console: { open: false, devMode: false } };

async function start(t, plugins) {
  assert.ok(chromium, "Chromium is not on the PATH");
  const koishi = await startKoishi(t, { locale: "zh-CN", plugins: { ...SERVER, mock: {}, ...plugins } });
  await koishi.ask("addUser", "mock", "3", 3);
  const run = (group, name, script) =>
    koishi.ask("say", "3", group, `sunaba.run ${h.escape(script)}`, { channel: name, user: "群友" });
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  const browser = await require("playwright-core").chromium.launch({ executablePath: chromium, args });
  t.after(() => browser.close());
  const errors = [];
  let url;
  await until(async () => (url = await koishi.ask("url")));

  async function open(path, { locale = "en-US", mode = "light", width = 1200, height = 900 } = {}) {
    const page = await browser.newPage({ locale, colorScheme: mode, viewport: { width, height } });
    page.setDefaultTimeout(90_000);
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("dialog", (dialog) => (dialog.type() === "confirm" ? dialog.accept() : errors.push(dialog.message())));
    await page.addInitScript((json) => localStorage.setItem("koishi.console.config", json), JSON.stringify({ locale }));
    await page.route(
      (address) => address.origin !== url,
      (route) => route.abort(),
    );
    await page.goto(url + path);
    return page;
  }

  /** Asks the server directly, as a browser that has not logged in. */
  async function request(type, ...args) {
    const socket = new (require("ws").WebSocket)(`${url.replace("http", "ws")}/status`);
    socket.on("open", () => socket.send(JSON.stringify({ id: 1, type, args })));
    const answer = new Promise((resolve) =>
      socket.on("message", (frame) => JSON.parse(frame).type === "response" && resolve(JSON.parse(frame).body)),
    );
    return answer.finally(() => socket.terminate());
  }
  return { ...koishi, run, open, request, errors };
}

const shoot = (page, name) =>
  process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
const press = (page, name) => page.locator(".sunaba").getByRole("button", { name, exact: true }).first().click();
const rows = (page, part) =>
  page.$$eval(`.sunaba ${part} tbody tr`, (all) => all.map((row) => [...row.cells].map((cell) => cell.textContent)));

test("with a login, the page shows and does everything", { skip }, async (t) => {
  const { root, run, open, request, errors } = await start(t, { auth: { admin: { password: "test" } }, sunaba: {} });
  await run("20481024", "读书会", "echo 书单 > 书单.txt");
  await run(
    "31415926",
    "数据分析交流群",
    `mkdir inbox; echo '${MARKUP}' > 'inbox/${MARKUP}'; seq 900000 > 数字.txt; ln -s /etc/passwd link
    base64 -d <<< ${PNG.toString("base64")} > 图.png; grep -q 茶 数字.txt`,
  );
  await run("31415926", "数据分析交流群", "sleep 600 &");

  async function logIn(options) {
    const page = await open("/login", options);
    await page.getByText("用户密码登录").click();
    await page.getByPlaceholder("用户名").fill("admin");
    await page.getByPlaceholder("密码").fill("test");
    await page.getByPlaceholder("密码").press("Enter");
    await page.waitForURL((address) => !address.pathname.includes("login"));
    await page.locator('a[href="/sunaba"]').dispatchEvent("click");
    await press(page, "数据分析交流群");
    await page.getByRole("button", { name: "数字.txt" }).waitFor();
    await page.locator(".audit tbody").waitFor();
    return page;
  }

  await t.test("nothing is given without one", async () => {
    for (const call of [
      ["sunaba/overview", "en-US"],
      ["sunaba/act", "en-US", "audit", {}],
    ])
      assert.equal((await request(...call)).error, "unauthorized");
  });

  for (const [name, options, heading] of [
    ["zh-dark", { locale: "zh-CN", mode: "dark" }, "审计日志"],
    ["zh-light-phone", { locale: "zh-CN", width: 390, height: 1700 }, "审计日志"],
    ["en-dark-phone", { mode: "dark", width: 390, height: 1700 }, "Audit log"],
  ]) {
    await t.test(`it fits as ${name}`, async () => {
      const page = await logIn({ height: 1150, ...options });
      await page.getByRole("heading", { name: heading }).waitFor();
      await shoot(page, name);
      assert.equal(await page.$eval(".sunaba", (part) => part.scrollWidth - part.clientWidth), 0);
      await page.close();
    });
  }

  const page = await logIn({ height: 1400 });

  await t.test("groups have names, and idle ones are told from running ones", async () => {
    assert.deepEqual(
      (await rows(page, ".workspaces")).map((row) => row.slice(0, 3)),
      [
        ["数据分析交流群mock:31415926", "Running", "5.9 MiB / 256 MiB"],
        ["读书会mock:20481024", "Idle", "1.5 KiB / 256 MiB"],
      ],
    );
    const totals = await page.locator(".total span").allInnerTexts();
    assert.match(totals[0], /^[\d.]+ [KM]iB \/ \d+(\.\d)? MiB$/);
    assert.deepEqual(totals.slice(1), ["5.9 MiB / 4 GiB", "0 / 4", "0", "1 / 6", "2 / 8", "2"]);
  });

  await t.test("files are shown as text, and come down whole", async () => {
    const download = page.waitForEvent("download");
    await page.getByRole("row", { name: "数字.txt" }).getByRole("button", { name: "Download" }).click();
    assert.equal(
      readFileSync(await (await download).path(), "utf8"),
      Array.from({ length: 900_000 }, (_, n) => `${n + 1}\n`).join(""),
    );
    await press(page, "图.png");
    await until(() => page.$eval(".sunaba", (part) => part.querySelector("figure img")?.naturalWidth === 1));
    await press(page, "link");
    await page
      .locator("figure pre")
      .getByText("sandbox")
      .or(page.locator("figure pre").getByText("/home/workspace"))
      .waitFor();
    await press(page, "inbox/");
    await press(page, MARKUP);
    await page.locator("figure pre").getByText(MARKUP).waitFor();
  });

  await t.test("a command runs, and its output is text", async () => {
    await page.getByLabel("Command", { exact: true }).fill("cat inbox/*; exit 3");
    await press(page, "Run");
    assert.equal(await page.locator("pre.output").innerText(), MARKUP);
    await page.getByText("(exit code 3)").waitFor();
    await page.locator(".audit").getByText("cat inbox/*; exit 3").waitFor();
    await shoot(page, "en-light");
    assert.deepEqual([errors, await page.locator(".sunaba img").count()], [[], 0]);
  });

  await t.test("a job is cancelled and a workspace reset, and the audit log finds both", async () => {
    await press(page, "Cancel");
    await page.locator(".jobs").waitFor({ state: "detached" });
    await press(page, "Reset");
    await page.locator(".chosen").waitFor({ state: "detached" });
    assert.match(readdirSync(join(root, "data/sunaba/channels")).join(), /^mock-20481024-\w+$/);
    for (const [query, action] of [
      ["admin reset", "Reset"],
      ["admin cancel", "Cancel"],
      ["读书会", "Run"],
    ]) {
      await page.getByRole("searchbox").fill(query);
      await until(async () => (await rows(page, ".audit")).map((row) => row[3]).join() === action);
    }
  });
});

test("without the auth plugin there are only counts, and wrong settings are shown", { skip }, async (t) => {
  const workspace = { mounts: ["资料：/docs"], pythonPackages: "没有" };
  const { run, open, request, errors } = await start(t, { config: {}, "sunaba:main": { workspace } });
  assert.deepEqual(await run("1", "秘密群", "echo hi"), ["hi"]);
  assert.doesNotMatch(JSON.stringify(await request("sunaba/overview", "en-US")), /秘密群|mock:|echo hi|资料|没有/);
  const { value } = await request("sunaba/act", "en-US", "run", { id: "mock:1", command: "true" });
  assert.match(value.error, /^Only counts are shown/);

  const page = await open("/sunaba", { height: 420 });
  await page.getByText("Only counts are shown").waitFor();
  await page.getByText("The mount “…” is not valid: it has a full-width colon").waitFor();
  await shoot(page, "locked");

  const settings = await open("/plugins/main", { locale: "zh-CN", height: 4200 });
  await settings.getByText("挂载“…”无效").waitFor();
  await settings.getByText("已忽略 workspace.pythonPackages").waitFor();
  await settings.getByText("云主机（会产生费用）").waitFor();
  assert.doesNotMatch(await settings.locator("body").innerText(), /\*\*|根目录|apiKey/);
  await settings.locator(".k-schema-item", { hasText: "cloud.backend" }).locator(".el-select").click();
  await settings.getByRole("option", { name: "e2b" }).click();
  await settings.getByText("该服务的密钥").waitFor();
  await shoot(settings, "settings");
  assert.deepEqual(errors, []);
});
