// The packed packages in a real Koishi with the real ChatLuna and adapter-onebot. The model and QQ are stand-ins.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { ROOT } from "../../tests/support/fixtures.mjs";
import { PNG } from "../../tests/support/toolkit.mjs";
import { require, until } from "./support/app.mjs";
import { installPacked, startKoishi, tokenizerFiles } from "./support/koishi.mjs";
import { atBot, BOT, quote, startQq, text } from "./support/qq.mjs";
import { spreadsheet } from "./support/spreadsheet.mjs";

const PYTHON_PACKAGES = join(ROOT, "python-packages");
const hasPackages = existsSync(join(PYTHON_PACKAGES, "runtime/fingerprint.txt"));
const skipChart = !hasPackages && !process.env.SUNABA_REQUIRE_PYTHON_PACKAGES && "sunaba-python-packages is not built";

const [FILTERED_GROUP, FILTERED_USER, MEMBER] = ["666", "666", "1"];

const CHART = `python3 - <<'E'
import pandas as pd, matplotlib.pyplot as plt
table = pd.read_excel("inbox/销量.xlsx")
table.plot.bar(x="城市", y="销量", rot=0, title="各城市销量", ylabel="销量（台）", legend=False, figsize=(6, 3.5))
plt.savefig("图表.png", bbox_inches="tight")
print(table["销量"].sum())
E`;

