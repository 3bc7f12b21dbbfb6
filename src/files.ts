import { posix } from "node:path";
import { isDate } from "node:util/types";
import type { EntryKind, WriteMode } from "../protocol";
import { exactMethods } from "./arguments";
import { eachItem, type Link } from "./bridge";
import * as check from "./check";
import { toBytes, toText } from "./text";
import type { Dirent, SandboxFs, Stats } from "./types";

const TYPE_BITS: Record<EntryKind, number> = { file: 0o100000, directory: 0o040000, symlink: 0o120000, other: 0 };

const encoding: check.Check<BufferEncoding | null> = (value, name) =>
  value === null ? null : check.encoding(value, name);
const mode: check.Check<number> = (value, name) =>
  check.count(typeof value === "string" && /^[0-7]+$/.test(value) ? Number.parseInt(value, 8) : value, name) & 0o7777;
/** As in Node, a number is seconds. Gives milliseconds. */
const time: check.Check<number> = (value, name) => {
  const milliseconds = isDate(value) ? value.getTime() : typeof value === "number" ? value * 1000 : Number.NaN;
  if (Number.isNaN(new Date(milliseconds).getTime()))
    throw check.invalid(`${name} must be a Date or seconds since 1970`);
  return milliseconds;
};
const readOptions = check.options({ encoding });
const writeOptions = check.options({ encoding, mode, flag: check.oneOf("w", "wx", "a") });
const readdirOptions = check.options({ withFileTypes: check.boolean, recursive: check.boolean });
const mkdirOptions = check.options({ recursive: check.boolean, mode });
const rmOptions = check.options({ recursive: check.boolean, force: check.boolean });

/** Node lets a lone string stand for the encoding. */
function withEncoding(options: unknown): unknown {
  return typeof options === "string" ? { encoding: options } : (options ?? undefined);
}

class FileKind {
  readonly #kind: EntryKind;

  constructor(kind: EntryKind) {
    this.#kind = kind;
  }

  isFile(): boolean {
    return this.#kind === "file";
  }

  isDirectory(): boolean {
    return this.#kind === "directory";
  }

  isSymbolicLink(): boolean {
    return this.#kind === "symlink";
  }
}

const pathOf = (path: unknown): string => check.string(path, "the path");

/** Its methods are closures, so that they can be taken out of it as those of `node:fs/promises` can. */
export function createFs(link: Link): SandboxFs {
  async function write(path: unknown, data: unknown, options: unknown, defaultFlag: WriteMode): Promise<void> {
    const { encoding, mode, flag = defaultFlag } = writeOptions(withEncoding(options), "options");
    const bytes = toBytes(check.data(data, "the data"), encoding ?? undefined);
    await link.call("fs.writeFile", { path: pathOf(path), flag, mode }, { bytes });
  }

  async function stat(method: "fs.stat" | "fs.lstat", path: unknown): Promise<Stats> {
    const { kind, size, mode, modifiedMs: mtimeMs } = await link.call(method, { path: pathOf(path) });
    return Object.assign(new FileKind(kind), { size, mode: TYPE_BITS[kind] | mode, mtimeMs, mtime: new Date(mtimeMs) });
  }

  function readdir(path: string, options?: { withFileTypes?: false }): Promise<string[]>;
  function readdir(path: string, options: { withFileTypes: true }): Promise<Dirent[]>;
  async function readdir(path: string, options: unknown): Promise<(string | Dirent)[]> {
    const { withFileTypes, recursive } = readdirOptions(options, "options");
    const found: (string | Dirent)[] = [];
    const directories = [""];
    for (const directory of directories) {
      const parentPath = directory ? posix.join(path, directory) : path;
      await eachItem(await link.call("fs.readdir", { path: pathOf(parentPath) }), ([name, kind]) => {
        const relative = directory ? `${directory}/${name}` : name;
        found.push(withFileTypes ? Object.assign(new FileKind(kind), { name, parentPath }) : relative);
        if (recursive && kind === "directory") directories.push(relative);
      });
    }
    return found;
  }

  function readFile(path: string, options?: { encoding?: null } | null): Promise<Buffer>;
  function readFile(path: string, options: BufferEncoding | { encoding: BufferEncoding }): Promise<string>;
  async function readFile(path: string, options: unknown): Promise<string | Buffer> {
    const { encoding } = readOptions(withEncoding(options), "options");
    const [bytes] = (await link.call("fs.readFile", { path: pathOf(path) })).parts;
    return encoding ? toText(bytes, encoding) : bytes;
  }

  return exactMethods<SandboxFs>({
    readFile,
    readdir,
    writeFile: (path, data, options) => write(path, data, options, "w"),
    appendFile: (path, data, options) => write(path, data, options, "a"),
    stat: (path) => stat("fs.stat", path),
    lstat: (path) => stat("fs.lstat", path),
    async mkdir(path, options) {
      const { recursive, mode } = mkdirOptions(options, "options");
      const isNew = mode !== undefined && !(await stat("fs.stat", path).catch(() => false));
      await link.call("fs.mkdir", { path: pathOf(path), recursive });
      if (isNew) await link.call("fs.chmod", { path, mode: mode & ~0o022 });
    },
    rm: async (path, options) => link.call("fs.rm", { path: pathOf(path), ...rmOptions(options, "options") }),
    rename: async (from, to) => link.call("fs.rename", { from: pathOf(from), to: check.string(to, "the new path") }),
    chmod: async (path, bits) => link.call("fs.chmod", { path: pathOf(path), mode: mode(bits, "the mode") }),
    symlink: async (target, path) =>
      link.call("fs.symlink", { target: check.string(target, "the target"), path: pathOf(path) }),
    link: async (existing, path) =>
      link.call("fs.link", { target: check.string(existing, "the existing path"), path: pathOf(path) }),
    async utimes(path, accessed, modified) {
      const [accessedMs, modifiedMs] = [time(accessed, "the access time"), time(modified, "the modification time")];
      await link.call("fs.utimes", { path: pathOf(path), accessedMs, modifiedMs });
    },
    realpath: async (path) => link.call("fs.realpath", { path: pathOf(path) }),
    readlink: async (path) => link.call("fs.readlink", { path: pathOf(path) }),
  });
}
