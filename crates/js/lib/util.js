const errors = require("internal/errors");
const { nextTick } = require("internal/loop");

const kCustom = Symbol.for("nodejs.util.promisify.custom");
const kFields = Symbol.for("nodejs.util.promisify.fields");

function promisify(original) {
  errors.validateFunction(original, "original");
  if (original[kCustom]) return original[kCustom];
  const fields = original[kFields];
  function promisified(...args) {
    return new Promise((resolve, reject) => {
      original.call(this, ...args, (error, ...values) => {
        if (error) reject(error);
        else resolve(fields ? Object.fromEntries(fields.map((name, i) => [name, values[i]])) : values[0]);
      });
    });
  }
  require.define(promisified, { [kCustom]: promisified });
  return Object.defineProperty(promisified, "name", { value: original.name });
}
promisify.custom = kCustom;

function callbackify(original) {
  errors.validateFunction(original, "original");
  return function (...args) {
    const callback = args.pop();
    errors.validateFunction(callback, "last argument");
    const falsy = (reason) =>
      errors.coded(Error, "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value", { reason });
    original.apply(this, args).then(
      (value) => nextTick(callback, null, value),
      (error) => nextTick(callback, error || falsy(error)),
    );
  };
}

function deprecate(original, message, code) {
  let warned = false;
  function deprecated(...args) {
    if (!warned) require("process").emitWarning(message, "DeprecationWarning", code);
    warned = true;
    return new.target ? Reflect.construct(original, args, new.target) : original.apply(this, args);
  }
  deprecated.prototype = original.prototype;
  return deprecated;
}

function debuglog(section) {
  const { env, pid } = require("process");
  const name = section.toUpperCase();
  const patterns = (env.NODE_DEBUG ?? "").toUpperCase().split(",");
  const enabled = patterns.some(
    (pattern) => pattern === name || (pattern.endsWith("*") && name.startsWith(pattern.slice(0, -1))),
  );
  const log = (...args) => void (enabled && native.write(2, `${name} ${pid}: ${util.format(...args)}\n`));
  return Object.assign(log, { enabled });
}

function styleText(format, text, { validateStream = true, stream } = {}) {
  errors.validateString(text, "text");
  const { colors } = util.inspect;
  const codes = [format].flat().map((name) => {
    if (!Object.hasOwn(colors, name))
      throw errors.invalidValue("format", name, `must be one of: ${Object.keys(colors).join(", ")}`);
    return colors[name];
  });
  const forced = ["", "1", "2", "3", "true"].includes(require("process").env.FORCE_COLOR);
  if (validateStream && !stream?.isTTY && !forced) return text;
  return codes.reduceRight((inner, [on, off]) => `\x1b[${on}m${inner}\x1b[${off}m`, text);
}

function parseEnv(text) {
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
  formatWithOptions: (options, ...args) => require("internal/format").formatWithOptions(options, ...args),
  isDeepStrictEqual: (a, b) => require("internal/assert/compare").isEqual(a, b, true),
  parseArgs: (config) => require("internal/parse_args").parseArgs(config),
  stripVTControlCharacters: (text) => text.replace(CONTROL_SEQUENCE, ""),
  toUSVString: (value) => `${value}`.toWellFormed(),
  getSystemErrorName: (errno) =>
    Object.keys(errors.SYSTEM_ERRORS).find((code) => errors.SYSTEM_ERRORS[code][0] === -errno) ??
    `Unknown system error ${errno}`,
  aborted: (signal) => (signal.aborted ? Promise.resolve() : require("events").once(signal, "abort")),
  inherits(child, parent) {
    errors.validateFunction(child, "ctor");
    errors.validateFunction(parent, "superCtor");
    require.define(child, { super_: parent });
    Object.setPrototypeOf(child.prototype, parent.prototype);
  },
  _extend: Object.assign,
  isArray: Array.isArray,
  isBuffer: (value) => Buffer.isBuffer(value),
  isDate: (value) => util.types.isDate(value),
  isError: (value) => value instanceof Error,
  isNull: (value) => value === null,
  isNullOrUndefined: (value) => value === null || value === undefined,
  isObject: (value) => typeof value === "object" && value !== null,
  isPrimitive: (value) => Object(value) !== value,
  isRegExp: (value) => util.types.isRegExp(value),
};
for (const name of ["Boolean", "Function", "Number", "String", "Symbol", "Undefined"]) {
  util[`is${name}`] = (value) => (typeof value).toUpperCase() === name.toUpperCase();
}
errors.addUnavailable(util, "util", "MIMEType MIMEParams");
require.lazy(util, "inspect", () => require("internal/inspect").inspect);
require.lazy(util, "types", () => require("util/types"));
for (const name of ["TextEncoder", "TextDecoder"])
  require.lazy(util, name, () => require("internal/web/encoding")[name]);

module.exports = util;
