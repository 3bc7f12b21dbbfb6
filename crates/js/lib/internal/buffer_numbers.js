// Buffer's `readUInt32BE`, `writeDoubleLE` and their kin.

const { coded, outOfRange, validateNumber } = require("internal/errors");

function checkOffset(buffer, offset, size) {
  if (typeof offset === "number" && buffer[offset] !== undefined && buffer[offset + size - 1] !== undefined) return;
  validateNumber(offset, "offset");
  if (Math.floor(offset) !== offset) throw outOfRange("offset", "an integer", offset);
  if (buffer.length < size)
    throw coded(RangeError, "ERR_BUFFER_OUT_OF_BOUNDS", "Attempt to access memory outside buffer bounds");
  throw outOfRange("offset", `>= 0 and <= ${buffer.length - size}`, offset);
}

function readInteger(buffer, offset, size, signed, little) {
  checkOffset(buffer, offset, size);
  let value = 0;
  for (let i = 0; i < size; i++) value = value * 256 + buffer[offset + (little ? size - 1 - i : i)];
  return signed && value >= 2 ** (8 * size - 1) ? value - 2 ** (8 * size) : value;
}

function checkSize(size) {
  validateNumber(size, "byteLength");
  if (Math.floor(size) !== size) throw outOfRange("byteLength", "an integer", size);
  if (size < 1 || size > 6) throw outOfRange("byteLength", ">= 1 and <= 6", size);
  return size;
}

function writeInteger(buffer, given, offset, size, signed, little) {
  const [number, span] = [Number(given), 2 ** (8 * size)];
  const min = signed ? -span / 2 : 0;
  if (number < min || number > min + span - 1) {
    const power = `2 ** ${8 * size - Number(signed)}`;
    const wide = `>= ${signed ? `-(${power})` : 0} and < ${power}`;
    throw outOfRange("value", size > 4 ? wide : `>= ${min} and <= ${min + span - 1}`, number);
  }
  checkOffset(buffer, offset, size);
  let value = Math.trunc(number) + (number <= -1 ? span : 0);
  for (let i = 0; i < size; i++, value = Math.floor(value / 256))
    buffer[offset + (little ? i : size - 1 - i)] = value % 256;
  return offset + size;
}

function viewAt(buffer, offset, size) {
  checkOffset(buffer, offset, size);
  return new DataView(buffer.buffer, buffer.byteOffset + offset, size);
}

const methods = module.exports;

function add(name, read, write) {
  for (const spelling of [name, name.replace("UInt", "Uint")]) {
    methods[`read${spelling}`] = read;
    methods[`write${spelling}`] = write;
  }
}

for (const [order, little] of [
  ["BE", false],
  ["LE", true],
]) {
  for (const [type, signed] of [
    ["UInt", false],
    ["Int", true],
  ]) {
    for (const size of [1, 2, 4]) {
      add(
        `${type}${size * 8}${size === 1 ? "" : order}`,
        function (offset = 0) {
          return readInteger(this, offset, size, signed, little);
        },
        function (value, offset = 0) {
          return writeInteger(this, value, offset, size, signed, little);
        },
      );
    }
    add(
      type + order,
      function (offset, size) {
        if (offset === undefined) validateNumber(offset, "offset");
        return readInteger(this, offset, checkSize(size), signed, little);
      },
      function (value, offset, size) {
        return writeInteger(this, value, offset, checkSize(size), signed, little);
      },
    );
  }
  for (const [name, type, size] of [
    ["Float", "Float32", 4],
    ["Double", "Float64", 8],
    ["BigInt64", "BigInt64", 8],
    ["BigUInt64", "BigUint64", 8],
  ]) {
    add(
      name + order,
      function (offset = 0) {
        return viewAt(this, offset, size)[`get${type}`](0, little);
      },
      function (value, offset = 0) {
        if (typeof value === "bigint" && value !== (name === "BigInt64" ? BigInt.asIntN : BigInt.asUintN)(64, value)) {
          throw outOfRange(
            "value",
            name === "BigInt64" ? ">= -(2n ** 63n) and < 2n ** 63n" : ">= 0n and < 2n ** 64n",
            value,
          );
        }
        viewAt(this, offset, size)[`set${type}`](0, value, little);
        return offset + size;
      },
    );
  }
}