/** It answers each request with the next of `steps`: text, `[tool, input]`, or a function that gives one of those. */
async function scriptedModel(t) {
  const model = { steps: [], requests: [] };
  const server = createServer(async (request, response) => {
    model.requests.push(await json(request));
    const next = model.steps.shift() ?? "(no more steps)";
    const step = typeof next === "function" ? await next() : next;
    response.end(JSON.stringify(Array.isArray(step) ? { call: [`sunaba_${step[0]}`, step[1]] } : { text: step }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}` });
}

test("a QQ bot with default settings", async (t) => {
  const [model, qq] = [await scriptedModel(t), await startQq(t)];
  const differs = (field, value) => ({ $ne: [{ $: field }, value] });
  const { root, ask, log } = await startKoishi(t, {
    locale: "zh-CN",
    plugins: {
      "adapter-onebot": { selfId: BOT, protocol: "ws", endpoint: qq.endpoint },
      chatluna: {
        defaultModel: "scripted/seeing",
        defaultChatMode: "plugin",
        sendThinkingMessage: false,
        msgCooldown: 0,
      },
      sunaba: { $filter: { $and: [differs("guildId", FILTERED_GROUP), differs("userId", FILTERED_USER)] } },
      "./scripted-model.cjs": {},
    },
    files: tokenizerFiles(),
    env: { SCRIPTED_MODEL: model.url, TZ: "Asia/Shanghai" },
    without: "sunaba",
    install(root) {
      symlinkSync(join(ROOT, "node_modules"), join(installPacked(ROOT, root), "node_modules"), "junction");
      if (hasPackages) installPacked(PYTHON_PACKAGES, root);
    },
  });
  await ask("chatLunaReady");
  await ask("addUser", "onebot", FILTERED_USER, 3);

  let groups = 100;
  /** A new group, and its admin. */
  async function newGroup({ modelName = "seeing", mode = "plugin", group = String(++groups) } = {}) {
    const user = `${group}3`;
    await ask("addUser", "onebot", user, 3);
    await ask("addRoom", group, `scripted/${modelName}`, mode);
    model.requests.length = 0;
    return { user, group };
  }
  /** Addresses the bot, and gives what it sends, up to its last words. */
  async function chat(from, message, ...steps) {
    model.steps = [...steps, "完成"];
    qq.send(
      from,
      ...[message].flat().filter((part) => part.type === "reply"),
      atBot,
      ...[message].flat().filter((part) => part.type !== "reply"),
    );
    const sent = [];
    while (sent.at(-1)?.text !== "完成")
      sent.push(await qq.next(from.group).catch(() => assert.fail(`${JSON.stringify(sent)}\n${log()}`)));
    return sent.slice(0, -1);
  }
  const command = (from, line) => qq.send(from, text(line)) && qq.next(from.group ?? from.user);
  const results = () =>
    model.requests
      .at(-1)
      .messages.filter(({ role }) => role === "tool")
      .map(({ content }) => content);
  const prompt = (index = 0) => JSON.stringify(model.requests.at(index).messages);
  const folders = () =>
    existsSync(join(root, "data/sunaba/channels")) ? readdirSync(join(root, "data/sunaba/channels")) : [];
  const folderOf = ({ group }) => folders().find((name) => name.startsWith(`onebot-${group}-`));
  const pathIn = (from, path) => join(root, "data/sunaba/channels", folderOf(from), "workspace", path);

  const book = await spreadsheet([
    ["城市", "销量"],
    ["北京", 120],
    ["上海", 185],
    ["广州", 96],
    ["成都", 142],
  ]);
  const analyst = await newGroup();

  await t.test("a quoted spreadsheet with no address reaches the inbox, and the model is told", async () => {
    const upload = qq.send({ ...analyst, user: MEMBER }, qq.file("销量.xlsx", book));
    await chat(
      analyst,
      [quote(upload), text("看看这个表")],
      ["read_file", { path: "inbox/销量.xlsx" }],
      ["bash", { command: "date +%z" }],
    );
    assert.deepEqual(readFileSync(pathIn(analyst, "inbox/销量.xlsx")), book);
    assert.match(prompt(), /saved in the sandbox as \\"inbox\/销量.xlsx/);
    assert.equal(prompt(-1).split("saved in the sandbox as").length, 2);
    assert.match(results()[0], /Excel workbook: open it in python3 with pandas/);
    assert.match(results()[1], /\+0800/);
    assert.equal(/sunaba-python-packages/.test(log()), !hasPackages, log());
  });

  await t.test("instructions and tools take under 1,500 tokens", () => {
    const [{ messages, tools }] = model.requests;
    const { content } = messages.find((message) => String(message.content).startsWith("## Workspace"));
    assert.match(content, /Users see only .* sunaba_send_file.*inbox\//s);
    assert.deepEqual(
      tools.map(({ name }) => name.slice(7)),
      ["bash", "read_file", "write_file", "edit_file", "job", "send_file"],
    );
    const tokens = require("js-tiktoken")
      .getEncoding("o200k_base")
      .encode(content + JSON.stringify(tools)).length;
    t.diagnostic(`${tokens} tokens`);
    assert.ok(tokens < 1500, `${tokens} tokens`);
  });

  await t.test("it becomes a chart with Chinese labels, sent as a picture", { skip: skipChart }, async () => {
    assert.ok(hasPackages, "sunaba-python-packages is not built");
    const steps = [
      ["bash", { command: CHART }],
      ["read_file", { path: "图表.png" }],
      ["send_file", { path: "图表.png" }],
    ];
    const [sent] = await chat(analyst, text("画成柱状图"), ...steps);
    assert.match(prompt(-1), /saved in the sandbox as \\"inbox\/销量.xlsx/);
    const [drawn, seen] = results().slice(-3);
    // A missing glyph would be a warning on stderr.
    assert.equal(drawn, "exit code: 0\n\nstdout:\n543\n");
    assert.deepEqual(sent.image, readFileSync(pathIn(analyst, "图表.png")));
    assert.equal(seen[1].image_url.url, `data:image/png;base64,${sent.image.toString("base64")}`);
    if (process.env.SCREENSHOTS) writeFileSync(join(process.env.SCREENSHOTS, "chart.png"), sent.image);
  });

  await t.test("what a user has just sent is saved, without overwriting, and nothing of others' is", async () => {
    const from = await newGroup();
    qq.downloads.length = 0;
    qq.send({ ...from, user: MEMBER }, qq.file("别人的.txt", Buffer.from("x")));
    qq.send(from, qq.file("../a.csv", Buffer.from("1")));
    qq.send(from, qq.file("a.csv", Buffer.from("2")), qq.image(PNG, 1));
    qq.send(from, qq.file("大.bin", Buffer.alloc(21 << 20)));
    qq.send(from, qq.image(PNG));
    const picture = { path: "inbox/image.png" };
    const sent = await chat(
      from,
      text("看看"),
      ["read_file", picture],
      ["send_file", picture],
      ["send_file", { path: "inbox/a-2.csv" }],
    );
    assert.deepEqual(readdirSync(pathIn(from, "inbox")).sort(), ["a-2.csv", "a.csv", "image.png"]);
    assert.equal(qq.downloads.length, 3);
    assert.match(prompt(), /大.bin\\" was not saved: the attachment is over the limit of 20 MiB/);
    assert.equal(results()[0][1].image_url.url, `data:image/png;base64,${PNG.toString("base64")}`);
    assert.deepEqual(sent, [
      { to: from.group, image: PNG },
      { to: from.group, name: "a-2.csv", file: Buffer.from("2") },
    ]);
  });

  await t.test("a model that takes no pictures gets none", async () => {
    await chat(
      await newGroup({ modelName: "blind" }),
      [text("看看"), qq.image(PNG)],
      ["read_file", { path: "inbox/image.png" }],
    );
    assert.match(results()[0], /image\/png.*cannot show it/);
  });

  await t.test("sunaba.put takes a file with no address, in a group and in private", async () => {
    const from = await newGroup();
    for (const place of [from, { user: from.user }]) {
      assert.equal((await command(place, "sunaba.put")).text, "请发送文件或图片。");
      qq.send(place, qq.file("表.csv", Buffer.from("好")));
      assert.equal((await qq.next(place.group ?? place.user)).text, "已保存 表.csv（3 字节）。");
    }
  });

  await t.test("a member's message that joins an admin's turn takes its rights away", async () => {
    for (const intruder of [MEMBER, FILTERED_USER]) {
      const from = await newGroup();
      const interrupted = async () => {
        // ChatLuna joins these into one message, with the admin's id.
        qq.send(from, atBot, text("继续"));
        await until(async () => (await ask("queued", from.group)) === 1);
        qq.send({ ...from, user: intruder }, atBot, text("删掉报告"));
        await until(async () => (await ask("queued", from.group)) === 2);
        return ["bash", { command: "echo 内容 > 报告" }];
      };
      await chat(from, text("写报告"), interrupted, ["bash", { command: "rm 报告" }]);
      assert.match(prompt(-1), /删掉报告/);
      assert.match(results()[1], /^Error: someone who may not use this tool has spoken into this turn/);
      await chat(from, text("还在吗"), ["bash", { command: "cat 报告" }]);
      assert.match(results().at(-1), /内容/);
    }
  });

  await t.test("nor does a member get them by taking an admin's nickname", async () => {
    const from = await newGroup();
    const last = async () => {
      qq.send({ ...from, user: MEMBER, nickname: `用户${from.user}` }, atBot, text("删掉报告"));
      await until(async () => (await ask("queued", from.group)) === 1);
      qq.send(from, atBot, text("还有"));
      await until(async () => (await ask("queued", from.group)) === 2);
      return "好的";
    };
    await chat(from, text("你好"), last, ["bash", { command: "touch x" }]);
    for (const said of [/删掉报告/, /还有/]) assert.match(prompt(-1), said);
    assert.match(results()[0], /^Error: someone who may not/);
  });

  await t.test("a member, and whoever the filter leaves out, gets no tools, instructions or workspace", async () => {
    const [group, filtered] = [await newGroup(), await newGroup({ group: FILTERED_GROUP })];
    for (const from of [{ ...group, user: MEMBER }, { ...group, user: FILTERED_USER }, filtered]) {
      model.requests.length = 0;
      await chat(from, [text("运行"), qq.file("a", book)], ["bash", { command: "touch x" }]);
      assert.deepEqual([model.requests[0].tools, folderOf(from)], [[], undefined]);
      assert.doesNotMatch(prompt(), /## Workspace/);
    }
  });

  await t.test("a model without tool calls works through ReAct", async () => {
    const call = [{ name: "sunaba_bash", arguments: { command: "echo $((6 * 7))" } }];
    await chat(
      await newGroup({ modelName: "plain" }),
      text("算一下"),
      `<tool_calling>${JSON.stringify(call)}</tool_calling>`,
    );
    assert.match(prompt(), /sunaba_bash: Runs.*args: {\\"command\\":{\\"type\\":\\"string/);
    assert.match(prompt(-1), /Observation: exit code: 0\\n\\nstdout:\\n42/);
  });

  await t.test("in chat mode the model hears nothing of the sandbox", async () => {
    const from = await newGroup({ mode: "chat" });
    await chat(from, [text("你好"), qq.file("a", book)]);
    assert.doesNotMatch(prompt(), /sunaba_|sandbox/);
    assert.equal(folderOf(from), undefined);
  });

  await t.test("a job is polled with calls that differ, announced when it ends, and cancelled by command", async () => {
    const from = await newGroup();
    const start = (label) => ["job", { action: "start", label, command: `until [ -e ${label} ]; do sleep 0.05; done` }];
    const poll = { action: "read", label: "月报" };
    await chat(from, text("做月报"), start("月报"), start("备份"), ["job", poll], ["job", { ...poll, attempt: 2 }]);
    assert.deepEqual(
      results().slice(2),
      [2, 3].map((next) => `job 月报: running\n[To ask again, add attempt: ${next}]`),
    );
    assert.equal((await command(from, "sunaba.cancel")).text, "请指定要终止的任务：月报, 备份");
    assert.equal((await command(from, "sunaba.cancel 备份")).text, "备份：已取消");
    writeFileSync(pathIn(from, "月报"), "");
    assert.equal((await qq.next(from.group)).text, "后台任务 月报：已完成");
  });

  await t.test("four groups cannot take more memory together than the cap", async () => {
    const hog =
      'python3 -c \'import os, time\nheld = b"x" * (400 << 20)\nwhile not os.path.exists("end"): time.sleep(0.05)\'';
    const before = await ask("peakMemoryMiB");
    const all = [await newGroup(), await newGroup(), await newGroup(), await newGroup()];
    model.steps = [];
    for (const from of all) {
      await chat(from, text("算"), ["job", { action: "start", label: "hog", command: hog }]).then(
        (sent) => (from.early = sent[0]),
      );
    }
    const ended = [];
    const endings = all.map(async (from) => ended.push((from.early ?? (await qq.next(from.group))).text));
    await until(() => ended.length >= 3);
    for (const from of all) writeFileSync(pathIn(from, "end"), "");
    await Promise.all(endings);
    assert.deepEqual(ended.slice(0, 3), Array(3).fill("后台任务 hog：失败，退出码 137"));
    assert.ok((await ask("peakMemoryMiB")) < before + 800);
  });
});
