// A Koishi plugin with ChatLuna models that ask the test's server.
const { AIMessageChunk } = require("@langchain/core/messages");
const { ChatGenerationChunk } = require("@langchain/core/outputs");
const { ModelRequester } = require("koishi-plugin-chatluna/llm-core/platform/api");
const { PlatformModelClient } = require("koishi-plugin-chatluna/llm-core/platform/client");
const { ChatLunaChatModel } = require("koishi-plugin-chatluna/llm-core/platform/model");
const { ModelCapabilities, ModelType } = require("koishi-plugin-chatluna/llm-core/platform/types");
const { ChatLunaPlugin } = require("koishi-plugin-chatluna/services/chat");
const { zodToJsonSchema } = require("zod-to-json-schema");

const platform = "scripted";
const { ToolCall, ImageInput } = ModelCapabilities;
const MODELS = { seeing: [ToolCall, ImageInput], blind: [ToolCall], plain: [] };

class Requester extends ModelRequester {
  get logger() {
    return this.ctx.logger(platform);
  }

  async *completionStreamInternal({ input, tools = [], signal }) {
    const messages = input.map((message) => ({ role: message.getType(), content: message.content }));
    const offered = tools.map(({ name, description, schema }) => {
      const { $schema, additionalProperties, ...parameters } = zodToJsonSchema(schema);
      return { name, description, parameters };
    });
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
    return Object.entries(MODELS).map(([name, capabilities]) => ({
      name,
      type: ModelType.llm,
      maxTokens: 100_000,
      capabilities,
    }));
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

exports.inject = ["chatluna"];
exports.Config = ChatLunaPlugin.Config;
exports.apply = (ctx, config) => void ctx.on("ready", () => addModel(ctx, config));
