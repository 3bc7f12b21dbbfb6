// The one door through which every chat model calls a tool.
import type { Context, Session } from "koishi";
import { type CallOptions, describeCall, type ObjectSchema, type ToolResult } from "sunaba/tools";
import { authorityOf, type Right } from "../access";
import { type Actor, actorOf } from "../audit";
import type { Config } from "../config";
import { channelLabel } from "../folders";
import { describeError } from "../messages";

export interface ChatTool {
  name: string;
  /** Without the prefix. */
  bareName: string;
  description: string;
  schema: ObjectSchema;
  right: Right;
}

/** One request to a model, with the least authority of those who spoke into it. */
export interface Turn {
  session: Session;
  via: Actor["via"];
  authority: number;
}

export async function chatTools(ctx: Context, { chatluna: { prefix } }: Config): Promise<ChatTool[]> {
  const { tools } = await ctx.sunaba.recipes.describe();
  return Object.entries(tools).map(([name, { description, inputSchema }]) => {
    const bareName = name.slice(prefix.length);
    return {
      name,
      bareName,
      description,
      schema: inputSchema,
      right: bareName.startsWith("cloud_") ? "spend" : "tools",
    };
  });
}

export async function instructionsFor(
  ctx: Context,
  { chatluna }: Config,
  { session, authority }: Turn,
): Promise<string> {
  const { recipes, rentals, access } = ctx.sunaba;
  const { instructions } = await recipes.describe(session);
  if (!rentals || access.allows(session, "spend", authority)) return instructions;
  return `${instructions}\n\nThis user may not rent machines: you have no ${chatluna.prefix}cloud_ tools.`;
}

/** A host may hide a tool from a user, but its model can still name it. This never rejects. */
export async function callTool(
  ctx: Context,
  { session, via, authority }: Turn,
  tool: ChatTool,
  input: unknown,
  options: CallOptions,
): Promise<ToolResult> {
  try {
    const { access, audit } = ctx.sunaba;
    const caller = actorOf(session, via);
    // First, so that refusals cannot flush the audit log either.
    access.charge(session);
    if (access.allows(session, tool.right, authority)) {
      return await ctx.sunaba.use(session, ({ kit }) => kit.call(tool.name, input, { ...options, caller }));
    }
    const call = describeCall({ name: tool.bareName, input, durationMs: 0 });
    audit.record(caller, channelLabel(session), { ...call, outcome: "refused" });
    const byOthers = authority < authorityOf(session) && access.allows(session, tool.right);
    throw new Error(
      byOthers
        ? "someone who may not use this tool has spoken into this turn. Ask the user to send the request again."
        : "this user may not use this tool.",
    );
  } catch (error) {
    return { text: `Error: ${describeError(error)}`, isError: true };
  }
}
