// V8's messages for JSON that cannot be parsed or written. They are worked out only after the engine has refused.

const { setMessage } = require("internal/stack");

const CONTEXT = 10;

/** Returns the complaint about `text`, or undefined if it is valid. */
function findFault(text) {
  let at = 0;
  const skip = (pattern) => {
    pattern.lastIndex = at;
    const found = pattern.test(text);
    if (found) at = pattern.lastIndex;
    return found;
  };
  const space = () => skip(/[ \t\r\n]*/y);
  const fault = (what) => `${what} in JSON at position ${at}`;

  function unexpected() {
    if (at >= text.length) return "Unexpected end of JSON input";
    if (["undefined", "NaN", "Infinity", "[object Object]"].includes(text)) return `"${text}" is not valid JSON`;
    if (text[at] === '"') return fault("Unexpected string");
    if (/[-\d]/.test(text[at])) return fault("Unexpected number");
    let shown = `"${text}"`;
    if (text.length > 2 * CONTEXT) {
      if (at < CONTEXT) shown = `"${text.slice(0, at + CONTEXT)}"...`;
      else if (at < text.length - CONTEXT) shown = `..."${text.slice(at - CONTEXT, at + CONTEXT)}"...`;
      else shown = `..."${text.slice(at - CONTEXT)}"`;
    }
    return `Unexpected token '${text[at]}', ${shown} is not valid JSON`;
  }

  function string() {
    at++;
    while (skip(/[ !#-[\]-\uffff]+|\\["\\/bfnrt]|\\u[\da-fA-F]{4}/y));
    if (skip(/"/y)) return undefined;
    if (at >= text.length) return fault("Unterminated string");
    if (skip(/\\u[\da-fA-F]*/y)) return fault("Bad Unicode escape");
    if (skip(/\\/y)) return at < text.length ? fault("Bad escaped character") : unexpected();
    return fault("Bad control character in string literal");
  }

  function number() {
    skip(/-/y);
    if (!skip(/0|[1-9]\d*/y)) return fault("No number after minus sign");
    if (/\d/.test(text[at] ?? "")) return unexpected();
    if (skip(/\./y) && !skip(/\d+/y)) return fault("Unterminated fractional number");
    if (skip(/[eE][-+]?/y) && !skip(/\d+/y)) return fault("Exponent part is missing a number");
    return undefined;
  }

  function scalar() {
    if (text[at] === '"') return string();
    if (/[-\d]/.test(text[at] ?? "")) return number();
    const word = ["true", "false", "null"].find((name) => name[0] === text[at]) ?? "?";
    for (const letter of word) {
      if (word === "?" || text[at] !== letter) return unexpected();
      at++;
    }
    return undefined;
  }

  function key(first) {
    space();
    if (text[at] !== '"')
      return fault(first ? "Expected property name or '}'" : "Expected double-quoted property name");
    const problem = string();
    if (problem !== undefined) return problem;
    space();
    if (skip(/:/y)) return undefined;
    return first ? fault("Expected ':' after property name") : unexpected();
  }

  const open = [];
  for (;;) {
    space();
    let problem;
    if (skip(/\{[ \t\r\n]*\}|\[[ \t\r\n]*\]/y)) problem = undefined;
    else if (skip(/[{[]/y)) {
      open.push(text[at - 1] === "{" ? "}" : "]");
      problem = open.at(-1) === "}" ? key(true) : undefined;
      if (problem === undefined) continue;
    } else problem = scalar();
    if (problem !== undefined) return problem;

    for (space(); open.length > 0 && text[at] === open.at(-1); space()) {
      open.pop();
      at++;
    }
    if (open.length === 0) {
      return at < text.length ? `Unexpected non-whitespace character after JSON at position ${at}` : undefined;
    }
    const inObject = open.at(-1) === "}";
    if (!skip(/,/y)) {
      return fault(inObject ? "Expected ',' or '}' after property value" : "Expected ',' or ']' after array element");
    }
    problem = inObject ? key(false) : undefined;
    if (problem !== undefined) return problem;
  }
}

function explainParse(error, text) {
  const fault = error instanceof SyntaxError ? findFault(String(text)) : undefined;
  return fault === undefined ? error : setMessage(error, fault);
}

/** The steps `[key, object]` from an object back to itself. */
function findCycle(value, path, done) {
  for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (typeof child !== "object" || child === null || done.has(child)) continue;
    const start = path.findIndex(([, object]) => object === child);
    path.push([key, child]);
    const cycle = start >= 0 ? path.slice(start) : findCycle(child, path, done);
    if (cycle !== undefined) return cycle;
    path.pop();
  }
  done.add(value);
  return undefined;
}

function explainStringify(error, value) {
  if (!(error instanceof TypeError) || error.message !== "circular reference") return error;
  const lines = ["Converting circular structure to JSON"];
  const cycle = findCycle(value, [["", value]], new Set());
  if (cycle !== undefined) {
    const kind = ([, object]) => `object with constructor '${object.constructor?.name ?? "Object"}'`;
    const key = ([name]) => (typeof name === "number" ? `index ${name}` : `property '${name}'`);
    const steps = cycle.slice(1, -1).map((step) => `|     ${key(step)} -> ${kind(step)}`);
    if (steps.length > 2) steps.splice(1, steps.length - 2, "|     ...");
    lines.push(`--> starting at ${kind(cycle[0])}`, ...steps, `--- ${key(cycle.at(-1))} closes the circle`);
  }
  return setMessage(error, lines.join("\n    "));
}

module.exports = { explainParse, explainStringify };
