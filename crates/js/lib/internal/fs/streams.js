const loop = require("internal/loop");
const Readable = require("internal/stream/readable");
const Writable = require("internal/stream/writable");
const { optionsOf, sync, toPath } = require("internal/fs/sync");
const { Buffer } = require("buffer");

/** Does the work at once, and calls back in a later turn of the loop. */
function later(work, done) {
  try {
    loop.defer(done, null, work());
  } catch (error) {
    loop.defer(done, error);
  }
}

/** What both directions share: opening, closing, and the fields that describe the file. */
const fileStream = (Base, defaultFlags) =>
  class extends Base {
    #handle;

    constructor(path, options) {
      super({ ...options, autoDestroy: options.autoClose ?? true });
      this.#handle = typeof options.fd === "object" ? options.fd : undefined;
      this.fd = this.#handle?.fd ?? options.fd ?? null;
      if (this.fd === null) this.path = toPath(path);
      this.flags = options.flags ?? defaultFlags;
      this.mode = options.mode;
      this.start = options.start;
      this.pos = options.start;
    }

    get pending() {
      return this.fd === null;
    }

    _construct(done) {
      if (this.fd !== null) return done();
      later(
        () => sync.open(this.path, this.flags, this.mode),
        (error, fd) => {
          if (error) return done(error);
          this.fd = fd;
          done();
          this.emit("open", fd);
          this.emit("ready");
        },
      );
    }

    _destroy(error, done) {
      const { fd } = this;
      this.fd = null;
      if (fd === null) done(error);
      else if (this.#handle) this.#handle.close().then(() => done(error), done);
      else
        later(
          () => sync.close(fd),
          (failure) => done(error ?? failure),
        );
    }

    close(callback) {
      if (callback) require("internal/stream/finished")(this, callback);
      if (Base === Writable) this.end();
      else this.destroy();
    }
  };

class ReadStream extends fileStream(Readable, "r") {
  bytesRead = 0;

  constructor(path, options) {
    super(path, { highWaterMark: 65_536, ...optionsOf(options) });
    this.end = options?.end ?? Infinity;
  }

  _read(size) {
    const buffer = Buffer.alloc(Math.max(0, Math.min(size, this.end + 1 - (this.pos ?? this.bytesRead))));
    later(
      () => sync.read(this.fd, buffer, 0, buffer.length, this.pos),
      (error, count) => {
        if (error) return this.destroy(error);
        this.bytesRead += count;
        if (this.pos !== undefined) this.pos += count;
        this.push(count === 0 ? null : count === buffer.length ? buffer : Buffer.from(buffer.subarray(0, count)));
      },
    );
  }
}

class WriteStream extends fileStream(Writable, "w") {
  bytesWritten = 0;

  constructor(path, options) {
    const all = optionsOf(options);
    super(path, { defaultEncoding: all.encoding, ...all });
  }

  _writev(writes, done) {
    later(() => {
      const count = sync.write(this.fd, Buffer.concat(writes.map(({ chunk }) => chunk)), 0, undefined, this.pos);
      this.bytesWritten += count;
      if (this.pos !== undefined) this.pos += count;
    }, done);
  }
}

module.exports = { ReadStream, WriteStream };
