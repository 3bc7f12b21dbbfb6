// A child process that runs beside the script.

const EventEmitter = require("events");
const { PassThrough } = require("stream");
const loop = require("internal/loop");
const signals = require("internal/signals");
const check = require("internal/validate");
const { descriptorsOf, pack, spawnError } = require("internal/child/options");
const { Pipe } = require("internal/stdio");

const host = native.bindings.process;

class ChildProcess extends EventEmitter {
  #exit;
  /** The exit, each pipe from the child and its last message must be seen before `close`. */
  #open = 1;
  connected = false;
  signalCode = null;
  exitCode = null;
  killed = false;
  spawnfile = null;

  spawn(options) {
    check.validateObject(options, "options");
    const { file, args, envPairs = [], serialization } = options;
    check.validateOneOf(serialization, "options.serialization", [undefined, "json", "advanced"]);
    const descriptors = descriptorsOf(options.stdio || "pipe");
    const channel = descriptors.indexOf("ipc");
    if (channel >= 0) check.validateArray(envPairs, "options.envPairs");
    check.validateString(file, "options.file");
    if (args !== undefined) check.validateArray(args, "options.args");
    Object.assign(this, { spawnfile: file, spawnargs: args ?? [] });
    const variables =
      channel < 0 ? [] : [`NODE_CHANNEL_FD=${channel}`, `NODE_CHANNEL_SERIALIZATION_MODE=${serialization ?? "json"}`];
    try {
      const [pid, exit, ...ends] = host.spawn(
        ...pack({ ...options, envPairs: [...envPairs, ...variables] }, descriptors),
      );
      this.pid = pid;
      this.stdio = ends.map((end, fd) =>
        descriptors[fd] === "pipe" ? new Pipe(end, { readable: fd > 0, writable: fd === 0 || fd > 2 }) : null,
      );
      this.#exit = loop.start(exit, (_, [status, signal]) =>
        this.#exited(signal ? null : status, signals.nameOf(signal) ?? null),
      );
      if (channel >= 0) this.#awaitClose(require("internal/child/channel").connect(this, ends[channel], serialization));
      loop.nextTick(() => this.emit("spawn"));
    } catch (code) {
      const error = spawnError(code, "spawn", options);
      if (!["ENOENT", "EACCES", "EAGAIN", "EMFILE"].includes(code)) throw error;
      const standIn = (fd) => (fd === 0 ? new PassThrough().resume() : new PassThrough().end());
      this.stdio = descriptors.map((how, fd) => (how === "pipe" ? standIn(fd) : null));
      loop.nextTick(() => this.#exited(error.errno, null, error));
    }
    [this.stdin, this.stdout, this.stderr] = this.stdio;
    for (const stream of this.stdio.slice(1).filter(Boolean)) this.#awaitClose(stream);
    // A pipe that is handed to this child is no longer ours to read.
    for (const [fd, given] of Array.isArray(options.stdio) ? options.stdio.entries() : []) {
      if (given instanceof Pipe && given.fd > 2 && fd === 0) given.handOver();
    }
  }

  #awaitClose(stream) {
    this.#open++;
    stream.on("close", () => this.#partClosed());
  }

  #exited(code, signal, error) {
    Object.assign(this, { exitCode: code, signalCode: signal });
    this.#exit = undefined;
    this.stdin?.destroy();
    if (error) this.emit("error", error);
    else this.emit("exit", code, signal);
    // Output that nobody reads must not keep `close` from coming.
    loop.nextTick(() => {
      for (const stream of this.stdio) if (stream?.readable && stream.readableFlowing === null) stream.resume();
    });
    this.#partClosed();
  }

  #partClosed() {
    if (--this.#open === 0) this.emit("close", this.exitCode, this.signalCode);
  }

  kill(signal) {
    const number = signals.numberOf(signal ?? "SIGTERM");
    if (this.#exit === undefined) return false;
    try {
      host.kill(this.pid, number);
    } catch {
      return false;
    }
    this.killed = true;
    return true;
  }

  ref() {
    this.#exit?.keepAlive(true);
  }

  unref() {
    this.#exit?.keepAlive(false);
  }

  [Symbol.dispose]() {
    if (!this.killed) this.kill();
  }
}

module.exports = { ChildProcess };
