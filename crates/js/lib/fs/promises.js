const EventEmitter = require("events");
const errors = require("internal/errors");
const { kDescriptor, optionsOf, withBuffer } = require("internal/fs/arguments");
const { operations, perform, signalOf } = require("internal/fs/operations");

const run = (name, ...given) =>
  new Promise((resolve, reject) => {
    perform(operations[name](...given), signalOf(name, given), (error, result) =>
      error ? reject(error) : resolve(result),
    );
  });

const isIterable = (data) =>
  typeof data === "object" && !ArrayBuffer.isView(data) && (data?.[Symbol.asyncIterator] || data?.[Symbol.iterator]);

/** Writes text, bytes, or whatever an iterable or a stream yields. */
async function writeWhole(name, file, data, options) {
  if (!isIterable(data)) return run(name, file, data, options);
  const { flag = name === "writeFile" ? "w" : "a", mode, encoding, signal, flush } = optionsOf(options);
  if (signal?.aborted) throw new errors.AbortError(signal);
  const fd = file instanceof FileHandle ? file.fd : await run("open", file, flag, mode);
  try {
    for await (const chunk of data) {
      await run("writeFile", fd, ArrayBuffer.isView(chunk) ? chunk : Buffer.from(chunk, encoding), { signal });
    }
    if (signal?.aborted) throw new errors.AbortError(signal);
    if (flush) operations.fsync(fd)();
  } finally {
    if (!(file instanceof FileHandle)) operations.close(fd)();
  }
}

class FileHandle extends EventEmitter {
  #fd;
  #closing;
  #isLocked = false;

  constructor(fd) {
    super();
    this.#fd = fd;
  }

  get fd() {
    return this.#fd;
  }

  get [kDescriptor]() {
    return this.#fd;
  }

  #open(syscall) {
    if (this.#fd < 0) throw Object.assign(new Error("file closed"), { code: "EBADF", syscall });
    return this.#fd;
  }

  async read(...given) {
    const [buffer, ...rest] = ArrayBuffer.isView(given[0]) ? given : withBuffer(given.slice(0, 1));
    // Unlike `fs.read`, this takes the rest of the buffer if the length is left out.
    if (rest.length > 0 && !(rest[0] instanceof Object)) rest[1] ??= buffer.byteLength - (rest[0] ?? 0);
    return { __proto__: null, bytesRead: await run("read", this.#open("read"), buffer, ...rest), buffer };
  }

  async write(buffer, ...rest) {
    return { __proto__: null, bytesWritten: await run("write", this.#open("write"), buffer, ...rest), buffer };
  }

  async readv(buffers, position) {
    return { __proto__: null, bytesRead: await run("readv", this.#open("readv"), buffers, position), buffers };
  }

  async writev(buffers, position) {
    return { __proto__: null, bytesWritten: await run("writev", this.#open("writev"), buffers, position), buffers };
  }

  async writeFile(data, options) {
    this.#open("writeFile");
    return writeWhole("writeFile", this, data, options);
  }

  appendFile(data, options) {
    return this.writeFile(data, options);
  }

  createReadStream(options) {
    return require("fs").createReadStream(undefined, { ...options, fd: this });
  }

  createWriteStream(options) {
    return require("fs").createWriteStream(undefined, { ...options, fd: this });
  }

  readLines(options) {
    return require("readline").createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }

  readableWebStream() {
    if (this.#fd < 0 || this.#isLocked) {
      throw errors.coded(
        Error,
        "ERR_INVALID_STATE",
        `Invalid state: The FileHandle is ${this.#fd < 0 ? "closed" : "locked"}`,
      );
    }
    this.#isLocked = true;
    const pull = async (controller) => {
      const { bytesRead, buffer } = this.#fd < 0 ? { bytesRead: 0 } : await this.read(new Uint8Array(65_536));
      if (bytesRead > 0) return controller.enqueue(buffer.subarray(0, bytesRead));
      controller.close();
      controller.byobRequest?.respond(0);
    };
    return new ReadableStream({ type: "bytes", pull });
  }

  close = () => {
    if (this.#fd < 0) return this.#closing;
    this.#closing = run("close", this.#fd);
    this.#fd = -1;
    this.emit("close");
    return this.#closing;
  };

  [Symbol.asyncDispose]() {
    return this.close();
  }

  static {
    const names = { readFile: "readFile", sync: "fsync", datasync: "fdatasync" };
    for (const name of ["stat", "truncate", "chmod", "chown", "utimes"]) names[name] = `f${name}`;
    for (const [method, name] of Object.entries(names)) {
      require.define(FileHandle.prototype, {
        async [method](...given) {
          return run(name, this.#open(name), ...given);
        },
      });
    }
  }
}

const promises = {
  constants: require("internal/fs/constants"),
  open: async (path, flags, mode) => new FileHandle(await run("open", path, flags, mode)),
  writeFile: (file, data, options) => writeWhole("writeFile", file, data, options),
  appendFile: (file, data, options) => writeWhole("appendFile", file, data, options),
  realpath: (path, options) => run("realpathNative", path, options),
  watch: (path, options) => require("internal/fs/watch").changes(path, options),
  async lchmod() {
    throw errors.coded(Error, "ERR_METHOD_NOT_IMPLEMENTED", "The lchmod() method is not implemented");
  },
};
const BY_PATH = `access chmod chown copyFile cp lchown link lstat lutimes mkdir mkdtemp opendir readdir readFile readlink
  rename rm rmdir stat statfs symlink truncate unlink utimes`;
for (const name of BY_PATH.split(/\s+/)) promises[name] = { [name]: (...given) => run(name, ...given) }[name];

module.exports = promises;
