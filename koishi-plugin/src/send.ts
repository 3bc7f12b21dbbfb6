import { posix } from "node:path";
import { type Context, h, type Session } from "koishi";
import type { Sandbox } from "sunaba";
import type { ToolDefinition } from "sunaba/tools";
import type { Actor } from "./audit";
import { MIB } from "./config";
import { about, Complaint } from "./messages";

const IMAGE_TYPES = new Map([
  [".png", "image/png"],
  [".jpg", "image/jpeg"],
  [".jpeg", "image/jpeg"],
  [".gif", "image/gif"],
  [".webp", "image/webp"],
]);

export function imageTypeOf(path: string): string | undefined {
  return IMAGE_TYPES.get(posix.extname(path).toLowerCase());
}

/** Not `session.send`, which hides a failure. */
export function post(session: Session, element: h): Promise<string[]> {
  return session.bot.sendMessage(session.channelId as string, [element], session.event.referrer, { session });
}

/** Sends bytes, since the platform's bridge may be on another machine. It waits its turn, as they take memory. */
export function sendFile(ctx: Context, session: Session, box: Sandbox, path: string, maxMiB: number): Promise<void> {
  return (ctx.get("sunaba") as Context["sunaba"]).capacity.run(box, async () => {
    const stats = await box.fs.stat(path).catch(about(path));
    if (!stats.isFile()) throw new Complaint("not-a-file", path);
    if (stats.size > maxMiB * MIB) throw new Complaint("file-too-large", path, maxMiB);
    const bytes = await box.fs.readFile(path).catch(about(path));
    const imageType = imageTypeOf(path);
    const element = imageType
      ? h.image(bytes, imageType)
      : h.file(bytes, "application/octet-stream", { title: posix.basename(path) });
    await post(session, element).catch((error) => {
      // An adapter's error can repeat its whole request: the file, and an address with the bot's token in it.
      const reason = String(error?.errors?.[0] ?? error).replace(/\b(?:http|ws)s?:\/\/\S+/g, "(address)");
      ctx.logger("sunaba").warn("%s was not sent: %s", path, reason.slice(0, 300));
      throw new Complaint("not-sent", path);
    });
  });
}

export function sendFileTool(ctx: Context, maxMiB: number): ToolDefinition<{ path: string }, { sent: string }> {
  return {
    description: `Sends a file of up to ${maxMiB} MiB to the chat. An image is shown as one.`,
    inputSchema: { type: "object", properties: { path: { type: "string" } }, required: ["path"] },
    aliases: { file_path: "path" },
    async run({ path }, { box, caller }) {
      const session = (caller as Actor | undefined)?.session;
      if (!session) throw new Error("this call comes from no chat");
      await sendFile(ctx, session, box, path, maxMiB);
      return { sent: path };
    },
    present: ({ sent }) => ({ text: `Sent ${sent} to the chat.`, isError: false }),
  };
}
