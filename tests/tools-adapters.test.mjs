// Each adapter through its real package, with a scripted model.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import OpenAI from "openai";
import { toAiSdkTools } from "sunaba/ai-sdk";
import { answerMessage } from "sunaba/anthropic";
import { answerChat, answerResponse, toResponseTools } from "sunaba/openai";
import { folder, ROOT } from "./support/fixtures.mjs";
import { PNG, toolkit } from "./support/toolkit.mjs";

const run = promisify(execFile);
const SUNABA = join(ROOT, "bin/sunaba.js");
const COUNT = { command: "grep -c tea orders.csv" };
const IMAGE = PNG.toString("base64");
const usage = { input_tokens: 1, output_tokens: 1, prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };

/** A model that calls bash once, then repeats what it got. */
const APIS = {
  "/v1/chat/completions"({ messages }) {
    const last = messages.at(-1);
    const call = { id: "c1", type: "function", function: { name: "bash", arguments: JSON.stringify(COUNT) } };
    const message = last.role === "tool" ? { content: last.content } : { content: null, tool_calls: [call] };
    const finish_reason = message.content ? "stop" : "tool_calls";
    return { id: "1", choices: [{ index: 0, finish_reason, message: { role: "assistant", ...message } }], usage };
  },
  "/v1/messages"({ messages }) {
    const result = messages.at(-1).content[0];
    const call = { type: "tool_use", id: "c1", name: "bash", input: COUNT };
    return { role: "assistant", content: result.tool_use_id === "c1" ? result.content : [call], usage };
  },
  "/v1/responses": () => ({
    object: "response",
    output: [
      { type: "reasoning" },
      { type: "function_call", call_id: "c1", name: "read_file", arguments: '{"path":"p"}' },
    ],
  }),
};

