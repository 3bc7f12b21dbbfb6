// How `util.inspect` writes strings, numbers and the other primitives, and its colours.

const STYLES = {
  special: "cyan",
  number: "yellow",
  bigint: "yellow",
  boolean: "yellow",
  undefined: "grey",
  null: "bold",
  string: "green",
  symbol: "green",
  date: "magenta",
  regexp: "red",
  module: "underline",
};

/** The terminal codes that switch each style on and off. */
const COLORS = {
  reset: [0, 0],
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  blink: [5, 25],
  inverse: [7, 27],
  hidden: [8, 28],
  strikethrough: [9, 29],
  gray: [90, 39],
  grey: [90, 39],
  bgGray: [100, 49],
};
["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"].forEach((name, i) => {
  const background = `bg${name[0].toUpperCase()}${name.slice(1)}`;
  COLORS[name] = [30 + i, 39];
  COLORS[`${name}Bright`] = [90 + i, 39];
  COLORS[background] = [40 + i, 49];
  COLORS[`${background}Bright`] = [100 + i, 49];
});

function paint(text, style) {
  const codes = COLORS[STYLES[style]];
  return codes === undefined ? text : `\x1b[${codes[0]}m${text}\x1b[${codes[1]}m`;
}

const ESCAPES = { "\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r", "\\": "\\\\" };

function escapeCharacter(character) {
  const hex = character.charCodeAt(0).toString(16);
  return ESCAPES[character] ?? (hex.length > 2 ? `\\u${hex}` : `\\x${hex.toUpperCase().padStart(2, "0")}`);
}

function quote(text) {
  const escaped = text.replace(/[\p{Cc}\p{Cs}\\]/gu, escapeCharacter);
  if (!text.includes("'")) return `'${escaped}'`;
  if (!text.includes('"')) return `"${escaped}"`;
  if (!text.includes("`") && !/\$\{/.test(text)) return `\`${escaped}\``;
  return `'${escaped.replaceAll("'", "\\'")}'`;
}

const more = (count, noun) => `... ${count} more ${noun}${count > 1 ? "s" : ""}`;

function formatString({ options, indentation, stylize }, whole) {
  const limit = options.maxStringLength ?? Infinity;
  const text = whole.slice(0, limit);
  const trailer = whole.length > limit ? more(whole.length - limit, "character") : "";
  const split = options.compact !== true && text.length > 16 && text.length > options.breakLength - indentation - 4;
  const lines = split ? text.match(/[^\n]*\n|[^\n]+/g) : [text];
  return lines.map((line) => stylize(quote(line), "string")).join(` +\n${" ".repeat(indentation + 2)}`) + trailer;
}

function separate(digits) {
  if (/[a-z]/i.test(digits)) return digits;
  const [whole, fraction] = digits.split(".");
  const head = whole.replace(/\B(?=(\d{3})+$)/g, "_");
  return fraction === undefined ? head : `${head}.${fraction.replace(/\d{3}(?=\d)/g, "$&_")}`;
}

function formatPrimitive(inspector, value) {
  const type = typeof value;
  if (type === "string") return formatString(inspector, value);
  let text = Object.is(value, -0) ? "-0" : String(value);
  if (inspector.options.numericSeparator && (type === "number" || type === "bigint")) text = separate(text);
  return inspector.stylize(type === "bigint" ? `${text}n` : text, value === null ? "null" : type);
}

module.exports = { COLORS, STYLES, formatPrimitive, more, paint, quote };
