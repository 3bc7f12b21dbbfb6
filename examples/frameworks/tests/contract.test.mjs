// One contract for every adapter, through the real framework, on the local and the SSH backend.
import assert from "node:assert/strict";
import { resolve } from "node:path";
import { describe, it } from "node:test";
import { createBashTool, createFindTool } from "@earendil-works/pi-coding-agent";
import { FileExistsError, FileNotFoundError, IsDirectoryError, StaleFileError } from "@mastra/core/workspace";
import { generateText } from "ai";
import { createSandbox } from "sunaba";
import { toAiSdkSandbox, toAiSdkTools, toHarnessProvider } from "sunaba/ai-sdk";
import { toDeepAgentsBackend } from "sunaba/deepagents";
import { toMastraWorkspace } from "sunaba/mastra";
import { toOpenAiSandboxClient } from "sunaba/openai-agents";
import { toPiOperations } from "sunaba/pi";
import { createToolkit } from "sunaba/tools";
import { serve } from "../../../tests/remote/support/services.mjs";
import { Sshd, unavailable } from "../../../tests/remote/support/sshd.mjs";
import { SCRIPTED } from "../scripted.mjs";

process.env.HOST_ONLY_SECRET = "hush-4711";

for (const [backend, options] of [
  ["local", () => ({})],
  ["ssh", async (t) => (await serve(t, Sshd)).options],
]) {
  describe(`on the ${backend} backend`, { skip: backend === "ssh" && unavailable }, () => {
    async function open(t) {
      const box = await createSandbox(await options(t));
      t.after(() => box.close());
      return box;
    }

    for (const [name, scripted] of Object.entries(SCRIPTED)) {
      it(`${name}: files and commands meet, failures reach the model, and the host's variables stay out`, async (t) => {
        const box = await open(t);
        const { default: run } = await import(`../${name}.mjs`);
        const steps = [
          ["write", `${box.cwd}/新 folder/in.txt`, "pear\n苹果\n"],
          [
            "bash",
            "tr a-z A-Z < '新 folder/in.txt' > out.txt; echo secret=$HOST_ONLY_SECRET.; echo $((6 * 7))-told >&2; exit 37",
          ],
          ["read", `${box.cwd}/out.txt`],
          ["read", `${box.cwd}/absent.txt`],
        ];
        const seen = await run(box, scripted(steps), "Go.");
        assert.equal(await box.fs.readFile("out.txt", "utf8"), "PEAR\n苹果\n");
        for (const expected of [/secret=\./, /42-told/, /code\W+37/i, /PEAR.*苹果/, /no such file|not found/i]) {
          assert.match(seen, expected);
        }
      });
    }

    it("the AI SDK's session streams a process, kills it, and keeps bytes", async (t) => {
      const session = toAiSdkSandbox(await open(t));
      const child = await session.spawn({ command: "echo up; sleep 60" });
      assert.equal(String((await child.stdout.getReader().read()).value), "up\n");
      await child.kill();
      assert.notEqual((await child.wait()).exitCode, 0);
      await session.writeFile({ path: "a/b", content: new Blob([Uint8Array.of(255, 10, 66, 10, 67)]).stream() });
      assert.deepEqual([...(await session.readBinaryFile({ path: "a/b" }))], [255, 10, 66, 10, 67]);
      assert.equal(await session.readTextFile({ path: "a/b", startLine: 2, endLine: 2 }), "B");
      assert.deepEqual(await session.stat({ path: "a/b" }), { type: "file", size: 5 });
      assert.deepEqual(await session.listDirectory({ path: "a" }), [{ name: "b", type: "file" }]);
      await assert.rejects(session.deleteFile({ path: "a" }));
      assert.deepEqual(
        [await session.deleteFile({ path: "a/b" }), await session.deleteFile({ path: "a/b" })],
        [true, false],
      );
    });

    it("pi expands braces, knows a picture, and passes on what a hook adds", async (t) => {
      const box = await open(t);
      await box.exec("touch a.ts b.js c.md; printf 'GIF89a......' > picture");
      const operations = toPiOperations(box);
      const found = await createFindTool(box.cwd, { operations }).execute("id", { pattern: "*.{ts,js,t?}" });
      assert.equal(found.content[0].text, "a.ts\nb.js");
      assert.equal(await operations.detectImageMimeType(`${box.cwd}/picture`), "image/gif");
      const spawnHook = (context) => ({ ...context, env: { ...context.env, ADDED: "yes" } });
      const command = 'echo "$ADDED.$HOST_ONLY_SECRET."';
      const ran = await createBashTool(box.cwd, { operations, spawnHook }).execute("id", { command });
      assert.match(ran.content[0].text, /^yes\.\./);
    });

    it("Mastra gets its own errors, types of files, and the end of long output", async (t) => {
      const { sandbox, filesystem: files } = toMastraWorkspace(await open(t));
      await sandbox.snapshot();
      await sandbox.executeCommand("mkdir d; touch d/a.png; ln -s loop d/loop");
      for (const call of ["readFile", "writeFile", "copyFile", "deleteFile"]) {
        await assert.rejects(files[call]("d", /write|copy/.test(call) ? "x" : undefined), IsDirectoryError, call);
      }
      await assert.rejects(files.writeFile("d/a.png", "", { overwrite: false }), FileExistsError);
      assert.deepEqual([(await files.stat("d/a.png")).mimeType, (await files.stat("d")).size], ["image/png", 0]);
      assert.equal((await files.readdir("d"))[1].symlinkTarget, "loop");
      const { stdout, stdoutDroppedBytes } = await sandbox.executeCommand("printf", ["砂场"], { maxRetainedBytes: 4 });
      assert.deepEqual([stdout, stdoutDroppedBytes], ["场", 3]);
    });

    it("the searches of deepagents, pi and Mastra find the same files", async (t) => {
      const box = await open(t);
      await box.exec(
        "mkdir -p src/deep node_modules; echo needle | tee src/a.js src/deep/b.js src/c.md node_modules/d.js",
      );
      const deep = await toDeepAgentsBackend(box);
      assert.equal((await deep.glob("**/*.js", `${box.cwd}/src`)).files.length, 2);
      assert.equal((await deep.grep("needle", `${box.cwd}/src`)).matches.length, 3);
      assert.equal((await deep.ls(`${box.cwd}/src`)).files.length, 3);
      assert.equal((await deep.edit(`${box.cwd}/src/a.js`, "needle", "pin")).occurrences, 1);
      const found = await createFindTool(box.cwd, { operations: toPiOperations(box) }).execute("id", {
        pattern: "*.js",
      });
      assert.equal(found.content[0].text, "src/a.js\nsrc/deep/b.js");
      const { filesystem } = toMastraWorkspace(box);
      const listed = await filesystem.readdir("src", { recursive: true, extension: "js" });
      assert.deepEqual(
        listed.map(({ name }) => name),
        ["a.js", "deep", "deep/b.js"],
      );
      await assert.rejects(filesystem.stat("none"), FileNotFoundError);
      await assert.rejects(filesystem.writeFile("src/a.js", "", { expectedMtime: new Date(0) }), StaleFileError);
    });
  });
}

