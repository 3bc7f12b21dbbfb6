// The channels' workspaces as ChatLuna's tools. Its interfaces are declared here, so that it need not be installed.
import type { Context, Session } from "koishi";
import type { ObjectSchema } from "sunaba/tools";
import { spendingAuthority } from "./cloud";
import type { Config } from "./config";
import { findPlugin } from "./installed";
import { describeError } from "./messages";
import { sendFile } from "./send";
import { openComputer } from "./workspace";

interface Call {
  configurable?: { session?: Session };
  signal?: AbortSignal;
}

interface ChatLuna {
  platform: { registerTool(name: string, spec: object): () => void };
  contextManager: {
    pipeline(
      stage: string,
      step: (runtime: Call & { result: unknown[] }, next: () => Promise<void>) => unknown,
    ): () => void;
  };
}

interface ChatTool {
  name: string;
  description: string;
  schema: ObjectSchema;
  run(input: unknown, session: Session, signal?: AbortSignal): Promise<string>;
}

export const name = "sunaba";
export const inject = ["sunaba", "chatluna"];

/** ChatLuna wants each tool once, for all channels, so they are described by a sandbox that belongs to none. */
async function toolkitTools(ctx: Context): Promise<ChatTool[]> {
  const { box, kit } = await openComputer(ctx.sunaba.recipe());
  await box.close();
  return Object.entries(kit.tools).map(([name, { description, inputSchema }]) => ({
    name,
    description,
    schema: inputSchema,
    run: (input, session, signal) =>
      ctx.sunaba.use(session, async ({ kit }) => (await kit.call(name, input, { signal })).text),
  }));
}

function sendFileTool(ctx: Context, { chatluna, chat }: Config): ChatTool {
  return {
    name: `${chatluna.prefix}send_file`,
    description: `Sends a file of up to ${chat.maxFileMiB} MiB from the sandbox to the chat. An image is shown as one. Users cannot see a file until you send it.`,
    schema: {
      type: "object",
      properties: { path: { type: "string", description: "The file's path." } },
      required: ["path"],
    },
    async run(input, session) {
      const { path } = Object(input);
      if (typeof path !== "string") throw new Error("path must be a string");
      await sendFile(ctx, session, path, chat.maxFileMiB);
      return `Sent ${path} to the chat.`;
    },
  };
}

export function apply(ctx: Context, config: Config): void {
  if (!config.chatluna.enabled) return;
  const chatluna = ctx.get("chatluna") as ChatLuna;
  const reaches =
    (authority: number) =>
    (session?: Session): session is Session =>
      ((session as Session<"authority">)?.user?.authority ?? 0) >= authority;
  const [mayUse, maySpend] = [reaches(config.authority), reaches(spendingAuthority(config))];
  const cloudPrefix = `${config.chatluna.prefix}cloud_`;

  function register({ name, description, schema, run }: ChatTool): void {
    const allowed = name.startsWith(cloudPrefix) ? maySpend : mayUse;
    // ChatLuna hides the tool from whoever `authorization` refuses, but a model can still name it.
    async function invoke(input: unknown, call?: Call): Promise<string> {
      const session = call?.configurable?.session;
      if (!allowed(session)) return "Error: this user may not use this tool.";
      return run(input, session, call?.signal).catch((error) => `Error: ${describeError(error)}`);
    }
    const createTool = () => ({ name, description, schema, invoke });
    ctx.effect(() =>
      chatluna.platform.registerTool(name, { description, createTool, selector: () => true, authorization: allowed }),
    );
  }

  function addInstructions(): void {
    const plugin = findPlugin(ctx, "koishi-plugin-chatluna");
    if (!plugin) throw new Error("the package koishi-plugin-chatluna was not found");
    const { SystemMessage } = plugin.require("@langchain/core/messages");
    ctx.effect(() =>
      chatluna.contextManager.pipeline("after_system_prompts", async ({ configurable, result }, next) => {
        const session = configurable?.session;
        try {
          const barred = ctx.sunaba.rentals && !maySpend(session);
          const note = barred ? `\n\nThis user may not rent machines: you have no ${cloudPrefix} tools.` : "";
          if (mayUse(session))
            result.push(new SystemMessage(await ctx.sunaba.use(session, ({ kit }) => kit.instructions + note)));
        } catch (error) {
          // The conversation can go on without a sandbox.
          ctx.sunaba.log.warn?.(describeError(error), {});
        }
        await next();
      }),
    );
  }

  ctx.on("ready", async () => {
    const tools = [...(await toolkitTools(ctx)), sendFileTool(ctx, config)];
    if (!ctx.scope.isActive) return;
    for (const tool of tools) register(tool);
    addInstructions();
  });
}
