// The file operations, each written once in its synchronous form. `fs` and `fs/promises` derive the others.

const errors = require("internal/errors");
const constants = require("internal/fs/constants");

const files = native.bindings.fs;
const { O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND, S_IFDIR } = constants;

const buffers = () => require("buffer").Buffer;
const entries = () => require("internal/fs/entries");
const isUtf8 = (encoding) => encoding === "utf8" || encoding === "utf-8";

function toPath(path, name = "path") {
  let text = path;
  if (path instanceof Uint8Array) text = buffers()._adopt(path).toString();
  else if (typeof path?.href === "string") text = require("url").fileURLToPath(path);
  if (typeof text !== "string") throw errors.invalidType(name, "of type string or an instance of Buffer or URL", path);
  if (text.includes("\0"))
    throw errors.invalidValue(name, text, "must be a string, Uint8Array, or URL without null bytes");
  return text;
}

function toFd(fd) {
  errors.validateInteger(fd, "fd", 0, 2 ** 31 - 1);
  return fd;
}

function optionsOf(options) {
  const all = typeof options === "string" ? { encoding: options } : (options ?? {});
  const { encoding, signal } = all;
  if (encoding && encoding !== "buffer" && !isUtf8(encoding) && !buffers().isEncoding(encoding)) {
    throw errors.invalidValue("encoding", encoding, "is invalid encoding");
  }
  if (signal?.aborted) throw new errors.AbortError(signal);
  return all;
}

function toMode(mode) {
  const number = typeof mode === "string" ? Number.parseInt(mode, 8) : mode;
  errors.validateInteger(number, "mode", 0, 2 ** 32 - 1);
  return number & 0o7777;
}

function toFlags(flags) {
  if (typeof flags === "number") return flags;
  if (flags === "r") return 0;
  if (!/^(r|rs|sr|[wa]x?|x[wa]|as|sa)\+?$/.test(flags)) throw errors.invalidValue("flags", flags);
  const create = flags.includes("w") ? O_CREAT | O_TRUNC : flags.includes("a") ? O_CREAT | O_APPEND : 0;
  return create | (flags.includes("+") ? O_RDWR : create ? O_WRONLY : 0) | (flags.includes("x") ? O_EXCL : 0);
}

const toMilliseconds = (time) => (typeof time === "object" ? time.getTime() : Number(time) * 1000);
const toPosition = (position) => (position === null || position === undefined ? -1 : Number(position));
const toName = (name, encoding) => (encoding === "buffer" ? buffers().from(name) : name);

/** Calls the host with a path or a descriptor, and words its failure as Node would. */
function call(syscall, operation, target, ...args) {
  try {
    return operation(target, ...args);
  } catch (code) {
    throw errors.systemError(code, syscall, typeof target === "string" ? target : undefined);
  }
}

function callWithTwo(syscall, operation, from, to) {
  try {
    return operation(from, to);
  } catch (code) {
    throw errors.systemError(code, syscall, from, to);
  }
}

const open = (path, flags, mode) =>
  call("open", files.open, toPath(path), toFlags(flags ?? "r"), toMode(mode ?? 0o666));

/** The host changes modes and times by path only, so the path of each descriptor that a script opens is kept. */
const openedPaths = new Map();

function pathOf(fd, syscall) {
  if (!openedPaths.has(toFd(fd))) throw errors.systemError("EBADF", syscall);
  return openedPaths.get(fd);
}

/** Runs `use` with a descriptor: the one given, or one opened for the purpose. */
function withFile(file, flags, mode, use) {
  const given = typeof file === "number" ? file : typeof file?.fd === "number" ? file.fd : undefined;
  if (given !== undefined) return use(toFd(given));
  const fd = open(file, flags, mode);
  try {
    return use(fd);
  } finally {
    files.close(fd);
  }
}

function stat(syscall, target, follow, options) {
  let fields;
  try {
    fields = files.stat(target, follow);
  } catch (code) {
    if (options?.throwIfNoEntry === false && (code === "ENOENT" || code === "ENOTDIR")) return undefined;
    throw errors.systemError(code, syscall, typeof target === "string" ? target : undefined);
  }
  return new (entries().Stats)(fields, options?.bigint);
}

