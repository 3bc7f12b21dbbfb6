// The file operations, each written once: it checks its arguments and gives a function that does the work. `fs` and
// `fs/promises` derive their three forms from that, so that wrong arguments throw where Node's do.

const errors = require("internal/errors");
const check = require("internal/validate");
const args = require("internal/fs/arguments");
const constants = require("internal/fs/constants");

const { optionsOf, toFd, toMode, toName, toPath } = args;
const files = native.bindings.fs;
const entries = () => require("internal/fs/entries");

/** Calls the host with a path or a descriptor, and words its failure as Node would. */
function call(syscall, operation, target, ...rest) {
  try {
    return operation(target, ...rest);
  } catch (code) {
    throw errors.systemError(code, syscall, typeof target === "string" ? target : undefined);
  }
}

const planned =
  (...request) =>
  () =>
    call(...request);

const plannedWithTwo =
  (syscall, operation, from, to, ...rest) =>
  () => {
    try {
      return operation(from, to, ...rest);
    } catch (code) {
      throw errors.systemError(code, syscall, from, to);
    }
  };

const removing =
  (name) =>
  (path, ...rest) => {
    require.ifLoaded("internal/fs/watch")?.beforeRemoval(path);
    return files[name](path, ...rest);
  };

/** The host changes modes and times by path only, so the path of each descriptor that a script opens is kept. */
const openedPaths = new Map();

const byDescriptor =
  (operation) =>
  (fd, ...rest) => {
    if (!openedPaths.has(fd)) throw "EBADF";
    return operation(openedPaths.get(fd), ...rest);
  };

/** Plans work on a descriptor: the one given, or one opened for the purpose. */
function withFile(file, flags, mode, use) {
  const given = typeof file === "number" && (file | 0) === file ? file : file?.[args.kDescriptor];
  if (given !== undefined) return use.bind(undefined, toFd(given));
  const open = planned("open", files.open, toPath(file), args.toFlags(flags), toMode(mode, 0o666));
  return (mayWait) => {
    const fd = open();
    try {
      return use(fd, mayWait);
    } finally {
      files.close(fd);
    }
  };
}

function stat(syscall, target, follow, options) {
  let fields;
  try {
    fields = files.stat(target, follow);
  } catch (code) {
    if (options?.throwIfNoEntry === false && (code === "ENOENT" || code === "ENOTDIR")) return undefined;
    throw errors.systemError(code, syscall, typeof target === "string" ? target : undefined);
  }
  return entries().statsOf(fields, options?.bigint);
}

const plannedStat =
  (...request) =>
  () =>
    stat(...request);

function writeWhole(file, data, options, defaultFlag) {
  const { encoding, flag, mode, flush } = optionsOf(options);
  check.validateBoolean(flush ?? false, "options.flush");
  const chunk = args.toData(data, encoding);
  return withFile(file, flag || defaultFlag, mode, (fd, mayWait) => {
    call("write", files.write, fd, chunk, -1);
    if (!flush) return undefined;
    return mayWait ? require("util").promisify(require("fs").fsync)(fd) : require("fs").fsyncSync(fd);
  });
}

function vectored(syscall, fd, views, position) {
  const [descriptor, parts, start] = [toFd(fd), args.toViews(views), args.toWritePosition(position)];
  const next = (total, part) =>
    total + call(syscall, files[syscall], descriptor, part, start < 0 ? start : start + total);
  return () => parts.reduce(next, 0);
}

/** Returns the first directory that had to be made. */
function mkdirAll(path, mode) {
  if (files.kind(path) === "directory") return undefined;
  const parent = require("path").dirname(path);
  const first = parent !== path && files.kind(parent) === undefined ? mkdirAll(parent, mode) : undefined;
  if (files.kind(path) !== "directory") files.mkdir(path, mode);
  return first ?? path;
}

function list(root, { encoding, withFileTypes, recursive }, syscall = "scandir") {
  const found = [];
  const pending = [""];
  for (const relative of pending) {
    const directory = relative === "" ? root : require("path").join(root, relative);
    for (const [name, type] of call(syscall, files.readdir, directory)) {
      const below = relative === "" ? name : `${relative}/${name}`;
      found.push(withFileTypes ? entries().direntOf(toName(name, encoding), type, directory) : toName(below, encoding));
      if (recursive && type === constants.S_IFDIR) pending.push(below);
    }
  }
  return found;
}

/** There is one user, so only a change to that user succeeds. */
const changeOwner =
  (syscall, target, follow, [uid, gid]) =>
  () => {
    const current = stat(syscall, target, follow);
    const keeps = (id, now) => id === -1 || id === 2 ** 32 - 1 || id === now;
    if (keeps(uid, current.uid) && keeps(gid, current.gid)) return;
    throw errors.systemError("EPERM", syscall, typeof target === "string" ? target : undefined);
  };

