// One contract for every adapter, through the real framework, on the local and the SSH backend.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { createFindTool } from "@earendil-works/pi-coding-agent";
import { FileNotFoundError, StaleFileError } from "@mastra/core/workspace";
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
