// Compression and decompression, a block at a time, with Node's options and errors.

const { Buffer, kMaxLength } = require("buffer");
const errors = require("internal/errors");
const { isAnyArrayBuffer } = require("internal/validate");
const { constants } = require("internal/zlib/constants");

const host = native.bindings.zlib;
const { Z_NO_FLUSH: NO_FLUSH, Z_SYNC_FLUSH: SYNC_FLUSH, Z_FINISH: FINISH } = constants;

/** The format of each of Node's classes. */
const KINDS = {
  Deflate: "zlib",
  DeflateRaw: "raw",
  Gzip: "gzip",
  BrotliCompress: "brotli",
  Inflate: "zlib",
  InflateRaw: "raw",
  Gunzip: "gzip",
  Unzip: "either",
  BrotliDecompress: "brotli",
};

const zlibError = (code, message) => Object.assign(new Error(message), { errno: constants[code], code });

/** NaN counts as not given. */
function inRange(value, name, min, max, fallback) {
  if (value === undefined || Number.isNaN(value)) return fallback;
  errors.validateNumber(value, name);
  if (!Number.isFinite(value)) throw errors.outOfRange(name, "a finite number", value);
  if (value < min || value > max)
    throw errors.outOfRange(name, max === Infinity ? `>= ${min}` : `>= ${min} and <= ${max}`, value);
  return value;
}

function deflateSettings(options, format, compresses) {
  const { windowBits, dictionary } = options;
  const mayBeUnset = !compresses && format !== "raw" && !windowBits;
  if (dictionary !== undefined && !ArrayBuffer.isView(dictionary) && !isAnyArrayBuffer(dictionary)) {
    throw errors.invalidType("options.dictionary", ["Buffer", "TypedArray", "DataView", "ArrayBuffer"], dictionary);
  }
  return {
    windowBits: mayBeUnset
      ? 15
      : inRange(windowBits, "options.windowBits", compresses && format === "gzip" ? 9 : 8, 15, 15),
    level: inRange(options.level, "options.level", -1, 9, -1),
    memLevel: inRange(options.memLevel, "options.memLevel", 1, 9, 8),
    strategy: inRange(options.strategy, "options.strategy", 0, 4, 0),
    dictionary: dictionary && format !== "gzip" ? Buffer._coerce(dictionary) : undefined,
  };
}

function brotliSettings({ params }) {
  const values = [];
  for (const [key, value] of Object.entries(params ?? {})) {
    if (!(Number(key) >= 0 && Number(key) <= constants.BROTLI_PARAM_NDIRECT) || Number(key) in values) {
      throw errors.coded(RangeError, "ERR_BROTLI_INVALID_PARAM", `${key} is not a valid Brotli parameter`);
    }
    if (typeof value !== "number" && typeof value !== "boolean")
      throw errors.invalidType("options.params[key]", "number", value);
    values[Number(key)] = Number(value);
  }
  if (values[constants.BROTLI_PARAM_DISABLE_LITERAL_CONTEXT_MODELING] > 1) {
    throw errors.coded(Error, "ERR_ZLIB_INITIALIZATION_FAILED", "Initialization failed");
  }
  const [mode = 0, quality = 11, window = 22] = values;
  return { mode, quality, window };
}

class Codec {
  #state;
  /** The first byte, while it is too early to tell the format. */
  #held;
  ended = false;
  /** How much input has been used. */
  bytesRead = 0;

  /** @param {keyof KINDS} kind */
  constructor(kind, options = {}) {
    this.format = KINDS[kind];
    this.compresses = /^(Deflate|Gzip|BrotliCompress)/.test(kind);
    const isBrotli = this.format === "brotli";
    const mostFlush = isBrotli ? 3 : 5;
    this.chunkSize = inRange(options.chunkSize, "options.chunkSize", 64, Infinity, 16_384);
    this.defaultFlush = inRange(options.flush, "options.flush", 0, mostFlush, 0);
    this.finishFlush = inRange(options.finishFlush, "options.finishFlush", 0, mostFlush, isBrotli ? 2 : FINISH);
    this.fullFlush = isBrotli ? 1 : constants.Z_FULL_FLUSH;
    this.maxOutputLength = inRange(options.maxOutputLength, "options.maxOutputLength", 1, kMaxLength, kMaxLength);
    this.settings = isBrotli ? brotliSettings(options) : deflateSettings(options, this.format, this.compresses);
  }

  reset() {
    this.#state = undefined;
    this.ended = false;
  }

  /** Takes effect from the next byte on. What is pending must have been flushed. */
  setLevel(level) {
    this.settings.level = level;
    if (this.#state !== undefined && this.compresses) host.setLevel(this.#state, level < 0 ? 6 : level);
  }

  #open() {
    const { level, windowBits, dictionary, quality, window, mode } = this.settings;
    if (this.format === "brotli")
      return this.compresses ? host.brotliCompressor(quality, window, mode) : host.brotliDecompressor();
    if (!this.compresses) return host.decompressor(this.format, dictionary);
    return host.compressor(this.format, level < 0 ? 6 : level, windowBits, dictionary);
  }

  /** A gzip file may have several members, and zeros after the last. Other formats ignore all that follows their end. */
  #wants(input) {
    if (input.length === 0) return false;
    if (this.ended && this.format === "gzip" && !this.compresses && input[0] !== 0) this.reset();
    return !this.ended;
  }

  #step(input, flush) {
    try {
      this.#state ??= this.#open();
      return host.step(this.#state, input, flush);
    } catch (error) {
      throw error?.code === undefined ? error : zlibError(error.code, error.message);
    }
  }

  /** Yields the output for `data`. `mode` is one of the format's own flush constants. */
  *process(data, mode) {
    const flush = this.format === "brotli" ? [NO_FLUSH, SYNC_FLUSH, FINISH, NO_FLUSH][mode] : mode;
    let input = this.#held ? Buffer.concat([this.#held, data]) : data;
    this.#held = undefined;
    if (this.format === "either" && input.length >= 2)
      this.format = input[0] === 0x1f && input[1] === 0x8b ? "gzip" : "zlib";
    if (this.format === "either") this.#held = Buffer.from(input);
    let more = this.compresses && !this.ended && flush !== NO_FLUSH;
    while (more || (!this.#held && this.#wants(input))) {
      const [output, read, ended, full] = this.#step(input, flush);
      input = input.subarray(read);
      this.bytesRead += read;
      this.ended = ended;
      more = !ended && (full || (this.compresses && flush === FINISH));
      if (output.length > 0) yield Buffer._adopt(output);
    }
    this.hasTrailer = input.length > 0 && this.ended;
    if (flush === FINISH && !this.ended) throw zlibError("Z_BUF_ERROR", "unexpected end of file");
  }

  /** All the output at once. */
  whole(data, mode = this.finishFlush) {
    const blocks = [];
    let length = 0;
    for (const block of this.process(data, mode)) {
      length += block.length;
      if (length > this.maxOutputLength) {
        throw errors.coded(
          RangeError,
          "ERR_BUFFER_TOO_LARGE",
          `Cannot create a Buffer larger than ${this.maxOutputLength} bytes`,
        );
      }
      blocks.push(block);
    }
    return Buffer.concat(blocks);
  }
}

module.exports = { Codec, FINISH, KINDS, NO_FLUSH, SYNC_FLUSH, inRange };
