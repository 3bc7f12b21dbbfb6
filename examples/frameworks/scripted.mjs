// Models that follow a script, one for each framework. Put a real model of that framework in their place.
// A step is ["bash", command], ["write", path, text] or ["read", path]. The answer is the last prompt, as JSON.
import { createAssistantMessageEventStream } from "@earendil-works/pi-ai";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage } from "@langchain/core/messages";
import { Usage } from "@openai/agents-core";
import { MockLanguageModelV3 } from "ai/test";

const USAGE = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

/** Gives the next tool call, as `calls` spells it, until the steps are used up. */
function turns(steps, calls) {
  const queue = steps.map(([kind, ...args], index) => [`call${index}`, ...calls[kind](...args)]);
  return () => queue.shift();
}

function languageModel(next) {
  return new MockLanguageModelV3({
    async doGenerate({ prompt }) {
      const [toolCallId, toolName, input] = next() ?? [];
      const results = JSON.stringify(prompt.filter(({ role }) => role === "tool"));
      const part = toolName
        ? { type: "tool-call", toolCallId, toolName, input: JSON.stringify(input) }
        : { type: "text", text: results };
      return {
        content: [part],
        finishReason: { unified: toolName ? "tool-calls" : "stop" },
        usage: USAGE,
        warnings: [],
      };
    },
  });
}

export const SCRIPTED = {
  "ai-sdk": (steps) =>
    languageModel(
      turns(steps, {
        bash: (command) => ["bash", { command }],
        write: (path, content) => ["write", { path, content }],
        read: (path) => ["read", { path }],
      }),
    ),

  "just-bash": (steps) =>
    languageModel(
      turns(steps, {
        bash: (command) => ["bash", { command }],
        write: (path, content) => ["writeFile", { path, content }],
        read: (path) => ["readFile", { path }],
      }),
    ),

  // A harness brings its own model and tools, and works on the session that it is given.
  harness: (steps) => ({
    specificationVersion: "harness-v1",
    harnessId: "scripted",
    builtinTools: {},
    doStart: async ({ sessionId, sandboxSession: sandbox }) => ({
      sessionId,
      isResume: false,
      doDestroy: async () => {},
      async doPromptTurn({ emit }) {
        const tools = {
          bash: (command) => sandbox.run({ command }),
          write: (path, content) => sandbox.writeTextFile({ path, content }),
          read: async (path) => (await sandbox.readTextFile({ path })) ?? "no such file",
        };
        const results = [];
        for (const [kind, ...args] of steps) results.push(await tools[kind](...args));
        const ending = { finishReason: { unified: "stop" }, usage: USAGE, totalUsage: USAGE };
        for (const type of ["stream-start", "text-start", "text-delta", "text-end", "finish-step", "finish"]) {
          emit({ type, id: "answer", delta: JSON.stringify(results), ...ending });
        }
        return { done: Promise.resolve() };
      },
    }),
  }),

  mastra: (steps) =>
    languageModel(
      turns(steps, {
        bash: (command) => ["mastra_workspace_execute_command", { command }],
        write: (path, content) => ["mastra_workspace_write_file", { path, content }],
        read: (path) => ["mastra_workspace_read_file", { path }],
      }),
    ),

  "openai-agents"(steps) {
    const next = turns(steps, {
      bash: (cmd) => ["exec_command", { cmd }],
      write: (path, text) => ["apply_patch", { type: "create_file", path, diff: `${text.replace(/^(?=.)/gm, "+")}+` }],
      read: (path) => ["exec_command", { cmd: `cat '${path}'` }],
    });
    return {
      async getResponse({ input, tools }) {
        const [callId, name, args] = next() ?? [];
        const text = JSON.stringify(Array.from(input).filter(({ type }) => /_(result|output)$/.test(type)));
        const item = !name
          ? { type: "message", role: "assistant", content: [{ type: "output_text", text }] }
          : tools.some(({ type }) => type === name)
            ? { type: "apply_patch_call", callId, operation: args }
            : { type: "function_call", callId, name, arguments: JSON.stringify(args) };
        return { usage: new Usage(), output: [{ ...item, status: "completed" }] };
      },
    };
  },

  deepagents(steps) {
    const next = turns(steps, {
      bash: (command) => ["execute", { command }],
      write: (file_path, content) => ["write_file", { file_path, content }],
      read: (file_path) => ["read_file", { file_path }],
    });
    return new (class extends BaseChatModel {
      _llmType() {
        return "scripted";
      }
      bindTools = () => this;
      async _generate(messages) {
        const [id, name, args] = next() ?? [];
        const results = JSON.stringify(messages.filter(({ type }) => type === "tool").map(({ content }) => content));
        const message = new AIMessage(name ? { content: "", tool_calls: [{ id, name, args }] } : results);
        return { generations: [{ text: "", message }] };
      }
    })({});
  },

  pi(steps) {
    const next = turns(steps, {
      bash: (command) => ["bash", { command }],
      write: (path, content) => ["write", { path, content }],
      read: (path) => ["read", { path }],
    });
    function streamFn(_model, { messages }) {
      const [id, name, args] = next() ?? [];
      const text = JSON.stringify(messages.filter(({ role }) => role === "toolResult"));
      const content = [name ? { type: "toolCall", id, name, arguments: args } : { type: "text", text }];
      const reason = name ? "toolUse" : "stop";
      const stream = createAssistantMessageEventStream();
      stream.push({ type: "done", reason, message: { role: "assistant", content, stopReason: reason, usage: {} } });
      return stream;
    }
    return { model: { id: "scripted", api: "scripted", provider: "scripted", input: ["text"] }, streamFn };
  },
};
