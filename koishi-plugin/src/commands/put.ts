// `sunaba.put`: an attachment in the message, in the one that it quotes, or in the next one.
import { type Context, h, type Session } from "koishi";
import { toBashToolSandbox } from "sunaba/bash-tool";
import { type Config, MIB } from "../config";
import { guarded } from "./guard";

const DOWNLOAD_TIMEOUT_MS = 120_000;
/** Not `file:`, which would read the host's own files. */
const FETCHABLE = /^(https?|data|internal):/;

function attachmentsIn(elements: h[] = []): h[] {
  return h.select(elements, "file, img, image, audio, video");
}

async function findAttachments(session: Session): Promise<h[]> {
  const attached = [...attachmentsIn(session.elements), ...attachmentsIn(session.quote?.elements)];
  if (attached.length > 0) return attached;
  await session.send(session.text(".ask"));
  return (await session.prompt((next) => attachmentsIn(next.elements))) ?? [];
}

/** Gives nothing if there are more than `maxBytes`. */
async function download(ctx: Context, url: string, maxBytes: number): Promise<Buffer | undefined> {
  if (!url.startsWith("http")) {
    const { data } = await ctx.http.file(url, { timeout: DOWNLOAD_TIMEOUT_MS });
    return data.byteLength > maxBytes ? undefined : Buffer.from(data);
  }
  const body = await ctx.http.get(url, { responseType: "stream", signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body as unknown as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Adapters differ in where they put the name. The sender chose it, so only its last part counts. */
function nameOf({ type, attrs }: h, index: number): string {
  const name = String(attrs.title ?? attrs.filename ?? attrs.file ?? "").replace(/^.*[/\\]|\p{Cc}/gsu, "");
  return /^\.*$/.test(name) ? `${type}-${Date.now()}-${index + 1}` : name;
}

export function addPut(ctx: Context, { chat: { maxFileMiB } }: Config): void {
  async function save(session: Session, attachment: h, path: string): Promise<string> {
    const url = String(attachment.attrs.src ?? attachment.attrs.url);
    if (!FETCHABLE.test(url)) return session.text(".source");
    const content = await download(ctx, url, maxFileMiB * MIB);
    if (!content) return session.text(".too-large", [maxFileMiB]);
    // This write is atomic and makes the folders, which a plain `writeFile` is not and does not.
    await ctx.sunaba.use(session, ({ box }) => toBashToolSandbox(box).writeFiles([{ path, content }]));
    return session.text(".saved", [path, content.length]);
  }

  ctx.command("sunaba.put [path:rawtext]", { captureQuote: false }).action(
    guarded(async (session, _, given) => {
      const attachments = await findAttachments(session);
      const target = given?.trim() ?? "";
      const isFolder = target === "" || target.endsWith("/") || attachments.length > 1;
      const replies: string[] = [];
      for (const [index, attachment] of attachments.entries()) {
        const path = isFolder ? target.replace(/[^/]$/, "$&/") + nameOf(attachment, index) : target;
        replies.push(await save(session, attachment, path));
      }
      return replies.join("\n") || session.text(".none");
    }),
  );
}
