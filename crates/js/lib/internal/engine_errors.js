// Scripts print and match the messages of the language's own errors, so the common ones are given V8's wording.

const FIXED = new Map([
  ["invalid array length", "Invalid array length"],
  ["invalid string length", "Invalid string length"],
  ["string too long", "Invalid string length"],
  ["invalid array buffer length", "Array buffer allocation failed"],
  ["empty array", "Reduce of empty array with no initial value"],
  ["Date value is NaN", "Invalid time value"],
  ["BigInt division by zero", "Division by zero"],
  ["division by zero", "Division by zero"],
  ["cannot convert BigInt to number", "Cannot mix BigInt and other types, use explicit conversions"],
  ["cannot convert to BigInt", "Cannot mix BigInt and other types, use explicit conversions"],
  ["unexpected end", "Invalid regular expression: unterminated character class or escape"],
  ["nothing to repeat", "Invalid regular expression: Nothing to repeat"],
  ["cannot convert symbol to string", "Cannot convert a Symbol value to a string"],
  ["cannot convert symbol to number", "Cannot convert a Symbol value to a number"],
  ["BigInt are forbidden in JSON.stringify", "Do not know how to serialize a BigInt"],
  ["toPrimitive", "Cannot convert object to primitive value"],
  ["object is not extensible", "Cannot add property, object is not extensible"],
  ["radix must be between 2 and 36", "toString() radix must be between 2 and 36"],
  ["invalid number of digits", "toFixed() digits argument must be between 0 and 100"],
  ["invalid repeat count", "Invalid count value"],
  ["expecting hex digit", "URI malformed"],
  ["malformed UTF-8", "URI malformed"],
  ["expecting %", "URI malformed"],
  ["invalid value used as weak map key", "Invalid value used as weak map key"],
  ["out of bound", "Offset is outside the bounds of the DataView"],
  ["invalid 'instanceof' right operand", "Right-hand side of 'instanceof' is not callable"],
  [
    "this is not initialized",
    "Must call super constructor in derived class before accessing 'this' or returning from derived constructor",
  ],
  ["unexpected end of string", "Invalid or unexpected token"],
  ["unexpected token in expression: ''", "Unexpected end of input"],
]);

const CHAIN = String.raw`[\w$#]+(?:\??\.[\w$#]+|\[[^\]]*\])*`;

const KEYWORD = /^(if|for|while|switch|catch|function|async|await|return|typeof|of|in|)$/;

