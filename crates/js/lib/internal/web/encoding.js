const { coded, invalidType } = require("internal/errors");
const { validateObject } = require("internal/validate");
const { Buffer } = require("buffer");

const text = native.bindings.text;
const custom = Symbol.for("nodejs.util.inspect.custom");

class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(input = "") {
    return native.bindings.bytes.encode(`${input}`, "utf8");
  }

  encodeInto(input, target) {
    const buffer = Buffer._adopt(target);
    const written = buffer.write(input);
    return { read: buffer.toString("utf8", 0, written).length, written };
  }

  [custom]() {
    return { encoding: this.encoding };
  }
}

class TextDecoder {
  #settings;
  /** Kept between calls only while streaming. */
  #decoder;

  constructor(label = "utf-8", options = undefined) {
    if (options !== undefined && options !== null && Object(options) !== options) validateObject(options, "options");
    const encoding = text.encodingName(`${label}`);
    if (encoding === undefined)
      throw coded(RangeError, "ERR_ENCODING_NOT_SUPPORTED", `The "${label}" encoding is not supported`);
    this.#settings = { encoding, fatal: Boolean(options?.fatal), ignoreBOM: Boolean(options?.ignoreBOM) };
  }

  get encoding() {
    return this.#settings.encoding;
  }

  get fatal() {
    return this.#settings.fatal;
  }

  get ignoreBOM() {
    return this.#settings.ignoreBOM;
  }

  decode(input = new Uint8Array(0), options = undefined) {
    if (typeof input === "string") throw invalidType("input", ["ArrayBuffer", "ArrayBufferView"], input);
    const { encoding, fatal, ignoreBOM } = this.#settings;
    const decoder = this.#decoder ?? text.decoder(encoding, ignoreBOM);
    const result = text.decode(decoder, Buffer._coerce(input, undefined, "input"), !options?.stream, fatal);
    this.#decoder = options?.stream && result !== undefined ? decoder : undefined;
    if (result !== undefined) return result;
    throw coded(
      TypeError,
      "ERR_ENCODING_INVALID_ENCODED_DATA",
      `The encoded data was not valid for encoding ${encoding}`,
    );
  }

  [custom]() {
    return { ...this.#settings };
  }
}

module.exports = { TextDecoder, TextEncoder };
