// Errors with Node's codes and fields, and the argument checks that raise them.

/** Number and description of each system error, as libuv reports them on Linux. */
const SYSTEM_ERRORS = {
  EPERM: [1, "operation not permitted"],
  ENOENT: [2, "no such file or directory"],
  ESRCH: [3, "no such process"],
  EINTR: [4, "interrupted system call"],
  EIO: [5, "i/o error"],
  ENXIO: [6, "no such device or address"],
  E2BIG: [7, "argument list too long"],
  EBADF: [9, "bad file descriptor"],
  EAGAIN: [11, "resource temporarily unavailable"],
  ENOMEM: [12, "not enough memory"],
  EACCES: [13, "permission denied"],
  EBUSY: [16, "resource busy or locked"],
  EEXIST: [17, "file already exists"],
  EXDEV: [18, "cross-device link not permitted"],
  ENOTDIR: [20, "not a directory"],
  EISDIR: [21, "illegal operation on a directory"],
  EINVAL: [22, "invalid argument"],
  EMFILE: [24, "too many open files"],
  EFBIG: [27, "file too large"],
  ENOSPC: [28, "no space left on device"],
  ESPIPE: [29, "invalid seek"],
  EROFS: [30, "read-only file system"],
  EPIPE: [32, "broken pipe"],
  ENAMETOOLONG: [36, "name too long"],
  ENOSYS: [38, "function not implemented"],
  ENOTEMPTY: [39, "directory not empty"],
  ELOOP: [40, "too many symbolic links encountered"],
  ENOTSUP: [95, "operation not supported on socket"],
  EMSGSIZE: [90, "message too long"],
  EADDRINUSE: [98, "address already in use"],
  EADDRNOTAVAIL: [99, "address not available"],
  ENETUNREACH: [101, "network is unreachable"],
  ENOTCONN: [107, "socket is not connected"],
  ECONNRESET: [104, "connection reset by peer"],
  ENOBUFS: [105, "no buffer space available"],
  ETIMEDOUT: [110, "connection timed out"],
  ECONNREFUSED: [111, "connection refused"],
};

const inspect = (value, options) => require("internal/inspect").inspect(value, options);

/** An error that shows its code in its trace and as a string: `TypeError [CODE]: message`. */
function coded(Type, code, message, fields) {
  const error = new Type(message);
  if (typeof error.stack === "string") error.stack = error.stack.replace(error.name, `${error.name} [${code}]`);
  require.define(error, { toString: () => `${error.name} [${code}]: ${error.message}` });
  return Object.assign(error, { code }, fields);
}

const errnoOf = (code) => -(SYSTEM_ERRORS[code]?.[0] ?? 4094);

/** The host throws a bare code such as "ENOENT". This makes Node's error of it, and passes all else through. */
function systemError(code, syscall, path, dest) {
  if (typeof code !== "string") return code;
  let message = `${code}: ${SYSTEM_ERRORS[code]?.[1] ?? "unknown error"}, ${syscall}`;
  if (path !== undefined) message += ` '${path}'`;
  if (dest !== undefined) message += ` -> '${dest}'`;
  const error = Object.assign(new Error(message), { errno: errnoOf(code), code, syscall });
  if (path !== undefined) error.path = path;
  if (dest !== undefined) error.dest = dest;
  return error;
}

/** A system error in the short form that processes and pipes use: `spawn ls ENOENT`. */
function shortSystemError(code, syscall) {
  if (typeof code !== "string") return code;
  return Object.assign(new Error(`${syscall} ${code}`), { errno: errnoOf(code), code, syscall });
}

function describe(value) {
  if (value === null || value === undefined) return String(value);
  if (typeof value === "function") return `function ${value.name}`;
  if (typeof value === "object") {
    return value.constructor?.name ? `an instance of ${value.constructor.name}` : inspect(value, { depth: -1 });
  }
  const shown = inspect(typeof value === "string" && value.length > 28 ? `${value.slice(0, 25)}...` : value);
  return `type ${typeof value} (${shown})`;
}

const role = (name) => (name.includes(".") ? "property" : "argument");

const either = (words) =>
  words.length < 3 ? words.join(" or ") : `${words.slice(0, -1).join(", ")}, or ${words.at(-1)}`;

