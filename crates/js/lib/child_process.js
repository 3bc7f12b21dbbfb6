// Children are the sandbox's own commands.

const { Buffer } = require("buffer");
const errors = require("internal/errors");
const check = require("internal/validate");
const signals = require("internal/signals");
const {
  checkText,
  describeChild,
  descriptorsOf,
  isGiven,
  pack,
  spawnError,
  withoutNul,
} = require("internal/child/options");

const MAX_BUFFER = 1024 * 1024;

function checkLimit(maxBuffer) {
  if (isGiven(maxBuffer) && !(typeof maxBuffer === "number" && maxBuffer >= 0))
    throw errors.outOfRange("options.maxBuffer", "a positive number", maxBuffer);
}

function spawnSync(...given) {
  const options = describeChild(...given);
  const { input, encoding, timeout, maxBuffer = MAX_BUFFER, killSignal } = options;
  checkLimit(maxBuffer);
  const descriptors = descriptorsOf(options.stdio ?? "pipe", true);
  if (input) descriptors[0] = "pipe";
  if (input && typeof input !== "string" && !ArrayBuffer.isView(input)) {
    throw errors.invalidType("options.stdio[0]", ["Buffer", "TypedArray", "DataView", "string"], input);
  }
  const isText = encoding && encoding !== "buffer";
  const limits = [
    timeout || Infinity,
    Math.floor(Math.min(maxBuffer ?? Infinity, 2 ** 31)),
    signals.numberOf(killSignal ?? "SIGTERM"),
  ];
  let outcome;
  try {
    outcome = native.bindings.process.run(
      ...pack(options, descriptors),
      Buffer._coerce(input || "", encoding),
      ...limits,
    );
  } catch (code) {
    const error = spawnError(code, "spawnSync", options);
    return { error, status: null, signal: null, output: null, pid: 0, stdout: null, stderr: null };
  }
  const [pid, status, signal, failure, ...captured] = outcome;
  const decode = (bytes) => (isText ? bytes.toString(encoding) : bytes);
  const output = [null, ...captured.map((bytes) => (bytes ? decode(Buffer._adopt(bytes)) : null))];
  return {
    ...(failure && { error: spawnError(failure, "spawnSync", options) }),
    status: signal ? null : status,
    signal: signal ? signals.nameOf(signal) : null,
    output,
    pid,
    stdout: output[1],
    stderr: output[2],
  };
}

function spawn(...given) {
  const options = describeChild(...given);
  const { timeout, signal, killSignal } = options;
  const child = new module.exports.ChildProcess();
  child.spawn(options);
  const timer =
    timeout > 0
      ? require("timers")
          .setTimeout(() => child.kill(killSignal), timeout)
          .unref()
      : undefined;
  const abort = () => child.kill(killSignal) && child.emit("error", new errors.AbortError(signal));
  const listening = signal && require("events").addAbortListener(signal, abort);
  if (timer || listening) {
    child.once("exit", () => {
      timer?.close();
      listening?.[Symbol.dispose]();
    });
  }
  return child;
}

/** `args?, options?, callback?`, of which each may be left out. */
function sortArguments(rest) {
  const take = (fits) => (fits(rest[0]) || !isGiven(rest[0]) ? rest.shift() : undefined);
  const args = take(Array.isArray);
  if (!args && isGiven(rest[0]) && !/object|function/.test(typeof rest[0]))
    throw errors.invalidType("args", "object", rest[0]);
  const options = take((value) => typeof value !== "function") ?? {};
  check.validateObject(options, "options");
  if (isGiven(rest[0])) check.validateFunction(rest[0], "callback");
  return [args ?? [], { __proto__: null, ...options }, rest[0]];
}

function shellArguments(command, options, callback) {
  checkText(command, "command");
  if (typeof options === "function") return shellArguments(command, undefined, options);
  return [command, [], { ...options, shell: typeof options?.shell === "string" ? options.shell : true }, callback];
}

function execFileSync(file, ...rest) {
  const [args, options] = sortArguments(rest);
  const result = spawnSync(file, args, options);
  if (!options.stdio && result.stderr?.length > 0) require("process").stderr.write(result.stderr);
  if (!result.error && result.status === 0) return result.stdout;
  const said = result.stderr?.length > 0 ? `\n${result.stderr}` : "";
  const { error = new Error(`Command failed: ${[options.argv0 || file, ...args].join(" ")}${said}`), ...fields } =
    result;
  throw Object.assign(error, fields);
}

