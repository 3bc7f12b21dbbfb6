const errors = require("internal/errors");
const {
  isAnyArrayBuffer,
  isObject,
  isUint8Array,
  validateArray,
  validateInteger,
  validateNumber,
} = require("internal/validate");

const bytes = native.bindings.bytes;

const MAX_LENGTH = 2 ** 32;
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

const knownEncoding = (name) => ENCODINGS.get(name) ?? ENCODINGS.get(`${name}`.toLowerCase());

function strictEncoding(name) {
  const encoding = knownEncoding(name);
  if (encoding === undefined) throw errors.unknownEncoding(name);
  return encoding;
}

const encodingOf = (name) => (name ? strictEncoding(name) : "utf8");

class Bytes extends Uint8Array {}

function Buffer(value, encodingOrOffset, length) {
  if (typeof value !== "number") return from(value, encodingOrOffset, length);
  if (typeof encodingOrOffset === "string") throw errors.invalidType("string", "string", value);
  return alloc(value);
}
Buffer.prototype = Bytes.prototype;
require.define(Buffer.prototype, { constructor: Buffer });
Object.setPrototypeOf(Buffer, Uint8Array);
Object.defineProperty(Buffer, Symbol.species, { value: Bytes, configurable: true });

const adopt = (view) => new Bytes(view.buffer, view.byteOffset, view.byteLength);
const encode = (text, encoding) => adopt(bytes.encode(text, encodingOf(encoding)));

function validateBytes(value, name) {
  if (!isUint8Array(value)) throw errors.invalidType(name, ["Buffer", "Uint8Array"], value);
}

const validateOffset = (value, name, max = MAX_LENGTH) => validateInteger(value, name, 0, max);

