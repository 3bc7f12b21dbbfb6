const format = (args, options) => {
  // Most lines are plain text and numbers, which need no inspector.
  let line = "";
  for (let i = 0; i < args.length; i++) {
    const arg = args[i];
    const plain =
      typeof arg === "string"
        ? i > 0 || args.length === 1 || !arg.includes("%")
        : (typeof arg === "number" && !Object.is(arg, -0)) ||
          typeof arg === "boolean" ||
          arg === undefined ||
          arg === null;
    if (!plain || options !== undefined) return require("internal/format").formatWithOptions(options, ...args);
    line += i === 0 ? arg : ` ${arg}`;
  }
  return line;
};

function formatDuration(ms) {
  if (ms < 1000) return `${Number(ms.toFixed(3))}ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(3)}s`;
  return `${Math.floor(ms / 60_000)}:${((ms % 60_000) / 1000).toFixed(3).padStart(6, "0")} (m:ss.mmm)`;
}

/** Gives `target` the console's methods, as closures, so that each works when passed around alone. */
function equip(target, out, err, { inspectOptions, groupIndentation = 2 }) {
  let indent = "";
  const counts = new Map();
  const timers = new Map();
  const print = (write, text) => write(`${indent === "" ? text : indent + text.replaceAll("\n", `\n${indent}`)}\n`);
  const warn = (message) => require("process").emitWarning(message);

  function elapsed(method, label, extra) {
    if (timers.has(label)) target.log("%s: %s", label, formatDuration(native.now() - timers.get(label)), ...extra);
    else warn(`No such label '${label}' for console.${method}()`);
  }

  function group(...args) {
    if (args.length > 0) target.log(...args);
    indent += " ".repeat(groupIndentation);
  }

  return Object.assign(target, {
    log: (...args) => print(out, format(args, inspectOptions)),
    info: (...args) => print(out, format(args, inspectOptions)),
    debug: (...args) => print(out, format(args, inspectOptions)),
    warn: (...args) => print(err, format(args, inspectOptions)),
    error: (...args) => print(err, format(args, inspectOptions)),
    dir: (value, options) =>
      print(out, require("internal/inspect").inspect(value, { customInspect: false, ...options })),
    dirxml: (...args) => target.log(...args),
    group,
    groupCollapsed: group,
    groupEnd() {
      indent = indent.slice(0, indent.length - groupIndentation);
    },
    table(data, columns) {
      target.log(typeof data === "object" && data !== null ? require("internal/table").render(data, columns) : data);
    },
    assert(condition, ...args) {
      if (!condition)
        target.warn(args.length === 0 ? "Assertion failed" : `Assertion failed: ${args[0]}`, ...args.slice(1));
    },
    trace(...args) {
      const trace = { name: "Trace", message: format(args, inspectOptions) };
      Error.captureStackTrace(trace, target.trace);
      target.error(trace.stack);
    },
    count(label = "default") {
      counts.set(`${label}`, (counts.get(`${label}`) ?? 0) + 1);
      target.log(`${label}: ${counts.get(`${label}`)}`);
    },
    countReset(label = "default") {
      if (!counts.delete(`${label}`)) warn(`Count for '${label}' does not exist`);
    },
    time(label = "default") {
      if (timers.has(`${label}`)) warn(`Label '${label}' already exists for console.time()`);
      else timers.set(`${label}`, native.now());
    },
    timeLog: (label = "default", ...extra) => elapsed("timeLog", `${label}`, extra),
    timeEnd(label = "default") {
      elapsed("timeEnd", `${label}`, []);
      timers.delete(`${label}`);
    },
    // Clearing applies to a terminal, which the output never is.
    clear() {},
  });
}

function Console(first, second) {
  const options = typeof first?.write === "function" ? { stdout: first, stderr: second } : first;
  const { stdout, stderr = stdout } = options;
  const writer = (stream) => (text) => void stream.write(text);
  equip(this, writer(stdout), writer(stderr), options);
}

/** Writes to the descriptor, or through its stream once a script has that and may have replaced `write`. */
const standard = (fd) => (text) => {
  const stream = require.ifLoaded("internal/stdio")?.outputs[fd];
  if (stream === undefined) native.write(fd, text);
  else stream.write(text);
};

module.exports = equip({ Console }, standard(1), standard(2), {});
require.define(module.exports, { [Symbol.toStringTag]: "console" });
