// `sunaba/mastra`: the sandbox and the filesystem of a Mastra workspace.
import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import * as check from "../check";
import { fileError } from "../errors";
import { toBytes, toText } from "../text";
import { readWhole } from "../tools/files";
import type { Sandbox } from "../types";
import { checked, codeOf, describe, exists, peer, runTool, unlessMissing, writeWhole } from "./shared";

type Content = string | Uint8Array;
type ErrorClass = new (path: string, ...more: unknown[]) => Error;

interface CommandOptions {
  timeout?: number;
  env?: Record<string, string | undefined>;
  cwd?: string;
  onStdout?: (data: string) => void;
  onStderr?: (data: string) => void;
  abortSignal?: AbortSignal;
  maxRetainedBytes?: number;
}

interface Entry {
  name: string;
  type: "file" | "directory";
  size?: number;
  isSymlink?: boolean;
  symlinkTarget?: string;
}

/** Mastra's tools tell failures apart by class. */
const ERROR_CLASSES: Record<string, string> = {
  ENOENT: "FileNotFoundError",
  EEXIST: "FileExistsError",
  EISDIR: "IsDirectoryError",
  ERR_FS_EISDIR: "IsDirectoryError",
  ENOTDIR: "NotDirectoryError",
  ENOTEMPTY: "DirectoryNotEmptyError",
  EACCES: "PermissionError",
  EPERM: "PermissionError",
  EROFS: "PermissionError",
};

/** What Mastra keeps of each stream, unless it is told otherwise. */
const RETAINED_BYTES = 2 ** 20;
const MODULE = "@mastra/core/workspace";

async function failure(name: string, path: string, ...more: unknown[]): Promise<Error> {
  const classes = await peer<Record<string, ErrorClass>>(MODULE);
  return new (classes[name] as ErrorClass)(path, ...more);
}

/** Makes a file call, whose first argument is its path, fail as Mastra's own do. */
function translated<Args extends [string, ...unknown[]], T>(call: (...args: Args) => Promise<T>, missing?: string) {
  return async (...args: Args): Promise<T> => {
    try {
      return await call(...args);
    } catch (error) {
      const name = (codeOf(error) === "ENOENT" && missing) || ERROR_CLASSES[codeOf(error) ?? ""];
      throw name ? await failure(name, args[0], ...(name === "PermissionError" ? ["access"] : [])) : error;
    }
  };
}

/** The end of a stream, from the start of a character, and how many bytes before it were dropped. */
function retained(text: string, maxBytes: number): [string, number] {
  if (Buffer.byteLength(text) <= maxBytes) return [text, 0];
  const bytes = toBytes(text);
  let start = bytes.length - maxBytes;
  while (((bytes[start] ?? 0) & 0xc0) === 0x80) start++;
  return [toText(bytes.subarray(start)), start];
}

function identity(box: Sandbox) {
  const status = "ready" as const;
  return {
    id: `sunaba-${randomUUID()}`,
    name: "sunaba",
    provider: "sunaba",
    status,
    getInstructions: () => describe(box),
  };
}

function sandboxOf(box: Sandbox) {
  return {
    ...identity(box),
    supportsCheckpoints: false,
    // Mastra's interface asks a provider without checkpoints to resolve.
    snapshot: async (): Promise<void> => {},
    async executeCommand(command: string, args: string[] = [], options: CommandOptions = {}) {
      const started = performance.now();
      const given = Object.entries(options.env ?? {}).filter(([, value]) => value !== undefined);
      const { maxRetainedBytes = RETAINED_BYTES } = options;
      if (maxRetainedBytes !== Infinity) check.count(maxRetainedBytes, "maxRetainedBytes");
      const { exitCode, stopped, ...streams } = await box.exec(args.length > 0 ? `${command} "$@"` : command, {
        args,
        cwd: options.cwd,
        env: Object.fromEntries(given) as Record<string, string>,
        timeoutMs: options.timeout || undefined,
        signal: options.abortSignal,
        onOutput: (chunk, stream) => (stream === "stdout" ? options.onStdout : options.onStderr)?.(chunk),
      });
      const [stdout, stdoutDroppedBytes] = retained(streams.stdout, maxRetainedBytes);
      const [stderr, stderrDroppedBytes] = retained(streams.stderr, maxRetainedBytes);
      return {
        command,
        args,
        exitCode,
        success: exitCode === 0,
        timedOut: stopped === "timeout",
        killed: stopped !== undefined,
        executionTimeMs: performance.now() - started,
        stdout,
        stdoutDroppedBytes,
        stdoutTruncated: stdoutDroppedBytes > 0,
        stderr,
        stderrDroppedBytes,
        stderrTruncated: stderrDroppedBytes > 0,
      };
    },
  };
}

