const { coded, missingArguments } = require("internal/errors");
const { expose, iterable, withPair } = require("internal/web/interface");

const parser = native.bindings.url;

const encode = (text) =>
  encodeURIComponent(text).replace(/[!'()~]|%20/g, (c) =>
    c === "%20" ? "+" : `%${c.charCodeAt(0).toString(16).toUpperCase()}`,
  );
const decode = (text) => require("querystring").unescape(text.replaceAll("+", " "));
const toText = (value) => `${value}`.toWellFormed();

function parseQuery(query) {
  const fields = query.replace(/^\?/, "").split("&").filter(Boolean);
  return fields.map((field) => /^([^=]*)=?(.*)$/s.exec(field).slice(1).map(decode));
}

/** Replaces the pairs of a URL's parameters, and says whom to tell of changes. */
let attach;

class URLSearchParams {
  #pairs;
  #changed;

  constructor(init = "") {
    if (Object(init) !== init) this.#pairs = parseQuery(toText(init ?? ""));
    else {
      this.#pairs = Array.from(Symbol.iterator in init ? init : Object.entries(init), (pair) => {
        const items = typeof pair === "object" && pair?.[Symbol.iterator] ? [...pair] : [];
        if (items.length !== 2)
          throw coded(TypeError, "ERR_INVALID_TUPLE", "Each query pair must be an iterable [name, value] tuple");
        return items.map(toText);
      });
    }
  }

  #update(pairs) {
    this.#pairs = pairs;
    this.#changed?.(this.toString());
  }

  #matcher(name, value) {
    return (pair) => pair[0] === `${name}` && (value === undefined || pair[1] === `${value}`);
  }

  get size() {
    return this.#pairs.length;
  }

  append(name, value) {
    this.#pairs.push([toText(name), toText(value)]);
    this.#update(this.#pairs);
  }

  set(name, value) {
    this.#update(withPair(this.#pairs, toText(name), toText(value)));
  }

  delete(name, value) {
    const matches = this.#matcher(name, value);
    this.#update(this.#pairs.filter((pair) => !matches(pair)));
  }

  sort() {
    this.#update(this.#pairs.sort(([a], [b]) => (a < b ? -1 : Number(a > b))));
  }

  get(name) {
    return this.#pairs.find(this.#matcher(name))?.[1] ?? null;
  }

  getAll(name) {
    return this.#pairs.filter(this.#matcher(name)).map(([, value]) => value);
  }

  has(name, value) {
    return this.#pairs.some(this.#matcher(name, value));
  }

  entries() {
    return this.#pairs.map((pair) => [...pair]).values();
  }

  toString() {
    return this.#pairs.map((pair) => pair.map(encode).join("=")).join("&");
  }

  get [Symbol.toStringTag]() {
    return "URLSearchParams";
  }

  [Symbol.for("nodejs.util.inspect.custom")](_depth, options, inspect) {
    const items = this.#pairs.map((pair) => pair.map((text) => inspect(text, options)).join(" => "));
    if (items.length === 0) return "URLSearchParams {}";
    const long = items.join(", ").length + 2 > options.breakLength;
    return long ? `URLSearchParams {\n  ${items.join(",\n  ")} }` : `URLSearchParams { ${items.join(", ")} }`;
  }

  static {
    attach = (parameters, query, changed) => {
      parameters.#pairs = parseQuery(query);
      parameters.#changed = changed;
      return parameters;
    };
  }
}
iterable(URLSearchParams);

const tryParse = (input, base) => parser.parse(`${input}`, base === undefined ? undefined : `${base}`);

function parse(input, base) {
  const parts = tryParse(input, base);
  if (parts !== undefined) return parts;
  throw Object.assign(
    new TypeError("Invalid URL"),
    { code: "ERR_INVALID_URL", input: `${input}` },
    base && { base: `${base}` },
  );
}

class URL {
  #parts;
  #parameters;

  constructor(...args) {
    if (args.length === 0) throw missingArguments("url");
    const [input, base] = args;
    this.#parts = parse(input, base);
  }

  static canParse(...args) {
    if (args.length === 0) throw missingArguments("url");
    return tryParse(...args) !== undefined;
  }

  static parse(input, base) {
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }

  #link(parameters) {
    return attach(parameters, this.#parts.search, (query) => {
      this.#parts = parser.set(this.#parts.href, "search", query);
    });
  }

  get origin() {
    return this.#parts.origin;
  }

  get searchParams() {
    this.#parameters ??= this.#link(new URLSearchParams());
    return this.#parameters;
  }

  toString() {
    return this.#parts.href;
  }

  toJSON() {
    return this.#parts.href;
  }

  static {
    for (const name of "href protocol username password host hostname port pathname search hash".split(" ")) {
      Object.defineProperty(URL.prototype, name, {
        enumerable: true,
        configurable: true,
        get() {
          return this.#parts[name];
        },
        set(value) {
          this.#parts = name === "href" ? parse(value) : parser.set(this.#parts.href, name, `${value}`);
          if (this.#parameters) this.#link(this.#parameters);
        },
      });
    }
  }
}
expose(URL, "href origin protocol username password host hostname port pathname search searchParams hash");

module.exports = { URL, URLSearchParams };