function writeWhole(file, data, options, defaultFlag) {
  const { encoding, flag, mode } = optionsOf(options);
  const chunk = typeof data === "string" && (!encoding || isUtf8(encoding)) ? data : buffers()._coerce(data, encoding);
  withFile(file, flag ?? defaultFlag, mode, (fd) => call("write", files.write, fd, chunk, -1));
}

function range(view, offset, length) {
  if (!ArrayBuffer.isView(view))
    throw errors.invalidType("buffer", "an instance of Buffer, TypedArray, or DataView", view);
  const start = offset ?? 0;
  const count = length ?? view.byteLength - start;
  errors.validateInteger(start, "offset", 0, view.byteLength);
  if (count < 0 || count > view.byteLength - start)
    throw errors.outOfRange("length", `<= ${view.byteLength - start}`, count);
  return new Uint8Array(view.buffer, view.byteOffset + start, count);
}

/** `offset, length, position`, which may also be given as one object. */
const placement = (args) =>
  typeof args[0] === "object" && args[0] !== null ? [args[0].offset, args[0].length, args[0].position] : args;

/** The arguments of an asynchronous `read`, which may leave the buffer out or put it among the options. */
const readArguments = (args) =>
  ArrayBuffer.isView(args[0]) ? args : [args[0]?.buffer ?? buffers().alloc(16_384), args[0]];

function vectored(transfer, fd, views, position) {
  let total = 0;
  for (const view of views)
    total += transfer(fd, view, 0, view.byteLength, typeof position === "number" ? position + total : null);
  return total;
}

/** Returns the first directory that had to be made. */
function mkdirAll(path, mode) {
  if (files.kind(path) === "directory") return undefined;
  const parent = require("path").dirname(path);
  const first = parent !== path && files.kind(parent) === undefined ? mkdirAll(parent, mode) : undefined;
  if (files.kind(path) !== "directory") files.mkdir(path, mode);
  return first ?? path;
}

function changeOwner(syscall, target, uid, gid) {
  const current = stat(syscall, target, true);
  if ((uid !== -1 && uid !== current.uid) || (gid !== -1 && gid !== current.gid))
    throw errors.systemError("EPERM", syscall, target);
}

