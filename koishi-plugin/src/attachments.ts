// The files and pictures in messages, and how to fetch them.
import type { Context, h, Session } from "koishi";
import { MIB } from "./config";
import { Complaint } from "./messages";

const DOWNLOAD_TIMEOUT_MS = 120_000;
const KINDS = ["file", "img", "image", "audio", "video"];
/** Not `file:` or a bare path, which would read the host's own files. */
const FETCHABLE = /^(https?|data|internal):/;

/** The part of adapter-onebot's `bot.internal` that gives a QQ file an address. */
interface OneBot {
  getGroupFileUrl?(groupId: string, fileId: string, busId?: unknown): Promise<string>;
  getPrivateFileUrl?(userId: string, fileId: string): Promise<string>;
}

/** An emoji has a picture inside it, which is none. */
export function attachmentsIn(elements: h[] = []): h[] {
  return elements.flatMap((element) => {
    if (KINDS.includes(element.type)) return [element];
    return element.type === "face" ? [] : attachmentsIn(element.children);
  });
}

/** Those of a message, and of the one that it quotes. */
export function attachmentsOf(session: Session): h[] {
  return [...attachmentsIn(session.elements), ...attachmentsIn(session.quote?.elements)];
}

/** Adapters differ in where they put the name. QQ's pictures have a hash or an address for one. */
export function nameOf({ type, attrs }: h): string {
  const name = String(attrs.title ?? attrs.filename ?? attrs.fileName ?? attrs.name ?? attrs.file ?? "");
  const meaningless = /^\w+:\/\/|^data:|^\{?[\da-f-]{32,}\}?\.\w+$/i.test(name);
  return type !== "file" && meaningless ? (type === "img" || type === "image" ? "" : type) : name;
}

async function addressOf(session: Session, { attrs }: h): Promise<string> {
  const given = String(attrs.src ?? attrs.url ?? "");
  if (FETCHABLE.test(given)) return given;
  const { getGroupFileUrl, getPrivateFileUrl }: OneBot = session.bot.internal ?? {};
  if (attrs.fileId) {
    const { internal } = session.bot;
    const url = session.isDirect
      ? await getPrivateFileUrl?.call(internal, session.userId as string, attrs.fileId)
      : await getGroupFileUrl?.call(internal, session.guildId as string, attrs.fileId, attrs.busid);
    if (url && /^https?:/.test(url)) return url;
  }
  throw new Complaint("attachment.source");
}

async function read(ctx: Context, url: string, maxBytes: number): Promise<Buffer | undefined> {
  const http = ctx.get("http");
  if (!http) throw new Complaint("attachment.no-http");
  if (!url.startsWith("http")) {
    const { data } = await http.file(url, { timeout: DOWNLOAD_TIMEOUT_MS });
    return data.byteLength > maxBytes ? undefined : Buffer.from(data);
  }
  const body = await http.get(url, { responseType: "stream", signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body as unknown as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export async function download(ctx: Context, session: Session, attachment: h, maxMiB: number): Promise<Buffer> {
  try {
    const declared = Number(attachment.attrs.fileSize ?? 0);
    const bytes = !(declared > maxMiB * MIB) && (await read(ctx, await addressOf(session, attachment), maxMiB * MIB));
    if (!bytes) throw new Complaint("attachment.too-large", maxMiB);
    return bytes;
  } catch (error) {
    if (error instanceof Complaint) throw error;
    // Not its message: an address can hold the bot's token.
    const { response, code, name } = Object(error);
    throw new Complaint("attachment.failed", response?.status ?? code ?? name);
  }
}
