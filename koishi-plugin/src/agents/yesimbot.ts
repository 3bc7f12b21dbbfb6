// The channels' workspaces as YesImBot's tools, for its versions 3 and 4. Their interfaces are declared here.
import { type Context, Schema, type Session } from "koishi";
import { toAiSdkTools } from "sunaba/ai-sdk";
import type { Schema as JsonSchema, Tool, ToolResult } from "sunaba/tools";
import type { Config } from "../config";
import type { Channel } from "../folders";
import { Inbox } from "../inbox";
import { type ChatTool, callTool, chatTools, instructionsFor, type Turn } from "./tools";

interface ToolServiceV3 {
  registerTool(definition: object): void;
  unregisterTool(name: string): void;
}

interface ServiceV4 {
  agent?: { use(plugin: { setup(scope: Channel): object }): () => void };
}

const CONVERSATION_MS = 5 * 60_000;
const FORGOTTEN_MS = 60 * 60_000;

/** YesImBot answers a channel's recent messages together, so all who have just spoken there are in its turn. */
class Conversations {
  /** Each user's latest message, oldest first, by channel. */
  private readonly channels = new Map<string, Map<string, { session: Session; time: number }>>();

  constructor(private readonly ctx: Context) {
    // On the root, to hear also those whom the plugin's filter leaves out.
    ctx.effect(() => ctx.root.on("message", (session) => this.hear(session), true));
    ctx.setInterval(() => {
      for (const [cid, speakers] of this.channels) {
        if ([...speakers.values()].every(({ time }) => Date.now() - time > FORGOTTEN_MS)) this.channels.delete(cid);
      }
    }, FORGOTTEN_MS);
  }

  speakers({ platform, channelId }: Channel): Session[] {
    return Array.from(this.channels.get(`${platform}:${channelId}`)?.values() ?? [], ({ session }) => session);
  }

  /** `session` is the message that began it, where YesImBot tells. */
  async turn(channel: Channel, session?: Session): Promise<Turn | undefined> {
    const speakers = [...this.speakers(channel), ...(session ? [session] : [])];
    const last = speakers.at(-1);
    if (!last || !this.ctx.get("database")) return undefined;
    await Promise.all(speakers.map((each) => each.observeUser(["authority"])));
    const authority = Math.min(...speakers.map((each) => this.ctx.sunaba.access.weight(each)));
    return { session: last, via: "yesimbot", authority };
  }

  private hear(session: Session): void {
    if (!session.userId || session.userId === session.selfId) return;
    const speakers = this.channels.get(session.cid) ?? new Map();
    this.channels.set(session.cid, speakers);
    for (const [id, { time }] of speakers) {
      if (id === session.userId || Date.now() - time > CONVERSATION_MS) speakers.delete(id);
    }
    speakers.set(session.userId, { session, time: Date.now() });
  }
}

function toKoishiSchema(schema: JsonSchema): Schema {
  const { type, description, items, properties = {}, required = [] } = schema;
  const field = ([key, inner]: [string, JsonSchema]) => [key, toKoishiSchema(inner).required(required.includes(key))];
  const plain: Schema = {
    string: () => (schema.enum ? Schema.union(schema.enum.map((value) => Schema.const(value))) : Schema.string()),
    integer: () => Schema.number().step(1),
    number: () => Schema.number(),
    boolean: () => Schema.boolean(),
    array: () => Schema.array(items ? toKoishiSchema(items) : Schema.any()),
    object: () => Schema.object(Object.fromEntries(Object.entries(properties).map(field))),
  }[type]();
  return description ? plain.description(description) : plain;
}