const times = (...both) => both.map((time) => args.toSeconds(time) * 1000);

function removalOptions(options, defaults) {
  const all = { retryDelay: 0, maxRetries: 0, ...args.switchesOf(options, defaults) };
  check.validateInt32(all.retryDelay, "options.retryDelay", 0);
  check.validateUint32(all.maxRetries, "options.maxRetries");
  return all;
}

function toLength(length = 0) {
  check.validateInteger(length, "len");
  return Math.max(0, length);
}

function realpath(syscall, path, options) {
  const { encoding } = optionsOf(options);
  return () => toName(call(syscall, files.realpath, path), encoding);
}

const operations = {
  open(path, flags, mode) {
    const name = toPath(path);
    const open = planned("open", files.open, name, args.toFlags(flags), toMode(mode, 0o666));
    return () => {
      const fd = open();
      openedPaths.set(fd, require("path").resolve(name));
      return fd;
    };
  },
  close(fd) {
    const close = planned("close", files.close, toFd(fd));
    return () => {
      close();
      openedPaths.delete(fd);
    };
  },
  stat: (path, options) => plannedStat("stat", toPath(path), true, options),
  lstat: (path, options) => plannedStat("lstat", toPath(path), false, options),
  fstat: (fd, options) => plannedStat("fstat", toFd(fd), true, options),
  statfs(path, options) {
    const look = planned("statfs", files.stat, toPath(path), true);
    return () => look() && entries().fileSystemStats(options?.bigint);
  },
  access: (path, mode) => planned("access", files.access, toPath(path), args.toBits(mode)),

  readFile(file, options) {
    const { encoding, flag } = optionsOf(options);
    return withFile(file, flag, undefined, (fd) => {
      const data = call("read", files.readFile, fd, args.isUtf8(encoding));
      if (typeof data === "string") return data;
      const buffer = require("buffer").Buffer._adopt(data);
      return encoding && encoding !== "buffer" ? buffer.toString(encoding) : buffer;
    });
  },
  writeFile: (file, data, options) => writeWhole(file, data, options, "w"),
  appendFile: (file, data, options) => writeWhole(file, data, options, "a"),
  read: (fd, buffer, ...rest) => planned("read", files.read, toFd(fd), ...args.readRange(buffer, rest)),
  write: (fd, data, ...rest) => planned("write", files.write, toFd(fd), ...args.writeRange(data, rest)),
  readv: (fd, views, position) => vectored("read", fd, views, position),
  writev: (fd, views, position) => vectored("write", fd, views, position),

  readdir(path, options) {
    const [all, root] = [optionsOf(options), toPath(path)];
    check.validateBoolean(all.recursive ?? false, "options.recursive");
    return () => list(root, all);
  },
  opendir(path, options) {
    const [root, { encoding, recursive, bufferSize = 32 }] = [toPath(path), optionsOf(options)];
    check.validateUint32(bufferSize, "options.bufferSize", 1);
    return () => new (entries().Dir)(list(root, { encoding, recursive, withFileTypes: true }, "opendir"), root);
  },
  mkdir(path, options) {
    const { recursive = false, mode } = check.isObject(options)
      ? options
      : { mode: options === true ? undefined : options };
    const name = toPath(path);
    check.validateBoolean(recursive, "options.recursive");
    return planned("mkdir", recursive ? mkdirAll : files.mkdir, name, toMode(mode, 0o777));
  },
  mkdtemp(prefix, options) {
    const [{ encoding }, start] = [optionsOf(options), toPath(prefix, "prefix")];
    const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    const pick = () => alphabet[Math.floor(Math.random() * alphabet.length)];
    return () => {
      for (;;) {
        const path = start + Array.from({ length: 6 }, pick).join("");
        if (files.kind(path) !== undefined) continue;
        call("mkdtemp", files.mkdir, path, 0o700);
        return toName(path, encoding);
      }
    };
  },
  rmdir(path, options) {
    const [name, { recursive }] = [toPath(path), removalOptions(options, { recursive: false })];
    return () =>
      call(
        "rmdir",
        recursive && stat("lstat", name, false).isDirectory() ? removing("removeAll") : removing("rmdir"),
        name,
      );
  },
  unlink: (path) => planned("unlink", removing("unlink"), toPath(path)),
  rm(target, options) {
    const [path, { recursive, force }] = [toPath(target), removalOptions(options, { recursive: false, force: false })];
    return () => {
      const found = stat("lstat", path, false, { throwIfNoEntry: !force });
      if (found === undefined) return undefined;
      if (!found.isDirectory()) return call("unlink", removing("unlink"), path);
      if (recursive) return call("rmdir", removing("removeAll"), path);
      const message = `Path is a directory: rm returned EISDIR (is a directory) ${path}`;
      throw errors.coded(Error, "ERR_FS_EISDIR", message, { name: "SystemError", errno: 21, syscall: "rm", path });
    };
  },

  rename: (from, to) => plannedWithTwo("rename", removing("rename"), toPath(from, "oldPath"), toPath(to, "newPath")),
  link: (from, to) => plannedWithTwo("link", files.link, toPath(from, "existingPath"), toPath(to, "newPath")),
  symlink(target, path, type) {
    const link = plannedWithTwo("symlink", files.symlink, toPath(target, "target"), toPath(path));
    if (typeof type !== "string" || ["dir", "file", "junction"].includes(type)) return link;
    throw errors.coded(
      Error,
      "ERR_FS_INVALID_SYMLINK_TYPE",
      `Symlink type must be one of "dir", "file", or "junction". Received "${type}"`,
    );
  },
  readlink(path, options) {
    const [{ encoding }, name] = [optionsOf(options), toPath(path, "oldPath")];
    return () => toName(call("readlink", files.readlink, name), encoding);
  },
  realpath: (path, options) => realpath("lstat", require("path").resolve(toPath(path)), options),
  realpathNative: (path, options) => realpath("realpath", toPath(path), options),
  copyFile: (from, to, mode) =>
    plannedWithTwo(
      "copyfile",
      files.copy,
      toPath(from, "src"),
      toPath(to, "dest"),
      (args.toBits(mode) & constants.COPYFILE_EXCL) !== 0,
    ),
  cp: (from, to, options) => require("internal/fs/copy").plan(toPath(from, "src"), toPath(to, "dest"), options),

  truncate(path, length) {
    const size = toLength(length);
    return withFile(path, "r+", undefined, (fd) => call("ftruncate", files.truncate, fd, size));
  },
  ftruncate(fd, length) {
    const size = toLength(length);
    return planned("ftruncate", files.truncate, toFd(fd), size);
  },
  chmod: (path, mode) => planned("chmod", files.chmod, toPath(path), toMode(mode)),
  fchmod: (fd, mode) => planned("fchmod", byDescriptor(files.chmod), toFd(fd), toMode(mode)),
  chown: (path, uid, gid) => changeOwner("chown", toPath(path), true, args.toOwner(uid, gid)),
  lchown: (path, uid, gid) => changeOwner("lchown", toPath(path), false, args.toOwner(uid, gid)),
  fchown: (fd, uid, gid) => changeOwner("fchown", toFd(fd), true, args.toOwner(uid, gid)),
  utimes: (path, atime, mtime) => planned("utime", files.setTimes, toPath(path), ...times(atime, mtime)),
  lutimes: (path, atime, mtime) => planned("lutime", files.setLinkTimes, toPath(path), ...times(atime, mtime)),
  futimes: (fd, atime, mtime) =>
    planned(
      "futime",
      byDescriptor(files.setTimes),
      toFd(fd),
      args.toSeconds(atime, "atime") * 1000,
      args.toSeconds(mtime, "mtime") * 1000,
    ),
  fsync: (fd) => planned("fsync", files.sync, toFd(fd)),
  fdatasync: (fd) => planned("fdatasync", files.sync, toFd(fd)),
};

function exists(path) {
  try {
    return files.kind(toPath(path)) !== undefined;
  } catch {
    return false;
  }
}

/**
 * Does the work at once, and calls `done(error, result)` in a later turn of the loop. Work that has a signal waits for
 * that turn, so that it can still be called off.
 */
function perform(work, signal, done) {
  const loop = require("internal/loop");
  if (signal?.aborted) return loop.nextTick(done, new errors.AbortError(signal));
  if (signal)
    return loop.defer(() => (signal.aborted ? done(new errors.AbortError(signal)) : perform(work, undefined, done)));
  try {
    const result = work(true);
    if (result instanceof Promise)
      result.then(
        () => loop.defer(done, null),
        (error) => loop.defer(done, error),
      );
    else loop.defer(done, null, result);
  } catch (error) {
    // Node makes these outside the script's stack, and prints them without one.
    if (error?.syscall !== undefined) error.stack = `${error}`;
    loop.defer(done, error);
  }
}

/** The signal among the arguments of an operation that takes one. */
const signalOf = (name, given) => given[{ readFile: 1, writeFile: 2, appendFile: 2 }[name]]?.signal;

module.exports = { exists, operations, perform, signalOf };
