// just-bash's `IFileSystem`, over a sandbox. It runs no program, so it works whichever of them exist.
import { posix } from "node:path";
import { fileError } from "../../errors";
import { toText } from "../../text";
import type { FileKind, SandboxFs, Stats } from "../../types";
import { codeOf, exists, unlessMissing, unsupported } from "../shared";
import type { LazyFiles } from "./lazy";
import type { FileContent } from "./types";

type Encoding = BufferEncoding | { encoding?: BufferEncoding | null };

function encodingOf(given?: Encoding): BufferEncoding {
  return (typeof given === "string" ? given : given?.encoding) ?? "utf8";
}

/** just-bash reads a relative path from the root, not from the working directory. */
function rooted(path: string): string {
  return posix.resolve("/", path);
}

function kindOf(entry: FileKind) {
  return { isFile: entry.isFile(), isDirectory: entry.isDirectory(), isSymbolicLink: entry.isSymbolicLink() };
}

function statOf(stats: Stats) {
  return { ...kindOf(stats), mode: stats.mode & 0o7777, size: stats.size, mtime: stats.mtime };
}

function makeParent(fs: SandboxFs, path: string): Promise<void> {
  return fs.mkdir(posix.dirname(path), { recursive: true });
}

/** Merges folders, copies links as links, and keeps the mode and time of a file. */
async function copy(fs: SandboxFs, from: string, to: string): Promise<void> {
  const stats = await fs.lstat(from);
  if (stats.isDirectory()) {
    await fs.mkdir(to, { recursive: true });
    for (const name of await fs.readdir(from)) await copy(fs, `${from}/${name}`, `${to}/${name}`);
  } else if (stats.isSymbolicLink()) {
    await fs.rm(to, { force: true });
    await fs.symlink(await fs.readlink(from), to);
  } else {
    const data = await fs.readFile(from);
    if ((await unlessMissing(fs.lstat(to)))?.isSymbolicLink()) await fs.rm(to);
    await fs.writeFile(to, data);
    await fs.utimes(to, stats.mtime, stats.mtime);
    await fs.chmod(to, stats.mode);
  }
}

/** As `rename`, but it merges a folder into one that exists, and crosses mounts. */
async function move(fs: SandboxFs, from: string, to: string): Promise<void> {
  try {
    return await fs.rename(from, to);
  } catch (error) {
    const code = codeOf(error);
    if (code === "EXDEV") return copy(fs, from, to).then(() => fs.rm(from, { recursive: true }));
    if (code !== "ENOTEMPTY") throw error;
  }
  // After a move into its own parent, an entry of the folder's own name takes the folder's place, and so goes last.
  const names = await fs.readdir(from);
  const leadsBack = (name: string): boolean => `${from}/`.startsWith(posix.join(to, name, "/"));
  for (const name of [...names.filter((name) => !leadsBack(name)), ...names.filter(leadsBack)]) {
    await move(fs, `${from}/${name}`, posix.join(to, name));
  }
  if ((await unlessMissing(fs.readdir(from)))?.length === 0) await fs.rm(from, { recursive: true });
}

