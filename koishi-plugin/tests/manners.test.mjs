// How the commands answer in a chat.
import assert from "node:assert/strict";
import { test } from "node:test";
import { h, logs, startApp, until } from "./support/app.mjs";

const PRIVATE = { platform: "mock", channelId: "private:3" };
const attached = (title, content = "x") => String(h.file(Buffer.from(content), "text/plain", { title }));

test("a reply is short and plain, and the whole output is kept", async (t) => {
  const { say } = await startApp(t);
  const lines = (await say("sunaba.run seq 300")).split("\n");
  assert.deepEqual([lines.length, lines[0], lines.at(-1)], [30, "1", "300"]);
  assert.equal(lines[15], "[… 300 lines in all. For all of it: sunaba.get /tmp/sunaba-output-1.txt]");
  assert.equal(await say("sunaba.run seq 300 | cmp - /tmp/sunaba-output-1.txt"), "(no output)");
  assert.equal((await say("sunaba.run seq 30")).split("\n").length, 30);
  assert.match(await say("sunaba.run printf a; printf '😀%.0s' {1..2000}"), /^a😀{374}\n\[.*\]\n😀{375}$/u);
  const drawn = String.raw`printf '\e[1;31mred\e[0m\a\r\n10%%\r100%%\n\e]0;title\a.'`;
  assert.equal(await say(`sunaba.run ${drawn}`), "red\n100%\n.");
});

test("a kept output replaces neither a user's file nor an earlier one, until room is short", async (t) => {
  const { say } = await startApp(t, { workspace: { tmpMiB: 1 } });
  const kept = async (script) => /sunaba.get (\S+)\]/.exec(await say(`sunaba.run ${script}`))[1];
  const first = await kept("seq 500 > /tmp/output.txt; seq 300");
  await kept(`head -100 ${first}`);
  assert.equal(await say(`sunaba.run wc -l < /tmp/output.txt; wc -l < ${first}`), "500\n300");
  for (let count = 0; count < 3; count++) await kept("seq 40000");
  assert.equal(await say("sunaba.run ls /tmp | grep output"), "output.txt\nsunaba-output-5.txt");
});

test("a fenced script is unwrapped, and backticks are not", async (t) => {
  const { say } = await startApp(t);
  for (const script of [
    "```bash\necho a\n```",
    "\n```\r\necho a\r\n```\n",
    "```echo a```",
    "echo `echo a`",
    "`echo echo` a",
  ])
    assert.equal(await say(`sunaba.run ${script}`), "a", script);
  assert.equal(await say("sunaba.run ````sh\necho '```'\n````"), "```");
});

test("a Chinese user is answered in Chinese", async (t) => {
  const config = { workspace: { timeoutSeconds: 1, quotaMiB: 1, mounts: ["docs:/docs:ro"] } };
  const { say, send } = await startApp(t, config, { locale: "zh-CN", files: { "docs/a": "" } });
  assert.equal(await say("sunaba.run sleep 60"), "（超过 1 秒的时限，已终止）");
  assert.equal(await say("sunaba.get 没有"), "失败：没有：没有这个文件或目录。");
  assert.match(await say("sunaba.get /docs"), /^失败：\/docs 不是文件/);
  assert.equal(await send(`sunaba.put /docs/b${attached("b")}`), "失败：/docs/b：该目录是只读的。");
  assert.match(await send(`sunaba.put ${attached("大", "x".repeat(2 << 20))}`), /^失败：大：(空间已满|配额已用完)/);
});

test("what a script leaves running is a job, which is announced when it ends", async (t) => {
  const { app, say } = await startApp(t, {}, { locale: "zh-CN" });
  const [, label] = /^仍在运行的进程已转为后台任务 (\S+)。/.exec(await say("sunaba.run sleep 600 & echo $! > pid"));
  assert.equal(await say("sunaba.jobs"), `${label}：运行中`);
  const sent = [];
  app.bots[0].sendMessage = async (channelId, elements) => sent.push(`${channelId} ${elements}`);
  await app.sunaba.use(PRIVATE, ({ box }) => box.exec("kill $(cat pid)"));
  await until(() => sent.length > 0);
  assert.deepEqual(sent, [`private:3 后台任务 ${label}：失败，退出码 143`]);

  const without = await startApp(t, { workspace: { jobs: false } }, { locale: "zh-CN" });
  assert.match(await without.say("sunaba.run sleep 600 &"), /^后台任务未启用或已达上限/);
});

test("the usual slips get a hint", async (t) => {
  const { say } = await startApp(t, {}, { locale: "zh-CN" });
  assert.match(await say("sunaba.run ls ｜ grep “a”"), /（退出码 2）\n脚本中有全角标点或中文引号：｜ “ ”。/);
  assert.equal(await say("sunaba.run echo “你好，世界”"), "“你好，世界”");
  assert.match(await say("sunaba.run echo 你好 | iconv -t GBK"), /不是 UTF-8 编码.*iconv -f GBK/);
});