/** The expression that ends just before `end`, as V8 prints it. */
function expressionBefore(line, end) {
  let text = "";
  for (let at = end - 1, depth = 0; at >= 0 && (depth > 0 || /[\w$#.?)\]]/.test(line[at])); at--) {
    const letter = line[at];
    if (letter === ")" && depth === 0) text = `(...)${text}`;
    if (letter === ")" || letter === "]") depth++;
    if (depth === 0 || !text.startsWith("(...)")) text = letter + text;
    if (letter === "(" || letter === "[") depth--;
  }
  return text.replace(/\?\.$/, "").replace(/^(?=\.)|^\(\.\.\.\)/, "(intermediate value)");
}

const isKnownFunction = (text) =>
  /^(console|process|JSON|Math|[A-Z]\w*|parse\w+|set[A-Z]\w+)\b/.test(text) &&
  typeof text.split(".").reduce((owner, key) => owner?.[key], globalThis) === "function";

/**
 * The calls that may have failed. The engine points at a call's name or into its last argument, so that in `f(g())`
 * either may be meant.
 */
function callsAt([line, column]) {
  const start = Math.max(0, column - 300);
  const open = [];
  for (const token of line.slice(start, column).matchAll(/(["'])(?:\\.|(?!\1).)*\1|[()]|=>|[{};]/g)) {
    if (token[0] === "(" || token[0] === "{") open.push(start + token.index);
    else if (token[0] === ")" || token[0] === "}") open.length = Math.max(0, open.findLastIndex(Number.isInteger));
    else if (token[0] === "=>" || token[0] === ";") open.push(undefined);
  }
  const named = /^[\w$#.?]*\(/.exec(line.slice(column, column + 200));
  const inner = open.slice(open.findLastIndex((at) => line[at] !== "(") + 1).reverse();
  return [...(named ? [column + named[0].length - 1] : []), ...inner]
    .map((at) => ({ text: expressionBefore(line, at), at }))
    .filter(({ text }) => !KEYWORD.test(text) && !isKnownFunction(text))
    .map(({ text, at }) => ({ text, constructs: line.slice(0, Math.max(0, at - text.length)).endsWith("new ") }))
    .slice(0, 2);
}

function notCallable(place, constructs) {
  const calls = callsAt(place);
  const kind = constructs || (calls.length > 0 && calls.every((call) => call.constructs)) ? "constructor" : "function";
  return `${calls.map((call) => call.text).join(" or ") || "(intermediate value)"} is not a ${kind}`;
}

function destructured([line]) {
  const [, key, source] =
    new RegExp(`(?:const|let|var)\\s*\\{\\s*([\\w$]+)[^}]*\\}\\s*=\\s*(${CHAIN})\\s*(?:;|$)`).exec(line) ?? [];
  return key && `Cannot destructure property '${key}' of '${source}' as it is undefined.`;
}

function iterated([line]) {
  return new RegExp(`(?:\\bof\\s+|\\.\\.\\.|\\]\\s*=\\s*)(${CHAIN})`).exec(line)?.[1] ?? "value";
}

const isConstant = (name, [line]) =>
  new RegExp(`(?<![.\\w$])${name.replace(/[^\w]/g, "\\$&")}\\s*(?:[-+*/%|&?]*=(?!=)|\\+\\+|--)`).test(line);

const PATTERNS = [
  [
    /^expecting '\)'$/,
    (_, place) => (place()[0].includes("RegExp(") ? "Invalid regular expression: Unterminated group" : undefined),
  ],
  [
    /^private class field '(.*)' does not exist$/,
    ([, name]) => `Cannot read private member ${name} from an object whose class did not declare it`,
  ],
  [
    /^invalid redefinition of (lexical|global) identifier$/,
    (_, place) => {
      const [line, column] = place();
      const name = /[\w$]+(?=[^\w$]*$)/.exec(line.slice(0, column) + /^[\w$]*/.exec(line.slice(column)))?.[0];
      return name && `Identifier '${name}' has already been declared`;
    },
  ],
  [/^Cannot convert undefined or null to object$/, (_, place) => destructured(place())],
  [
    /^cannot read property 'Symbol.iterator' of (\w+)$/,
    ([, base]) =>
      `${base === "null" ? "object null" : base} is not iterable (cannot read property Symbol(Symbol.iterator))`,
  ],
  [
    /^cannot read property '(.*)' of (null|undefined)$/s,
    ([, key, base]) => `Cannot read properties of ${base} (reading '${key}')`,
  ],
  [
    /^cannot set property '(.*)' of (null|undefined)$/s,
    ([, key, base]) => `Cannot set properties of ${base} (setting '${key}')`,
  ],
  [/^(.*) is not initialized$/, ([, name]) => `Cannot access '${name}' before initialization`, ReferenceError],
  [/^not a function$/, (_, place) => notCallable(place(), false)],
  [/^not a constructor$/, (_, place) => notCallable(place(), true)],
  [/^value is not iterable$/, (_, place) => `${iterated(place())} is not iterable`],
  [
    /^'(.*)' is read-only$/s,
    ([, key], place) =>
      isConstant(key, place())
        ? "Assignment to constant variable."
        : `Cannot assign to read only property '${key}' of object '#<Object>'`,
  ],
  [
    /^class constructors must be invoked with 'new'$/,
    (_, place) => `Class constructor ${place()[2]} cannot be invoked without 'new'`,
  ],
  [/^unexpected token in expression: '(.*)'$/s, ([, token]) => `Unexpected token '${token}'`],
  [/^redeclaration of '(.*)'$/, ([, name]) => `Identifier '${name}' has already been declared`],
  [
    /^Could not find export '(.*)' in module '(.*)'$/,
    ([, name, url]) => `The requested module '${url}' does not provide an export named '${name}'`,
  ],
];

/** @param {() => [line: string, column: number, functionName?: string]} place the source at which the error arose */
function reword(error, place) {
  const { message } = error;
  if (![TypeError, RangeError, ReferenceError, SyntaxError, URIError].includes(error.constructor)) return;
  let wording = FIXED.get(message);
  for (let i = 0; wording === undefined && i < PATTERNS.length; i++) {
    const [pattern, word, only] = PATTERNS[i];
    const match = only === undefined || error instanceof only ? pattern.exec(message) : null;
    if (match !== null) wording = word(match, place);
  }
  if (wording !== undefined) Reflect.set(error, "message", wording);
}

module.exports = { reword };
