// What `stat` and `readdir` return.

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
const kType = Symbol("type");

class Stats {
  constructor([dev, ino, mode, nlink, uid, size, blocks, ...times], bigint) {
    Object.assign(this, { dev, mode, nlink, uid, gid: uid, rdev: 0, blksize: 4096, ino, size, blocks });
    [this.atimeMs, this.mtimeMs, this.ctimeMs, this.birthtimeMs] = times;
    if (bigint) {
      for (const name of TIMES) this[`${name}Ns`] = this[`${name}Ms`] * 1e6;
      for (const key of Object.keys(this)) this[key] = BigInt(Math.floor(this[key]));
    }
    TIMES.forEach((name, i) => {
      this[name] = new Date(Math.round(times[i]));
    });
  }
}

class Dirent {
  constructor(name, typeBits, parentPath) {
    this.name = name;
    this.parentPath = parentPath;
    this.path = parentPath;
    this[kType] = TYPES.findIndex(([, bits]) => bits === typeBits) + 1;
  }
}

TYPES.forEach(([name, bits], i) => {
  Stats.prototype[`is${name}`] = function () {
    return (Number(this.mode) & constants.S_IFMT) === bits;
  };
  Dirent.prototype[`is${name}`] = function () {
    return this[kType] === i + 1;
  };
});

class Dir {
  #entries;

  constructor(path, entries) {
    this.path = path;
    this.#entries = entries.values();
  }

  readSync() {
    return this.#entries.next().value ?? null;
  }

  closeSync() {
    this.#entries = [].values();
  }

  async read(callback) {
    const entry = await this.readSync();
    callback?.(null, entry);
    return entry;
  }

  async close(callback) {
    await this.closeSync();
    callback?.(null);
  }

  async *[Symbol.asyncIterator]() {
    yield* this.#entries;
  }
}

module.exports = { Dir, Dirent, Stats };
