// Whole-file reads and atomic writes, over any backend.
import { posix, win32 } from "node:path";
import { invalid } from "../check";
import { SunabaError } from "../errors";
import { formatBytes } from "../format";
import type { Sandbox, Stats } from "../types";
import { randomName } from "./scratch";

/** These files pass through the host's memory, several times over. */
export const MAX_FILE_BYTES = 64 * 2 ** 20;
const MAX_LINKS = 40;

function requireFile(stats: Stats, path: string): void {
  if (stats.isDirectory()) {
    const message = `${path} is a directory. Name a file in it, or list it with the shell`;
    throw new SunabaError("validation", message, { code: "EISDIR" });
  }
  if (!stats.isFile()) throw invalid(`${path} is a device or a pipe, not a file. Use the shell for it`);
}

export async function readWhole({ fs }: Sandbox, path: string): Promise<Buffer> {
  const stats = await fs.stat(path);
  requireFile(stats, path);
  if (stats.size <= MAX_FILE_BYTES) return fs.readFile(path);
  const sizes = `${formatBytes(stats.size)}, over this tool's ${formatBytes(MAX_FILE_BYTES)}`;
  throw invalid(`${path} has ${sizes}. Use head, grep or sed in the shell`);
}

function pathsOf(box: Sandbox): typeof posix {
  return box.backend === "native" && process.platform === "win32" ? win32 : posix;
}

// Not `join`, which would cancel a `..` against a folder that may be a link.
function beside(box: Sandbox, path: string, name: string): string {
  return `${pathsOf(box).dirname(path).replace(/\/$/, "")}/${name}`;
}

/** The file that `path` ends at, which may not exist yet. */
export async function followLinks(box: Sandbox, given: string): Promise<{ path: string; stats?: Stats }> {
  let path = given;
  for (let links = 0; links < MAX_LINKS; links++) {
    const stats = await box.fs.lstat(path).catch((error: SunabaError) => {
      if (error.code !== "ENOENT") throw error;
      return undefined;
    });
    if (!stats?.isSymbolicLink()) return { path, stats };
    const target = await box.fs.readlink(path);
    path = pathsOf(box).isAbsolute(target) ? target : beside(box, path, target);
  }
  throw new SunabaError("validation", `${given} is a loop of symbolic links`, { code: "ELOOP" });
}

/** Writes beside the file and renames, so that it is never seen half written. */
export async function replaceFile(box: Sandbox, given: string, data: Uint8Array): Promise<void> {
  if (given === "" || given.endsWith("/")) {
    throw new SunabaError("validation", `the path must end in a file's name, unlike "${given}"`, { code: "EINVAL" });
  }
  const { path, stats } = await followLinks(box, given);
  if (stats) requireFile(stats, given);
  else await box.fs.mkdir(pathsOf(box).dirname(path), { recursive: true });
  const mode = stats && stats.mode & 0o7777;
  const temporary = beside(box, path, `.sunaba-${randomName()}.tmp`);
  try {
    await box.fs.writeFile(temporary, data, { flag: "wx", mode: stats && 0o600 });
    // A rename would get past the file's own permissions. This comes second so that a read-only mount is named.
    if (mode !== undefined && !(mode & 0o200)) {
      throw new SunabaError("permission", `EACCES: ${given} is not writable`, { code: "EACCES" });
    }
    if (mode !== undefined) await box.fs.chmod(temporary, mode);
    await box.fs.rename(temporary, path);
  } catch (cause) {
    await box.fs.rm(temporary, { force: true }).catch(() => undefined);
    if (!(cause instanceof SunabaError)) throw cause;
    const { type, message, hint, code } = cause;
    const named = message.replace(temporary, () => given);
    throw new SunabaError(type, named, { hint, code, cause });
  }
}

const queues = new WeakMap<Sandbox, Promise<unknown>>();

/** Runs the changes to a sandbox's files one at a time. Not per path, since links give one file many. */
export function inTurn<T>(box: Sandbox, change: () => Promise<T>): Promise<T> {
  const result = (queues.get(box) ?? Promise.resolve()).then(change);
  queues.set(
    box,
    result.catch(() => undefined),
  );
  return result;
}
