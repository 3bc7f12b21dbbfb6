// Checks of arguments, which throw what Node throws.

const errors = require("internal/errors");

const { invalidType, invalidValue, outOfRange, validateInteger } = errors;

const isObject = (value) => typeof value === "object" && value !== null;
const isAnyArrayBuffer = (value) => /^(Shared)?ArrayBuffer$/.test(native.classOf(value));
/** Unlike `instanceof`, this is not deceived by a prototype or by another context. */
const isUint8Array = (value) => ArrayBuffer.isView(value) && native.classOf(value) === "Uint8Array";

function validateNumber(value, name, min, max) {
  errors.validateNumber(value, name);
  if ((min === undefined || value >= min) && (max === undefined || value <= max)) return;
  const bounds = [min !== undefined && `>= ${min}`, max !== undefined && `<= ${max}`];
  throw outOfRange(name, bounds.filter(Boolean).join(" && "), value);
}

module.exports = {
  isAnyArrayBuffer,
  isObject,
  isUint8Array,
  validateFunction: errors.validateFunction,
  validateInteger,
  validateNumber,
  validateString: errors.validateString,
  validateInt32: (value, name, min = -(2 ** 31), max = 2 ** 31 - 1) => validateInteger(value, name, min, max),
  validateUint32: (value, name, min = 0) => validateInteger(value, name, min, 2 ** 32 - 1),
  validateBoolean(value, name) {
    if (typeof value !== "boolean") throw invalidType(name, "boolean", value);
  },
  validateObject(value, name) {
    if (!isObject(value) || Array.isArray(value)) throw invalidType(name, "object", value);
  },
  validateArray(value, name) {
    if (!Array.isArray(value)) throw invalidType(name, "Array", value);
  },
  validateView(value, name = "buffer") {
    if (!ArrayBuffer.isView(value)) throw invalidType(name, ["Buffer", "TypedArray", "DataView"], value);
  },
  validateAbortSignal(signal, name) {
    if (signal !== undefined && !(isObject(signal) && "aborted" in signal))
      throw invalidType(name, "AbortSignal", signal);
  },
  validateOneOf(value, name, choices) {
    if (choices.includes(value)) return;
    const shown = choices.map((choice) => (typeof choice === "string" ? `'${choice}'` : String(choice)));
    throw invalidValue(name, value, `must be one of: ${shown.join(", ")}`);
  },
};
