// The channels' workspaces as ChatLuna's tools. Its interfaces are declared here, so that it need not be installed.
import type { Context, Session } from "koishi";
import type { Schema } from "sunaba/tools";
import type { Config } from "../config";
import { Inbox } from "../inbox";
import { findPlugin } from "../installed";
import { describeError } from "../messages";
import { type ChatTool, callTool, chatTools, instructionsFor, type Turn } from "./tools";
import { type Message, Turns } from "./turns";

interface Call {
  configurable?: { session?: Session; model?: { modelInfo?: { capabilities?: string[] } } };
  signal?: AbortSignal;
}

/** A request to the model, while it is put together. */
interface Prompt extends Call {
  result: unknown[];
  input?: Message;
  agentScratchpad?: Message | Message[];
}

interface ChatLuna {
  platform: { registerTool(name: string, spec: object): () => void };
  messageTransformer: { before(step: (session: Session, elements: unknown, message: Message) => unknown): () => void };
  contextManager: { pipeline(stage: string, step: (prompt: Prompt, next: () => Promise<void>) => unknown): () => void };
}

// biome-ignore lint/suspicious/noExplicitAny: ChatLuna's own copy of zod, whose types are not installed with ours.
type Zod = any;

/** Newer ChatLuna skips a call whose input equals an earlier one's. This field lets the model make them differ. */
const REPEATABLE = ["bash", "read_file", "job", "send_file", "cloud_exec", "cloud_job"];
const REPEATING = "To repeat an earlier call, such as a test or a wait, add `attempt`: 2, then 3 and so on.";

/** For a model without tool calls, ChatLuna writes the tools into the prompt, and can do so only from zod. */
function toZod(z: Zod, schema: Schema): Zod {
  const { type, description, items, properties, required = [] } = schema;
  const field = ([key, inner]: [string, Schema]) => [
    key,
    required.includes(key) ? toZod(z, inner) : toZod(z, inner).optional(),
  ];
  const plain = {
    string: () => (schema.enum ? z.enum(schema.enum) : z.string()),
    integer: () => z.number().int(),
    number: () => z.number(),
    boolean: () => z.boolean(),
    array: () => z.array(items ? toZod(z, items) : z.any()),
    object: () =>
      properties ? z.object(Object.fromEntries(Object.entries(properties).map(field))) : z.record(z.any()),
  }[type]();
  return description ? plain.describe(description) : plain;
}

/** Without tool calls, ChatLuna would turn a picture into text. */
function takesPictures(call?: Call): boolean {
  const capabilities = call?.configurable?.model?.modelInfo?.capabilities ?? [];
  return capabilities.includes("image_input") && capabilities.includes("tool_call");
}

/** In the user's message, where the history keeps them, and where a file's name has no more say than its sender. */
function appendLines(message: Message, lines: string[]): void {
  const text = `\n${lines.join("\n")}`;
  message.content =
    typeof message.content === "string" ? message.content + text : [...message.content, { type: "text", text }];
}

export function addChatLuna(ctx: Context, config: Config): void {
  const chatluna = ctx.get("chatluna") as ChatLuna;
  const plugin = findPlugin(ctx, "koishi-plugin-chatluna");
  if (!plugin) throw new Error("the package koishi-plugin-chatluna was not found");
  const { SystemMessage } = plugin.require("@langchain/core/messages");
  const { z } = plugin.require("zod");
  const { access, log } = ctx.sunaba;
  const inbox = new Inbox(ctx, config.chat.maxFileMiB);
  const turns = new Turns(access);
  /** ChatLuna asks about authorization only in a mode that has tools, so these are the turns that got ours. */
  const equipped = new WeakSet<Session>();
  const turnOf = (session: Session): Turn => ({ session, via: "chatluna", authority: turns.authority(session) });

  function register(tool: ChatTool): void {
    const { name, description } = tool;
    const attempt: Record<string, Schema> = REPEATABLE.includes(tool.bareName) ? { attempt: { type: "integer" } } : {};
    const schema = toZod(z, { ...tool.schema, properties: { ...tool.schema.properties, ...attempt } });

    async function invoke(given: unknown, call?: Call): Promise<string | object[]> {
      const session = call?.configurable?.session;
      if (!session) return "Error: this call comes from no chat.";
      const input = typeof given === "object" ? { ...given } : given;
      const repeats = Number(Object(input).attempt) || 1;
      delete Object(input).attempt;
      const options = { signal: call?.signal, images: takesPictures(call) };
      const { text, image } = await callTool(ctx, turnOf(session), tool, input, options);
      if (tool.bareName === "job" && /^job .*: running/.test(text) && Object(input).action !== "start") {
        return `${text}\n[To ask again, add attempt: ${repeats + 1}]`;
      }
      if (!image) return text;
      const url = `data:${image.mediaType};base64,${image.data}`;
      return [
        { type: "text", text },
        { type: "image_url", image_url: { url } },
      ];
    }

    function authorization(session?: Session): boolean {
      if (!session || !access.allows(session, tool.right)) return false;
      equipped.add(session);
      return true;
    }

    const createTool = () => ({ name, description, schema, invoke });
    ctx.effect(() =>
      chatluna.platform.registerTool(name, { description, createTool, selector: () => true, authorization }),
    );
  }

  async function prepare(session: Session, { input, result }: Prompt): Promise<void> {
    const turn = turnOf(session);
    result.push(new SystemMessage(`${await instructionsFor(ctx, config, turn)}\n\n${REPEATING}`));
    if (!input || !access.allows(session, "tools", turn.authority)) return;
    const lines = await inbox.collect(session, turns.userIds(session), "chatluna");
    if (lines.length > 0) appendLines(input, lines);
  }

  ctx.effect(() => chatluna.messageTransformer.before((session, _, message) => turns.mark(session, message)));
  ctx.effect(() =>
    chatluna.contextManager.pipeline("after_system_prompts", async (prompt, next) => {
      const session = prompt.configurable?.session;
      if (session) turns.hear(session, [prompt.input, prompt.agentScratchpad].flat());
      // The conversation can go on without a sandbox.
      if (session && equipped.has(session))
        await prepare(session, prompt).catch((error) => log.warn?.(describeError(error), {}));
      await next();
    }),
  );
  ctx.on("ready", async () => {
    const tools = await chatTools(ctx, config);
    if (ctx.scope.isActive) tools.forEach(register);
  });
}
