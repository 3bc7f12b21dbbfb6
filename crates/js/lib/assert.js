const errors = require("internal/errors");

const isEqual = (a, b, strict) => require("internal/assert/compare").isEqual(a, b, strict);
const inspect = (value) => require("internal/inspect").inspect(value);
const NOTHING = Symbol("nothing was thrown");

/** `fallback` is the message if the script gave none and the values do not speak for themselves. */
function raise(actual, expected, message, operator, fallback) {
  if (message instanceof Error) throw message;
  const { AssertionError } = require("internal/assert/error");
  throw new AssertionError({ actual, expected, operator, message: message ?? fallback, generatedMessage: !message });
}

/** The text of the call that failed. */
function failedCall() {
  const { originOf, lineAt } = require("internal/stack");
  const origin = originOf(new Error());
  const line = origin === undefined || origin.file.startsWith("[") ? undefined : lineAt(origin);
  const calls = [...(line ?? "").matchAll(/[\w$.]*(?:assert|\bok)\w*\s*\(/gi)];
  const call = calls.findLast((match) => match.index <= origin.column) ?? calls[0];
  if (call === undefined) return undefined;
  let depth = 0;
  for (const token of line.slice(call.index).matchAll(/(["'`])(?:\\.|(?!\1).)*\1|[()]/g)) {
    if (token[0] === "(") depth++;
    else if (token[0] === ")" && --depth === 0) return line.slice(call.index, call.index + token.index + 1);
  }
  return undefined;
}

function ok(value, message) {
  if (value) return;
  const call = message === undefined ? failedCall() : undefined;
  raise(value, true, message, "==", call && `The expression evaluated to a falsy value:\n\n  ${call}\n`);
}

const comparison = (operator, holds) => (actual, expected, message) => {
  if (!holds(actual, expected)) raise(actual, expected, message, operator);
};

const matching = (operator, wanted) => (text, pattern, message) => {
  if (!(pattern instanceof RegExp)) throw errors.invalidType("regexp", "an instance of RegExp", pattern);
  if (typeof text === "string" && pattern.test(text) === wanted) return;
  const fallback =
    typeof text === "string"
      ? `The input ${wanted ? "did not" : "was expected to not"} match the regular expression ${inspect(pattern)}. Input:\n\n${inspect(text)}\n`
      : `The "string" argument must be of type string. Received type ${typeof text} (${inspect(text)})`;
  raise(text, pattern, message, operator, fallback);
};

const isErrorClass = (type) => type === Error || Object.prototype.isPrototypeOf.call(Error, type);

/** Says how a thrown value falls short of what was expected, or nothing if it does not. */
function mismatch(error, expected) {
  if (expected instanceof RegExp) {
    return expected.test(error)
      ? undefined
      : `The input did not match the regular expression ${inspect(expected)}. Input:\n\n${inspect(String(error))}\n`;
  }
  if (typeof expected === "function") {
    if (expected.prototype !== undefined && error instanceof expected) return undefined;
    if (isErrorClass(expected)) {
      const received =
        error instanceof Error
          ? `"${error.constructor.name}"${error.message ? `\n\nError message:\n\n${error.message}` : ""}`
          : `"${inspect(error)}"`;
      return `The error is expected to be an instance of "${expected.name}". Received ${received}`;
    }
    const verdict = expected.call({}, error);
    if (verdict === true) return undefined;
    const caught = error instanceof Error ? `\n\nCaught error:\n\n${error}` : "";
    return `The ${expected.name ? `"${expected.name}" ` : ""}validation function is expected to return "true". Received ${inspect(verdict)}${caught}`;
  }
  const keys = [...Object.keys(expected), ...(expected instanceof Error ? ["name", "message"] : [])];
  const agrees = (key) =>
    typeof error?.[key] === "string" && expected[key] instanceof RegExp
      ? expected[key].test(error[key])
      : isEqual(error?.[key], expected[key], true);
  if (keys.every(agrees)) return undefined;
  class Comparison {}
  const [actual, wanted] = [new Comparison(), new Comparison()];
  for (const key of keys) {
    if (key in Object(error)) actual[key] = error[key];
    wanted[key] = agrees(key) ? error[key] : expected[key];
  }
  return new assert.AssertionError({ actual, expected: wanted, operator: "deepStrictEqual" }).message;
}

function expectError(operator, error, ...rest) {
  const [expected, message] = typeof rest[0] === "string" ? [undefined, rest[0]] : rest;
  if (error === NOTHING) {
    const what = `${operator === "rejects" ? "rejection" : "exception"}${expected?.name ? ` (${expected.name})` : ""}`;
    raise(undefined, expected, `Missing expected ${what}${message ? `: ${message}` : "."}`, operator);
  }
  const complaint = expected === undefined ? undefined : mismatch(error, expected);
  if (complaint !== undefined) raise(error, expected, message, operator, complaint);
}

function expectNoError(operator, error, ...rest) {
  if (error === NOTHING) return;
  const [expected, message] = typeof rest[0] === "string" ? [undefined, rest[0]] : rest;
  if (expected !== undefined && mismatch(error, expected) !== undefined) throw error;
  const what = operator === "doesNotReject" ? "rejection" : "exception";
  raise(
    error,
    expected,
    `Got unwanted ${what}${message ? `: ${message}` : "."}\nActual message: "${error?.message}"`,
    operator,
  );
}

function thrownBy(fn) {
  errors.validateFunction(fn, "fn");
  try {
    fn();
  } catch (error) {
    return error;
  }
  return NOTHING;
}

function rejectionOf(subject) {
  const promise = typeof subject === "function" ? subject() : subject;
  if (typeof promise?.then !== "function")
    throw errors.invalidType("promiseFn", "of type function or an instance of Promise", promise);
  return promise.then(
    () => NOTHING,
    (error) => error,
  );
}

// biome-ignore lint/suspicious/noDoubleEquals: this is what `assert.equal` means
const looselyEqual = (a, b) => a == b || Object.is(a, b);

const methods = {
  ok,
  equal: comparison("==", looselyEqual),
  notEqual: comparison("!=", (a, b) => !looselyEqual(a, b)),
  strictEqual: comparison("strictEqual", Object.is),
  notStrictEqual: comparison("notStrictEqual", (a, b) => !Object.is(a, b)),
  deepEqual: comparison("deepEqual", (a, b) => isEqual(a, b, false)),
  notDeepEqual: comparison("notDeepEqual", (a, b) => !isEqual(a, b, false)),
  deepStrictEqual: comparison("deepStrictEqual", (a, b) => isEqual(a, b, true)),
  notDeepStrictEqual: comparison("notDeepStrictEqual", (a, b) => !isEqual(a, b, true)),
  match: matching("match", true),
  doesNotMatch: matching("doesNotMatch", false),
  throws: (fn, ...rest) => expectError("throws", thrownBy(fn), ...rest),
  doesNotThrow: (fn, ...rest) => expectNoError("doesNotThrow", thrownBy(fn), ...rest),
  rejects: async (subject, ...rest) => expectError("rejects", await rejectionOf(subject), ...rest),
  doesNotReject: async (subject, ...rest) => expectNoError("doesNotReject", await rejectionOf(subject), ...rest),
  fail: (message) => raise(undefined, undefined, message, "fail", "Failed"),
  ifError(value) {
    if (value === null || value === undefined) return;
    const shown = typeof value.message === "string" ? value.message || value.constructor.name : inspect(value);
    raise(value, null, `ifError got unwanted exception: ${shown}`, "ifError");
  },
};

const assert = Object.assign(ok, methods);
const strict = Object.assign((value, message) => ok(value, message), methods, {
  equal: methods.strictEqual,
  notEqual: methods.notStrictEqual,
  deepEqual: methods.deepStrictEqual,
  notDeepEqual: methods.notDeepStrictEqual,
});
for (const variant of [assert, strict]) {
  variant.strict = strict;
  require.lazy(variant, "AssertionError", () => require("internal/assert/error").AssertionError);
}

module.exports = assert;