it("Mastra's rmdir refuses a file, even with force", async () => {
  const box = await createSandbox({ files: { "a.txt": "kept" } });
  await assert.rejects(toMastraWorkspace(box).filesystem.rmdir("a.txt", { force: true }));
  assert.equal(await box.fs.readFile("a.txt", "utf8"), "kept");
});

it("a framework closes the sandboxes that it opened, and no other", async () => {
  const opened = [];
  const open = async () => opened[opened.push(await createSandbox()) - 1];
  await (await toHarnessProvider(open).createSession()).destroy();
  await (await toOpenAiSandboxClient(open).create()).close();
  const entries = { repository: { type: "git_repo", repo: "a/b" } };
  await assert.rejects(toOpenAiSandboxClient(open).create({ manifest: { entries } }), /git_repo.*not supported/);
  assert.equal(opened.length, 3);
  for (const box of opened) await assert.rejects(box.exec(":"), /closed/);
  const own = await createSandbox();
  await (await toHarnessProvider(own).createSession()).destroy();
  assert.equal((await own.exec(":")).exitCode, 0);
});

it("AI SDK 7 gets a picture in the form that it does not deprecate", async () => {
  const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const box = await createSandbox({ files: { "a.png": Buffer.from(pixel, "base64") } });
  const tools = { read: toAiSdkTools(await createToolkit(box)).read_file };
  const model = SCRIPTED["ai-sdk"]([["read", "a.png"]]);
  const { responseMessages } = await generateText({ model, tools, prompt: "Look." });
  const [, picture] = responseMessages.at(-1).content[0].output.value;
  assert.deepEqual(picture, { type: "file", mediaType: "image/png", data: { type: "data", data: pixel } });
});

it("the OpenAI Agents SDK's file calls and host sources stay where its manifest allows", async () => {
  const box = await createSandbox({ files: { "/data/a": "A" } });
  const client = toOpenAiSandboxClient(box);
  const session = await client.create({ manifest: { extraPathGrants: [{ path: "/data", readOnly: true }] } });
  assert.equal(String(await session.readFile({ path: "/data/a" })), "A");
  await assert.rejects(session.readFile({ path: "/etc/hostname" }), /escapes|outside/);
  await assert.rejects(session.createEditor().deleteFile({ path: "/data/a" }), /read-only/);
  await assert.rejects(session.listDir({ path: ".", runAs: "root" }), /another user/);
  assert.equal(await session.pathExists("."), true);
  const entries = { copy: { type: "local_file", src: "../task.mjs" } };
  await assert.rejects(client.create({ manifest: { entries } }), /outside the current folder/);
  await client.create({ manifest: { entries, extraPathGrants: [{ path: resolve("..") }] } });
  assert.ok((await box.fs.stat("/workspace/copy")).isFile());
  await assert.rejects(client.create({ options: { image: "x" } }), /options.image.*createSandbox/);
});

it("a harness sets a lent sandbox up once, and its processes end with the session", async () => {
  const provider = toHarnessProvider(await createSandbox());
  let setUps = 0;
  const options = { identity: "a", onFirstCreate: async () => void setUps++ };
  const [session] = await Promise.all([provider.createSession(options), provider.createSession(options)]);
  const child = await session.spawn({ command: "sleep 60" });
  await session.stop();
  assert.deepEqual([setUps, await child.wait()], [1, { exitCode: 130 }]);
});

it("the AI SDK's session reads what it wrote in any encoding, and heeds a signal", async () => {
  const session = toAiSdkSandbox(await createSandbox({ files: { dos: "a\r\nb\r\nc\r\n" } }));
  await session.writeTextFile({ path: "f", content: "\x80é", encoding: "latin1" });
  assert.equal(await session.readTextFile({ path: "f", encoding: "latin1" }), "\x80é");
  assert.equal(await session.readTextFile({ path: "dos", endLine: 2 }), "a\r\nb");
  const stopper = new AbortController();
  const writing = session.writeFile({ path: "g", content: new ReadableStream(), abortSignal: stopper.signal });
  stopper.abort();
  await assert.rejects(writing, { name: "AbortError" });
  await assert.rejects(session.deleteFile({ path: "f", abortSignal: stopper.signal }), { name: "AbortError" });
  assert.throws(() => toAiSdkSandbox(createSandbox()), /the sandbox must be an object with/);
});