test("put saves into a folder without overwriting, and leaves the next command alone", async (t) => {
  const { app, say, send } = await startApp(t);
  await say("sunaba.run mkdir 资料");
  assert.equal(await send(`sunaba.put 资料${attached("a.txt", "1")}`), "Saved 资料/a.txt (1 bytes).");
  assert.equal(await send(`sunaba.put 资料${attached("a.txt", "2")}`), "Saved 资料/a-2.txt (1 bytes).");
  assert.equal(await send(`sunaba.put 资料/a.txt${attached("b", "3")}`), "Saved 资料/a.txt (1 bytes).");
  const client = app.mock.client("3");
  for (const [next, reply] of [
    ["sunaba.run cat 资料/*", "23"],
    [`sunaba.put c${attached("b")}`, "Saved c (1 bytes)."],
  ]) {
    assert.deepEqual(await client.receive("sunaba.put", 1), ["Send the file or image now."]);
    assert.deepEqual(await client.receive(next, 1), [reply]);
  }
  assert.equal(await say("sunaba.run ls"), "c\n资料");
});

test("every command's help has an example", async (t) => {
  for (const locale of ["zh-CN", "en-US"]) {
    const { app } = await startApp(t, {}, { locale });
    const names = app.command("sunaba").children.map(({ name }) => name);
    assert.equal(names.length, 6);
    for (const name of names) assert.ok(app.i18n.get(`commands.${name}.examples`)[locale].includes(name), name);
  }
});

test("the sandbox has the bot's time zone", async (t) => {
  const script =
    "sunaba.run date +%z; node -p 'new Date().getTimezoneOffset()'; python3 -c 'import time; print(time.timezone)'";
  for (const [config, timezoneOffset, expected] of [
    [{}, 660, "-1100\n660\n39600"],
    [{}, -345, "+0545\n-345\n-20700"],
    [{ workspace: { timeZone: " asia/tokyo" } }, -480, "+0900\n-540\n-32400"],
  ]) {
    assert.equal(await (await startApp(t, config, { koishi: { timezoneOffset } })).say(script), expected);
  }
});

test("what pip installed is there after a restart, and counts for the quota", async (t) => {
  const { app, fork, say } = await startApp(t);
  const wheel = `cd /tmp; mkdir tea-1.dist-info; echo 'def main(): print("茶")' > tea.py; cd tea-1.dist-info
    printf 'Metadata-Version: 2.1\\nName: tea\\nVersion: 1\\n' > METADATA; : > RECORD
    printf 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n' > WHEEL
    printf '[console_scripts]\\ntea = tea:main\\n' > entry_points.txt; cd ..
    zip -qr tea-1-py3-none-any.whl tea*; pip install -q ./*.whl`;
  assert.equal(await say(`sunaba.run ${wheel}`), "(no output)");
  const box = await app.sunaba.use(PRIVATE, ({ box }) => box);
  fork.update({ logLevel: 1 });
  await until(async () => app.get("sunaba") && (await box.exec("true").catch(() => undefined)) === undefined);
  assert.equal(
    await say("sunaba.run ls /tmp; tea; python3 -c 'import tea; tea.main()'; find . -name tea.py | wc -l"),
    "茶\n茶\n1",
  );
});

test("npm uses the operator's registry", async (t) => {
  const { say } = await startApp(t, { workspace: { npmRegistry: "https://packages.invalid/" } });
  assert.equal(await say("sunaba.run npm config get registry"), "https://packages.invalid/");
});

test("a wrong setting is reported, and the rest works", async (t) => {
  const workspace = {
    mounts: ["资料：/docs", "good:/good:ro"],
    pythonPackages: "nowhere",
    pipIndex: "https://me:secret@index.invalid/",
    npmRegistry: "file:///packages",
    timeZone: "Beijing",
    skills: ["skils"],
    templates: { notes: "{% if" },
  };
  const { app, say } = await startApp(t, { workspace }, { files: { "good/a": "hi" } });
  assert.equal(await say("sunaba.run cat /good/a"), "hi");
  const problems = (await app.sunaba.recipes.problems()).map(({ message }) => message).join("\n");
  for (const expected of [
    /full-width colon/,
    /pythonPackages is ignored/,
    /pipIndex is/,
    /npmRegistry is/,
    /“Beijing”/,
    /skils: it does not/,
    /templates is/,
  ]) {
    assert.match(problems, expected);
    assert.equal(logs.filter((line) => expected.test(line)).length, 1, String(expected));
  }
  assert.doesNotMatch(problems, /secret/);
});
