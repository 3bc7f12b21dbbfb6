const errors = require("internal/errors");

const bytes = native.bindings.bytes;

const MAX_LENGTH = 2 ** 31 - 1;
const MAX_STRING_LENGTH = 2 ** 30 - 1;
const ENCODINGS = new Map(
  Object.entries({
    utf8: "utf8",
    "utf-8": "utf8",
    hex: "hex",
    base64: "base64",
    base64url: "base64url",
    latin1: "latin1",
    binary: "latin1",
    ascii: "ascii",
    utf16le: "utf16le",
    "utf-16le": "utf16le",
    ucs2: "utf16le",
    "ucs-2": "utf16le",
  }),
);

function encodingOf(name) {
  const encoding = name ? (ENCODINGS.get(name) ?? ENCODINGS.get(String(name).toLowerCase())) : "utf8";
  if (encoding === undefined) throw errors.coded(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${name}`);
  return encoding;
}

class Bytes extends Uint8Array {}

function Buffer(value, encodingOrOffset, length) {
  return typeof value === "number" ? new Bytes(value) : Buffer.from(value, encodingOrOffset, length);
}
Buffer.prototype = Bytes.prototype;
require.define(Buffer.prototype, { constructor: Buffer });
Object.setPrototypeOf(Buffer, Uint8Array);
Object.defineProperty(Buffer, Symbol.species, { value: Bytes, configurable: true });

const isArrayBuffer = (value) => value instanceof ArrayBuffer || value instanceof SharedArrayBuffer;
const adopt = (view) => new Bytes(view.buffer, view.byteOffset, view.byteLength);
const encode = (text, encoding) => adopt(bytes.encode(text, encodingOf(encoding)));

function validateBytes(value, name) {
  if (!(value instanceof Uint8Array)) throw errors.invalidType(name, "an instance of Buffer or Uint8Array", value);
}

function alloc(size, fill, encoding) {
  errors.validateNumber(size, "size");
  if (!(size >= 0 && size <= 2 ** 32)) throw errors.outOfRange("size", ">= 0 && <= 4294967296", size);
  const buffer = new Bytes(size);
  return fill === undefined || fill === 0 ? buffer : buffer.fill(fill, encoding);
}

function from(value, encodingOrOffset, length) {
  if (typeof value === "string") return encode(value, typeof encodingOrOffset === "string" ? encodingOrOffset : "utf8");
  if (typeof value === "object" && value !== null) {
    if (isArrayBuffer(value)) return new Bytes(value, encodingOrOffset, length);
    if (typeof value.length === "number") return new Bytes(value);
    if (value.type === "Buffer" && Array.isArray(value.data)) return new Bytes(value.data);
    const primitive = value[Symbol.toPrimitive]?.("string") ?? value.valueOf?.();
    if (typeof primitive === "string") return from(primitive, encodingOrOffset);
  }
  const expected = "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object";
  throw errors.invalidType("first argument", expected, value);
}

Object.assign(Buffer, {
  poolSize: 8192,
  from,
  of: (...values) => new Bytes(values),
  alloc,
  allocUnsafe: (size) => alloc(size),
  allocUnsafeSlow: (size) => alloc(size),
  isBuffer: (value) => value instanceof Bytes,
  isEncoding: (name) => typeof name === "string" && ENCODINGS.has(name.toLowerCase()),
  copyBytesFrom: (view, offset = 0, length = Infinity) => adopt(view.slice(offset, offset + length)),
  compare(a, b) {
    validateBytes(a, "buf1");
    validateBytes(b, "buf2");
    return bytes.compare(a, b);
  },
  byteLength(value, encoding) {
    if (typeof value === "string") return encode(value, Buffer.isEncoding(encoding) ? encoding : "utf8").length;
    if (ArrayBuffer.isView(value) || isArrayBuffer(value)) return value.byteLength;
    throw errors.invalidType("string", "of type string or an instance of Buffer or ArrayBuffer", value);
  },
  concat(list, totalLength) {
    if (!Array.isArray(list)) throw errors.invalidType("list", "an instance of Array", list);
    let size = 0;
    list.forEach((part, i) => {
      if (!(part instanceof Uint8Array)) validateBytes(part, `list[${i}]`);
      size += part.length;
    });
    const whole = new Bytes(totalLength ?? size);
    let at = 0;
    for (const part of list) {
      if (at >= whole.length) break;
      whole.set(at + part.length > whole.length ? part.subarray(0, whole.length - at) : part, at);
      at += part.length;
    }
    return whole;
  },
});

require.define(Buffer, {
  /** A Buffer over the memory of any view. */
  _adopt: adopt,
  _encodingOf: encodingOf,
  /** Text or binary data as a Buffer, for functions that take either. */
  _coerce(data, encoding, name = "data") {
    if (typeof data === "string") return encode(data, encoding === "buffer" ? "utf8" : encoding);
    if (ArrayBuffer.isView(data)) return adopt(data);
    if (isArrayBuffer(data)) return new Bytes(data);
    throw errors.invalidType(name, "of type string or an instance of Buffer, TypedArray, or DataView", data);
  },
});

function search(buffer, value, start, encoding, forward) {
  if (typeof start === "string") return search(buffer, value, undefined, start, forward);
  let at = Math.trunc(Number(start));
  if (Number.isNaN(at)) at = forward ? 0 : buffer.length;
  else if (at < 0) at += buffer.length;
  if (at < 0 && !forward) return -1;
  const needle = typeof value === "number" ? Uint8Array.of(value) : Buffer._coerce(value, encoding, "value");
  return bytes.find(buffer, needle, Math.min(Math.max(at, 0), buffer.length), forward);
}

function swap(buffer, size) {
  if (buffer.length % size !== 0) {
    throw errors.coded(RangeError, "ERR_INVALID_BUFFER_SIZE", `Buffer size must be a multiple of ${size * 8}-bits`);
  }
  for (let at = 0; at < buffer.length; at += size) buffer.subarray(at, at + size).reverse();
  return buffer;
}

Object.assign(Buffer.prototype, {
  toString(encoding, start = 0, end = this.length) {
    const part = start === 0 && end === this.length ? this : this.subarray(Math.max(0, start), Math.max(0, end));
    return bytes.decode(part, encodingOf(encoding));
  },
  toJSON() {
    return { type: "Buffer", data: [...this] };
  },
  equals(other) {
    validateBytes(other, "otherBuffer");
    return bytes.compare(this, other) === 0;
  },
  compare(target, targetStart, targetEnd, sourceStart, sourceEnd) {
    validateBytes(target, "target");
    return bytes.compare(this.subarray(sourceStart, sourceEnd), target.subarray(targetStart, targetEnd));
  },
  copy(target, targetStart = 0, sourceStart = 0, sourceEnd = this.length) {
    validateBytes(target, "target");
    if (targetStart >= target.length) return 0;
    const part = this.subarray(sourceStart, Math.min(sourceEnd, sourceStart + target.length - targetStart));
    target.set(part, targetStart);
    return part.length;
  },
  slice(start, end) {
    return this.subarray(start, end);
  },
  write(text, ...rest) {
    errors.validateString(text, "argument");
    const encoding = encodingOf(rest.find((arg) => typeof arg === "string"));
    const [offset = 0, length = Infinity] = rest.filter((arg) => typeof arg !== "string");
    errors.validateInteger(offset, "offset", 0, this.length);
    const data = encode(text, encoding);
    let count = Math.min(data.length, length, this.length - offset);
    // Only whole characters are written.
    if (encoding === "utf8") while (count < data.length && (data[count] & 0xc0) === 0x80) count--;
    if (encoding === "utf16le") count -= count % 2;
    return data.copy(this, offset, 0, count);
  },
  fill(value, ...rest) {
    const [start = 0, end = this.length] = rest.filter((arg) => typeof arg !== "string");
    if (typeof value !== "string" && !ArrayBuffer.isView(value))
      return Uint8Array.prototype.fill.call(this, value, start, end);
    const pattern =
      value === ""
        ? Bytes.of(0)
        : Buffer._coerce(
            value,
            rest.find((arg) => typeof arg === "string"),
          );
    if (pattern.length === 0) throw errors.invalidValue("value", value);
    const part = this.subarray(start, end);
    for (let filled = pattern.copy(part); filled < part.length; filled *= 2) part.copyWithin(filled, 0, filled);
    return this;
  },
  indexOf(value, start, encoding) {
    return search(this, value, start, encoding, true);
  },
  lastIndexOf(value, start, encoding) {
    return search(this, value, start, encoding, false);
  },
  includes(value, start, encoding) {
    return search(this, value, start, encoding, true) >= 0;
  },
  swap16() {
    return swap(this, 2);
  },
  swap32() {
    return swap(this, 4);
  },
  swap64() {
    return swap(this, 8);
  },
  [Symbol.for("nodejs.util.inspect.custom")]() {
    const limit = module.exports.INSPECT_MAX_BYTES;
    const rest = this.length - limit;
    const shown = this.toString("hex", 0, limit).replace(/..(?!$)/g, "$& ");
    return `<Buffer ${shown}${rest > 0 ? ` ... ${rest} more byte${rest > 1 ? "s" : ""}` : ""}>`;
  },
});
Buffer.prototype.toLocaleString = Buffer.prototype.toString;

Object.assign(Buffer.prototype, require("internal/buffer_numbers"));

module.exports = {
  Buffer,
  SlowBuffer: (size) => alloc(size),
  INSPECT_MAX_BYTES: 50,
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  constants: { MAX_LENGTH, MAX_STRING_LENGTH },
  atob,
  btoa,
  isUtf8: (data) => bytes.isUtf8(Buffer._coerce(data)),
  isAscii: (data) => Buffer._coerce(data).every((byte) => byte < 0x80),
  transcode: (data, source, target) => encode(adopt(data).toString(source), target),
};
for (const name of ["Blob", "File"]) require.lazy(module.exports, name, () => require("internal/web/blob")[name]);
