// The event loop: ticks and promise jobs, timers, completed operations, immediates, and the ways in which a run ends.

/** Callbacks of `process.nextTick`, each followed by its arguments. */
let ticks = [];
/** Callbacks of operations that completed at once, held until the next poll phase. */
let ready = [];
/** @type {Map<number, Operation>} */
const operations = new Map();
let referenced = 0;

const loop = {
  /** Text of each user file by name, for error reports. `shift` is the length of the wrapper on its first line. */
  sources: new Map(),
  /** Set by `timers` when it loads. */
  timers: undefined,
  /** Set by `domain` when it loads. Gives whether it has dealt with an uncaught error. */
  intercept: undefined,
  exitCode: undefined,
  exiting: false,
  /** The main ES module's evaluation has not finished. */
  awaitingMain: false,
  /** Node starts an ES module from its poll phase, so that immediates come before timers. */
  startsInPoll: false,
};

loop.usesRegExpStatics = (text) => text.includes("RegExp.") && /RegExp\.(\$|last|input|leftC|rightC)/.test(text);

loop.addSource = (name, text, shift = 0) => {
  loop.sources.set(name, { text, shift });
  if (loop.usesRegExpStatics(text)) require("internal/regexp_statics");
};

/** Runs `work` with the stores of AsyncLocalStorage that `native.frame()` gave earlier. */
loop.inFrame = (frame, work) => {
  const outer = native.enterFrame(frame);
  try {
    return work();
  } finally {
    native.enterFrame(outer);
  }
};

/** Tells of an error that nothing caught. A worker sends it to its parent instead. */
loop.report = (error) => native.write(2, require("internal/stack").describeUncaught(error));

const emit = (...event) => require.ifLoaded("process")?.emit(...event) ?? false;

/** Something that the host is doing for the script. */
class Operation {
  #id;
  #referenced = false;

  /** @param {(error: unknown, value: unknown) => void} callback */
  constructor(id, callback) {
    this.#id = id;
    this.callback = native.bindFrame(callback);
    operations.set(id, this);
    this.keepAlive(true);
  }

  keepAlive(keep) {
    if (keep === this.#referenced || !operations.has(this.#id)) return;
    this.#referenced = keep;
    referenced += keep ? 1 : -1;
  }

  cancel() {
    this.keepAlive(false);
    if (operations.delete(this.#id)) native.cancel(this.#id);
  }
}

loop.start = (id, callback) => new Operation(id, callback);

loop.nextTick = (callback, ...args) => {
  ticks.push(native.bindFrame(callback), args);
};

loop.defer = (callback, ...args) => {
  ready.push(native.bindFrame(callback), args);
};

const status = () => Number(loop.exitCode ?? 0);

function announceExit() {
  if (loop.exiting) return;
  loop.exiting = true;
  emit("exit", status());
}

loop.exit = (code) => {
  if (code !== undefined) loop.exitCode = code;
  announceExit();
  native.exit(status() & 255);
};

loop.uncaught = (error, origin = "uncaughtException") => {
  const { report } = loop;
  try {
    emit("uncaughtExceptionMonitor", error, origin);
    if (loop.intercept?.(error) || emit("uncaughtException", error, origin)) return;
  } catch (second) {
    report(second);
    native.exit(7);
  }
  loop.exitCode = 1;
  try {
    announceExit();
  } finally {
    report(error);
    loop.exit();
  }
};

function guard(callback, args, self) {
  try {
    Reflect.apply(callback, self, args);
  } catch (error) {
    loop.uncaught(error);
  }
}

function reportRejection(promise, reason) {
  const mode = native.launch.unhandledRejections;
  if (mode !== "strict" && emit("unhandledRejection", reason, promise)) return;
  if (mode === "none") return;
  const { inspect } = require("internal/inspect");
  if (mode === "warn") return require("process").emitWarning(inspect(reason), "UnhandledPromiseRejectionWarning");
  let error = reason;
  if (typeof reason !== "object" || reason === null || !("stack" in reason)) {
    const shown = typeof reason === "string" ? reason : inspect(reason);
    error = new Error(`A promise was rejected with the reason "${shown}", and nothing handled the rejection.`);
    Object.assign(error, { name: "UnhandledPromiseRejection", code: "ERR_UNHANDLED_REJECTION" });
  }
  loop.uncaught(error, "unhandledRejection");
}

/** The engine notes each promise that is rejected with no handler, and again if it gets one. */
function takeUnhandled() {
  const unhandled = new Map();
  for (const [promise, reason, handled] of native.rejections.splice(0)) {
    if (handled) unhandled.delete(promise);
    else unhandled.set(promise, reason);
  }
  return unhandled;
}

function reportRejections(unhandled) {
  for (const rejection of unhandled) guard(reportRejection, rejection);
}

function drain() {
  do {
    while (ticks.length > 0) {
      const batch = ticks;
      ticks = [];
      for (let i = 0; i < batch.length; i += 2) guard(batch[i], batch[i + 1]);
    }
    for (let done = false; !done; ) {
      try {
        native.runJobs();
        done = true;
      } catch (error) {
        loop.uncaught(error);
      }
    }
    if (ticks.length === 0 && native.rejections.length > 0) loop.nextTick(reportRejections, takeUnhandled());
  } while (ticks.length > 0);
}

/** Runs one callback of the loop, and all the ticks and promise jobs that follow from it. */
loop.dispatch = (callback, args, self) => {
  guard(callback, args, self);
  drain();
};

const isAlive = () => referenced > 0 || ready.length > 0 || loop.timers?.isAlive();

function poll(batch) {
  const timeout = batch.length > 0 || ready.length > 0 || !isAlive() ? 0 : (loop.timers?.delay() ?? -1);
  if (timeout !== 0 || operations.size > 0) {
    for (const [id, error, value] of native.wait(timeout)) {
      const operation = operations.get(id);
      if (operation === undefined) continue;
      operation.cancel();
      loop.dispatch(operation.callback, [error, value]);
    }
  }
  for (let i = 0; i < batch.length; i += 2) loop.dispatch(batch[i], batch[i + 1]);
}

loop.run = (main) => {
  loop.dispatch(main, []);
  if (loop.startsInPoll) loop.timers?.runImmediates();
  // Node's start-up outlasts a timer of 1 ms, and scripts have come to rely on it.
  loop.timers?.runDue(1);
  do {
    while (isAlive()) {
      // File operations take Node more than one turn, so those just started come after this turn's immediates.
      const batch = ready;
      ready = [];
      if (batch.length > 0) loop.timers?.runImmediates();
      poll(batch);
      loop.timers?.runImmediates();
      loop.timers?.runDue(0);
    }
    loop.dispatch(emit, ["beforeExit", status()]);
  } while (isAlive());
  if (loop.awaitingMain) loop.exitCode ??= 13;
  guard(announceExit, []);
  return status() & 255;
};

module.exports = loop;