/** Gathers a stream up to a limit, and gives a function that gives it all. */
function gather(stream, encoding, limit, overflow) {
  const chunks = [];
  let size = 0;
  if (Buffer.isEncoding(encoding)) stream.setEncoding(encoding);
  stream.on("data", (chunk) => {
    const room = Math.max(0, limit - size);
    size += Buffer.byteLength(chunk, stream.readableEncoding);
    chunks.push(size > limit ? chunk.slice(0, room) : chunk);
    if (size > limit) overflow();
  });
  return () => (stream.readableEncoding ? chunks.join("") : Buffer.concat(chunks));
}

/** Runs a child in the background and calls back with all that it wrote. */
function execFile(file, ...rest) {
  const [args, options, callback] = sortArguments(rest);
  const { encoding, maxBuffer, killSignal } = { encoding: "utf8", maxBuffer: MAX_BUFFER, ...options };
  checkLimit(maxBuffer);
  const child = spawn(file, args, { ...options, stdio: "pipe" });
  const cmd = [file, ...args].join(" ");
  let failure;
  const outputs = ["stdout", "stderr"].map((name) =>
    gather(child[name], encoding, maxBuffer ?? Infinity, () => {
      failure ??= errors.coded(RangeError, "ERR_CHILD_PROCESS_STDIO_MAXBUFFER", `${name} maxBuffer length exceeded`);
      child.kill(killSignal);
      stopReading();
    }),
  );
  // What a killed shell started may hold the pipes open.
  const stopReading = () => [child.stdout.destroy(), child.stderr.destroy()];
  const finish = (code, signal) => {
    child.off("close", finish);
    const [stdout, stderr] = outputs.map((output) => output());
    if (code !== 0)
      failure ??= Object.assign(new Error(`Command failed: ${cmd}\n${stderr}`), { code, killed: child.killed, signal });
    callback?.(failure ? Object.assign(failure, { cmd }) : null, stdout, stderr);
  };
  child.on("exit", () => child.killed && stopReading()).on("close", finish);
  child.once("error", (error) => {
    failure = error;
    stopReading();
    finish();
  });
  return child;
}

const exec = (...given) => module.exports.execFile(...shellArguments(...given));

for (const run of [exec, execFile]) {
  const promised = (...args) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    promise.child = run(...args, (error, stdout, stderr) =>
      error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr }),
    );
    return promise;
  };
  require.define(run, {
    [Symbol.for("nodejs.util.promisify.custom")]: Object.defineProperty(promised, "name", { value: run.name }),
  });
}

/** The options that this process was started with, less the code that it was given to run. */
function inheritedOptions() {
  const { execArgv } = require("process");
  const at = execArgv.findIndex((word) => /^(-e|-p|-pe|--eval|--print)$/.test(word));
  return at < 0 ? execArgv : execArgv.toSpliced(at, 2);
}

function fork(script, given, givenOptions) {
  const file = require("internal/fs/arguments").toPath(script, "modulePath");
  const [args, options] =
    check.isObject(given) && !Array.isArray(given) ? [[], given] : [given ?? [], givenOptions ?? {}];
  check.validateArray(args, "args");
  check.validateObject(options, "options");
  const { execPath, execArgv, silent, stdio = silent ? "pipe" : "inherit" } = { __proto__: null, ...options };
  if (Array.isArray(stdio) && !stdio.includes("ipc")) {
    throw errors.coded(
      Error,
      "ERR_CHILD_PROCESS_IPC_REQUIRED",
      "Forked processes must have an IPC channel, missing value 'ipc' in options.stdio",
    );
  }
  const flags = (execArgv || inheritedOptions()).map((word, i) => withoutNul(word, `options.execArgv[${i}]`));
  const program = withoutNul(execPath, "options.execPath") || require("process").execPath;
  return spawn(program, [...flags, file, ...args], {
    ...options,
    shell: false,
    stdio: Array.isArray(stdio) ? stdio : [...descriptorsOf(stdio), "ipc"],
  });
}

module.exports = {
  exec,
  execFile,
  execFileSync,
  execSync: (command, options) => execFileSync(...shellArguments(command, options)),
  fork,
  spawn,
  spawnSync,
};
require.lazy(module.exports, "ChildProcess", () => require("internal/child/process").ChildProcess);
