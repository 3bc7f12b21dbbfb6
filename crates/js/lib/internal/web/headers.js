const { isHeaderValue, isToken } = require("internal/exchange");
const { iterable } = require("internal/web/interface");

function keyOf(name) {
  if (!isToken(name)) throw new TypeError(`Headers.append: "${name}" is an invalid header name.`);
  return `${name}`.toLowerCase();
}

class Headers {
  /** @type {Map<string, { name: string, values: string[] }>} */
  #fields = new Map();

  constructor(init = []) {
    for (const [name, value] of Symbol.iterator in init ? init : Object.entries(init)) this.append(name, value);
  }

  append(name, given) {
    const value = `${given}`.trim();
    if (!isHeaderValue(value)) throw new TypeError(`Headers.append: "${value}" is an invalid header value.`);
    const key = keyOf(name);
    if (!this.#fields.has(key)) this.#fields.set(key, { name, values: [] });
    this.#fields.get(key).values.push(value);
  }

  set(name, value) {
    this.delete(name);
    this.append(name, value);
  }

  delete(name) {
    this.#fields.delete(keyOf(name));
  }

  has(name) {
    return this.#fields.has(keyOf(name));
  }

  get(name) {
    return this.#fields.get(keyOf(name))?.values.join(", ") ?? null;
  }

  getSetCookie() {
    return [...(this.#fields.get("set-cookie")?.values ?? [])];
  }

  entries() {
    const keys = [...this.#fields.keys()].sort();
    return keys
      .flatMap((key) => (key === "set-cookie" ? this.getSetCookie() : [this.get(key)]).map((value) => [key, value]))
      .values();
  }

  get [Symbol.toStringTag]() {
    return "Headers";
  }

  [Symbol.for("nodejs.util.inspect.custom")](_depth, options, inspect) {
    return `Headers ${inspect(Object.fromEntries(Array.from(this.#fields.values(), ({ name }) => [name, this.get(name)])), options)}`;
  }
}
iterable(Headers);

module.exports = { Headers };
