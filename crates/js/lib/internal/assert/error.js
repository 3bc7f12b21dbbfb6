// AssertionError, and the messages that it writes for itself.

const { inspect } = require("internal/inspect");

const HEADINGS = {
  deepStrictEqual: "Expected values to be strictly deep-equal:",
  strictEqual: "Expected values to be strictly equal:",
  strictEqualObject: 'Expected "actual" to be reference-equal to "expected":',
  notDeepStrictEqual: 'Expected "actual" not to be strictly deep-equal to:',
  notStrictEqual: 'Expected "actual" to be strictly unequal to:',
  notStrictEqualObject: 'Expected "actual" not to be reference-equal to "expected":',
  notDeepEqual: 'Expected "actual" not to be loosely deep-equal to:',
};

const isObject = (value) => Object(value) === value;

function show(value) {
  const options = {
    compact: false,
    customInspect: false,
    depth: 1000,
    maxArrayLength: Infinity,
    sorted: true,
    getters: true,
  };
  if (!(value instanceof Error)) return inspect(value, options);
  // The stack would make every two errors differ.
  const copy = Object.assign(Object.create(Object.getPrototypeOf(value)), value);
  return inspect(
    Object.defineProperties(copy, { message: { value: value.message }, stack: { value: undefined } }),
    options,
  );
}

/** Shortens a run of lines that both sides share. */
function context(lines, isFirst) {
  const indented = lines.map((line) => `  ${line}`);
  if (isFirst && lines.length <= 5) return indented;
  return lines.length > 5 ? [...indented.slice(0, 2), "...", ...indented.slice(-2)] : indented;
}

/** Sets the lines side by side by position, once those that end both have been put aside. */
function diffLines(actual, expected) {
  const tail = [];
  while (actual.length > 0 && expected.length > 0 && actual.at(-1) === expected.at(-1)) {
    tail.unshift(actual.pop());
    expected.pop();
  }
  const lines = [];
  let shared = [];
  let removed = [];
  for (let i = 0; i < Math.max(actual.length, expected.length); i++) {
    const [got, wanted] = [actual[i], expected[i]];
    const isSame =
      got !== undefined && wanted !== undefined && [got, `${got},`, got.replace(/,$/, "")].includes(wanted);
    if (isSame) {
      lines.push(...removed.splice(0));
      shared.push(got.length > wanted.length ? got : wanted);
      continue;
    }
    lines.push(...context(shared, lines.length === 0));
    shared = [];
    if (got !== undefined) lines.push(`+ ${got}`);
    if (wanted !== undefined) removed = [...removed, `- ${wanted}`];
  }
  const ending = tail.length > 5 ? [tail[0], undefined, ...tail.slice(-3)] : tail;
  return [
    ...lines,
    ...removed,
    ...context(shared, false),
    ...ending.map((line) => (line === undefined ? "..." : `  ${line}`)),
  ];
}

function describeDifference(actual, expected, operator) {
  const [got, wanted] = [show(actual), show(expected)];
  const heading =
    HEADINGS[operator === "strictEqual" && isObject(actual) && isObject(expected) ? "strictEqualObject" : operator];
  if (got === wanted) return `Values have same structure but are not reference-equal:\n\n${got}\n`;
  const oneLine = !got.includes("\n") && !wanted.includes("\n");
  const length = got.length + wanted.length;
  if (oneLine && length <= 12 && !isObject(actual) && !isObject(expected) && (actual !== 0 || expected !== 0)) {
    return `${heading}\n\n${got} !== ${wanted}\n`;
  }
  const lines = diffLines(got.split("\n"), wanted.split("\n"));
  if (
    oneLine &&
    length > 12 &&
    length < 80 &&
    !(isObject(actual) && isObject(expected) && operator === "strictEqual")
  ) {
    let column = 0;
    while (got[column] === wanted[column]) column++;
    if (column > 2) lines.push(`  ${" ".repeat(column)}^`);
  }
  return `${heading}\n+ actual - expected${lines.includes("...") ? " ... Lines skipped" : ""}\n\n${lines.join("\n")}`;
}

function describe({ actual, expected, operator }) {
  if (operator === "strictEqual" || operator === "deepStrictEqual")
    return describeDifference(actual, expected, operator);
  const got = show(actual);
  if (operator === "deepEqual")
    return `Expected values to be loosely deep-equal:\n\n${got}\n\nshould loosely deep-equal\n\n${show(expected)}`;
  if (operator === "notDeepEqual") return `${HEADINGS[operator]}\n\n${got}`;
  if (!(operator in HEADINGS)) return `${got} ${operator} ${show(expected)}`;
  const heading = HEADINGS[operator === "notStrictEqual" && isObject(actual) ? "notStrictEqualObject" : operator];
  return got.includes("\n") ? `${heading}\n\n${got}\n` : `${heading}${got.length > 5 ? "\n\n" : " "}${got}`;
}

class AssertionError extends Error {
  constructor(options) {
    super(options.message ?? describe(options));
    const { actual, expected, operator, message, generatedMessage = !message } = options;
    Object.assign(this, { generatedMessage, code: "ERR_ASSERTION", actual, expected, operator });
    require.define(this, { name: "AssertionError" });
    const frames = String(this.stack)
      .slice(`${this.name}: ${this.message}`.length)
      .replace(/\n {4}at .*\bnode:assert:.*/g, "");
    this.stack = `${this}${frames}`;
  }

  toString() {
    return `${this.name} [${this.code}]: ${this.message}`;
  }

  [inspect.custom](_depth, options) {
    return inspect(this, { ...options, customInspect: false, depth: 0 });
  }
}

module.exports = { AssertionError };
