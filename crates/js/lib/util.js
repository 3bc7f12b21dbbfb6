const errors = require("internal/errors");
const { nextTick } = require("internal/loop");
const { validateAbortSignal, validateBoolean, validateObject, validateOneOf } = require("internal/validate");

const kCustom = Symbol.for("nodejs.util.promisify.custom");
const kFields = Symbol.for("nodejs.util.promisify.fields");

const markPromisified = (target) => Object.defineProperty(target, kCustom, { value: target, configurable: true });

function promisify(original) {
  errors.validateFunction(original, "original");
  if (original[kCustom]) {
    errors.validateFunction(original[kCustom], "util.promisify.custom");
    return markPromisified(original[kCustom]);
  }
  const fields = original[kFields];
  function promisified(...args) {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (error, ...values) => {
        if (error) reject(error);
        else
          resolve(
            fields && values.length > 1 ? Object.fromEntries(fields.map((name, i) => [name, values[i]])) : values[0],
          );
      });
    });
  }
  Object.setPrototypeOf(promisified, Object.getPrototypeOf(original));
  return Object.defineProperties(markPromisified(promisified), Object.getOwnPropertyDescriptors(original));
}
promisify.custom = kCustom;

function callbackify(original) {
  errors.validateFunction(original, "original");
  function callbackified(...args) {
    const given = args.pop();
    errors.validateFunction(given, "last argument");
    const callback = given.bind(this);
    const falsy = (reason) =>
      errors.coded(Error, "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value", { reason });
    original.apply(this, args).then(
      (value) => nextTick(callback, null, value),
      (error) => nextTick(callback, error || falsy(error)),
    );
  }
  const own = Object.getOwnPropertyDescriptors(original);
  if (typeof own.length?.value === "number") own.length.value++;
  if (typeof own.name?.value === "string") own.name.value += "Callbackified";
  return Object.defineProperties(callbackified, own);
}

const warnedCodes = new Set();

function deprecate(original, message, code) {
  if (code !== undefined) errors.validateString(code, "code");
  function deprecated(...args) {
    if (!warnedCodes.has(code ?? deprecated)) require("process").emitWarning(message, "DeprecationWarning", code);
    warnedCodes.add(code ?? deprecated);
    return new.target ? Reflect.construct(original, args, new.target) : original.apply(this, args);
  }
  if (original.prototype) deprecated.prototype = original.prototype;
  return Object.setPrototypeOf(deprecated, original);
}

function debuglog(section, whenUsed) {
  const { env, pid } = require("process");
  const name = section.toUpperCase();
  const patterns = (env.NODE_DEBUG ?? "")
    .replace(/[^\w*,]/g, "\\$&")
    .replaceAll("*", ".*")
    .replaceAll(",", "|");
  const enabled = new RegExp(`^(${patterns})$`, "i").test(name);
  const write = (...args) => void (enabled && native.write(2, `${name} ${pid}: ${util.format(...args)}\n`));
  let announce = whenUsed;
  const log = (...args) => {
    announce?.(Object.assign(write, { enabled }));
    announce = undefined;
    write(...args);
  };
  return Object.assign(log, { enabled });
}

function systemErrors() {
  return new Map(Object.entries(errors.SYSTEM_ERRORS).map(([code, [number, text]]) => [-number, [code, text]]));
}

function getSystemErrorName(errno) {
  errors.validateNumber(errno, "err");
  if (errno >= 0 || !Number.isSafeInteger(errno)) throw errors.outOfRange("err", "a negative integer", errno);
  return systemErrors().get(errno)?.[0] ?? `Unknown system error ${errno}`;
}

function log(...args) {
  const [, month, day, , time] = new Date().toString().split(" ");
  require("console").log("%s - %s", `${Number(day)} ${month} ${time}`, util.format(...args));
}

