// A child process that runs beside the script.

const EventEmitter = require("events");
const loop = require("internal/loop");
const signals = require("internal/signals");
const { AbortError, SYSTEM_ERRORS } = require("internal/errors");
const { PipeReader, PipeWriter } = require("internal/stdio");
const { PassThrough } = require("internal/stream/duplex");

const host = native.bindings.process;

class ChildProcess extends EventEmitter {
  #exit;
  /** The exit, and each pipe from the child, must be seen before `close`. */
  #open = 1;

  constructor(launch, packed, spawnError) {
    super();
    Object.assign(this, {
      exitCode: null,
      signalCode: null,
      killed: false,
      spawnfile: launch.argv[0],
      spawnargs: launch.argv,
    });
    const feeds = (fd) => fd === 0 || launch.stdio[fd] === "feed";
    try {
      const [pid, exit, ...ends] = host.spawn(...packed);
      this.pid = pid;
      this.stdio = ends.map((end, fd) => (end === undefined ? null : new (feeds(fd) ? PipeWriter : PipeReader)(end)));
      this.#exit = loop.start(exit, (_, [status, signal]) =>
        this.#exited(signal ? null : status, signals.nameOf(signal) ?? null),
      );
      loop.nextTick(() => this.emit("spawn"));
    } catch (code) {
      if (typeof code !== "string") throw code;
      this.stdio = launch.stdio.map((_, fd) => (feeds(fd) ? new PassThrough().resume() : new PassThrough().end()));
      loop.nextTick(() => this.#exited(-SYSTEM_ERRORS[code][0], null, spawnError(code, "spawn", launch.argv)));
    }
    [this.stdin, this.stdout, this.stderr] = this.stdio;
    for (const stream of this.stdio.filter((end, fd) => end && !feeds(fd))) {
      this.#open++;
      stream.on("close", () => this.#partClosed());
    }
    this.#watch(launch.options);
  }

  #watch({ timeout, signal, killSignal }) {
    const timer = timeout > 0 ? setTimeout(() => this.kill(killSignal), timeout).unref() : undefined;
    const abort = () => this.kill(killSignal) && this.emit("error", new AbortError(signal));
    if (signal?.aborted) loop.nextTick(abort);
    else signal?.addEventListener("abort", abort, { once: true });
    this.once("exit", () => {
      timer?.close();
      signal?.removeEventListener("abort", abort);
    });
  }

  #exited(code, signal, error) {
    Object.assign(this, { exitCode: code, signalCode: signal });
    this.#exit = undefined;
    this.stdin?.destroy();
    if (error) this.emit("error", error);
    else this.emit("exit", code, signal);
    // Output that nobody reads must not keep `close` from coming.
    loop.nextTick(() => {
      for (const stream of this.stdio) if (stream?.readableFlowing === null) stream.resume();
    });
    this.#partClosed();
  }

  #partClosed() {
    if (--this.#open === 0) this.emit("close", this.exitCode, this.signalCode);
  }

  kill(signal = "SIGTERM") {
    const number = signals.numberOf(signal);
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
}

module.exports = { ChildProcess };
