// `sunaba/mastra`: the sandbox and the filesystem of a Mastra workspace.
import { randomUUID } from "node:crypto";
import { posix } from "node:path";
import { SunabaError } from "../errors";
import { readWhole } from "../tools/files";
import type { Sandbox } from "../types";
import { codeOf, describe, exists, peer, runTool, unlessMissing, unsupported, writeWhole } from "./shared";

type Content = string | Uint8Array;
type ErrorClass = new (path: string, ...more: unknown[]) => Error;

interface CommandOptions {
  timeout?: number;
  env?: Record<string, string | undefined>;
  cwd?: string;
  onStdout?: (data: string) => void;
  onStderr?: (data: string) => void;
  abortSignal?: AbortSignal;
}

interface Entry {
  name: string;
  type: "file" | "directory";
  size?: number;
  isSymlink?: boolean;
}

/** Mastra's tools tell failures apart by class. */
const ERROR_CLASSES: Record<string, string> = {
  ENOENT: "FileNotFoundError",
  EEXIST: "FileExistsError",
  EISDIR: "IsDirectoryError",
  ENOTDIR: "NotDirectoryError",
  ENOTEMPTY: "DirectoryNotEmptyError",
};

async function failure(name: string, path: string, ...more: unknown[]): Promise<Error> {
  const classes = await peer<Record<string, ErrorClass>>("@mastra/core/workspace");
  return new (classes[name] as ErrorClass)(path, ...more);
}

/** Makes a file call, whose first argument is its path, fail as Mastra's own do. */
function translated<Args extends [string, ...unknown[]], T>(call: (...args: Args) => Promise<T>, missing?: string) {
  return async (...args: Args): Promise<T> => {
    try {
      return await call(...args);
    } catch (error) {
      const name = (codeOf(error) === "ENOENT" && missing) || ERROR_CLASSES[codeOf(error) ?? ""];
      throw name ? await failure(name, args[0]) : error;
    }
  };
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
    snapshot: async (): Promise<void> => {
      throw unsupported("A checkpoint", "Call box.snapshot() and keep its bytes.");
    },
    async executeCommand(command: string, args: string[] = [], options: CommandOptions = {}) {
      const started = performance.now();
      const given = Object.entries(options.env ?? {}).filter(([, value]) => value !== undefined);
      const { stdout, stderr, exitCode, stopped } = await box.exec(args.length > 0 ? `${command} "$@"` : command, {
        args,
        cwd: options.cwd,
        env: Object.fromEntries(given) as Record<string, string>,
        timeoutMs: options.timeout || undefined,
        signal: options.abortSignal,
        onOutput: (chunk, stream) => (stream === "stdout" ? options.onStdout : options.onStderr)?.(chunk),
      });
      const ending = { success: exitCode === 0, timedOut: stopped === "timeout", killed: stopped !== undefined };
      return { command, args, stdout, stderr, exitCode, ...ending, executionTimeMs: performance.now() - started };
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
      const stats = await unlessMissing(fs.stat(`${path}/${name}`));
      const isSymlink = entry.isSymbolicLink();
      if (stats?.isDirectory()) entries.push({ name, type: "directory", isSymlink });
      else if (extensions.length === 0 || extensions.some((ending) => name.endsWith(ending.replace(/^\.?/, ".")))) {
        entries.push({ name, type: "file", size: stats?.size, isSymlink });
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
    realpath: translated(async (path: string) => (await runTool(box, "realpath", "-z", "--", path)).slice(0, -1)),
    readFile: translated(async (path: string, options?: { encoding?: BufferEncoding }): Promise<string | Buffer> => {
      const bytes = await readWhole(box, path);
      return options?.encoding ? bytes.toString(options.encoding) : bytes;
    }),
    writeFile: translated(
      async (
        path: string,
        content: Content,
        options?: { recursive?: boolean; overwrite?: boolean; expectedMtime?: Date },
      ) => {
        await guard(path, options);
        if (options?.recursive === false) await fs.stat(posix.dirname(path));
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
      await guard(to, options).then(() => makeParent(to));
      await runTool(box, "cp", options?.recursive ? "-RT" : "-T", "--", from, to);
    }),
    moveFile: translated(async (from: string, to: string, options?: { overwrite?: boolean }) => {
      await guard(to, options).then(() => makeParent(to));
      await runTool(box, "mv", "-T", "--", from, to);
    }),
    mkdir: translated((path: string, options?: { recursive?: boolean }) =>
      fs.mkdir(path, { recursive: options?.recursive ?? true }),
    ),
    rmdir: translated(async (path: string, options?: { recursive?: boolean; force?: boolean }) => {
      if (options?.force && !(await unlessMissing(fs.lstat(path)))) return;
      if ((await fs.readdir(path)).length > 0 && !options?.recursive)
        throw new SunabaError("validation", path, { code: "ENOTEMPTY" });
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
      return {
        name: posix.basename(path),
        path,
        type,
        size: stats.size,
        createdAt: stats.mtime,
        modifiedAt: stats.mtime,
      };
    }),
  };
}

/** The options of `new Workspace()`. The file tools and the commands see the same files. */
export function toMastraWorkspace(box: Sandbox) {
  return { sandbox: sandboxOf(box), filesystem: filesystemOf(box) };
}