/** `open` gives the files of the sandbox, once it is there. */
export function bashFs(open: () => Promise<LazyFiles>) {
  /** Makes a method whose first argument is a path. */
  function at<Args extends unknown[], T>(act: (lazy: LazyFiles, path: string, ...args: Args) => Promise<T>) {
    return async (path: string, ...args: Args): Promise<T> => act(await open(), rooted(path), ...args);
  }

  /** As `at`, for one that needs the file's contents or changes what they come with. */
  function loaded<Args extends unknown[], T>(act: (fs: SandboxFs, path: string, ...args: Args) => Promise<T>) {
    return at(async (lazy, path, ...args: Args) => lazy.load(path).then(() => act(lazy.box.fs, path, ...args)));
  }

  /** Runs a copy or a move, unless its two ends are the same. */
  async function relocate(lazy: LazyFiles, call: "cp" | "mv", from: string, to: string, recursive = true) {
    const { fs } = lazy.box;
    await lazy.loadBelow(from);
    const isDirectory = (await fs.lstat(from)).isDirectory();
    if (isDirectory && !recursive) throw fileError("EISDIR", `is a directory, ${call} '${from}'`);
    if (from === to) return;
    const refuseInside = (inner: string, outer: string): void => {
      if (!isDirectory || !`${inner}/`.startsWith(posix.join(outer, "/"))) return;
      throw fileError("EINVAL", `cannot put '${from}' into itself, ${call} '${to}'`);
    };
    refuseInside(to, from);
    await makeParent(fs, to);
    const act = () => (call === "cp" ? copy : move)(fs, from, to);
    if (!isDirectory) return lazy.overrule(to, false, act);
    // A link may lead back inside, where the copy would never end.
    const realTo = (await unlessMissing(fs.realpath(to))) ?? (await fs.realpath(posix.dirname(to)));
    refuseInside(realTo, await fs.realpath(from));
    await lazy.loadBelow(to).then(act);
  }

  const readdirWithFileTypes = at(async (lazy, path) => {
    await lazy.load(path);
    const stored = await lazy.box.fs.readdir(path, { withFileTypes: true });
    const entries = new Map(stored.map((entry) => [entry.name, kindOf(entry)]));
    for (const name of await lazy.namesIn(path)) {
      entries.set(name, { isFile: true, isDirectory: false, isSymbolicLink: false });
    }
    return [...entries].map(([name, kind]) => ({ name, ...kind })).sort((a, b) => (a.name < b.name ? -1 : 1));
  });

  return {
    readFile: loaded((fs, path, encoding?: Encoding) => fs.readFile(path, encodingOf(encoding))),
    readFileBytes: loaded(async (fs, path) => toText(await fs.readFile(path), "latin1")),
    readFileBuffer: loaded((fs, path): Promise<Uint8Array> => fs.readFile(path)),
    writeFile: at(async (lazy, path, content: FileContent, encoding?: Encoding) => {
      await makeParent(lazy.box.fs, path);
      await lazy.overrule(path, true, () => lazy.box.fs.writeFile(path, content, encodingOf(encoding)));
    }),
    appendFile: loaded((fs, path, content: FileContent, encoding?: Encoding) =>
      makeParent(fs, path).then(() => fs.appendFile(path, content, encodingOf(encoding))),
    ),
    createExclusive: loaded((fs, path, { mode, directory }: { mode: number; directory?: boolean }) =>
      directory ? fs.mkdir(path, { mode }) : fs.writeFile(path, "", { flag: "wx", mode }),
    ),
    exists: at(async (lazy, path) => {
      try {
        return (await exists(lazy.box, path)) || (await lazy.find(path)) !== undefined;
      } catch (error) {
        if (codeOf(error) === "ELOOP" || codeOf(error) === "EINVAL") return false;
        throw error;
      }
    }),
    stat: loaded(async (fs, path) => statOf(await fs.stat(path))),
    lstat: loaded(async (fs, path) => statOf(await fs.lstat(path))),
    mkdir: loaded((fs, path, options?: { recursive?: boolean }) => fs.mkdir(path, options)),
    readdir: async (path: string) => (await readdirWithFileTypes(path)).map(({ name }) => name),
    readdirWithFileTypes,
    rm: at(async (lazy, path, options?: { recursive?: boolean; force?: boolean }) => {
      const { fs } = lazy.box;
      // just-bash removes an empty folder without `recursive`.
      const isDirectory = (await unlessMissing(fs.lstat(path)))?.isDirectory() ?? false;
      if (isDirectory && !options?.recursive && (await readdirWithFileTypes(path)).length > 0) {
        throw fileError("ENOTEMPTY", `directory not empty, rm '${path}'`);
      }
      const force = options?.force || (await lazy.find(path, false)) !== undefined;
      await lazy.overrule(path, false, () => fs.rm(path, { recursive: isDirectory, force }));
    }),
    cp: at((lazy, from, to: string, options?: { recursive?: boolean }) =>
      relocate(lazy, "cp", from, rooted(to), options?.recursive ?? false),
    ),
    mv: at((lazy, from, to: string) => relocate(lazy, "mv", from, rooted(to))),
    link: at(async (lazy, from, to: string) => {
      await Promise.all([lazy.load(from), lazy.load(rooted(to)), makeParent(lazy.box.fs, rooted(to))]);
      await lazy.box.fs.link(from, rooted(to));
    }),
    symlink: (target: string, path: string): Promise<void> =>
      loaded((fs, link) => makeParent(fs, link).then(() => fs.symlink(target, link)))(path),
    readlink: at((lazy, path) => lazy.box.fs.readlink(path)),
    chmod: loaded((fs, path, mode: number) => fs.chmod(path, mode)),
    realpath: at(async (lazy, path) => (await lazy.find(path)) ?? lazy.box.fs.realpath(path)),
    utimes: loaded((fs, path, accessed: Date, modified: Date) => fs.utimes(path, accessed, modified)),
    resolvePath: (base: string, path: string): string => posix.resolve(base, path),
    getAllPaths(): never {
      throw unsupported("fs.getAllPaths()", 'It cannot be synchronous here: use await bash.exec("find /").');
    },
  };
}

export type BashFs = ReturnType<typeof bashFs>;
