// File streams. They are functions, and go through `fs` or the `fs` option, since graceful-fs and mocks rely on both.

const fs = require("fs");
const { Buffer } = require("buffer");
const { Readable, Writable, finished } = require("stream");
const errors = require("internal/errors");
const check = require("internal/validate");
const { kDescriptor, optionsOf, toFd, toPath } = require("internal/fs/arguments");

const kFs = Symbol("fs");
/** While a read or write is under way: what is to follow it. */
const kAfter = Symbol("after");

/** The functions of `fs`, as far as a stream needs them, over a FileHandle. */
function functionsOf(handle) {
  const via =
    (method, field) =>
    (_fd, ...rest) => {
      const done = rest.pop();
      handle[method](...rest).then((result) => done(null, result?.[field], rest[0]), done);
    };
  return {
    read: via("read", "bytesRead"),
    write: via("write", "bytesWritten"),
    writev: via("writev", "bytesWritten"),
    fsync: via("sync"),
    close: via("close"),
  };
}

/** What both directions share. Gives the options for the base class. */
function setUp(stream, path, given, flags) {
  const options = {};
  const all = optionsOf(given);
  for (const key in all) options[key] = all[key];
  options.autoDestroy = options.autoClose ?? true;
  require.define(stream, { [kFs]: options.fs || fs, [kAfter]: undefined });
  if (options.fd === undefined || options.fd === null) {
    check.validateFunction(stream[kFs].open, "options.fs.open");
    const name = toPath(path);
    Object.assign(stream, { fd: null, path: check.isUint8Array(path) ? path : name });
    Object.assign(stream, { flags: options.flags ?? flags, mode: options.mode ?? 0o666 });
  } else if (typeof options.fd === "number") stream.fd = toFd(options.fd);
  else if (options.fd[kDescriptor] === undefined)
    throw errors.invalidType("options.fd", ["number", "FileHandle"], options.fd);
  else {
    if (options.fs)
      throw errors.coded(Error, "ERR_METHOD_NOT_IMPLEMENTED", "The FileHandle with fs method is not implemented");
    stream[kFs] = functionsOf(options.fd);
    stream.fd = toFd(options.fd.fd);
    options.fd.on("close", () => stream.close());
  }
  if (options.autoDestroy) check.validateFunction(stream[kFs].close, "options.fs.close");
  if (options.start !== undefined) check.validateInteger(options.start, "start", 0);
  Object.assign(stream, { start: options.start, pos: options.start });
  return options;
}

/** Stands for the `open` that a subclass may replace. */
function defaultOpen() {}

/** A replaced `open` tells of its outcome by an event. */
function openByOverride(stream, done) {
  const { emit } = stream;
  stream.emit = function (type, ...rest) {
    if (type !== "open" && type !== "error") return emit.call(this, type, ...rest);
    this.emit = emit;
    done(type === "error" ? rest[0] : undefined);
    return type === "open" && emit.call(this, type, ...rest);
  };
  stream.open();
}

function closeFile(stream, error, done) {
  const { fd } = stream;
  if (fd === null) return done(error);
  const close = (earlier) => {
    stream[kFs].close(fd, (failure) => done(failure || earlier));
    stream.fd = null;
  };
  if (stream.flush) stream[kFs].fsync(fd, (failure) => close(failure || error));
  else close(error);
}

/** Calls one of the functions of `fs`. The file is not closed while it is in use. */
function transfer(stream, method, given, done) {
  stream[kAfter] = [];
  stream[kFs][method](stream.fd, ...given, (error, count, data) => {
    const [after] = stream[kAfter] ?? [];
    stream[kAfter] = undefined;
    done(error, count, data);
    after?.(error);
  });
}

function fileStream(Class, Base, stateName, methods) {
  require("internal/inherit")(Class, Base, {
    ...methods,
    open: defaultOpen,
    _construct(done) {
      if (typeof this.fd === "number") return done();
      if (this.open !== defaultOpen) return openByOverride(this, done);
      this[kFs].open(this.path, this.flags, this.mode, (error, fd) => {
        if (error) return done(error);
        this.fd = fd;
        done();
        this.emit("open", fd);
        this.emit("ready");
      });
    },
    _destroy(error, done) {
      if (this[kAfter]) this[kAfter].push((failure) => closeFile(this, error || failure, done));
      else closeFile(this, error, done);
    },
  });
  const state = (stream) => {
    if (!(stream instanceof Class)) throw errors.invalidThis(Class.name);
    return stream[stateName];
  };
  Object.defineProperties(Class.prototype, {
    pending: {
      configurable: true,
      get() {
        return this.fd === null;
      },
    },
    autoClose: {
      get() {
        return state(this).autoDestroy;
      },
      set(value) {
        state(this).autoDestroy = value;
      },
    },
  });
}

