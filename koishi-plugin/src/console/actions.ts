// What a logged-in operator can do on the page.
import { isUtf8 } from "node:buffer";
import { posix } from "node:path";
import type { Context } from "koishi";
import { createSandbox, type Sandbox } from "sunaba";
import type { BashOutput } from "sunaba/tools";
import type { Actor } from "../audit";
import { notesOn, outputOf } from "../commands/reply";
import { type Config, MIB } from "../config";
import { channelLabel } from "../folders";
import { about, Complaint, type Voice } from "../messages";
import { WORKSPACE } from "../mounts";
import { imageTypeOf } from "../send";
import { findWorkspace } from "./overview";

interface Viewer {
  ctx: Context;
  config: Config;
  actor: Actor;
  say: Voice;
}

/** From the browser, so of any type. */
type Request = Partial<Record<"id" | "path" | "part" | "command" | "label" | "query", unknown>>;

const MAX_ENTRIES = 1000;
const MAX_AUDIT_ENTRIES = 200;
const PREVIEW_BYTES = 64 * 1024;
const MAX_OUTPUT_CHARS = 100_000;
/** A file comes down in parts of this size, and a picture is shown if it fits in one. */
const PART_BYTES = 4 * MIB;

async function named({ ctx }: Viewer, { id }: Request) {
  const found = await findWorkspace(ctx, id);
  if (!found) throw new Complaint("console.gone");
  return found;
}

/** Through a read-only sandbox of its own: no link leads out of it, and looking does not count as use. */
async function browse<T>(
  viewer: Viewer,
  request: Request,
  look: (box: Sandbox, path: string) => Promise<T>,
): Promise<T> {
  const { workspace } = await named(viewer, request);
  const path = String(request.path ?? "");
  const box = await createSandbox({ mounts: [{ source: workspace.options.folder, target: WORKSPACE }] });
  try {
    return await look(box, posix.join(WORKSPACE, posix.resolve("/", path))).catch(about(path || "."));
  } finally {
    await box.close();
  }
}

async function readPart(box: Sandbox, path: string, part: number, bytes: number): Promise<Buffer> {
  if (!(await box.fs.stat(path)).isFile()) throw new Complaint("errno.EINVAL");
  const args = [path, String(bytes), String(part)];
  const script = 'dd if="$1" bs="$2" skip="$3" count=1 iflag=fullblock status=none';
  const { stdout, exitCode } = await box.exec(script, { args, encoding: "buffer" });
  if (exitCode !== 0) throw new Complaint("errno.EACCES");
  return stdout;
}

async function list(box: Sandbox, path: string) {
  const all = await box.fs.readdir(path, { withFileTypes: true });
  const first = all.sort((a, b) => Number(b.isDirectory()) - Number(a.isDirectory())).slice(0, MAX_ENTRIES);
  const entries = first.map(async (entry) => {
    // A script may have removed it since.
    const stats = await box.fs.lstat(`${path}/${entry.name}`).catch(() => undefined);
    return { name: entry.name, folder: entry.isDirectory(), size: stats?.size, time: stats?.mtimeMs };
  });
  return { entries: await Promise.all(entries), more: all.length - first.length };
}

async function preview(box: Sandbox, path: string) {
  const { size } = await box.fs.stat(path);
  const type = imageTypeOf(path);
  if (type && size <= PART_BYTES) {
    return { image: `data:${type};base64,${(await readPart(box, path, 0, PART_BYTES)).toString("base64")}` };
  }
  const start = await readPart(box, path, 0, PREVIEW_BYTES);
  if (start.includes(0)) return { note: "binary" };
  const cut = size > start.length;
  const note = cut ? "cut" : isUtf8(start) ? undefined : "not-utf8";
  return { text: new TextDecoder().decode(start, { stream: cut }), note };
}

function audited<T>({ ctx, actor }: Viewer, { id }: Request, action: string, detail: unknown, work: () => Promise<T>) {
  return ctx.sunaba.audit.track(actor, String(id), action, String(detail ?? ""), work);
}

export const ACTIONS = {
  list: (viewer: Viewer, request: Request) => browse(viewer, request, list),

  preview: (viewer: Viewer, request: Request) =>
    audited(viewer, request, "read_file", request.path, () => browse(viewer, request, preview)),

  download(viewer: Viewer, request: Request) {
    const part = Math.max(0, Math.trunc(Number(request.part)) || 0);
    const read = () =>
      browse(viewer, request, async (box, path) => {
        const bytes = await readPart(box, path, part, PART_BYTES);
        return { data: bytes.toString("base64"), more: bytes.length === PART_BYTES };
      });
    return part === 0 ? audited(viewer, request, "download", request.path, read) : read();
  },

  async run(viewer: Viewer, request: Request) {
    const { config, actor, say } = viewer;
    const { workspace, channel } = await named(viewer, request);
    const command = String(request.command ?? "");
    const outcome = (await workspace.use(({ kit }) =>
      kit.tools[`${channel ? config.chatluna.prefix : ""}bash`]?.execute({ command }, { caller: actor, whole: true }),
    )) as unknown as BashOutput;
    const output = outputOf(outcome);
    const cut = output.length > MAX_OUTPUT_CHARS ? [say("console.note.cut")] : [];
    const notes = [...cut, ...notesOn(command, outcome, config, say)];
    return { output: output.slice(0, MAX_OUTPUT_CHARS) || say("reply.silent"), notes, failed: outcome.exitCode !== 0 };
  },

  async cancel(viewer: Viewer, request: Request) {
    const { workspace } = await named(viewer, request);
    await audited(viewer, request, "cancel", request.label, () => workspace.cancel(String(request.label)));
  },

  async stop(viewer: Viewer, request: Request) {
    const { workspace, channel } = await named(viewer, request);
    if (channel) await audited(viewer, request, "stop", "", () => workspace.close());
  },

  async reset(viewer: Viewer, request: Request) {
    const { channel } = await named(viewer, request);
    if (channel) await audited(viewer, request, "reset", "", () => viewer.ctx.sunaba.reset(channel));
  },

  /** The log knows channels by id, so a group's name in the query stands for its id. */
  async audit({ ctx }: Viewer, request: Request) {
    const query = String(request.query ?? "").trim();
    const channel = query && (await ctx.sunaba.stored()).find(({ name }) => name === query);
    return ctx.sunaba.audit.log.search(channel ? channelLabel(channel) : query, MAX_AUDIT_ENTRIES);
  },
};
