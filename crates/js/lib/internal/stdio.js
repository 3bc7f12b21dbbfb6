// Streams over descriptors that may have to wait: the standard three, and the pipes of child processes.

const loop = require("internal/loop");
const { systemError, shortSystemError } = require("internal/errors");
const { Duplex, Writable } = require("stream");
const { Buffer } = require("buffer");

const files = native.bindings.fs;

class Pipe extends Duplex {
  #reading;
  #writing;
  #referenced = true;

  /** @param {{ readable: boolean, writable: boolean }} directions */
  constructor(fd, directions) {
    super({ ...directions, readableHighWaterMark: 65_536, allowHalfOpen: false });
    this.fd = fd;
    this.isSocket = directions.readable && directions.writable;
    // As in Node, a paused standard input does not keep the script alive.
    if (fd === 0) for (const type of ["pause", "resume"]) this.on(type, () => this.#hold());
    // A child's output is read from the start, so that its end is seen though nobody listens.
    else if (directions.readable) loop.defer(() => this.readableFlowing === null && this.read(0));
  }

  #hold() {
    const isIdle = this.fd === 0 && !this.isSocket && this.isPaused() && this.listenerCount("readable") === 0;
    this.#reading?.keepAlive(this.#referenced && !isIdle);
    return this;
  }

  _read() {
    this.#reading = loop.start(files.readLater(this.fd), (code, bytes) => {
      if (code !== undefined) return this.destroy(systemError(code, "read"));
      this.push(bytes.length === 0 ? null : Buffer._adopt(bytes));
      return bytes.length === 0 && this.read(0);
    });
    this.#hold();
  }

  /** What there is room for goes at once, so that `process.exit` does not lose it. */
  _write(chunk, _encoding, done) {
    const finish = (code) => done(shortSystemError(code, "write"));
    let written;
    try {
      written = files.writeNow(this.fd, chunk);
    } catch (code) {
      return finish(code);
    }
    if (written === chunk.length) return done();
    this.#writing = loop.start(files.writeLater(this.fd, chunk.subarray(written)), finish);
  }

  _final(done) {
    if (this.isSocket) files.endWriting(this.fd);
    done();
  }

  _destroy(error, done) {
    this.#reading?.cancel();
    this.#writing?.cancel();
    if (this.fd > 2 || this.isSocket) files.close(this.fd);
    done(error);
  }

  /** Another process reads it from now on, so for this one it is at its end. */
  handOver() {
    this.#reading?.cancel();
    this._read = () => {};
    this.readable = false;
    this.pause();
  }

  ref() {
    this.#referenced = true;
    return this.#hold();
  }

  unref() {
    this.#referenced = false;
    return this.#hold();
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
  Pipe,
  outputs,
  input: () => new Pipe(0, { readable: true, writable: false }),
  output: (fd) => (outputs[fd] ??= new StandardWriter(fd)),
};
