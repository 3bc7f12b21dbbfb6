import { posix } from "node:path";
import { type Context, h, type Session } from "koishi";
import { MIB } from "./config";
import { translate } from "./messages";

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

/** Sends a file of the session's workspace to its chat. Bytes, since the platform's bridge may be on another machine. */
export async function sendFile(ctx: Context, session: Session, path: string, maxMiB: number): Promise<void> {
  const bytes = await ctx.sunaba.use(session, async ({ box }) => {
    const stats = await box.fs.stat(path);
    if (!stats.isFile()) throw new Error(translate(ctx, "not-a-file", [path]));
    if (stats.size > maxMiB * MIB) throw new Error(translate(ctx, "file-too-large", [path, maxMiB]));
    return box.fs.readFile(path);
  });
  const imageType = imageTypeOf(path);
  const element = imageType
    ? h.image(bytes, imageType)
    : h.file(bytes, "application/octet-stream", { title: posix.basename(path) });
  // Not `session.send`, which hides a failure.
  await session.bot.sendMessage(session.channelId as string, [element], session.event.referrer, { session });
}
