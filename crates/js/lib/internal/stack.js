// Stack traces in V8's layout, and the report of an error that nothing caught.

const { sources } = require("internal/loop");

/** The engine's frames for each error. */
const captured = new WeakMap();
/** Places of errors that the engine did not see made. */
const origins = new WeakMap();
/** `Error.captureStackTrace` is running. */
let capturing = false;

/** The frame that `Error.prepareStackTrace` hands to scripts. */
class CallSite {
  constructor(site) {
    this.name = site.getFunctionName() || null;
    this.file = site.isNative() ? null : site.getFileName();
    this.line = site.getLineNumber();
    this.column = site.getColumnNumber() - (this.line === 1 ? (sources.get(this.file)?.shift ?? 0) : 0);
  }

  getFunctionName() {
    return this.name;
  }

  getFileName() {
    return this.file;
  }

  getLineNumber() {
    return this.line;
  }

  getColumnNumber() {
    return this.column;
  }

  isNative() {
    return this.file === null;
  }

  toString() {
    const place = this.file === null ? "<anonymous>" : `${this.file}:${this.line}:${this.column}`;
    return this.name === null || this.name === "<eval>" ? place : `${this.name} (${place})`;
  }
}
for (const name of ["getThis", "getTypeName", "getFunction", "getMethodName", "getEvalOrigin"]) {
  CallSite.prototype[name] = () => undefined;
}
for (const name of ["isToplevel", "isEval", "isConstructor", "isAsync"]) CallSite.prototype[name] = () => false;

const isUsers = (frame) => frame.file !== null && !frame.file.startsWith("node:");

/** V8 has no frames for `call` and `apply`. */
const isPlumbing = ({ file, name }) =>
  file === null ? name === null || name === "call" || name === "apply" : file.startsWith("node:internal/");

function lineAt({ file, line }) {
  const source = sources.get(file);
  if (source === undefined) return undefined;
  source.lines ??= source.text.split("\n");
  return source.lines[line - 1];
}

function header(error) {
  try {
    return Error.prototype.toString.call(error);
  } catch {
    return "Error";
  }
}

const framesOf = (error) => captured.get(error)?.map((site) => new CallSite(site)) ?? [];

/** Where an error was made in the user's code. */
const originOf = (error) => origins.get(error) ?? framesOf(error).find(isUsers);

function format(error) {
  // The frames that lead into the script, and this library's inner workings, tell its author nothing.
  const all = framesOf(error);
  const outermost = all.findLastIndex(isUsers);
  const shown = all.filter((frame, at) => at <= outermost && !isPlumbing(frame));
  const frames = shown.length > 0 ? shown : all.filter((frame) => frame.file !== null).slice(0, 1);
  // As in Node, a context without a hook of its own has the main one's.
  const custom = Error.prepareStackTrace ?? native.mainError.prepareStackTrace;
  return typeof custom === "function" ? custom(error, frames) : [header(error), ...frames].join("\n    at ");
}

/** As in V8, a trace is written when it is first read, and so shows the name that a constructor set. */
function attach(error) {
  let trace;
  const get = () => {
    trace ??= format(error);
    return trace;
  };
  const set = (value) => require.define(error, { stack: value });
  Reflect.defineProperty(error, "stack", { get, set, configurable: true, enumerable: false });
}

/** The engine calls this for each new error, and again for whatever is thrown on. */
function prepare(error, sites) {
  const kind = native.classOf(error);
  if (!capturing && (captured.has(error) || (kind !== "Error" && kind !== "DOMException"))) return "";
  captured.set(error, sites);
  if (kind === "DOMException") return format(error);
  if (capturing) return "";
  if (error.constructor !== Error) {
    require("internal/engine_errors").reword(error, () => {
      const origin = originOf(error);
      return origin ? [lineAt(origin) ?? "", origin.column - 1, origin.name] : ["", 0];
    });
  }
  attach(error);
  return "";
}

function capture(target, above) {
  capturing = true;
  try {
    require.intrinsics.captureStackTrace(target, above);
  } finally {
    capturing = false;
  }
  attach(target);
}

/** Gives an error another message, in its trace too. */
function setMessage(error, message) {
  const frames = String(error.stack).indexOf("\n    at ");
  error.message = message;
  error.stack = header(error) + (frames < 0 ? "" : error.stack.slice(frames));
  return error;
}

function describeUncaught(error) {
  const origin = originOf(error);
  const line = origin && lineAt(origin);
  let text = "";
  if (line !== undefined && line.length <= 1000) {
    const indent = line.slice(0, Math.max(0, origin.column - 1)).replace(/[^\t]/g, " ");
    text = `${origin.file}:${origin.line}\n${line}\n${indent}^\n\n`;
  }
  try {
    text += typeof error === "string" ? error : require("internal/inspect").inspect(error, { depth: 5 });
  } catch {
    text += header(error);
  }
  return `${text}\n\nNode.js ${native.launch.version}\n`;
}

module.exports = { capture, describeUncaught, lineAt, originOf, origins, prepare, setMessage };