/** Words a list of types and classes: "of type string or an instance of Buffer". */
function expectation(kinds) {
  const hasClass = kinds.some((kind) => /^[A-Z]/.test(kind) && !/^(Function|Object)$/.test(kind));
  const isType = (kind) => /^([a-z]+|Function)$/.test(kind) || (kind === "Object" && !hasClass);
  const types = kinds.filter(isType).map((kind) => kind.toLowerCase());
  const classes = kinds.filter((kind) => !isType(kind) && /^\w+$/.test(kind));
  const others = kinds.filter((kind) => !/^\w+$/.test(kind));
  const parts = [
    types.length > 0 && `${types.length > 1 ? "one " : ""}of type ${either(types)}`,
    classes.length > 0 && `an instance of ${either(classes)}`,
    others.length > 0 && either(others.map((kind) => `an ${kind}`)),
  ];
  return parts.filter(Boolean).join(" or ");
}

/** @param {string | string[]} kinds a phrase such as "a safe integer", or the types and classes that would do */
function invalidType(name, kinds, value) {
  const expected = typeof kinds === "string" && kinds.includes(" ") ? kinds : expectation([kinds].flat());
  const subject = name.endsWith(" argument") ? name : `"${name}" ${role(name)}`;
  return coded(TypeError, "ERR_INVALID_ARG_TYPE", `The ${subject} must be ${expected}. Received ${describe(value)}`);
}

function invalidValue(name, value, reason = "is invalid", Type = TypeError) {
  const shown = inspect(value).replace(/^(.{128}).+/s, "$1...");
  return coded(Type, "ERR_INVALID_ARG_VALUE", `The ${role(name)} '${name}' ${reason}. Received ${shown}`);
}

function missingArguments(...names) {
  const quoted = names.map((name) => `"${name}"`);
  const list = quoted.length < 3 ? quoted.join(" and ") : `${quoted.slice(0, -1).join(", ")}, and ${quoted.at(-1)}`;
  return coded(TypeError, "ERR_MISSING_ARGS", `The ${list} argument${names.length > 1 ? "s" : ""} must be specified`);
}

const invalidThis = (type) => coded(TypeError, "ERR_INVALID_THIS", `Value of "this" must be of type ${type}`);

function invalidReturn(expected, name, value) {
  const message = `Expected ${expected} to be returned from the "${name}" function but got ${describe(value)}.`;
  return coded(TypeError, "ERR_INVALID_RETURN_VALUE", message);
}

function unknownEncoding(name) {
  return coded(TypeError, "ERR_UNKNOWN_ENCODING", require("util").format("Unknown encoding: %s", name));
}

function outOfRange(name, range, value) {
  let shown = inspect(value);
  const isWhole = Number.isInteger(value) || typeof value === "bigint";
  if (isWhole && Math.abs(Number(value)) > 2 ** 32) shown = shown.replace(/\B(?=(\d{3})+n?$)/g, "_");
  const message = `The value of "${name}" is out of range. It must be ${range}. Received ${shown}`;
  return coded(RangeError, "ERR_OUT_OF_RANGE", message);
}

const unavailable = (what) => coded(Error, "ERR_FEATURE_UNAVAILABLE", `${what} is not available in this sandbox`);

/** Adds functions that fail by name, so that importing them works and calling them explains itself. */
function addUnavailable(target, owner, names) {
  for (const name of names.split(" ")) {
    target[name] = function refuse() {
      throw unavailable(`${owner}.${name}`);
    };
  }
  return target;
}

class AbortError extends Error {
  constructor(signal) {
    super("The operation was aborted", signal?.reason === undefined ? undefined : { cause: signal.reason });
    this.code = "ABORT_ERR";
    this.name = "AbortError";
  }
}

const typeCheck = (type) => (value, name) => {
  const actual = typeof value;
  if (actual !== type) throw invalidType(name, `of type ${type}`, value);
};
const validateNumber = typeCheck("number");

function validateInteger(value, name, min = Number.MIN_SAFE_INTEGER, max = Number.MAX_SAFE_INTEGER) {
  validateNumber(value, name);
  if (!Number.isInteger(value)) throw outOfRange(name, "an integer", value);
  if (value < min || value > max) throw outOfRange(name, `>= ${min} && <= ${max}`, value);
}

module.exports = {
  SYSTEM_ERRORS,
  AbortError,
  addUnavailable,
  coded,
  invalidReturn,
  invalidThis,
  invalidType,
  invalidValue,
  missingArguments,
  outOfRange,
  shortSystemError,
  systemError,
  unavailable,
  unknownEncoding,
  validateFunction: typeCheck("function"),
  validateInteger,
  validateNumber,
  validateString: typeCheck("string"),
};