function styleText(format, text, { validateStream = true, stream } = {}) {
  errors.validateString(text, "text");
  validateBoolean(validateStream, "options.validateStream");
  if (validateStream && stream !== undefined && typeof stream?.write !== "function") {
    throw errors.invalidType("stream", ["ReadableStream", "WritableStream", "Stream"], stream);
  }
  const { colors } = util.inspect;
  const codes = [format].flat().map((name) => {
    if (typeof name !== "string" || !Object.hasOwn(colors, name)) validateOneOf(name, "format", Object.keys(colors));
    return colors[name];
  });
  const forced = ["", "1", "2", "3", "true"].includes(require("process").env.FORCE_COLOR);
  if (validateStream && !stream?.isTTY && !forced) return text;
  return codes.reduceRight((inner, [on, off]) => `\x1b[${on}m${inner}\x1b[${off}m`, text);
}

function parseEnv(text) {
  errors.validateString(text, "content");
  const assignment = /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|`([^`]*)`|([^#\n]*))/gm;
  const entries = Array.from(text.replaceAll("\r", "").matchAll(assignment), ([, name, double, single, back, bare]) => [
    name,
    double?.replaceAll("\\n", "\n") ?? single ?? back ?? bare.trim(),
  ]);
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : Number(a > b))));
}

const ESCAPE = "\x1b";
const CONTROL_SEQUENCE = new RegExp(
  `${ESCAPE}\\][^\x07${ESCAPE}]*(?:\x07|${ESCAPE}\\\\)|(?:${ESCAPE}[[(]|\x9b)[0-?]*[ -/]*[@-~]`,
  "g",
);

const util = {
  promisify,
  callbackify,
  deprecate,
  debuglog,
  debug: debuglog,
  styleText,
  parseEnv,
  format: (...args) => require("internal/format").formatWithOptions(undefined, ...args),
  formatWithOptions(options, ...args) {
    validateObject(Array.isArray(options) ? {} : options, "inspectOptions");
    return require("internal/format").formatWithOptions(options, ...args);
  },
  isDeepStrictEqual: (a, b) => require("internal/assert/compare").isEqual(a, b, true),
  parseArgs: (config) => require("internal/parse_args").parseArgs(config),
  stripVTControlCharacters(text) {
    errors.validateString(text, "str");
    return text.replace(CONTROL_SEQUENCE, "");
  },
  toUSVString: (value) => `${value}`.toWellFormed(),
  getSystemErrorMap: systemErrors,
  getSystemErrorName,
  log,
  async aborted(signal, resource) {
    validateAbortSignal(signal ?? null, "signal");
    if (Object(resource) !== resource) throw errors.invalidType("resource", "object", resource);
    if (!signal.aborted) await require("events").once(signal, "abort");
  },
  inherits(child, parent) {
    if (child === undefined || child === null) errors.validateFunction(child, "ctor");
    if (parent === undefined || parent === null) errors.validateFunction(parent, "superCtor");
    if (parent.prototype === undefined) validateObject(undefined, "superCtor.prototype");
    require.define(child, { super_: parent });
    Object.setPrototypeOf(child.prototype, parent.prototype);
  },
  _extend: (target, source) => (typeof source === "object" ? Object.assign(target, source) : target),
  isArray: Array.isArray,
  isBuffer: (value) => Buffer.isBuffer(value),
  isDate: (value) => util.types.isDate(value),
  isError: (value) => value instanceof Error || util.types.isNativeError(value),
  isNull: (value) => value === null,
  isNullOrUndefined: (value) => value === null || value === undefined,
  isObject: (value) => typeof value === "object" && value !== null,
  isPrimitive: (value) => Object(value) !== value,
  isRegExp: (value) => util.types.isRegExp(value),
};
for (const name of ["Boolean", "Function", "Number", "String", "Symbol", "Undefined"]) {
  util[`is${name}`] = (value) => (typeof value).toUpperCase() === name.toUpperCase();
}
for (const name of ["MIMEType", "MIMEParams"]) require.lazy(util, name, () => require("internal/mime")[name]);
require.lazy(util, "inspect", () => require("internal/inspect").inspect);
require.lazy(util, "types", () => require("util/types"));
for (const name of ["TextEncoder", "TextDecoder"])
  require.lazy(util, name, () => require("internal/web/encoding")[name]);

module.exports = util;
