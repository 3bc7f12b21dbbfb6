// just-bash's `IFileSystem`, over a sandbox.
import { posix } from "node:path";
import type { Sandbox, Stats } from "../../types";
import { exists, runTool, unsupported } from "../shared";
import type { FileContent } from "./types";

type Encoding = BufferEncoding | { encoding?: BufferEncoding | null };

function encodingOf(given?: Encoding): BufferEncoding {
  return (typeof given === "string" ? given : given?.encoding) ?? "utf8";
}

/** just-bash reads a relative path from the root, not from the working directory. */
function rooted(path: string): string {
  return path.startsWith("/") ? path : `/${path}`;
}

function kindOf(entry: Pick<Stats, "isFile" | "isDirectory" | "isSymbolicLink">) {
  return { isFile: entry.isFile(), isDirectory: entry.isDirectory(), isSymbolicLink: entry.isSymbolicLink() };
}

function statOf(stats: Stats) {
  return { ...kindOf(stats), mode: stats.mode & 0o7777, size: stats.size, mtime: stats.mtime };
}

/** `open` gives the sandbox, once the lazy files at or below a path are in it. */
export function bashFs(open: (path: string) => Promise<Sandbox>) {
  const withParent = async (path: string): Promise<Sandbox> => {
    const box = await open(path);
    await box.fs.mkdir(posix.dirname(rooted(path)), { recursive: true });
    return box;
  };
  const onBoth = async (from: string, to: string, ...command: string[]): Promise<void> => {
    await open(from);
    await runTool(await withParent(to), ...command, "--", rooted(from), rooted(to));
  };
  const bytes = async (path: string): Promise<Buffer> => (await open(path)).fs.readFile(rooted(path));
  return {
    readFile: async (path: string, encoding?: Encoding) => (await bytes(path)).toString(encodingOf(encoding)),
    readFileBytes: async (path: string) => (await bytes(path)).toString("latin1"),
    readFileBuffer: (path: string): Promise<Uint8Array> => bytes(path),
    writeFile: async (path: string, content: FileContent, encoding?: Encoding) =>
      (await withParent(path)).fs.writeFile(rooted(path), content, encodingOf(encoding)),
    appendFile: async (path: string, content: FileContent, encoding?: Encoding) =>
      (await withParent(path)).fs.appendFile(rooted(path), content, encodingOf(encoding)),
    exists: async (path: string) => exists(await open(path), rooted(path)),
    stat: async (path: string) => statOf(await (await open(path)).fs.stat(rooted(path))),
    lstat: async (path: string) => statOf(await (await open(path)).fs.lstat(rooted(path))),
    mkdir: async (path: string, options?: { recursive?: boolean }) =>
      (await open(path)).fs.mkdir(rooted(path), options),
    readdir: async (path: string) => (await open(path)).fs.readdir(rooted(path)),
    async readdirWithFileTypes(path: string) {
      const entries = await (await open(path)).fs.readdir(rooted(path), { withFileTypes: true });
      return entries.map((entry) => ({ name: entry.name, ...kindOf(entry) }));
    },
    async rm(path: string, options?: { recursive?: boolean; force?: boolean }): Promise<void> {
      const { fs } = await open(path);
      // just-bash removes an empty folder without `recursive`.
      const isEmpty = (await fs.readdir(rooted(path)).catch(() => undefined))?.length === 0;
      await fs.rm(rooted(path), { ...options, recursive: options?.recursive || isEmpty });
    },
    cp: (from: string, to: string, options?: { recursive?: boolean }) =>
      onBoth(from, to, "cp", options?.recursive ? "-RT" : "-T"),
    mv: (from: string, to: string) => onBoth(from, to, "mv", "-T"),
    link: (from: string, to: string) => onBoth(from, to, "ln", "-T"),
    async symlink(target: string, path: string): Promise<void> {
      await open(posix.resolve("/", path, "..", target));
      await (await withParent(path)).fs.symlink(target, rooted(path));
    },
    readlink: async (path: string) => (await open(path)).fs.readlink(rooted(path)),
    chmod: async (path: string, mode: number) => (await open(path)).fs.chmod(rooted(path), mode),
    realpath: async (path: string) =>
      (await runTool(await open(path), "realpath", "-ez", "--", rooted(path))).slice(0, -1),
    async utimes(path: string, accessed: Date, modified: Date): Promise<void> {
      const box = await open(path);
      await box.fs.stat(rooted(path));
      await runTool(box, "touch", "-ad", accessed.toISOString(), "--", rooted(path));
      await runTool(box, "touch", "-md", modified.toISOString(), "--", rooted(path));
    },
    resolvePath: (base: string, path: string): string => posix.resolve(base, path),
    getAllPaths(): never {
      throw unsupported("fs.getAllPaths()", 'It cannot be synchronous here: use await bash.exec("find /").');
    },
  };
}

export type BashFs = ReturnType<typeof bashFs>;
