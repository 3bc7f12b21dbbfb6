const loop = require("internal/loop");
const errors = require("internal/errors");
const { Buffer } = require("buffer");

const host = native.bindings.zlib;

const constants = {
  Z_NO_FLUSH: 0,
  Z_PARTIAL_FLUSH: 1,
  Z_SYNC_FLUSH: 2,
  Z_FULL_FLUSH: 3,
  Z_FINISH: 4,
  Z_OK: 0,
  Z_STREAM_END: 1,
  Z_DATA_ERROR: -3,
  Z_BUF_ERROR: -5,
  Z_NO_COMPRESSION: 0,
  Z_BEST_SPEED: 1,
  Z_BEST_COMPRESSION: 9,
  Z_DEFAULT_COMPRESSION: -1,
  Z_DEFAULT_STRATEGY: 0,
};
const { Z_NO_FLUSH, Z_FULL_FLUSH, Z_FINISH } = constants;
const EMPTY = Buffer.alloc(0);

const zlibError = (code, message) => Object.assign(new Error(message), { errno: constants[code], code });

class Codec {
  #state;
  #ended = false;

  /** @param {"gzip" | "zlib" | "raw" | "either"} format */
  constructor(format, compresses, options) {
    const { level = -1, dictionary, finishFlush = Z_FINISH } = options ?? {};
    if (!(level >= -1 && level <= 9)) throw errors.outOfRange("options.level", ">= -1 and <= 9", level);
    if (dictionary) throw errors.unavailable("The zlib option dictionary");
    Object.assign(this, { format, compresses, finishFlush });
    if (compresses) this.#state = host.compressor(format, level < 0 ? 6 : level);
  }

  /** Whether there is more to decompress in `input`. A gzip file may have several members; other trailers are ignored. */
  #begin(input) {
    if (this.format === "either") this.format = input[0] === 0x1f ? "gzip" : "zlib";
    if (this.#ended && (this.format !== "gzip" || input[0] === 0)) return false;
    if (this.#ended || this.#state === undefined) this.#state = host.decompressor(this.format);
    this.#ended = false;
    return true;
  }

  /** Yields the output for `data`, a block at a time. */
  *process(data, flush) {
    let input = data;
    for (
      let more = this.compresses && !this.#ended;
      more || (input.length > 0 && (this.compresses || this.#begin(input)));
    ) {
      let step;
      try {
        step = host.step(this.#state, input, flush);
      } catch (error) {
        throw zlibError(error.code, error.message);
      }
      const [output, read, ended, full] = step;
      input = input.subarray(read);
      this.#ended = ended;
      more = !ended && (full || (this.compresses && flush === Z_FINISH));
      if (output.length > 0) yield Buffer._adopt(output);
    }
    if (flush === Z_FINISH && !this.#ended) throw zlibError("Z_BUF_ERROR", "unexpected end of file");
  }
}

function whole(codec, data, maxLength = Infinity) {
  const blocks = [];
  let length = 0;
  for (const block of codec.process(data, codec.finishFlush)) {
    length += block.length;
    if (length > maxLength)
      throw errors.coded(RangeError, "ERR_BUFFER_TOO_LARGE", `Cannot create a Buffer larger than ${maxLength} bytes`);
    blocks.push(block);
  }
  return Buffer.concat(blocks);
}

const FLUSH = Buffer.alloc(0);

function streamClass(name, format, compresses) {
  class Zlib extends require("internal/stream/duplex").Transform {
    #codec;
    /** Goes on with the output that the reader had no room for. */
    #resume;
    bytesWritten = 0;

    constructor(options) {
      super();
      this.#codec = new Codec(format, compresses, options);
    }

    #pump(blocks, done) {
      try {
        for (let next = blocks.next(); !next.done; next = blocks.next()) {
          if (this.push(next.value)) continue;
          this.#resume = () => this.#pump(blocks, done);
          return;
        }
      } catch (error) {
        return done(error);
      }
      loop.defer(done);
    }

    _read(size) {
      const resume = this.#resume;
      this.#resume = undefined;
      if (resume) loop.nextTick(resume);
      else super._read(size);
    }

    _transform(chunk, _encoding, done) {
      this.bytesWritten += chunk.length;
      this.#pump(this.#codec.process(chunk, chunk === FLUSH ? Z_FULL_FLUSH : Z_NO_FLUSH), done);
    }

    _flush(done) {
      this.#pump(this.#codec.process(EMPTY, this.#codec.finishFlush), done);
    }

    flush(...args) {
      this.write(
        FLUSH,
        args.find((arg) => typeof arg === "function"),
      );
    }

    close(callback) {
      this.destroy(undefined, callback);
    }
  }
  return Object.defineProperty(Zlib, "name", { value: name });
}

const zlib = { ...constants, constants, crc32: (data, start = 0) => host.crc32(Buffer._coerce(data), start) };

const FORMATS = {
  Gzip: "gzip",
  Gunzip: "gzip",
  Deflate: "zlib",
  Inflate: "zlib",
  DeflateRaw: "raw",
  InflateRaw: "raw",
  Unzip: "either",
};
for (const [name, format] of Object.entries(FORMATS)) {
  const compresses = name === "Gzip" || name.startsWith("Deflate");
  const method = name[0].toLowerCase() + name.slice(1);
  const run = (data, options) =>
    whole(new Codec(format, compresses, options), Buffer._coerce(data, undefined, "buffer"), options?.maxOutputLength);
  zlib[`${method}Sync`] = run;
  zlib[method] = (data, ...rest) => {
    const callback = rest.pop();
    errors.validateFunction(callback, "callback");
    try {
      loop.defer(callback, null, run(data, rest[0]));
    } catch (error) {
      loop.defer(callback, error);
    }
  };
  zlib[`create${name}`] = (options) => new zlib[name](options);
  require.lazy(zlib, name, () => streamClass(name, format, compresses));
}

require.define(zlib, { _Codec: Codec });

const BROTLI =
  "brotliCompress brotliCompressSync brotliDecompress brotliDecompressSync createBrotliCompress createBrotliDecompress";
module.exports = errors.addUnavailable(zlib, "zlib", BROTLI);
