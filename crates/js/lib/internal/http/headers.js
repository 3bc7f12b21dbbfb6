// The methods for the headers of an outgoing message.

const { coded, invalidType, validateString } = require("internal/errors");
const { isHeaderValue, isToken } = require("internal/exchange");

/** `[name, value]` by the name in lower case. */
const kHeaders = Symbol("headers");

function validateHeaderName(name, label = "Header name") {
  if (typeof name !== "string" || !isToken(name)) {
    throw coded(TypeError, "ERR_INVALID_HTTP_TOKEN", `${label} must be a valid HTTP token ["${name}"]`);
  }
}

function validateHeaderValue(name, value) {
  if (value === undefined) {
    throw coded(TypeError, "ERR_HTTP_INVALID_HEADER_VALUE", `Invalid value "undefined" for header "${name}"`);
  }
  if (!isHeaderValue(value))
    throw coded(TypeError, "ERR_INVALID_CHAR", `Invalid character in header content ["${name}"]`);
}

function refuseIfSent(message, verb) {
  if (message._header)
    throw coded(Error, "ERR_HTTP_HEADERS_SENT", `Cannot ${verb} headers after they are sent to the client`);
}

/** `[name, value]` pairs from an object, from such pairs, or from names and values in turn. */
function pairsOf(headers) {
  if (!Array.isArray(headers)) return Object.entries(headers ?? {});
  if (Array.isArray(headers[0])) return headers;
  return headers.flatMap((name, at) => (at % 2 === 0 ? [[name, headers[at + 1]]] : []));
}

function linesOf(pairs) {
  let text = "";
  for (const [name, value] of pairs) {
    validateHeaderName(name);
    const values = !Array.isArray(value) ? [value] : name.toLowerCase() === "cookie" ? [value.join("; ")] : value;
    for (const item of values) {
      validateHeaderValue(name, item);
      text += `${name}: ${item}\r\n`;
    }
  }
  return text;
}

function keyOf(name) {
  validateString(name, "name");
  return name.toLowerCase();
}

const methods = {
  setHeader(name, value) {
    refuseIfSent(this, "set");
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this[kHeaders].set(name.toLowerCase(), [name, value]);
    return this;
  },

  setHeaders(headers) {
    if (typeof headers?.keys !== "function" || typeof headers.get !== "function") {
      throw invalidType("headers", "an instance of Headers or Map", headers);
    }
    for (const name of headers.keys()) {
      this.setHeader(name, name === "set-cookie" && headers.getSetCookie ? headers.getSetCookie() : headers.get(name));
    }
    return this;
  },

  appendHeader(name, value) {
    refuseIfSent(this, "append");
    validateHeaderValue(name, value);
    const earlier = this[kHeaders].get(keyOf(name));
    if (earlier === undefined) return this.setHeader(name, value);
    earlier[1] = [earlier[1], value].flat();
    return this;
  },

  getHeader(name) {
    return this[kHeaders].get(keyOf(name))?.[1];
  },

  getHeaders() {
    const headers = Object.create(null);
    for (const [key, [, value]] of this[kHeaders]) headers[key] = value;
    return headers;
  },

  getHeaderNames() {
    return [...this[kHeaders].keys()];
  },

  getRawHeaderNames() {
    return Array.from(this[kHeaders].values(), ([name]) => name);
  },

  hasHeader(name) {
    return this[kHeaders].has(keyOf(name));
  },

  removeHeader(name) {
    const key = keyOf(name);
    refuseIfSent(this, "remove");
    // A header that would be added by default must then stay away.
    this._removed.add(key);
    this[kHeaders].delete(key);
  },

  addTrailers(trailers) {
    this._trailer = linesOf(pairsOf(trailers));
  },
};

module.exports = { kHeaders, linesOf, methods, pairsOf, refuseIfSent, validateHeaderName, validateHeaderValue };
