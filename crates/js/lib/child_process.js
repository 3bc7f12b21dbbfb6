// Children are the sandbox's own commands.

const errors = require("internal/errors");
const signals = require("internal/signals");
const { Buffer } = require("buffer");

const host = native.bindings.process;
const MAX_BUFFER = 1024 * 1024;

/** Sorts out `(file, args?, options?, callback?)`, and works out the command line. */
function prepare(file, rest) {
  errors.validateString(file, "file");
  if (file === "") throw errors.invalidValue("file", file, "cannot be empty");
  const args = Array.isArray(rest[0]) ? rest[0].map(String) : [];
  const options = rest.find((arg) => typeof arg === "object" && arg !== null && !Array.isArray(arg)) ?? {};
  const shell = options.shell === true ? "/bin/sh" : options.shell;
  const stdio = Array.isArray(options.stdio) ? options.stdio : new Array(3).fill(options.stdio);
  if (stdio.includes("ipc")) throw errors.unavailable("An IPC channel to a child process");
  const env = options.env ?? require("process").env;
  return {
    argv: shell ? [shell, "-c", [file, ...args].join(" ")] : [file, ...args],
    command: [file, ...args].join(" "),
    cwd: options.cwd ? require("internal/fs/arguments").toPath(options.cwd, "options.cwd") : undefined,
    env: Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [`${name}=${value}`])),
    stdio: Array.from({ length: Math.max(3, stdio.length) }, (_, fd) => {
      const how = stdio[fd] ?? (fd < 3 ? "pipe" : "ignore");
      return how === "inherit" ? fd : (how.fd ?? how);
    }),
    options,
    callback: rest.find((arg) => typeof arg === "function"),
  };
}

/** The host takes each list as one string, with a NUL after each item. */
function pack({ argv, env, cwd, stdio }) {
  const list = (items) =>
    items
      .map((item) => {
        if (`${item}`.includes("\0")) throw errors.invalidValue("args", item, "must be a string without null bytes");
        return `${item}\0`;
      })
      .join("");
  return [list(argv), list(env), cwd ?? ".", list(stdio)];
}

const spawnError = (code, syscall, [file, ...args]) =>
  typeof code === "string"
    ? Object.assign(errors.shortSystemError(code, `${syscall} ${file}`), { path: file, spawnargs: args })
    : code;

const decode = (bytes, encoding) => (encoding && encoding !== "buffer" ? bytes.toString(encoding) : bytes);
const withShell = (rest) => [
  { ...rest.find((arg) => typeof arg === "object"), shell: rest[0]?.shell ?? true },
  rest.at(-1),
];

function runSync(launch) {
  const { input, encoding, timeout, maxBuffer = MAX_BUFFER, killSignal = "SIGTERM" } = launch.options;
  if (input !== undefined && input !== null) launch.stdio[0] = "pipe";
  const data = Buffer._coerce(input ?? "", undefined, "options.input");
  let outcome;
  try {
    outcome = host.run(...pack(launch), data, timeout || Infinity, maxBuffer, signals.numberOf(killSignal));
  } catch (code) {
    return {
      error: spawnError(code, "spawnSync", launch.argv),
      status: null,
      signal: null,
      output: null,
      pid: 0,
      stdout: null,
      stderr: null,
    };
  }
  const [pid, status, signal, failure, ...captured] = outcome;
  const output = [null, ...captured.map((bytes) => (bytes ? decode(Buffer._adopt(bytes), encoding) : null))];
  return {
    ...(failure && { error: spawnError(failure, "spawnSync", launch.argv) }),
    status: signal ? null : status,
    signal: signal ? signals.nameOf(signal) : null,
    output,
    pid,
    stdout: output[1],
    stderr: output[2],
  };
}

function runChecked(launch) {
  const result = runSync(launch);
  if (launch.options.stdio === undefined && result.stderr?.length > 0) native.write(2, result.stderr);
  if (!result.error && result.status === 0) return result.stdout;
  const { error, ...fields } = result;
  throw Object.assign(
    error ?? new Error(`Command failed: ${launch.command}${result.stderr?.length > 0 ? `\n${result.stderr}` : ""}`),
    fields,
  );
}

const start = (launch) => new (require("internal/child").ChildProcess)(launch, pack(launch), spawnError);

/** Runs a child in the background and calls back with all that it wrote. */
function collect(launch) {
  const { encoding = "utf8", maxBuffer = MAX_BUFFER, killSignal } = launch.options;
  const child = start({ ...launch, stdio: ["pipe", "pipe", "pipe"] });
  let failure;
  const captured = ["stdout", "stderr"].map((name) => {
    const chunks = [];
    let size = 0;
    if (encoding && encoding !== "buffer") child[name].setEncoding(encoding);
    child[name].on("data", (chunk) => {
      chunks.push(Buffer._coerce(chunk, encoding).subarray(0, Math.max(0, maxBuffer - size)));
      size += Buffer.byteLength(chunk, encoding);
      if (size <= maxBuffer) return;
      failure ??= errors.coded(RangeError, "ERR_CHILD_PROCESS_STDIO_MAXBUFFER", `${name} maxBuffer length exceeded`);
      child.kill(killSignal);
    });
    return chunks;
  });
  child.on("error", (error) => {
    failure ??= error;
  });
  // What a killed shell started may hold the pipes open.
  child.on("exit", () => child.killed && [child.stdout.destroy(), child.stderr.destroy()]);
  child.on("close", (code, signal) => {
    const [stdout, stderr] = captured.map((chunks) => decode(Buffer.concat(chunks), encoding));
    if (code !== 0)
      failure ??= Object.assign(new Error(`Command failed: ${launch.command}\n${stderr}`), {
        code,
        killed: child.killed,
        signal,
      });
    if (failure) failure.cmd = launch.command;
    launch.callback?.(failure ?? null, stdout, stderr);
  });
  return child;
}

const exec = (command, ...rest) => collect(prepare(command, withShell(rest)));
const execFile = (file, ...rest) => collect(prepare(file, rest));

for (const run of [exec, execFile]) {
  run[Symbol.for("nodejs.util.promisify.custom")] = (...args) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    promise.child = run(...args, (error, stdout, stderr) =>
      error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr }),
    );
    return promise;
  };
}

module.exports = {
  exec,
  execFile,
  spawn: (file, ...rest) => start(prepare(file, rest)),
  spawnSync: (file, ...rest) => runSync(prepare(file, rest)),
  execSync: (command, options) => runChecked(prepare(command, withShell([options]))),
  execFileSync: (file, ...rest) => runChecked(prepare(file, rest)),
  fork(script, ...rest) {
    const { argv, options } = prepare(require("internal/fs/arguments").toPath(script, "modulePath"), rest);
    const standard = Array.isArray(options.stdio)
      ? options.stdio.slice(0, 3)
      : new Array(3).fill(options.stdio ?? (options.silent ? "pipe" : "inherit"));
    const env = { ...(options.env ?? require("process").env), NODE_CHANNEL_FD: "3" };
    const child = start(
      prepare("node", [
        [...(options.execArgv ?? []), ...argv],
        { ...options, env, stdio: [...standard, "pipe", "feed"] },
      ]),
    );
    require("internal/channel").connect(child, child.stdio[3], child.stdio[4]);
    return child;
  },
};
require.lazy(module.exports, "ChildProcess", () => require("internal/child").ChildProcess);
