// `util.MIMEType`, as the MIME Sniffing standard parses and prints media types.

const { coded } = require("internal/errors");

const NOT_TOKEN = /[^\w!#$%&'*+.^`|~-]/;
const NOT_VALUE = /[^\t -~\x80-\xff]/;
const PARAMETER = /;[\t\n\r ]*([^;=]*)(?:=(?:"((?:[^"\\]|\\.?)*)"?[^;]*|([^;]*)))?/gs;

function checked(given, what, forbidden = NOT_TOKEN) {
  const text = `${given}`;
  const at = text.search(forbidden);
  if (at < 0 && (text !== "" || forbidden === NOT_VALUE)) return text;
  const message = `The MIME syntax for a ${what} in "${text}" is invalid${at < 0 ? "" : ` at ${at}`}`;
  throw coded(TypeError, "ERR_INVALID_MIME_SYNTAX", message);
}

class MIMEParams {
  #values = new Map();

  get(name) {
    return this.#values.get(`${name}`) ?? null;
  }

  has(name) {
    return this.#values.has(`${name}`);
  }

  set(name, value) {
    this.#values.set(checked(name, "parameter name"), checked(value, "parameter value", NOT_VALUE));
  }

  delete(name) {
    this.#values.delete(`${name}`);
  }

  entries() {
    return this.#values.entries();
  }

  keys() {
    return this.#values.keys();
  }

  values() {
    return this.#values.values();
  }

  toString() {
    const quoted = (value) => (value === "" || NOT_TOKEN.test(value) ? `"${value.replace(/["\\]/g, "\\$&")}"` : value);
    return Array.from(this.#values, ([name, value]) => `${name}=${quoted(value)}`).join(";");
  }
}
require.define(MIMEParams.prototype, {
  [Symbol.iterator]: MIMEParams.prototype.entries,
  toJSON: MIMEParams.prototype.toString,
});

class MIMEType {
  #type;
  #subtype;
  #params = new MIMEParams();

  constructor(given) {
    const trimEnd = (text) => text.replace(/[\t\n\r ]+$/, "");
    const [, type, subtype, rest] = /^[\t\n\r ]*([^/]*)\/?([^;]*)(.*)$/s.exec(trimEnd(`${given}`));
    Object.assign(this, { type, subtype: trimEnd(subtype) });
    for (const [, key, quoted, bare = ""] of rest.matchAll(PARAMETER)) {
      const [name, value] = [key.toLowerCase(), quoted?.replace(/\\(.)/gs, "$1") ?? trimEnd(bare)];
      const isValid = name !== "" && !NOT_TOKEN.test(key) && !NOT_VALUE.test(value) && (value !== "" || quoted === "");
      if (isValid && !this.#params.has(name)) this.#params.set(name, value);
    }
  }

  get type() {
    return this.#type;
  }

  set type(text) {
    this.#type = checked(text, "type").toLowerCase();
  }

  get subtype() {
    return this.#subtype;
  }

  set subtype(text) {
    this.#subtype = checked(text, "subtype").toLowerCase();
  }

  get essence() {
    return `${this.#type}/${this.#subtype}`;
  }

  get params() {
    return this.#params;
  }

  toString() {
    return [this.essence, `${this.#params}`].filter(Boolean).join(";");
  }
}
require.define(MIMEType.prototype, { toJSON: MIMEType.prototype.toString });

module.exports = { MIMEParams, MIMEType };