function ReadStream(path, given) {
  if (!(this instanceof ReadStream)) return new ReadStream(path, given);
  const options = setUp(this, path, given, "r");
  check.validateFunction(this[kFs].read, "options.fs.read");
  const { start, end = Infinity } = options;
  if (end !== Infinity) check.validateInteger(end, "end", 0);
  if (start > end) throw errors.outOfRange("start", `<= "end" (here: ${end})`, start);
  Object.assign(this, { end, bytesRead: 0 });
  Readable.call(this, { ...options, highWaterMark: options.highWaterMark ?? 65_536 });
}

fileStream(ReadStream, Readable, "_readableState", {
  _read(size) {
    const length = Math.min(size, this.end + 1 - (this.pos ?? this.bytesRead));
    if (length <= 0) return void this.push(null);
    transfer(this, "read", [Buffer.alloc(length), 0, length, this.pos], (error, count, buffer) => {
      if (this.destroyed) return;
      if (error) return require("vendor/readable-stream/destroy").errorOrDestroy(this, error);
      this.bytesRead += count;
      if (this.pos !== undefined) this.pos += count;
      this.push(count > 0 ? (count === buffer.length ? buffer : Buffer.from(buffer.subarray(0, count))) : null);
    });
  },
  close(callback) {
    if (typeof callback === "function") finished(this, callback);
    this.destroy();
  },
});

function WriteStream(path, given) {
  if (!(this instanceof WriteStream)) return new WriteStream(path, given);
  const options = setUp(this, path, given, "w");
  const { write, writev, fsync } = this[kFs];
  if (write || !writev) check.validateFunction(write, "options.fs.write");
  else this._write = null;
  if (writev) check.validateFunction(writev, "options.fs.writev");
  else this._writev = null;
  this.flush = options.flush ?? false;
  check.validateBoolean(this.flush, "options.flush");
  if (this.flush) check.validateFunction(fsync, "options.fs.fsync");
  this.bytesWritten = 0;
  Writable.call(this, { ...options, decodeStrings: true });
  if (options.encoding) this.setDefaultEncoding(options.encoding);
}

/** Goes on after a short write, and gives up after several that take nothing. */
function writeAll(stream, method, chunks, done, idle = 0) {
  const given = method === "write" ? [chunks[0], 0, chunks[0].length, stream.pos] : [chunks, stream.pos];
  transfer(stream, method, given, (failure, written) => {
    const [error, count] = failure?.code === "EAGAIN" ? [null, 0] : [failure, written];
    if (error) return done(error);
    if (stream.destroyed)
      return done(errors.coded(Error, "ERR_STREAM_DESTROYED", `Cannot call ${method} after a stream was destroyed`));
    stream.bytesWritten += count;
    if (stream.pos !== undefined) stream.pos += count;
    if (!(count < chunks.reduce((size, chunk) => size + chunk.length, 0))) return done();
    if (count === 0 && idle === 5)
      return done(errors.coded(Error, "ERR_SYSTEM_ERROR", `A system error occurred: ${method} failed`));
    writeAll(stream, method, [Buffer.concat(chunks).subarray(count)], done, count === 0 ? idle + 1 : 0);
  });
}

fileStream(WriteStream, Writable, "_writableState", {
  _write(chunk, _encoding, done) {
    writeAll(this, "write", [chunk], done);
  },
  _writev(writes, done) {
    writeAll(
      this,
      "writev",
      writes.map(({ chunk }) => chunk),
      done,
    );
  },
  close(callback) {
    if (callback && this.closed) return require("internal/loop").nextTick(callback);
    if (callback) this.on("close", callback);
    if (!this.autoClose) this.on("finish", this.destroy);
    this.end();
  },
  destroySoon: Writable.prototype.end,
});

module.exports = { ReadStream, WriteStream };