/** What both versions need. It starts to listen, so it is made only where YesImBot runs. */
function connect(ctx: Context, config: Config) {
  const conversations = new Conversations(ctx);
  const inbox = new Inbox(ctx, config.chat.maxFileMiB);

  /** Neither version lets a plugin add to a message, so new attachments are named with a tool's result. */
  async function call(
    turn: Turn | undefined,
    tool: ChatTool,
    input: unknown,
    signal?: AbortSignal,
  ): Promise<ToolResult> {
    if (!turn) return { text: "Error: no user who may use this tool has asked for anything.", isError: true };
    const { session, authority } = turn;
    const userIds = conversations.speakers(session).map(({ userId }) => userId ?? "");
    const allowed = ctx.sunaba.access.allows(session, "tools", authority);
    const lines = allowed ? await inbox.collect(session, userIds, "yesimbot") : [];
    const result = await callTool(ctx, turn, tool, input, { signal, images: false });
    return { ...result, text: [...lines, result.text].join("\n") };
  }

  return { conversations, call };
}

function addToVersion3(ctx: Context, config: Config): void {
  const service = ctx.get("yesimbot.tool") as ToolServiceV3;
  const { conversations, call } = connect(ctx, config);

  function register(tool: ChatTool, description: string): void {
    async function execute({ session, ...input }: { session?: Session }): Promise<object> {
      // The model's arguments are spread over the session, so it can send one of its own, though not with methods.
      const turn = typeof session?.observeUser === "function" ? await conversations.turn(session, session) : undefined;
      const { text, isError } = await call(turn, tool, input);
      return isError ? { status: "error", error: text } : { status: "success", result: text };
    }
    const isSupported = (session: Session) => ctx.sunaba.access.allows(session, tool.right);
    service.registerTool({
      name: tool.name,
      description,
      parameters: toKoishiSchema(tool.schema),
      isSupported,
      execute,
    });
    ctx.on("dispose", () => void service.unregisterTool(tool.name));
  }

  ctx.on("ready", async () => {
    const [tools, { instructions }] = await Promise.all([chatTools(ctx, config), ctx.sunaba.recipes.describe()]);
    if (!ctx.scope.isActive) return;
    // A tool's description is all that this version shows its model of a plugin.
    for (const tool of tools)
      register(tool, tool.description + (tool.bareName === "bash" ? `\n\n${instructions}` : ""));
  });
}

function addToVersion4(ctx: Context, config: Config): void {
  const { agent } = ctx.get("yesimbot") as ServiceV4;
  if (!agent?.use) return;
  const { conversations, call } = connect(ctx, config);
  const { access } = ctx.sunaba;

  /** An instance outlives a reload of this plugin. */
  async function servedTurn(channel: Channel): Promise<Turn | undefined> {
    const turn = ctx.scope.isActive ? await conversations.turn(channel) : undefined;
    return turn && access.allows(turn.session, "tools", turn.authority) ? turn : undefined;
  }

  function bind(channel: Channel, tool: ChatTool, began: Turn): Tool {
    return {
      description: tool.description,
      inputSchema: tool.schema,
      readOnly: false,
      async execute(input, options) {
        const now = await conversations.turn(channel);
        const turn = now && { ...now, authority: Math.min(now.authority, began.authority) };
        return { ...(await call(turn, tool, input, options?.signal)) };
      },
      present: (output) => output as unknown as ToolResult,
    };
  }

  const setup = (channel: Channel) => ({
    name: "sunaba",
    async extendTools() {
      const turn = await servedTurn(channel);
      if (!turn) return {};
      const tools = (await chatTools(ctx, config)).filter(({ right }) =>
        access.allows(turn.session, right, turn.authority),
      );
      return toAiSdkTools({ tools: Object.fromEntries(tools.map((tool) => [tool.name, bind(channel, tool, turn)])) });
    },
    async extendInstructions() {
      const turn = await servedTurn(channel);
      return turn ? instructionsFor(ctx, config, turn) : "";
    },
  });
  ctx.effect(() => agent.use({ setup }));
}

export function addYesImBot(ctx: Context, config: Config): void {
  ctx.inject(["sunaba", "yesimbot.tool"], (ctx) => addToVersion3(ctx, config));
  ctx.inject(["sunaba", "yesimbot"], (ctx) => addToVersion4(ctx, config));
}
