/** Names that count up from `first`. */
const series = (prefix, names, first = 0) =>
  Object.fromEntries(names.split(" ").map((name, i) => [prefix + name, first + i]));
const range = (name, min, max, usual) => ({
  [`Z_MIN_${name}`]: min,
  [`Z_MAX_${name}`]: max,
  [`Z_DEFAULT_${name}`]: usual,
});

const RESULTS = series(
  "Z_",
  "VERSION_ERROR BUF_ERROR MEM_ERROR DATA_ERROR STREAM_ERROR ERRNO OK STREAM_END NEED_DICT",
  -6,
);

const constants = Object.freeze({
  __proto__: null,
  ...series("Z_", "NO_FLUSH PARTIAL_FLUSH SYNC_FLUSH FULL_FLUSH FINISH BLOCK"),
  ...RESULTS,
  ...series("Z_", "DEFAULT_COMPRESSION NO_COMPRESSION BEST_SPEED", -1),
  Z_BEST_COMPRESSION: 9,
  ...series("Z_", "DEFAULT_STRATEGY FILTERED HUFFMAN_ONLY RLE FIXED"),
  ...series("", "DEFLATE INFLATE GZIP GUNZIP DEFLATERAW INFLATERAW UNZIP BROTLI_DECODE BROTLI_ENCODE", 1),
  ...range("WINDOWBITS", 8, 15, 15),
  ...range("CHUNK", 64, Infinity, 16_384),
  ...range("MEMLEVEL", 1, 9, 8),
  ...range("LEVEL", -1, 9, -1),
  ...series("BROTLI_OPERATION_", "PROCESS FLUSH FINISH EMIT_METADATA"),
  ...series(
    "BROTLI_PARAM_",
    "MODE QUALITY LGWIN LGBLOCK DISABLE_LITERAL_CONTEXT_MODELING SIZE_HINT LARGE_WINDOW NPOSTFIX NDIRECT",
  ),
  ...series("BROTLI_MODE_", "GENERIC TEXT FONT"),
  BROTLI_DEFAULT_MODE: 0,
  BROTLI_MIN_QUALITY: 0,
  BROTLI_MAX_QUALITY: 11,
  BROTLI_DEFAULT_QUALITY: 11,
  BROTLI_MIN_WINDOW_BITS: 10,
  BROTLI_MAX_WINDOW_BITS: 24,
  BROTLI_DEFAULT_WINDOW: 22,
});

const codes = Object.freeze({
  ...RESULTS,
  ...Object.fromEntries(Object.entries(RESULTS).map((pair) => pair.toReversed())),
});

module.exports = { codes, constants };
