const { Buffer } = require("buffer");
const errors = require("internal/errors");
const check = require("internal/validate");

const MOST = 2 ** 31 - 1;

function toSize(count, name, unit, most) {
  errors.validateNumber(count, name);
  if (!(count * unit >= 0 && count * unit <= most)) throw errors.outOfRange(name, `>= 0 && <= ${most}`, count * unit);
  return (count * unit) >>> 0;
}

function randomFillSync(target, offset = 0, count = undefined) {
  if (!ArrayBuffer.isView(target) && !check.isAnyArrayBuffer(target))
    throw errors.invalidType("buf", ["ArrayBuffer", "ArrayBufferView"], target);
  const [unit, length] = [target.BYTES_PER_ELEMENT ?? 1, target.byteLength];
  const start = toSize(offset, "offset", unit, length);
  const size = count === undefined ? length - start : toSize(count, "size", unit, MOST);
  if (start + size > length) throw errors.outOfRange("size + offset", `<= ${length}`, start + size);
  native.bindings.crypto.random(Buffer._coerce(target).subarray(start, start + size));
  return target;
}

const randomBytes = (size) => randomFillSync(Buffer.alloc(toSize(size, "size", 1, MOST)));

function randomInt(...bounds) {
  const [min, max] = bounds[1] === undefined ? [0, bounds[0]] : bounds;
  if (!Number.isSafeInteger(min)) throw errors.invalidType("min", "a safe integer", min);
  if (!Number.isSafeInteger(max)) throw errors.invalidType("max", "a safe integer", max);
  if (max <= min) throw errors.outOfRange("max", `greater than the value of "min" (${min})`, max);
  const span = max - min;
  if (span >= 2 ** 48)
    throw errors.outOfRange(bounds[1] === undefined ? "max" : "max - min", `<= ${2 ** 48 - 1}`, span);
  // Draws beyond the last whole multiple of the span would favour low numbers.
  for (;;) {
    const draw = randomBytes(6).readUIntBE(0, 6);
    if (draw < 2 ** 48 - (2 ** 48 % span)) return min + (draw % span);
  }
}

function randomUUID(options = {}) {
  check.validateObject(options, "options");
  check.validateBoolean(options.disableEntropyCache ?? false, "options.disableEntropyCache");
  const bytes = randomBytes(16);
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return bytes.toString("hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

function getRandomValues(target) {
  if (!/(Int|Uint)\d+(Clamped)?Array$/.test(native.classOf(target))) {
    throw new DOMException("The data argument must be an integer-type TypedArray", "TypeMismatchError");
  }
  if (target.byteLength > 65_536)
    throw new DOMException("The requested length exceeds 65,536 bytes", "QuotaExceededError");
  return randomFillSync(target);
}

module.exports = { getRandomValues, randomBytes, randomFillSync, randomInt, randomUUID };
