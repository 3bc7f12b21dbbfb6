// Streams over descriptors that may have to wait: the standard three, and the pipes of child processes.

const loop = require("internal/loop");
const { systemError, shortSystemError } = require("internal/errors");
const Readable = require("internal/stream/readable");
const Writable = require("internal/stream/writable");
const { Buffer } = require("buffer");

const files = native.bindings.fs;

class PipeReader extends Readable {
  #operation;
  #referenced = true;

  constructor(fd) {
    super({ highWaterMark: 65_536 });
    this.fd = fd;
    // As in Node, a paused standard input does not keep the script alive.
    if (fd === 0)
      this.on("pause", () => this.#operation?.keepAlive(false)).on("resume", () =>
        this.#operation?.keepAlive(this.#referenced),
      );
  }

  _read() {
    this.#operation = loop.start(files.readLater(this.fd), (code, bytes) => {
      if (code !== undefined) this.destroy(systemError(code, "read"));
      else this.push(bytes.length === 0 ? null : Buffer._adopt(bytes));
    });
    this.#operation.keepAlive(
      this.#referenced && !(this.fd === 0 && this.isPaused() && this.listenerCount("readable") === 0),
    );
  }

  _destroy(error, done) {
    this.#operation?.cancel();
    if (this.fd > 2) files.close(this.fd);
    done(error);
  }

  ref() {
    this.#referenced = true;
    this.#operation?.keepAlive(true);
    return this;
  }

  unref() {
    this.#referenced = false;
    this.#operation?.keepAlive(false);
    return this;
  }
}

class PipeWriter extends Writable {
  #operation;

  constructor(fd) {
    super();
    this.fd = fd;
  }

  _write(chunk, _encoding, done) {
    this.#operation = loop.start(files.writeLater(this.fd, chunk), (code) => done(shortSystemError(code, "write")));
  }

  _destroy(error, done) {
    this.#operation?.cancel();
    files.close(this.fd);
    done(error);
  }
}

/** Standard output or error. Writes finish before they return, so nothing is lost at `process.exit`. */
class StandardWriter extends Writable {
  constructor(fd) {
    super({ decodeStrings: false });
    this.fd = fd;
    this._isStdio = true;
  }

  write(chunk, encoding, done) {
    if (typeof chunk !== "string" || encoding !== undefined || this._writableState.corked > 0)
      return super.write(chunk, encoding, done);
    native.write(this.fd, chunk);
    return true;
  }

  _write(chunk, encoding, done) {
    native.write(this.fd, typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk);
    done();
  }

  _destroy(error, done) {
    done(error);
    loop.nextTick(() => this._undestroy());
  }
}

const outputs = [];

module.exports = {
  PipeReader,
  PipeWriter,
  outputs,
  input: () => new PipeReader(0),
  output: (fd) => (outputs[fd] ??= new StandardWriter(fd)),
};
