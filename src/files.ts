import { posix } from "node:path";
import { isDate } from "node:util/types";
import { exactMethods } from "./arguments";
import type { Link } from "./bridge";
import * as check from "./check";
import { toBytes, toText } from "./text";
import type { Dirent, SandboxFs, Stats } from "./types";

type Kind = "file" | "directory" | "symlink" | "other";

const TYPE_BITS: Record<Kind, number> = { file: 0o100000, directory: 0o040000, symlink: 0o120000, other: 0 };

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
  readonly #kind: Kind;

  constructor(kind: Kind) {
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

/** Its methods are closures, so that they can be taken out of it as those of `node:fs/promises` can. */
export function createFs(link: Link): SandboxFs {
  const call = async <T = void>(method: string, path: unknown, params?: object, bytes?: Uint8Array) =>
    link.request<T>(`fs.${method}`, { path: check.string(path, "the path"), ...params }, { bytes });

  async function write(path: unknown, data: unknown, options: unknown, defaultFlag: string): Promise<void> {
    const { encoding, mode, flag = defaultFlag } = writeOptions(withEncoding(options), "options");
    await call("writeFile", path, { flag, mode }, toBytes(check.data(data, "the data"), encoding ?? undefined));
  }

  async function stat(method: string, path: unknown): Promise<Stats> {
    const { kind, size, mode, mtimeMs } = (await call<Stats & { kind: Kind }>(method, path)).value;
    return Object.assign(new FileKind(kind), { size, mode: TYPE_BITS[kind] | mode, mtimeMs, mtime: new Date(mtimeMs) });
  }

  async function readdir(path: string, options: unknown): Promise<(string | Dirent)[]> {
    const { withFileTypes, recursive } = readdirOptions(options, "options");
    const found: (string | Dirent)[] = [];
    const directories = [""];
    for (const directory of directories) {
      const parentPath = directory ? posix.join(path, directory) : path;
      await link.list<[string, Kind]>("fs.readdir", { path: check.string(parentPath, "the path") }, ([name, kind]) => {
        const relative = directory ? `${directory}/${name}` : name;
        found.push(withFileTypes ? Object.assign(new FileKind(kind), { name, parentPath }) : relative);
        if (recursive && kind === "directory") directories.push(relative);
      });
    }
    return found;
  }

  async function readFile(path: string, options: unknown): Promise<string | Buffer> {
    const { encoding } = readOptions(withEncoding(options), "options");
    const bytes = (await call("readFile", path)).parts[0] as Buffer;
    return encoding ? toText(bytes, encoding) : bytes;
  }

  return exactMethods<SandboxFs>({
    readFile: readFile as SandboxFs["readFile"],
    readdir: readdir as SandboxFs["readdir"],
    writeFile: (path, data, options) => write(path, data, options, "w"),
    appendFile: (path, data, options) => write(path, data, options, "a"),
    stat: (path) => stat("stat", path),
    lstat: (path) => stat("lstat", path),
    async mkdir(path, options) {
      const { recursive, mode } = mkdirOptions(options, "options");
      const isNew = mode !== undefined && !(await stat("stat", path).catch(() => false));
      await call("mkdir", path, { recursive });
      if (isNew) await call("chmod", path, { mode: mode & ~0o022 });
    },
    async rm(path, options) {
      await call("rm", path, rmOptions(options, "options"));
    },
    async rename(from, to) {
      await call("rename", from, { other: check.string(to, "the new path") });
    },
    async chmod(path, bits) {
      await call("chmod", path, { mode: mode(bits, "the mode") });
    },
    async symlink(target, path) {
      await call("symlink", path, { other: check.string(target, "the target") });
    },
    async link(existing, path) {
      await call("link", path, { other: check.string(existing, "the existing path") });
    },
    async utimes(path, accessed, modified) {
      await call("utimes", path, {
        times: [time(accessed, "the access time"), time(modified, "the modification time")],
      });
    },
    realpath: async (path) => (await call<string>("realpath", path)).value,
    readlink: async (path) => (await call<string>("readlink", path)).value,
  });
}
