import assert from "node:assert/strict";
import { test } from "node:test";
import { createToolkit } from "sunaba/tools";
import { filesIn, folder, output, sandbox } from "./support/fixtures.mjs";
import { PNG, toolkit } from "./support/toolkit.mjs";

const hex = (text) => Buffer.from(text, "hex");
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

test("bash gives the exit code and the streams that are not empty", async (t) => {
  const { kit } = await toolkit(t);
  assert.deepEqual(await kit.tools.bash.execute({ command: "echo a" }), { stdout: "a\n", stderr: "", exitCode: 0 });
  assert.deepEqual(await kit.call("bash", '{"command": "echo b >&2; exit 3"}'), {
    text: "exit code: 3\n\nstderr:\nb\n",
    isError: true,
  });
  const aborted = await kit.tools.bash.execute({ command: "sleep 60" }, { signal: AbortSignal.timeout(200) });
  assert.equal(aborted.exitCode, 130);
});

test("a wrong call says how to correct it", async (t) => {
  const mounts = [{ source: folder(t, { a: "x" }), target: "/data" }];
  const { say } = await toolkit(t, { mounts, files: { two: "a\n  b\na\n" } });
  const edit = (old_string, new_string = "z") => ["edit_file", { path: "two", old_string, new_string }];
  for (const [[name, input], expected] of [
    [["shell", {}], /no tool "shell". The tools are: bash, read_file/],
    [["constructor", {}], /no tool "constructor"/],
    [["bash", "{oops"], /not JSON/],
    [["bash", { cmd: "ls" }], /no field "cmd". The fields are: command/],
    [["bash", { command: 5 }], /command must be a string, not 5/],
    [["write_file", { path: "a" }], /content is missing/],
    [["write_file", { path: "/data/a", content: "" }], /'\/data\/a'\n.*read-only. Work on a copy in \/home\/workspace/],
    [["write_file", { path: "/tmp", content: "" }], /is a directory/],
    [["write_file", { path: "new/", content: "" }], /must end in a file's name/],
    [["read_file", { path: "nope" }], /ENOENT.*\nA relative path starts at \/home\/workspace/],
    [["read_file", { path: "/dev/zero" }], /device or a pipe/],
    [["read_file", { path: "two", start_line: 0 }], /start_line must be at least 1/],
    [["read_file", { path: "two", start_line: 9 }], /the file has 3 lines/],
    [["read_file", { path: "two", encoding: "elvish" }], /"elvish" is not known/],
    [edit("a"), /occurs 2 times \(lines 1, 3\).*replace_all/],
    [edit("a\nb"), /other spaces/],
    [edit("q"), /Read the file again/],
    [edit(""), /old_string is empty/],
    [edit("b", "b"), /are the same/],
    [["job", { action: "stop" }], /must be one of "start"/],
    [["job", { action: "wait" }], /needs a label/],
  ]) {
    assert.match(await say(name, input), new RegExp(`^Error: [\\s\\S]*${expected.source}`));
  }
});

test("long output comes as head and tail, and whole in a file", async (t) => {
  const { box, kit } = await toolkit(t, {}, { maxOutputChars: 100 });
  const { stdout } = await kit.tools.bash.execute({ command: "seq 1000" });
  const [, path] =
    /^1\n2\n[\d\n]*\n19\n\[\d+ characters left out, in lines 20 to 988. All of it is in (\S+)\]\n989\n/.exec(stdout);
  assert.ok(stdout.endsWith("\n1000\n"));
  assert.equal(
    await output(box, `seq 1000 | cksum; cksum < ${path}`).then((text) => new Set(text.split("\n")).size),
    2,
  );

  for (let call = 0; call < 10; call++) {
    const emoji = await kit.tools.bash.execute({ command: "printf a; printf '😀%.0s' {1..200}; printf b" });
    assert.ok(emoji.stdout.isWellFormed());
  }
  assert.equal((await box.fs.readdir("/tmp/sunaba")).length, 8);
  const whole = await createToolkit(box, { maxOutputChars: Infinity });
  assert.equal((await whole.tools.bash.execute({ command: "seq 100000" })).stdout.length, 588895);
});

test("long output on a full disk is still shown", async (t) => {
  const { say } = await toolkit(t, { limits: { maxFileSystemBytes: 100_000 } });
  assert.match(await say("bash", { command: "seq 100000" }), /could not be saved \(ENOSPC[\s\S]*\n100000\n$/);
});

test("read_file gives ranges, and pages through a long file", async (t) => {
  const lines = Array.from({ length: 90 }, (_, index) => `line ${index + 1}\n`).join("");
  const files = { lines, wide: "x".repeat(500), empty: "" };
  const { kit, say } = await toolkit(t, { files }, { maxOutputChars: 100 });
  const range = { path: "lines", start_line: 2, end_line: 3, encoding: null };
  assert.equal(await say("read_file", range), "line 2\nline 3\n[lines 2 to 3 of 90]");
  let gathered = "";
  for (let start_line = 1; start_line; ) {
    const { content, note } = await kit.tools.read_file.execute({ path: "lines", start_line });
    gathered += content;
    start_line = Number(/start_line (\d+)/.exec(note)?.[1]);
  }
  assert.equal(gathered, lines);
  assert.match(await say("read_file", { path: "wide" }), /^x{100}\n\[only the start of line 1/);
  assert.equal(await say("read_file", { path: "empty" }), "[an empty file]");
});

test("read_file knows encodings, images and binary files", async (t) => {
  const files = {
    bom: "\ufeff你好",
    le: utf16("你好"),
    be: utf16("你好").swap16(),
    gbk: hex("c4e3bac3"),
    png: PNG,
    zip: hex("504b03040000"),
  };
  const { box, kit, say } = await toolkit(t, { files });
  for (const path of ["bom", "le", "be"]) assert.equal(await say("read_file", { path }), "你好");
  assert.match(await say("read_file", { path: "gbk" }), /not UTF-8.*"gbk"/);
  assert.equal(await say("read_file", { path: "gbk", encoding: "GBK" }), "你好");
  assert.match(await say("read_file", { path: "zip" }), /^\[a binary file of 6 bytes/);
  const { image } = await kit.call("read_file", { path: "png" });
  assert.deepEqual(image, { mediaType: "image/png", data: PNG.toString("base64") });
  const blind = await (await createToolkit(box, { images: false })).call("read_file", { path: "png" });
  assert.deepEqual(Object.keys(blind), ["text", "isError"]);
  assert.match(blind.text, /image\/png/);
});

test("edit_file is literal, and keeps what it does not replace", async (t) => {
  const { box, kit } = await toolkit(t);
  for (const [before, old_string, new_string, after] of [
    ["a.c abc", "a.c", "$&$$$`$'", "$&$$$`$' abc"],
    ["\ufeff一\r\n二\r\n三", "一\n二", "1\n2\n2", "\ufeff1\r\n2\r\n2\r\n三"],
    ["a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
    ["x\r\nx\nx\r\n", "x", "1\n2", "1\r\n2\r\n1\n2\n1\r\n2\r\n"],
    ["a\r\nb\r\n", "\nb\n", "", "a"],
    ["a\r\nb\r\n", "\r\n", "\n", "a\nb\n"],
    [utf16("一\r\n二"), "一\n", "😀\n\n", utf16("😀\r\n\r\n二")],
    [utf16("一二").swap16(), "二", "2", utf16("一2").swap16()],
    [hex("c4e3bac33d310a"), "=1", "=2", hex("c4e3bac33d320a")],
    [hex("c4e33d31"), "=1", "=二", /not UTF-8/],
    [hex("8141"), "A", "B", /not UTF-8/],
  ]) {
    await box.fs.writeFile("f", before);
    const { text } = await kit.call("edit_file", { path: "f", old_string, new_string, replace_all: true });
    if (after instanceof RegExp) assert.match(text, after);
    assert.deepEqual(await box.fs.readFile("f"), Buffer.from(after instanceof RegExp ? before : after), text);
  }
});

test("an edit of a CRLF file is the edit of its LF twin", async (t) => {
  const { box, kit } = await toolkit(t);
  let seed = 1;
  const random = (below) => {
    seed = (seed * 48271) % 0x7fffffff;
    return seed % below;
  };
  const text = (length) => Array.from({ length }, () => ["a", "好", "\n"][random(3)]).join("");
  for (let round = 0; round < 150; round++) {
    const [old_string, new_string] = [text(1 + random(3)), `+${text(random(3))}`];
    const lf = `${text(random(12))}${old_string}${text(random(12))}\n`;
    await box.fs.writeFile("f", lf.replaceAll("\n", "\r\n"));
    const { replacements } = await kit.tools.edit_file.execute({
      path: "f",
      old_string,
      new_string,
      replace_all: true,
    });
    assert.equal(replacements, lf.split(old_string).length - 1);
    assert.equal(await box.fs.readFile("f", "utf8"), lf.replaceAll(old_string, new_string).replaceAll("\n", "\r\n"));
  }
});

for (const [name, options] of [
  ["memory", () => ({})],
  ["a host mount", (t) => ({ mounts: [{ source: folder(t), target: "/home/workspace", mode: "rw" }] })],
  ["the native backend", (t) => ({ backend: "native", cwd: folder(t) })],
]) {
  const skip = process.platform === "win32" && name !== "memory" && "Windows has no modes";
  test(`writes keep modes and links, and lose no edit, on ${name}`, { skip }, async (t) => {
    const { box, kit, say } = await toolkit(t, options(t));
    const words = Array.from({ length: 20 }, (_, index) => `<${index}>`);
    const written = await kit.tools.write_file.execute({ path: "a/b/real", content: `好${words.join("")}` });
    assert.deepEqual(written, { ok: true, bytes: 73 });
    await box.exec("chmod 775 a/b/real; ln -s b/real a/link; ln -s a/link top; ln -s new dangling; ln -s loop loop");
    const paths = ["top", "a/link", "a/b/real"];
    await Promise.all(
      words.map((old_string, index) =>
        kit.tools.edit_file.execute({ path: paths[index % 3], old_string, new_string: "." }),
      ),
    );
    await kit.tools.write_file.execute({ path: "dangling", content: "made" });
    const script = "cat a/b/real new; stat -c ' %a' a/b/real; readlink top; ls -A a/b; chmod 444 new";
    assert.equal(await output(box, script), `好${".".repeat(20)}made 775\na/link\nreal\n`);
    assert.match(await say("write_file", { path: "loop", content: "" }), /loop of symbolic links/);
    assert.match(await say("write_file", { path: "new", content: "" }), /EACCES/);
  });
}

test("a full disk leaves the old file whole, and nothing else", async (t) => {
  const source = folder(t, { notes: "old text" });
  const { say } = await toolkit(t, { mounts: [{ source, target: "/home/workspace", mode: "rw", maxBytes: 50_000 }] });
  const big = "x".repeat(100_000);
  assert.match(await say("write_file", { path: "notes", content: big }), /ENOSPC.*'notes'\nDelete files/);
  assert.match(await say("edit_file", { path: "notes", old_string: "old", new_string: big }), /ENOSPC/);
  assert.deepEqual(filesIn(source), { notes: "old text" });
});

test("a job is started, read, awaited and cancelled", async (t) => {
  const { box, say } = await toolkit(t, {}, { jobs: { maxRunning: 1 } });
  const command = "echo one; touch up; until [ -e go ]; do sleep 0.01; done; echo two";
  assert.equal(await say("job", { action: "start", label: "a", command }), "job a: running");
  assert.match(await say("job", { action: "start", command: "true" }), /Wait for or cancel one of: a/);
  await box.exec("until [ -e up ]; do sleep 0.01; done");
  assert.equal(await say("job", { action: "read", label: "a" }), "job a: running\n\nstdout:\none\n");
  await box.exec("touch go");
  assert.equal(await say("job", { action: "wait", label: "a" }), "job a: finished, exit code 0\n\nstdout:\ntwo\n");
  assert.match(await say("job", { action: "read", label: "a", tail: 5 }), /one\ntwo\n$/);
  await say("job", { action: "start", label: "b", command: "sleep 60" });
  assert.match(await say("job", { action: "cancel", label: "b" }), /^job b: cancelled/);
  assert.match(await say("job", { action: "list" }), /^job a: finished, exit code 0\njob b: cancelled/);
});

test("the instructions are true of the sandbox, and hold no secret", async (t) => {
  const plain = (await toolkit(t, {}, { jobs: false })).kit;
  assert.deepEqual(Object.keys(plain.tools), ["bash", "read_file", "write_file", "edit_file"]);
  for (const fact of [/no network/, /no node/, /no Python/, /after 30 s/]) assert.match(plain.instructions, fact);

  const { kit } = await toolkit(
    t,
    {
      mounts: [{ source: folder(t), target: "/out", mode: "rw", maxBytes: 5 << 20 }],
      network: { allow: ["https://api.example.com/"], headers: { "api.example.com": { key: "hunter2" } } },
      limits: { timeoutMs: Infinity },
    },
    { prefix: "box_" },
  );
  assert.match(
    kit.instructions,
    /\/out is writable and kept on disk, up to 5 MiB[\s\S]*api\.example\.com[\s\S]*box_job/,
  );
  assert.doesNotMatch(kit.instructions, /hunter2|exit code 124|no network/);
  assert.match(kit.tools.box_write_file.description, /box_edit_file/);

  const native = (await toolkit(t, { backend: "native", cwd: folder(t) })).kit;
  for (const text of [native.instructions, native.tools.bash.description]) assert.match(text, /NOT isolated/);
});

test("templates and tools can be replaced and added, and calls are reported", async (t) => {
  const calls = [];
  const shout = {
    description: "Unlike {{ tools.bash }}.",
    inputSchema: { type: "object", properties: { words: { type: "array", items: { type: "string" } } } },
    run: ({ words }, { box }) => ({ said: words.join(" ").toUpperCase(), at: box.cwd }),
  };
  const templates = { workspace: "在 {{ cwd }} 工作。", skills: "", notes: "Be brief.", bash: "{{ timeout }}" };
  const { kit, say } = await toolkit(t, {}, { templates, tools: { shout }, onCall: (call) => calls.push(call) });
  assert.equal(kit.instructions, "在 /home/workspace 工作。\n\nBe brief.");
  assert.deepEqual([kit.tools.bash.description, kit.tools.shout.description], ["30 s", "Unlike bash."]);
  assert.equal(await say("shout", { words: ["a", "b"] }), '{"said":"A B","at":"/home/workspace"}');
  assert.match(await say("shout", { words: [1] }), /words\[0\] must be a string/);
  const outcomes = calls.map(({ name, output, error }) => [name, output?.said ?? error.type]);
  assert.deepEqual(outcomes.flat(), ["shout", "A B", "shout", "validation"]);

  const box = await sandbox(t);
  await assert.rejects(createToolkit(box, { templates: { bash: "{% if" } }), /the template "bash" failed/);
  await assert.rejects(createToolkit(box, { templates: { intro: "" } }), /no template "intro"/);
  await assert.rejects(createToolkit(box, { prefix: "a b" }), /tool name "a bbash"/);
  await assert.rejects(createToolkit({}), /must be what createSandbox gave/);
});

test("the fields that models send out of habit are understood", async (t) => {
  const { say } = await toolkit(t, { limits: { timeoutMs: 1 } }, { maxTimeoutMs: 600_000 });
  for (const timeout of [120, 120_000]) {
    assert.equal(await say("bash", { command: "sleep 0.2", timeout, description: "Wait" }), "exit code: 0");
  }
  await say("write_file", { file_path: "a", content: "1" });
  await say("edit_file", { file_path: "a", path: null, old_string: "1", new_string: "2" });
  assert.equal(await say("read_file", { file_path: "a" }), "2");
  assert.match(await say("read_file", { file_path: "a", path: "b" }), /file_path and path differ/);

  const capped = await toolkit(t, { limits: { timeoutMs: 50 } });
  const text = await capped.say("bash", { command: "sleep 60", timeout: 120_000 });
  assert.match(text, /^exit code: 124 \(a call may take at most 0.05 s\)/);
});
