// `util.format`.

const { inspect, isBuiltinName } = require("internal/inspect");

/** Whether `%s` inspects an object, which it does unless the script gave it a way to become a string. */
function lacksOwnToString(object) {
  if (typeof object[Symbol.toPrimitive] === "function" && !(object instanceof Date)) return false;
  if (typeof object.toString !== "function") return true;
  let owner = object;
  while (owner !== null && !Object.hasOwn(owner, "toString")) owner = Object.getPrototypeOf(owner);
  return owner === null || (owner !== object && isBuiltinName(owner.constructor?.name));
}

function numeric(value, convert, options) {
  if (typeof value === "symbol") return "NaN";
  return inspect(typeof value === "bigint" ? value : convert(value), { ...options, colors: false });
}

const CONVERSIONS = {
  s(value, options) {
    const inspected =
      typeof value === "number" ||
      typeof value === "bigint" ||
      (typeof value === "object" && value !== null && lacksOwnToString(value));
    return inspected ? inspect(value, { ...options, depth: 0, colors: false, compact: 3 }) : String(value);
  },
  d: (value, options) => numeric(value, Number, options),
  i: (value, options) => numeric(value, Number.parseInt, options),
  f: (value, options) => numeric(typeof value === "bigint" ? Number(value) : value, Number.parseFloat, options),
  j(value) {
    try {
      return `${JSON.stringify(value)}`;
    } catch (error) {
      if (error?.message?.startsWith("Converting circular")) return "[Circular]";
      throw error;
    }
  },
  o: (value, options) => inspect(value, { ...options, showHidden: true, showProxy: true, depth: 4 }),
  O: (value, options) => inspect(value, options),
  c: () => "",
};

function formatWithOptions(options, ...args) {
  const parts = [];
  let next = 0;
  if (typeof args[0] === "string" && args.length > 1) {
    next = 1;
    const substitute = (directive, letter) => {
      if (letter === "%") return "%";
      return next < args.length ? CONVERSIONS[letter](args[next++], options) : directive;
    };
    parts.push(args[0].includes("%") ? args[0].replace(/%([sdifjoOc%])/g, substitute) : args[0]);
  }
  for (; next < args.length; next++)
    parts.push(typeof args[next] === "string" ? args[next] : inspect(args[next], options));
  return parts.join(" ");
}

module.exports = { formatWithOptions };
