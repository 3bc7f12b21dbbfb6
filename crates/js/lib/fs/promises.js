const loop = require("internal/loop");
const { addUnavailable } = require("internal/errors");
const { optionsOf, readArguments, sync } = require("internal/fs/sync");

/** Does the work at once, and settles in a later turn of the loop. */
const later = (work) =>
  new Promise((resolve, reject) => {
    try {
      const result = work();
      if (result instanceof Promise) resolve(result);
      else loop.defer(resolve, result);
    } catch (error) {
      loop.defer(reject, error);
    }
  });

/** Writes text, bytes, or whatever an iterable or a stream yields. */
async function writeWhole(method, file, data, options) {
  const iterable =
    typeof data === "object" && !ArrayBuffer.isView(data) && (data?.[Symbol.asyncIterator] || data?.[Symbol.iterator]);
  if (!iterable) return later(() => sync[method](file, data, options));
  const { flag = method === "writeFile" ? "w" : "a", mode } = optionsOf(options);
  const fd = file instanceof FileHandle ? file.fd : sync.open(file, flag, mode);
  try {
    for await (const chunk of data) sync.writeFile(fd, chunk, options);
  } finally {
    if (!(file instanceof FileHandle)) sync.close(fd);
  }
}

class FileHandle {
  constructor(fd) {
    this.fd = fd;
  }

  read(...args) {
    const [buffer, ...rest] = readArguments(args);
    return this.#use((fd) => ({ __proto__: null, bytesRead: sync.read(fd, buffer, ...rest), buffer }));
  }

  write(buffer, ...rest) {
    return this.#use((fd) => ({ __proto__: null, bytesWritten: sync.write(fd, buffer, ...rest), buffer }));
  }

  readv(buffers, position) {
    return this.#use((fd) => ({ __proto__: null, bytesRead: sync.readv(fd, buffers, position), buffers }));
  }

  writev(buffers, position) {
    return this.#use((fd) => ({ __proto__: null, bytesWritten: sync.writev(fd, buffers, position), buffers }));
  }

  writeFile(data, options) {
    return writeWhole("writeFile", this, data, options);
  }

  appendFile(data, options) {
    return writeWhole("appendFile", this, data, options);
  }

  createReadStream(options) {
    return require("fs").createReadStream(undefined, { ...optionsOf(options), fd: this });
  }

  createWriteStream(options) {
    return require("fs").createWriteStream(undefined, { ...optionsOf(options), fd: this });
  }

  readLines(options) {
    return require("readline").createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }

  close() {
    const { fd } = this;
    this.fd = -1;
    return later(() => (fd < 0 ? undefined : sync.close(fd)));
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }

  #use(work) {
    return later(() => {
      if (this.fd < 0) throw Object.assign(new Error("file closed"), { code: "EBADF" });
      return work(this.fd);
    });
  }

  static {
    const operations = {
      readFile: "readFile",
      stat: "fstat",
      truncate: "ftruncate",
      chmod: "fchmod",
      chown: "fchown",
      utimes: "futimes",
      sync: "fsync",
      datasync: "fdatasync",
    };
    for (const name in operations) {
      FileHandle.prototype[name] = function (...args) {
        return this.#use((fd) => sync[operations[name]](fd, ...args));
      };
    }
  }
}

const promises = {
  constants: require("internal/fs/constants"),
  open: (path, flags, mode) => later(() => new FileHandle(sync.open(path, flags, mode))),
  writeFile: (file, data, options) => writeWhole("writeFile", file, data, options),
  appendFile: (file, data, options) => writeWhole("appendFile", file, data, options),
};
const BY_PATH =
  "access chmod chown copyFile cp link lstat mkdir mkdtemp opendir readdir readFile readlink realpath rename rm rmdir stat symlink truncate unlink utimes";
for (const name of BY_PATH.split(" ")) promises[name] = (...args) => later(() => sync[name](...args));

module.exports = addUnavailable(promises, "fs.promises", "watch statfs lutimes lchown");
