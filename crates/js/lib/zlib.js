const { Buffer } = require("buffer");
const errors = require("internal/errors");
const loop = require("internal/loop");
const check = require("internal/validate");
const { Codec, KINDS } = require("internal/zlib/codec");
const { codes, constants } = require("internal/zlib/constants");

function toInput(data) {
  if (typeof data === "string" || ArrayBuffer.isView(data) || check.isAnyArrayBuffer(data)) return Buffer._coerce(data);
  throw errors.invalidType("buffer", ["string", "Buffer", "TypedArray", "DataView", "ArrayBuffer"], data);
}

function crc32(data, start = 0) {
  if (typeof data !== "string" && !ArrayBuffer.isView(data))
    throw errors.invalidType("data", ["Buffer", "TypedArray", "DataView", "string"], data);
  check.validateUint32(start, "value");
  return native.bindings.zlib.crc32(Buffer._coerce(data), start);
}

const zlib = { crc32 };

/** Checks the arguments, and gives a function that does the work. */
function plan(kind, data, options) {
  const [codec, input] = [new Codec(kind, options ?? {}), toInput(data)];
  return () => {
    const buffer = codec.whole(input);
    return options?.info ? { buffer, engine: new zlib[kind](options, codec) } : buffer;
  };
}

for (const kind in KINDS) {
  const method = kind[0].toLowerCase() + kind.slice(1);
  zlib[`${method}Sync`] = (data, options) => plan(kind, data, options)();
  zlib[method] = (data, ...rest) => {
    const [options, callback] = typeof rest[0] === "function" ? [undefined, rest[0]] : rest;
    const work = plan(kind, data, options);
    errors.validateFunction(callback, "callback");
    try {
      loop.defer(callback, null, work());
    } catch (error) {
      loop.defer(callback, error);
    }
  };
  zlib[`create${kind}`] = (options) => new zlib[kind](options);
  require.lazy(zlib, kind, () => require("internal/zlib/streams")[kind]);
}

Object.defineProperties(zlib, {
  constants: { value: constants, enumerable: true },
  codes: { value: codes, enumerable: true },
});
for (const name in constants)
  if (!name.startsWith("BROTLI")) Object.defineProperty(zlib, name, { value: constants[name] });

module.exports = zlib;