const sync = {
  open(path, flags, mode) {
    const fd = open(path, flags, mode);
    openedPaths.set(fd, require("path").resolve(toPath(path)));
    return fd;
  },
  close(fd) {
    call("close", files.close, toFd(fd));
    openedPaths.delete(fd);
  },
  stat: (path, options) => stat("stat", toPath(path), true, options),
  lstat: (path, options) => stat("lstat", toPath(path), false, options),
  fstat: (fd, options) => stat("fstat", toFd(fd), true, options),
  access: (path, mode) => call("access", files.access, toPath(path), mode ?? 0),

  readFile(file, options) {
    const { encoding, flag } = optionsOf(options);
    const data = withFile(file, flag, undefined, (fd) => call("read", files.readFile, fd, isUtf8(encoding)));
    if (typeof data === "string") return data;
    const buffer = buffers()._adopt(data);
    return encoding && encoding !== "buffer" ? buffer.toString(encoding) : buffer;
  },
  writeFile: (file, data, options) => writeWhole(file, data, options, "w"),
  appendFile: (file, data, options) => writeWhole(file, data, options, "a"),

  read(fd, buffer, ...args) {
    const [offset, length, position] = placement(args);
    return call("read", files.read, toFd(fd), range(buffer, offset, length), toPosition(position));
  },
  write(fd, data, ...args) {
    if (typeof data === "string") {
      return call("write", files.write, toFd(fd), args[1] ? buffers().from(data, args[1]) : data, toPosition(args[0]));
    }
    const [offset, length, position] = placement(args);
    return call("write", files.write, toFd(fd), range(data, offset, length), toPosition(position));
  },
  readv: (fd, views, position) => vectored(sync.read, fd, views, position),
  writev: (fd, views, position) => vectored(sync.write, fd, views, position),

  readdir(path, options) {
    const { encoding, withFileTypes, recursive } = optionsOf(options);
    const root = toPath(path);
    const found = [];
    const pending = [""];
    for (const relative of pending) {
      const directory = relative === "" ? root : require("path").join(root, relative);
      for (const [name, type] of call("scandir", files.readdir, directory)) {
        const below = relative === "" ? name : `${relative}/${name}`;
        found.push(
          withFileTypes ? new (entries().Dirent)(toName(name, encoding), type, directory) : toName(below, encoding),
        );
        if (recursive && type === S_IFDIR) pending.push(below);
      }
    }
    return found;
  },
  opendir: (path, options) =>
    new (entries().Dir)(toPath(path), sync.readdir(path, { ...options, withFileTypes: true })),

  mkdir(path, options) {
    const { recursive, mode = 0o777 } = typeof options === "object" ? (options ?? {}) : { mode: options };
    return call("mkdir", recursive ? mkdirAll : files.mkdir, toPath(path), toMode(mode));
  },
  mkdtemp(prefix) {
    const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    const pick = () => alphabet[Math.floor(Math.random() * alphabet.length)];
    for (;;) {
      const path = toPath(prefix, "prefix") + Array.from({ length: 6 }, pick).join("");
      if (files.kind(path) !== undefined) continue;
      call("mkdtemp", files.mkdir, path, 0o700);
      return path;
    }
  },
  rmdir: (path, options) => call("rmdir", options?.recursive ? files.removeAll : files.rmdir, toPath(path)),
  unlink: (path) => call("unlink", files.unlink, toPath(path)),
  rm(target, { recursive, force } = {}) {
    const path = toPath(target);
    const found = stat("lstat", path, false, { throwIfNoEntry: !force });
    if (found === undefined) return undefined;
    if (!found.isDirectory()) return sync.unlink(path);
    if (recursive) return sync.rmdir(path, { recursive });
    const message = `Path is a directory: rm returned EISDIR (is a directory) ${path}`;
    throw errors.coded(Error, "ERR_FS_EISDIR", message, { errno: 21, syscall: "rm", path });
  },

  rename: (from, to) => callWithTwo("rename", files.rename, toPath(from, "oldPath"), toPath(to, "newPath")),
  link: (from, to) => callWithTwo("link", files.link, toPath(from, "existingPath"), toPath(to, "newPath")),
  symlink: (target, path) => callWithTwo("symlink", files.symlink, toPath(target, "target"), toPath(path)),
  readlink: (path, options) => toName(call("readlink", files.readlink, toPath(path)), optionsOf(options).encoding),
  realpath: (path, options) =>
    toName(call("lstat", files.realpath, require("path").resolve(toPath(path))), optionsOf(options).encoding),
  copyFile(source, destination, mode = 0) {
    const copy = (from, to) => files.copy(from, to, (mode & constants.COPYFILE_EXCL) !== 0);
    callWithTwo("copyfile", copy, toPath(source, "src"), toPath(destination, "dest"));
  },
  cp: (from, to, options) => require("internal/fs/copy").copy(toPath(from, "src"), toPath(to, "dest"), options),

  truncate: (path, length) => withFile(path, "r+", undefined, (fd) => sync.ftruncate(fd, length)),
  ftruncate: (fd, length = 0) => call("ftruncate", files.truncate, toFd(fd), Math.max(0, length)),
  chmod: (path, mode) => call("chmod", files.chmod, toPath(path), toMode(mode)),
  fchmod: (fd, mode) => call("fchmod", files.chmod, pathOf(fd, "fchmod"), toMode(mode)),
  chown: (path, uid, gid) => changeOwner("chown", toPath(path), uid, gid),
  fchown: (fd, uid, gid) => changeOwner("fchown", toFd(fd), uid, gid),
  utimes: (path, atime, mtime) =>
    call("utime", files.setTimes, toPath(path), toMilliseconds(atime), toMilliseconds(mtime)),
  futimes: (fd, atime, mtime) =>
    call("futime", files.setTimes, pathOf(fd, "futime"), toMilliseconds(atime), toMilliseconds(mtime)),
  fsync: (fd) => call("fsync", files.sync, toFd(fd)),
  fdatasync: (fd) => call("fdatasync", files.sync, toFd(fd)),
};

function exists(path) {
  try {
    return files.kind(toPath(path)) !== undefined;
  } catch {
    return false;
  }
}

module.exports = { exists, optionsOf, readArguments, sync, toPath };
