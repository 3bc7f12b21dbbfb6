// The results of tests, and the reporters that print them.

const process = require("process");
const { inspect } = require("internal/inspect");

/** Marks the lines by which a test file's process tells `node --test` of its results. */
const MARK = "\x1esunaba-test:";
const CHILD = "child-v8";

function yamlField(key, value, indent = "") {
  if (value === undefined) return [];
  if (value === null) return [`${indent}${key}: ~`];
  if (typeof value === "object" && indent.length < 16) {
    return [
      `${indent}${key}:`,
      ...Object.entries(value).flatMap(([name, item]) => yamlField(name, item, `${indent}  `)),
    ];
  }
  if (typeof value !== "string" || !value.includes("\n"))
    return [`${indent}${key}: ${inspect(value, { depth: -1, breakLength: Infinity })}`];
  return [`${indent}${key}: |-`, ...value.split("\n").map((line) => `${indent}  ${line}`)];
}

function details({ type, error }, location) {
  const isError = error instanceof Error;
  const frames = isError ? String(error.stack).split("\n    at ").slice(1) : [];
  const fields = {
    location,
    failureType: type,
    error: isError ? error.message : error,
    code: error?.code ?? "ERR_TEST_FAILURE",
  };
  if (isError && error.name !== "Error") fields.name = error.name;
  if (isError && "expected" in error)
    Object.assign(fields, { expected: error.expected, actual: error.actual, operator: error.operator });
  const stack = frames.filter((frame) => !frame.includes("node:")).map((frame) => `  ${frame}`);
  return [
    ...Object.entries(fields).flatMap(([key, value]) => yamlField(key, value)),
    ...(stack.length > 0 ? ["stack: |-", ...stack] : []),
  ];
}

/** A finished test as data that can cross to another process. */
function summarize({ name, isSuite, options, failure, location, diagnostics, children }, duration) {
  return {
    name,
    isSuite,
    duration: Number(duration.toFixed(6)),
    skip: options.skip,
    todo: options.todo,
    diagnostics,
    failure: failure && {
      type: failure.type,
      yaml: details(failure, location),
      text: inspect(failure.error),
      location,
    },
    children: children.flatMap((child) => child.result ?? []),
  };
}

/** The result that stands for a file that failed outside its tests. */
const crashed = (name, error) =>
  summarize({ name, options: {}, failure: { type: "testCodeFailure", error }, diagnostics: [], children: [] }, 0);

const indented = (lines, by) => lines.map((line) => by + line);
const escapeTap = (text) => text.replace(/[\\#]/g, "\\$&").replaceAll("\n", "\\n");

function directive({ skip, todo }) {
  const [word, reason] = skip ? ["SKIP", skip] : ["TODO", todo];
  return reason ? [word, reason === true ? undefined : `${reason}`] : [];
}

function tap(result, number) {
  const [word, reason] = directive(result);
  const inner = [
    ...result.children.flatMap((child, i) => tap(child, i + 1)),
    ...(result.children.length > 0 ? [`1..${result.children.length}`] : []),
  ];
  const yaml = [
    `duration_ms: ${result.duration}`,
    ...(result.isSuite ? ["type: 'suite'"] : []),
    ...(result.failure?.yaml ?? []),
  ];
  return [
    `# Subtest: ${escapeTap(result.name)}`,
    ...indented(inner, "    "),
    `${result.failure ? "not ok" : "ok"} ${number} - ${escapeTap(result.name)}${word ? ` # ${word}` : ""}${reason ? ` ${escapeTap(reason)}` : ""}`,
    ...indented(["---", ...yaml, "..."], "  "),
    ...indented(result.diagnostics, "# "),
  ];
}

function specLine(result) {
  const [word, reason = word] = directive(result);
  return `${result.skip ? "﹣" : result.failure ? "✖" : "✔"} ${result.name} (${result.duration}ms)${word ? ` # ${reason}` : ""}`;
}

function spec(result) {
  const inner =
    result.children.length > 0 ? [`▶ ${result.name}`, ...indented(result.children.flatMap(spec), "  ")] : [];
  const error =
    result.failure && result.children.length === 0 ? [...indented(result.failure.text.split("\n"), "  "), ""] : [];
  return [...inner, specLine(result), ...error, ...indented(result.diagnostics, "ℹ ")];
}

const flatten = (result) => [...result.children.flatMap(flatten), result];

function outcomeOf({ isSuite, skip, todo, failure }) {
  if (isSuite) return "suites";
  if (skip || todo) return skip ? "skipped" : "todo";
  if (!failure) return "pass";
  return failure.type === "cancelledByParent" || failure.type === "testTimeoutFailure" ? "cancelled" : "fail";
}

class Report {
  #style = native.launch.testReporter ?? "tap";
  #results = [];

  constructor() {
    if (this.#style === "tap") this.#print(["TAP version 13"]);
  }

  #print(lines) {
    native.write(1, lines.map((line) => `${line}\n`).join(""));
  }

  /** A line that a test file printed. */
  comment(line) {
    if (this.#style !== "dot") this.#print([this.#style === "tap" ? `# ${escapeTap(line)}` : line]);
  }

  add(result) {
    this.#results.push(result);
    if (this.#style !== "dot") this.#print(this.#style === "tap" ? tap(result, this.#results.length) : spec(result));
  }

  finish() {
    const all = this.#results.flatMap(flatten);
    const count = (outcome) => all.filter((result) => outcomeOf(result) === outcome).length;
    const totals = ["suites", "pass", "fail", "cancelled", "skipped", "todo"].map(
      (outcome) => `${outcome} ${count(outcome)}`,
    );
    const summary = [
      `tests ${all.length - count("suites")}`,
      ...totals,
      `duration_ms ${Number(native.now().toFixed(6))}`,
    ];
    const failed = all.filter((result) => result.failure && !result.todo);
    const causes = failed.filter((result) => result.failure.type !== "subtestsFailed");
    const review = causes.flatMap((result) => [
      "",
      `test at ${result.failure.location ?? result.name}`,
      specLine(result),
      ...indented(result.failure.text.split("\n"), "  "),
    ]);
    if (this.#style === "tap") this.#print([`1..${this.#results.length}`, ...indented(summary, "# ")]);
    else {
      this.#print(
        this.#style === "spec"
          ? indented(summary, "ℹ ")
          : (all
              .map((result) => (result.failure ? "X" : "."))
              .join("")
              .match(/.{1,20}/g) ?? []),
      );
      if (failed.length > 0) this.#print(["", "✖ failing tests:", ...review]);
    }
    if (failed.length > 0) process.exitCode = 1;
  }
}

function openReport() {
  if (process.env.NODE_TEST_CONTEXT !== CHILD) return new Report();
  delete process.env.NODE_TEST_CONTEXT;
  return { add: (result) => native.write(1, `${MARK}${JSON.stringify(result)}\n`), finish() {} };
}

module.exports = { CHILD, MARK, Report, crashed, openReport, summarize };
