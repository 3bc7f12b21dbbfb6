// What `stat`, `readdir` and `opendir` return.

const loop = require("internal/loop");
const { coded, validateFunction } = require("internal/errors");
const constants = require("internal/fs/constants");

/** In the order of libuv's numbers for them, from 1. */
const TYPES = [
  ["File", "REG"],
  ["Directory", "DIR"],
  ["SymbolicLink", "LNK"],
  ["FIFO", "IFO"],
  ["Socket", "SOCK"],
  ["CharacterDevice", "CHR"],
  ["BlockDevice", "BLK"],
].map(([name, short]) => [name, constants[`S_IF${short}`]]);
const TIMES = ["atime", "mtime", "ctime", "birthtime"];
const BLOCK = 4096;
const kType = Symbol("type");

// Not a class: packages that mock the file system call it as a function.
function Stats(dev, mode, nlink, uid, gid, rdev, blksize, ino, size, blocks, atimeMs, mtimeMs, ctimeMs, birthtimeMs) {
  Object.assign(this, {
    dev,
    mode,
    nlink,
    uid,
    gid,
    rdev,
    blksize,
    ino,
    size,
    blocks,
    atimeMs,
    mtimeMs,
    ctimeMs,
    birthtimeMs,
  });
  for (const name of TIMES) this[name] = new Date(Math.round(this[`${name}Ms`]));
}

class BigIntStats {
  constructor(stats) {
    for (const [key, value] of Object.entries(stats))
      if (typeof value === "number") this[key] = BigInt(Math.floor(value));
    for (const name of TIMES)
      this[`${name}Ns`] = this[`${name}Ms`] * 1_000_000n + BigInt(Math.floor((stats[`${name}Ms`] % 1) * 1e6));
    for (const name of TIMES) this[name] = new Date(Number(this[`${name}Ms`]));
  }
}

/** From the host's fields. Without them, all is 0, as `watchFile` reports a file that is not there. */
function statsOf(fields, bigint) {
  const [dev, ino, mode, nlink, uid, size, blocks, ...times] = fields ?? new Array(11).fill(0);
  const stats = new Stats(dev, mode, nlink, uid, uid, 0, fields ? BLOCK : 0, ino, size, blocks, ...times);
  return bigint ? new BigIntStats(stats) : stats;
}

class StatFs {}

/** Files share the sandbox's memory, so that is the room that is reported. */
function fileSystemStats(bigint) {
  const os = require("os");
  const [blocks, free] = [os.totalmem(), os.freemem()].map((bytes) => Math.floor(bytes / BLOCK));
  const fields = Object.entries({
    type: 0x01021994,
    bsize: BLOCK,
    blocks,
    bfree: free,
    bavail: free,
    files: blocks,
    ffree: free,
  });
  return Object.assign(
    new StatFs(),
    Object.fromEntries(fields.map(([key, value]) => [key, bigint ? BigInt(value) : value])),
  );
}

class Dirent {
  constructor(name, type, parentPath) {
    this.name = name;
    this.parentPath = parentPath;
    this.path = parentPath;
    this[kType] = type;
  }
}

const direntOf = (name, typeBits, parentPath) =>
  new Dirent(name, TYPES.findIndex(([, bits]) => bits === typeBits) + 1, parentPath);

TYPES.forEach(([name, bits], i) => {
  for (const { prototype } of [Stats, BigIntStats]) {
    prototype[`is${name}`] = function () {
      return (Number(this.mode) & constants.S_IFMT) === bits;
    };
  }
  Dirent.prototype[`is${name}`] = function () {
    return this[kType] === i + 1;
  };
});

class Dir {
  #entries;
  #path;
  #pending = 0;

  constructor(entries, path) {
    if (entries === undefined) throw require("internal/errors").missingArguments("handle");
    this.#entries = entries.values();
    this.#path = path;
  }

  get path() {
    if (!(#path in this)) throw require("internal/errors").invalidThis("Dir");
    return this.#path;
  }

  #checkOpen() {
    if (this.#entries === undefined) throw coded(Error, "ERR_DIR_CLOSED", "Directory handle was closed");
  }

  #next = () => this.#entries.next().value ?? null;
  #close = () => {
    this.#entries = undefined;
  };

  #now(work) {
    this.#checkOpen();
    if (this.#pending === 0) return work();
    const message = "Cannot do synchronous work on directory handle with concurrent asynchronous operations";
    throw coded(Error, "ERR_DIR_CONCURRENT_OPERATION", message);
  }

  #later(work, callback) {
    if (callback === undefined) return require("util").promisify((done) => this.#later(work, done))();
    validateFunction(callback, "callback");
    try {
      this.#checkOpen();
    } catch (error) {
      return loop.nextTick(callback, error);
    }
    const result = work();
    this.#pending++;
    loop.defer(() => {
      this.#pending--;
      callback(null, result);
    });
  }

  readSync() {
    return this.#now(this.#next);
  }

  closeSync() {
    this.#now(this.#close);
  }

  read(callback) {
    return this.#later(this.#next, callback);
  }

  close(callback) {
    return this.#later(this.#close, callback);
  }

  async *entries() {
    try {
      for (let entry = await this.read(); entry !== null; entry = await this.read()) yield entry;
    } finally {
      await this.close();
    }
  }

  [Symbol.asyncIterator]() {
    return this.entries();
  }
}

module.exports = { Dir, Dirent, Stats, direntOf, fileSystemStats, statsOf };