async function scriptedModel(t) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await json(request);
    requests.push(body);
    response.setHeader("content-type", "application/json").end(JSON.stringify(APIS[request.url](body)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return { origin: `http://127.0.0.1:${server.address().port}`, requests };
}

for (const name of ["ai-sdk", "openai", "anthropic", "langchain", "bash-tool", "mcp"]) {
  test(`examples/${name}.mjs runs a tool and shows the answer`, async (t) => {
    const { origin, requests } = await scriptedModel(t);
    const env = {
      MODEL: "scripted",
      OPENAI_BASE_URL: `${origin}/v1`,
      OPENAI_API_KEY: "test",
      ANTHROPIC_BASE_URL: origin,
      ANTHROPIC_API_KEY: "test",
    };
    const { stdout } = await run(process.execPath, [join(ROOT, `examples/${name}.mjs`)], { env });
    if (name === "bash-tool") return assert.deepEqual(JSON.parse(stdout), { stdout: "2\n", stderr: "", exitCode: 0 });
    assert.equal(stdout, "exit code: 0\n\nstdout:\n2\n\n");
    if (name !== "mcp") assert.match(JSON.stringify(requests[0]), /^(?=.*## Workspace).*"old_string":{"type":"string"/);
  });
}

for (const [sdk, mock] of [
  ["ai", "MockLanguageModelV3"],
  ["ai-7", "MockLanguageModelV4"],
]) {
  test(`${sdk} passes on text, failures and images`, async (t) => {
    const { generateText, stepCountIs } = await import(sdk);
    const { kit } = await toolkit(t, { files: { p: PNG } });
    const calls = [
      ["bash", { command: "echo hi" }],
      ["bash", { command: "false" }],
      ["bash", { command: 5 }],
      ["read_file", { path: "p" }],
    ].map(([toolName, input], id) => ({
      type: "tool-call",
      toolCallId: `c${id}`,
      toolName,
      input: JSON.stringify(input),
    }));
    const model = new (await import(`${sdk}/test`))[mock]({
      doGenerate: async () => ({
        content: model.doGenerateCalls.length === 1 ? calls : [{ type: "text", text: "done" }],
        finishReason: { unified: model.doGenerateCalls.length === 1 ? "tool-calls" : "stop" },
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      }),
    });
    await generateText({ model, tools: toAiSdkTools(kit), prompt: "go", stopWhen: stepCountIs(3) });
    const [ok, failed, wrong, image] = model.doGenerateCalls[1].prompt.at(-1).content.map(({ output }) => output);
    assert.deepEqual(ok, { type: "text", value: "exit code: 0\n\nstdout:\nhi\n" });
    assert.deepEqual(failed, { type: "error-text", value: "exit code: 1" });
    assert.match(wrong.value, /command must be a string/);
    assert.equal(image.value[1].mediaType, "image/png");
    assert.ok(JSON.stringify(image.value[1]).includes(IMAGE));
  });
}

test("images reach OpenAI's two APIs and Anthropic's", async (t) => {
  const { kit } = await toolkit(t, { files: { p: PNG } });
  const url = `data:image/png;base64,${IMAGE}`;
  const client = new OpenAI({ baseURL: `${(await scriptedModel(t)).origin}/v1`, apiKey: "test" });
  const response = await client.responses.create({ model: "scripted", input: "go", tools: toResponseTools(kit) });
  const [{ call_id, output }] = await answerResponse(kit, response);
  assert.deepEqual([call_id, output[1]], ["c1", { type: "input_image", image_url: url }]);
  const tool_calls = [{ id: "c1", function: { name: "read_file", arguments: '{"path":"p"}' } }];
  const [, shown] = await answerChat(kit, { tool_calls });
  assert.deepEqual(shown, { role: "user", content: [{ type: "image_url", image_url: { url } }] });
  const [block] = await answerMessage(kit, {
    content: [{ type: "tool_use", name: "read_file", input: { path: "p" } }],
  });
  assert.deepEqual(block.content[1].source, { type: "base64", media_type: "image/png", data: IMAGE });
});

test("sunaba mcp serves the official client", async (t) => {
  const data = folder(t, { p: PNG, "tea/SKILL.md": "---\ndescription: Tea\n---\n" });
  const client = new Client({ name: "test", version: "1" });
  const args = [SUNABA, "mcp", "--mount", `${data}:/data:ro`, "--skills", data, "--no-jobs"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args }));
  t.after(() => client.close());
  const call = (name, input, options) => client.callTool({ name, arguments: input }, undefined, options);

  assert.match(client.getInstructions(), /\/data is read-only[\s\S]*- tea: Tea/);
  const names = (await client.listTools()).tools.map(({ name }) => name);
  assert.deepEqual(names, ["bash", "read_file", "write_file", "edit_file"]);
  const { content } = await call("read_file", { path: "/data/p" });
  assert.deepEqual(content[1], { type: "image", data: IMAGE, mimeType: "image/png" });
  assert.equal((await call("bash", {})).isError, true);
  await assert.rejects(call("nope", {}), /no tool "nope"/);
  await call("write_file", { path: "a", content: "1\u20282" });
  assert.equal((await call("read_file", { path: "a" })).content[0].text, "1\u20282");

  const controller = new AbortController();
  const writer = call("bash", { command: "while :; do echo >> log; sleep 0.01; done" }, { signal: controller.signal });
  await call("bash", { command: "until [ -e log ]; do sleep 0.01; done" });
  controller.abort();
  await assert.rejects(writer);
  const quiet = await call("bash", { command: "while [ -e log ]; do rm log; sleep 0.3; done" });
  assert.equal(quiet.isError, false);
});

test("sunaba mcp survives bad lines, and answers what was sent before its input ended", async () => {
  const served = run(process.execPath, [SUNABA, "mcp"]);
  const call = { id: 2, method: "tools/call", params: { name: "bash", arguments: { command: "true" } } };
  served.child.stdin.end(`oops\nnull\n{"id":1,"method":"dance"}\r\n${JSON.stringify(call)}`);
  const replies = (await served).stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const outcomes = replies.map(({ error, result }) => error?.code ?? result.content[0].text);
  assert.deepEqual(outcomes.sort(), [-32600, -32601, -32700, "exit code: 0"]);
});
