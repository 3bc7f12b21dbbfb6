// A Koishi plugin for the packed test: a ChatLuna model that asks the test's server, and a mock user driven over IPC.
const { AIMessageChunk } = require("@langchain/core/messages");
const { ChatGenerationChunk } = require("@langchain/core/outputs");
const { ModelRequester } = require("koishi-plugin-chatluna/llm-core/platform/api");
const { PlatformModelClient } = require("koishi-plugin-chatluna/llm-core/platform/client");
const { ChatLunaChatModel } = require("koishi-plugin-chatluna/llm-core/platform/model");
const { ModelCapabilities, ModelType } = require("koishi-plugin-chatluna/llm-core/platform/types");
const { ChatLunaPlugin } = require("koishi-plugin-chatluna/services/chat");

const platform = "scripted";

class Requester extends ModelRequester {
  get logger() {
    return this.ctx.logger(platform);
  }

  async *completionStreamInternal({ input, tools = [], signal }) {
    const messages = input.map((message) => ({ role: message.getType(), content: message.content }));
    const offered = tools.map(({ name, schema }) => ({ name, schema }));
    const { text = "", call } = await (await this.post("chat", { messages, tools: offered }, { signal })).json();
    const tool_call_chunks = call
      ? [{ index: 0, id: `c${input.length}`, name: call[0], args: JSON.stringify(call[1]) }]
      : [];
    yield new ChatGenerationChunk({ text, message: new AIMessageChunk({ content: text, tool_call_chunks }) });
  }
}

class Client extends PlatformModelClient {
  platform = platform;

  constructor(ctx, plugin, config) {
    super(ctx, plugin.platformConfigPool);
    this.requester = new Requester(ctx, plugin.platformConfigPool, config, plugin);
  }

  async refreshModels() {
    return [{ name: "gpt-4o", type: ModelType.llm, maxTokens: 100_000, capabilities: [ModelCapabilities.ToolCall] }];
  }

  _createModel(model) {
    const limits = { modelMaxContextSize: 100_000, maxTokenLimit: 100_000, timeout: 60_000, maxRetries: 1 };
    const { requester } = this;
    return new ChatLunaChatModel({
      modelInfo: this._modelInfos[model],
      requester,
      model,
      llmType: "openai",
      ...limits,
    });
  }
}

async function addModel(ctx, config) {
  const plugin = new ChatLunaPlugin(ctx, config, platform);
  const limits = { chatLimit: config.chatTimeLimit, timeout: config.timeout, maxRetries: 1, concurrentMaxSize: 1 };
  plugin.parseConfig(() => [{ apiKey: "test", apiEndpoint: process.env.SCRIPTED_MODEL, platform, ...limits }]);
  plugin.registerClient(() => new Client(ctx, plugin, config));
  await plugin.initClient();
}

exports.inject = ["chatluna", "database", "mock", "server", "sunaba"];
exports.Config = ChatLunaPlugin.Config;
exports.apply = (ctx, config) => {
  ctx.on("ready", async () => {
    await addModel(ctx, config);
    // The memory database cannot number the first room itself.
    const room = { roomId: 1, roomName: "first", conversationId: "first", roomMasterId: "0", visibility: "private" };
    await ctx.database.create("chathub_room", room);
    for (const id of [1, 3]) await ctx.mock.initUser(String(id), id);
    const isReady = () =>
      ctx.chatluna.platform.listAllModels(ModelType.llm).value.length > 0 &&
      ctx.chatluna.platform.getTools().value.includes("sunaba_bash");
    while (!isReady()) await ctx.sleep(20);

    process.on("message", async ({ user, channel, content }) => {
      process.send({ type: "replies", replies: await ctx.mock.client(user, channel).receive(content) });
    });
    process.send({ type: "serving", url: ctx.server.selfUrl });
  });
};