function filesystemOf(box: Sandbox) {
  const { fs } = box;
  const makeParent = (path: string): Promise<void> => fs.mkdir(posix.dirname(path), { recursive: true });

  async function guard(path: string, options?: { overwrite?: boolean }): Promise<void> {
    if (options?.overwrite === false && (await exists(box, path))) throw await failure("FileExistsError", path);
  }

  async function list(path: string, depth: number, extensions: string[]): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (const entry of await fs.readdir(path, { withFileTypes: true })) {
      const { name } = entry;
      const isSymlink = entry.isSymbolicLink();
      // A link that is broken, or a loop, is listed as a file.
      const stats = await fs.stat(`${path}/${name}`).catch((error) => {
        if (!isSymlink && codeOf(error) !== "ENOENT") throw error;
      });
      const link = isSymlink ? { isSymlink, symlinkTarget: await fs.readlink(`${path}/${name}`) } : { isSymlink };
      if (stats?.isDirectory()) entries.push({ name, type: "directory", ...link });
      else if (extensions.length === 0 || extensions.some((ending) => name.endsWith(ending.replace(/^\.?/, ".")))) {
        entries.push({ name, type: "file", size: stats?.size, ...link });
      }
      const inner = entry.isDirectory() && depth > 0 ? await list(`${path}/${name}`, depth - 1, extensions) : [];
      for (const each of inner) entries.push({ ...each, name: `${name}/${each.name}` });
    }
    return entries;
  }

  return {
    ...identity(box),
    basePath: box.cwd,
    exists: (path: string) => exists(box, path),
    realpath: translated((path: string) => fs.realpath(path)),
    readFile: translated(async (path: string, options?: { encoding?: BufferEncoding }): Promise<string | Buffer> => {
      const bytes = await readWhole(box, path);
      return options?.encoding ? toText(bytes, options.encoding) : bytes;
    }),
    writeFile: translated(
      async (
        path: string,
        content: Content,
        options?: { recursive?: boolean; overwrite?: boolean; expectedMtime?: Date },
      ) => {
        const parent = posix.dirname(path);
        if (options?.recursive === false && !(await exists(box, parent))) {
          throw await failure("DirectoryNotFoundError", parent);
        }
        if (options?.overwrite === false) {
          return makeParent(path).then(() => fs.writeFile(path, content, { flag: "wx" }));
        }
        const now = options?.expectedMtime && (await unlessMissing(fs.stat(path)))?.mtime;
        if (now && now.getTime() !== options?.expectedMtime?.getTime()) {
          throw await failure("StaleFileError", path, options?.expectedMtime, now);
        }
        await writeWhole(box, path, content);
      },
      "DirectoryNotFoundError",
    ),
    appendFile: translated((path: string, content: Content) =>
      makeParent(path).then(() => fs.appendFile(path, content)),
    ),
    deleteFile: translated((path: string, options?: { force?: boolean }) => fs.rm(path, { force: options?.force })),
    copyFile: translated(async (from: string, to: string, options?: { overwrite?: boolean; recursive?: boolean }) => {
      if ((await fs.stat(from)).isDirectory() && !options?.recursive) throw fileError("EISDIR", from);
      await guard(to, options).then(() => makeParent(to));
      await runTool(box, "cp", options?.recursive ? "-RT" : "-T", "--", from, to);
    }),
    moveFile: translated(async (from: string, to: string, options?: { overwrite?: boolean }) => {
      await fs.lstat(from);
      await guard(to, options).then(() => makeParent(to));
      await runTool(box, "mv", "-T", "--", from, to);
    }),
    mkdir: translated(async (path: string, options?: { recursive?: boolean }) => {
      if ((await unlessMissing(fs.stat(path)))?.isDirectory()) return;
      await fs.mkdir(path, { recursive: options?.recursive ?? true });
    }, "DirectoryNotFoundError"),
    rmdir: translated(async (path: string, options?: { recursive?: boolean; force?: boolean }) => {
      if (options?.force && !(await unlessMissing(fs.lstat(path)))) return;
      if ((await fs.readdir(path)).length > 0 && !options?.recursive) throw fileError("ENOTEMPTY", path);
      await fs.rm(path, { recursive: true, force: true });
    }, "DirectoryNotFoundError"),
    readdir: translated(
      (path: string, options?: { recursive?: boolean; extension?: string | string[]; maxDepth?: number }) =>
        list(path, options?.recursive ? (options.maxDepth ?? Infinity) : 0, [options?.extension ?? []].flat()),
      "DirectoryNotFoundError",
    ),
    stat: translated(async (path: string) => {
      const stats = await fs.stat(path);
      const type = stats.isDirectory() ? ("directory" as const) : ("file" as const);
      // Its read tool shows a picture, or holds back a binary file, by this type.
      const { getMimeType } = await peer<{ getMimeType(name: string): string }>(MODULE);
      return {
        name: posix.basename(path),
        path,
        type,
        size: type === "file" ? stats.size : 0,
        mimeType: type === "file" ? getMimeType(posix.basename(path)) : undefined,
        createdAt: stats.mtime,
        modifiedAt: stats.mtime,
      };
    }),
  };
}

/** The options of `new Workspace()`. The file tools and the commands see the same files. */
export function toMastraWorkspace(box: Sandbox) {
  return { sandbox: sandboxOf(checked(box)), filesystem: filesystemOf(box) };
}
