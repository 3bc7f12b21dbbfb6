// `Worker`. It and internal/worker/child talk over a port of their own, in messages of the form `[type, value]`.

const EventEmitter = require("events");
const loop = require("internal/loop");
const path = require("path");
const process = require("process");
const { End, portOf } = require("internal/worker/ports");
const { coded, invalidType } = require("internal/errors");

const host = native.bindings.threads;
const SHARE_ENV = Symbol.for("nodejs.worker_threads.SHARE_ENV");
/** What `setEnvironmentData` holds. A new worker gets a copy. */
const environmentData = new Map();

function programOf(target, isEval) {
  if (isEval && typeof target === "string") return { source: target };
  if (target?.protocol === "data:") return { url: target.href };
  if (target?.protocol) return { file: require("url").fileURLToPath(target) };
  if (typeof target !== "string") throw invalidType("filename", "of type string or an instance of URL", target);
  if (/^(\/|\.\.?\/)/.test(target)) return { file: path.resolve(target) };
  const rule = "must be an absolute path or a relative path starting with './' or '../'";
  throw coded(TypeError, "ERR_WORKER_PATH", `The worker script or module filename ${rule}. Received "${target}"`);
}

/** What an `execArgv` asks to have loaded first. */
function preloadsOf(execArgv) {
  const valuesOf = (...flags) =>
    execArgv.flatMap((word) => word.split(/(?<=^--[\w-]+)=/)).filter((_, at, words) => flags.includes(words[at - 1]));
  return { requires: valuesOf("-r", "--require"), imports: valuesOf("--import") };
}

class Worker extends EventEmitter {
  #control;
  #messages;
  #exit;
  #options;
  #streams = {};

  constructor(target, options = {}) {
    super();
    const program = programOf(target, options.eval);
    const env =
      options.env === undefined || options.env === null || options.env === SHARE_ENV ? process.env : options.env;
    if (typeof env !== "object")
      throw invalidType("options.env", "of type object or one of undefined, null, or worker_threads.SHARE_ENV", env);
    const [[control, theirControl], [messages, theirMessages]] = [host.channel(), host.channel()];
    this.#options = options;
    this.#control = new End(control, ({ data }) => this.#obey(...data));
    this.#messages = new End(messages, ({ data }) => {
      // What the worker printed before it sent this comes first.
      this.#control.drain();
      this.emit("message", data);
    });

    const { version, noWarnings, unhandledRejections, requires, imports } = native.launch;
    const { execArgv = process.execArgv, workerData, transferList = [], stdin } = options;
    const preloads = options.execArgv ? preloadsOf(execArgv) : { requires, imports };
    const launch = {
      ...program,
      ...preloads,
      version,
      noWarnings,
      unhandledRejections,
      execArgv,
      args: options.argv?.map(String) ?? [],
    };
    const parentPort = portOf(theirMessages);
    const setup = { launch, pid: process.pid, hasInput: Boolean(stdin), parentPort, workerData, environmentData };
    this.#control.post(setup, [parentPort, ...transferList]);

    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}\0`);
    let exit;
    try {
      [this.threadId, exit] = host.spawn(theirControl, variables.join(""));
    } catch (code) {
      throw typeof code === "string"
        ? coded(Error, "ERR_WORKER_INIT_FAILED", `Worker initialization failure: ${code}`)
        : code;
    }
    this.#exit = loop.start(exit, (_, status) => this.#exited(status));
    this.resourceLimits = {};
    this.#control.listen(true);
    this.#messages.listen(true);
    loop.nextTick(() => process.emit("worker", this));
  }

  #obey(type, value) {
    if (type === "online") this.emit("online");
    else if (type === "error") {
      // What it sent before it failed comes first.
      this.#messages.drain();
      this.emit("error", value.fields ? Object.assign(value.error, value.fields) : value.error);
    } else {
      if (!this.#options[type]) process[type].write(value);
      if (this.#options[type] || this.#streams[type]) this[type].push(value);
    }
  }

  #exited(status) {
    for (const end of [this.#messages, this.#control]) {
      end.drain();
      end.close();
    }
    this.#exit = undefined;
    this.threadId = -1;
    for (const name of ["stdout", "stderr"]) this.#streams[name]?.push(null);
    this.emit("exit", status);
    this.removeAllListeners();
  }

  #output(name) {
    if (this.#streams[name] === undefined) {
      this.#streams[name] = new (require("stream").Readable)({ read() {} });
      if (this.#exit === undefined) this.#streams[name].push(null);
    }
    return this.#streams[name];
  }

  get stdout() {
    return this.#output("stdout");
  }

  get stderr() {
    return this.#output("stderr");
  }

  get stdin() {
    if (!this.#options.stdin) return null;
    const send = (chunk, done) => done(void this.#control.post(chunk && new Uint8Array(chunk)));
    this.#streams.stdin ??= new (require("stream").Writable)({
      write: (chunk, _encoding, done) => send(chunk, done),
      final: (done) => send(null, done),
    });
    return this.#streams.stdin;
  }

  postMessage(value, transfer) {
    this.#messages.post(value, transfer);
  }

  terminate(callback) {
    if (callback) this.once("exit", (status) => callback(null, status));
    if (this.#exit === undefined) return Promise.resolve();
    this.ref();
    host.terminate(this.threadId);
    return new Promise((resolve) => this.once("exit", resolve));
  }

  ref() {
    this.#exit?.keepAlive(true);
  }

  unref() {
    this.#exit?.keepAlive(false);
  }
}

module.exports = { SHARE_ENV, Worker, environmentData };