function outOfBounds(name) {
  const message = name ? `"${name}" is outside of buffer bounds` : "Attempt to access memory outside buffer bounds";
  return errors.coded(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", message);
}

function alloc(size, value, encoding) {
  validateNumber(size, "size", 0, MAX_LENGTH);
  const buffer = new Bytes(size);
  return value === undefined || value === 0 || size === 0 ? buffer : fill(buffer, value, 0, buffer.length, encoding);
}

function fromArrayBuffer(memory, start, count) {
  const offset = Number(start) || 0;
  const room = memory.byteLength - offset;
  if (room < 0) throw outOfBounds("offset");
  const length = count === undefined ? room : Math.max(0, Number(count) || 0);
  if (length > room) throw outOfBounds("length");
  return new Bytes(memory, offset, length);
}

function from(value, encodingOrOffset, length) {
  if (typeof value === "string") return encode(value, typeof encodingOrOffset === "string" ? encodingOrOffset : "utf8");
  if (isObject(value)) {
    if (isAnyArrayBuffer(value)) return fromArrayBuffer(value, encodingOrOffset, length);
    const plain = value.valueOf?.();
    if (plain !== value && (typeof plain === "string" || isObject(plain))) return from(plain, encodingOrOffset, length);
    if (value.length !== undefined || isAnyArrayBuffer(value.buffer)) {
      return new Bytes(typeof value.length === "number" && value.length > 0 ? value : 0);
    }
    if (value.type === "Buffer" && Array.isArray(value.data)) return new Bytes(value.data);
    const text = typeof value[Symbol.toPrimitive] === "function" ? value[Symbol.toPrimitive]("string") : undefined;
    if (typeof text === "string") return from(text, encodingOrOffset);
  }
  const expected = "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object";
  throw errors.invalidType("first argument", expected, value);
}

/** As in Node, the size of hex and base64 is reckoned as if the text were valid. */
function byteLength(value, name) {
  if (ArrayBuffer.isView(value) || isAnyArrayBuffer(value)) return value.byteLength;
  if (typeof value !== "string") throw errors.invalidType("string", ["string", "Buffer", "ArrayBuffer"], value);
  const encoding = (name && knownEncoding(name)) || "utf8";
  if (encoding === "utf8") return bytes.encode(value, encoding).length;
  if (encoding.startsWith("base64")) return ((value.length - /=?=?$/.exec(value.slice(-2))[0].length) * 3) >>> 2;
  return encoding === "hex" ? value.length >>> 1 : value.length * (encoding === "utf16le" ? 2 : 1);
}

Object.assign(Buffer, {
  poolSize: 8192,
  from,
  of: (...values) => new Bytes(values),
  alloc,
  allocUnsafe: (size) => alloc(size),
  allocUnsafeSlow: (size) => alloc(size),
  isBuffer: (value) => value instanceof Buffer,
  isEncoding: (name) => typeof name === "string" && ENCODINGS.has(name.toLowerCase()),
  copyBytesFrom(view, offset = 0, length = view?.length) {
    if (!ArrayBuffer.isView(view) || view instanceof DataView) throw errors.invalidType("view", "TypedArray", view);
    validateInteger(offset, "offset", 0);
    validateInteger(length, "length", 0);
    return new Bytes(adopt(view.subarray(offset, offset + length)));
  },
  compare(a, b) {
    validateBytes(a, "buf1");
    validateBytes(b, "buf2");
    return bytes.compare(a, b);
  },
  byteLength,
  concat(list, totalLength) {
    validateArray(list, "list");
    if (list.length === 0) return new Bytes(0);
    if (totalLength !== undefined) validateOffset(totalLength, "length");
    let size = 0;
    for (let i = 0; i < list.length; i++) {
      if (!(list[i] instanceof Uint8Array)) validateBytes(list[i], `list[${i}]`);
      size += list[i].length;
    }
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
    if (isAnyArrayBuffer(data)) return new Bytes(data);
    throw errors.invalidType(name, "of type string or an instance of Buffer, TypedArray, or DataView", data);
  },
});

function needleOf(value, encoding) {
  if (typeof value === "number") return Uint8Array.of(value);
  if (typeof value === "string") return bytes.encode(value, encoding === undefined ? "utf8" : strictEncoding(encoding));
  if (isUint8Array(value)) return value;
  throw errors.invalidType("value", ["number", "string", "Buffer", "Uint8Array"], value);
}

function search(buffer, value, start, encoding, forward) {
  if (!ArrayBuffer.isView(buffer)) throw errors.invalidType("buffer", ["Buffer", "TypedArray", "DataView"], buffer);
  if (typeof start === "string") return search(buffer, value, undefined, start, forward);
  const needle = needleOf(value, encoding);
  let at = Math.trunc(Number(start));
  if (Number.isNaN(at)) at = forward ? 0 : buffer.byteLength;
  else if (at < 0) at += buffer.byteLength;
  if (at < 0 && !forward && needle.length > 0) return -1;
  at = Math.min(Math.max(at, 0), buffer.byteLength);
  const inUnits = encoding !== undefined && typeof value !== "number" && knownEncoding(encoding) === "utf16le";
  if (!inUnits || needle.length === 0) return bytes.find(buffer, needle, at, forward);
  // UTF-16 is searched in whole units.
  const units = needle.subarray(0, needle.length & ~1);
  let found = units.length === 0 ? -1 : bytes.find(buffer, units, at & ~1, forward);
  while (found % 2 === 1) found = bytes.find(buffer, units, found + (forward ? 1 : -1), forward);
  return found;
}

function swap(buffer, size) {
  if (buffer.length % size !== 0) {
    throw errors.coded(RangeError, "ERR_INVALID_BUFFER_SIZE", `Buffer size must be a multiple of ${size * 8}-bits`);
  }
  for (let at = 0; at < buffer.length; at += size) buffer.subarray(at, at + size).reverse();
  return buffer;
}

function fill(buffer, value, start, end, encoding) {
  if (typeof value === "string") {
    if (start === undefined || typeof start === "string") return fill(buffer, value, 0, buffer.length, start);
    if (typeof end === "string") return fill(buffer, value, start, buffer.length, end);
    if (encoding !== undefined && encoding !== null) errors.validateString(encoding, "encoding");
  }
  const isPattern = typeof value === "string" ? encodingOf(encoding) && value !== "" : ArrayBuffer.isView(value);
  if (start !== undefined) validateOffset(start, "offset");
  if (start !== undefined && end !== undefined) validateOffset(end, "end", buffer.length);
  if (buffer.length > buffer.byteLength) throw outOfBounds();
  const part = start === undefined ? buffer : buffer.subarray(start, end);
  if (!isPattern) Uint8Array.prototype.fill.call(part, value);
  else if (part.length > 0) {
    const pattern = Buffer._coerce(value, encoding);
    if (pattern.length === 0) throw errors.invalidValue("value", value);
    for (let filled = pattern.copy(part); filled < part.length; filled *= 2) part.copyWithin(filled, 0, filled);
  }
  return buffer;
}

/** Only whole characters are written. */
function write(buffer, text, offset, length, encoding) {
  if (typeof text !== "string") throw errors.coded(TypeError, "ERR_INVALID_ARG_TYPE", "argument must be a string");
  const data = bytes.encode(text, encoding);
  let count = Math.min(data.length, length, buffer.length - offset);
  if (encoding === "utf8") while (count < data.length && (data[count] & 0xc0) === 0x80) count--;
  if (encoding === "utf16le") count -= count % 2;
  buffer.set(count < data.length ? data.subarray(0, count) : data, offset);
  return count;
}

/** `copy` takes anything as a position, and rounds it down. */
function toPosition(value, name, max = Infinity) {
  const number = Math.floor(Number(value));
  const position = Number.isSafeInteger(number) ? number : 0;
  if (position < 0 || position > max)
    throw errors.outOfRange(name, max === Infinity ? ">= 0" : `>= 0 && <= ${max}`, position);
  return position;
}

let inspectMaxBytes = 50;

Object.assign(Buffer.prototype, {
  toString(encoding, start, end) {
    const isWhole = start === undefined && end === undefined;
    const part = isWhole
      ? this
      : this.subarray(Math.max(0, start) || 0, end === undefined ? end : Math.max(0, end) || 0);
    if (part.length === 0) return "";
    return bytes.decode(part, encoding === undefined ? "utf8" : strictEncoding(encoding));
  },
  toJSON() {
    return { type: "Buffer", data: [...this] };
  },
  equals(other) {
    validateBytes(other, "otherBuffer");
    return bytes.compare(this, other) === 0;
  },
  compare(target, targetStart = 0, targetEnd = target?.length, sourceStart = 0, sourceEnd = this.length) {
    validateBytes(target, "target");
    validateOffset(targetStart, "targetStart");
    validateOffset(targetEnd, "targetEnd", target.length);
    validateOffset(sourceStart, "sourceStart");
    validateOffset(sourceEnd, "sourceEnd", this.length);
    return bytes.compare(this.subarray(sourceStart, sourceEnd), target.subarray(targetStart, targetEnd));
  },
  copy(target, targetStart = 0, sourceStart = 0, sourceEnd = this?.length) {
    if (!ArrayBuffer.isView(this)) validateBytes(this, "source");
    if (!ArrayBuffer.isView(target)) validateBytes(target, "target");
    const at = toPosition(targetStart, "targetStart");
    const start = toPosition(sourceStart, "sourceStart", this.byteLength);
    const end = Math.min(toPosition(sourceEnd, "sourceEnd"), start + target.byteLength - at);
    if (end <= start) return 0;
    const part = this.subarray(start, end);
    (target instanceof Uint8Array ? target : adopt(target)).set(part, at);
    return part.length;
  },
  slice(start, end) {
    return this.subarray(start, end);
  },
  write(text, offset, length, encoding) {
    if (offset === undefined) return write(this, text, 0, Infinity, "utf8");
    if (length === undefined && typeof offset === "string") return write(this, text, 0, Infinity, encodingOf(offset));
    validateOffset(offset, "offset", this.length);
    if (typeof length === "string") return write(this, text, offset, Infinity, encodingOf(length));
    if (length !== undefined) validateOffset(length, "length", this.length);
    return write(this, text, offset, length ?? Infinity, encodingOf(encoding));
  },
  fill(value, start, end, encoding) {
    return fill(this, value, start, end, encoding);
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
  inspect(_depth, options) {
    const rest = this.length - inspectMaxBytes;
    const hex = bytes.decode(this.subarray(0, inspectMaxBytes), "hex").replace(/..(?!$)/g, "$& ");
    // Listing the keys of a long buffer would take longer than all else.
    const keys = options && this.length < 4096 ? Object.keys(this).slice(this.length) : [];
    const extras = keys.map((key) => `${key}: ${require("internal/inspect").inspect(this[key], options)}`);
    const shown = hex + (rest > 0 ? ` ... ${rest} more byte${rest > 1 ? "s" : ""}` : "");
    return `<${this.constructor.name} ${[shown, ...extras].filter(Boolean).join(", ")}>`;
  },
});
Buffer.prototype[Symbol.for("nodejs.util.inspect.custom")] = Buffer.prototype.inspect;

for (const [name, field] of Object.entries({ parent: "buffer", offset: "byteOffset" })) {
  Object.defineProperty(Buffer.prototype, name, {
    enumerable: true,
    get() {
      return this instanceof Buffer && ArrayBuffer.isView(this) ? this[field] : undefined;
    },
  });
}

// Not documented, but packages that care for speed call them.
for (const name of ["ascii", "base64", "base64url", "latin1", "hex", "ucs2", "utf8"]) {
  Buffer.prototype[`${name}Slice`] = function (start = 0, end = this.length) {
    if (start < 0 || end < 0 || start > this.length || end > this.length) throw outOfBounds();
    return bytes.decode(this.subarray(start, end), ENCODINGS.get(name));
  };
  Buffer.prototype[`${name}Write`] = function (text, offset = 0, length = Infinity) {
    if (offset < 0 || offset > this.length || length < 0) throw outOfBounds(length < 0 ? "length" : "offset");
    return write(this, text, offset, length, ENCODINGS.get(name));
  };
}
Buffer.prototype.toLocaleString = Buffer.prototype.toString;

Object.assign(Buffer.prototype, require("internal/buffer_numbers"));

function SlowBuffer(size) {
  return alloc(size);
}
Object.setPrototypeOf(SlowBuffer.prototype, Uint8Array.prototype);

function binaryInput(input) {
  if (
    typeof input === "string" ||
    input instanceof DataView ||
    !(ArrayBuffer.isView(input) || isAnyArrayBuffer(input))
  ) {
    throw errors.invalidType("input", ["ArrayBuffer", "Buffer", "TypedArray"], input);
  }
  if ((input.buffer ?? input).detached)
    throw errors.coded(Error, "ERR_INVALID_STATE", "Cannot validate on a detached buffer");
  return Buffer._coerce(input);
}

/** A character that the target lacks becomes a question mark. */
function transcode(source, ...names) {
  validateBytes(source, "source");
  const [before, after] = [0, 1].map((i) => knownEncoding(names[i] ?? "utf8"));
  if (![before, after].every((name) => /^(ascii|latin1|utf)/.test(name))) {
    const code = "U_ILLEGAL_ARGUMENT_ERROR";
    throw Object.assign(new Error(`Unable to transcode Buffer [${code}]`), { code, errno: 1 });
  }
  const lacking = { ascii: /\P{ASCII}/gu, latin1: /[\u0100-\u{10ffff}]/gu }[after];
  const text = bytes.decode(source, before);
  return encode(lacking ? text.replace(lacking, "?") : text, after);
}

module.exports = {
  Buffer,
  SlowBuffer,
  get INSPECT_MAX_BYTES() {
    return inspectMaxBytes;
  },
  set INSPECT_MAX_BYTES(count) {
    validateNumber(count, "INSPECT_MAX_BYTES", 0);
    inspectMaxBytes = count;
  },
  kMaxLength: MAX_LENGTH,
  kStringMaxLength: MAX_STRING_LENGTH,
  constants: Object.freeze({ MAX_LENGTH, MAX_STRING_LENGTH }),
  atob,
  btoa,
  isUtf8: (input) => bytes.isUtf8(binaryInput(input)),
  isAscii: (input) => binaryInput(input).every((byte) => byte < 0x80),
  transcode,
};
for (const name of ["Blob", "File"]) require.lazy(module.exports, name, () => require("internal/web/blob")[name]);
