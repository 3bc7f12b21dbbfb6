// `v8.Serializer`. Messages between threads use it too.

const { Buffer } = require("buffer");
const { ERROR_PART, ERROR_TYPES, REGEXP_FLAGS, TAG, VERSION, VIEW_TYPES } = require("internal/serial/format");
const { invalidType } = require("internal/errors");

const isIndex = (key) => `${key >>> 0}` === key && key !== "4294967295";
const double = new Float64Array(1);
const doubleBytes = new Uint8Array(double.buffer);

class Serializer {
  #bytes = new Uint8Array(256);
  #length = 0;
  #ids = new Map();
  #transferred = new Map();
  #viewsAreHosted = false;

  #reserve(count) {
    if (this.#length + count <= this.#bytes.length) return;
    const larger = new Uint8Array(Math.max(this.#length + count + 64, this.#bytes.length * 2));
    larger.set(this.#bytes);
    this.#bytes = larger;
  }

  #byte(value) {
    this.#reserve(1);
    this.#bytes[this.#length++] = value;
  }

  #number(value) {
    let rest = value;
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.#byte((rest % 0x80) | 0x80);
    this.#byte(rest);
  }

  #raw(bytes) {
    this.#reserve(bytes.length);
    this.#bytes.set(bytes, this.#length);
    this.#length += bytes.length;
  }

  #tagged(tag, ...numbers) {
    this.#byte(tag);
    for (const number of numbers) this.#number(number);
  }

  writeHeader() {
    this.#tagged(TAG.version, VERSION);
  }

  writeValue(value) {
    this.#value(value);
    return true;
  }

  writeUint32(value) {
    this.#number(value >>> 0);
  }

  writeUint64(high, low) {
    let rest = (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
    for (; rest >= 0x80n; rest >>= 7n) this.#byte(Number(rest & 0x7fn) | 0x80);
    this.#byte(Number(rest));
  }

  writeDouble(value) {
    double[0] = value;
    this.#raw(doubleBytes);
  }

  writeRawBytes(view) {
    if (!ArrayBuffer.isView(view)) throw invalidType("source", "a TypedArray or a DataView", view);
    this.#raw(new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
  }

  releaseBuffer() {
    const written = Buffer.from(this.#bytes.buffer.transfer(this.#length));
    this.#bytes = new Uint8Array(0);
    this.#length = 0;
    return written;
  }

  transferArrayBuffer(id, buffer) {
    this.#transferred.set(buffer, id);
  }

  _setTreatArrayBufferViewsAsHostObjects(flag) {
    this.#viewsAreHosted = flag;
  }

  _getDataCloneError(message) {
    return new Error(message);
  }

  /** Whether `_writeHostObject` is to write an object that looks plain. */
  _isHostObject() {
    return false;
  }

  #refuse(value) {
    const shown = typeof value === "object" ? `#<${value.constructor?.name ?? "Object"}>` : String(value);
    throw this._getDataCloneError(`${shown} could not be cloned.`);
  }

  #string(text) {
    const isWide = /[^\0-\xff]/.test(text);
    const bytes = native.bindings.bytes.encode(text, isWide ? "utf16le" : "latin1");
    // V8 keeps the characters at even offsets.
    const sizeBytes = Math.ceil(bytes.length.toString(2).length / 7);
    if (isWide && (this.#length + 1 + sizeBytes) % 2 === 1) this.#byte(TAG.padding);
    this.#tagged(isWide ? TAG.utf16 : TAG.latin1, bytes.length);
    this.#raw(bytes);
  }

  #bigint(tag, value) {
    const digits = value === 0n ? "" : (value < 0n ? -value : value).toString(16);
    const bytes = Buffer.from(digits.padStart(Math.ceil(digits.length / 16) * 16, "0"), "hex").reverse();
    this.#tagged(tag, bytes.length * 2 + (value < 0n ? 1 : 0));
    this.#raw(bytes);
  }

  #double(tag, value) {
    this.#byte(tag);
    this.writeDouble(value);
  }

  #value(value) {
    if (typeof value === "string") this.#string(value);
    else if (typeof value === "bigint") this.#bigint(TAG.bigint, value);
    else if (typeof value === "number") {
      if (Object.is(value | 0, value)) this.#tagged(TAG.int32, ((value << 1) ^ (value >> 31)) >>> 0);
      else this.#double(TAG.double, value);
    } else if (value === undefined || value === null || typeof value === "boolean") this.#byte(TAG[`${value}`]);
    else if (typeof value !== "object") this.#refuse(value);
    else if (this.#ids.has(value)) this.#tagged(TAG.reference, this.#ids.get(value));
    else {
      const isView = ArrayBuffer.isView(value);
      if (isView && !this.#viewsAreHosted) this.#value(value.buffer);
      this.#ids.set(value, this.#ids.size);
      if (isView ? this.#viewsAreHosted : this._isHostObject(value)) this.#host(value);
      else if (isView) this.#tagged(TAG.view, VIEW_TYPES[native.classOf(value)], value.byteOffset, value.byteLength, 0);
      else this.#object(value, native.proxyParts(value) ? "Proxy" : native.classOf(value));
    }
  }

  #host(value) {
    if (this._writeHostObject === undefined) this.#refuse(value);
    this.#byte(TAG.host);
    this._writeHostObject(value);
  }

  /** Gives the count. */
  #properties(owner, keys) {
    let count = 0;
    for (const key of keys) {
      // A getter may have removed it.
      if (!Object.hasOwn(owner, key)) continue;
      this.#value(isIndex(key) ? Number(key) : key);
      this.#value(owner[key]);
      count++;
    }
    return count;
  }

  #array(array) {
    const [{ length }, keys] = [array, Object.keys(array)];
    const isDense = length === 0 || keys[length - 1] === `${length - 1}`;
    this.#tagged(isDense ? TAG.dense : TAG.sparse, length);
    for (let at = 0; isDense && at < length; at++) this.#value(array[at]);
    const count = this.#properties(array, isDense ? keys.slice(length) : keys);
    this.#tagged(isDense ? TAG.denseEnd : TAG.sparseEnd, count, length);
  }

  #items(tag, endTag, items) {
    this.#byte(tag);
    for (const item of items) this.#value(item);
    this.#tagged(endTag, items.length);
  }

  #error(error) {
    const own = (name) => Object.getOwnPropertyDescriptor(error, name);
    this.#byte(TAG.error);
    if (Object.hasOwn(ERROR_TYPES, error.name)) this.#byte(ERROR_TYPES[error.name]);
    const parts = [
      ["message", own("message")?.value !== undefined, () => `${error.message}`],
      ["stack", typeof error.stack === "string", () => error.stack],
      ["cause", own("cause") !== undefined, () => error.cause],
    ];
    for (const [name, isPresent, read] of parts) {
      if (!isPresent) continue;
      this.#byte(ERROR_PART[name]);
      this.#value(read());
    }
    this.#byte(ERROR_PART.end);
  }

  #buffer(buffer) {
    if (this.#transferred.has(buffer)) return this.#tagged(TAG.transferredBuffer, this.#transferred.get(buffer));
    if (buffer.detached) throw this._getDataCloneError("An ArrayBuffer is detached and could not be cloned.");
    if (buffer.resizable) this.#tagged(TAG.resizableBuffer, buffer.byteLength, buffer.maxByteLength);
    else this.#tagged(TAG.buffer, buffer.byteLength);
    this.#raw(new Uint8Array(buffer));
  }

  #object(value, kind) {
    switch (kind) {
      case "Object":
        this.#byte(TAG.object);
        return this.#tagged(TAG.objectEnd, this.#properties(value, Object.keys(value)));
      case "Array":
        return this.#array(value);
      case "Map":
        return this.#items(TAG.map, TAG.mapEnd, [...Map.prototype.entries.call(value)].flat());
      case "Set":
        return this.#items(TAG.set, TAG.setEnd, [...Set.prototype.values.call(value)]);
      case "Date":
        return this.#double(TAG.date, require.intrinsics.Date.prototype.getTime.call(value));
      case "RegExp":
        this.#byte(TAG.regexp);
        this.#string(value.source);
        return this.#number([...value.flags].reduce((bits, flag) => bits | (1 << REGEXP_FLAGS.indexOf(flag)), 0));
      case "Boolean":
        return this.#byte(Boolean.prototype.valueOf.call(value) ? TAG.trueObject : TAG.falseObject);
      case "Number":
        return this.#double(TAG.numberObject, Number.prototype.valueOf.call(value));
      case "BigInt":
        return this.#bigint(TAG.bigintObject, BigInt.prototype.valueOf.call(value));
      case "String":
        this.#byte(TAG.stringObject);
        return this.#string(String.prototype.valueOf.call(value));
      case "Error":
        return this.#error(value);
      case "ArrayBuffer":
        return this.#buffer(value);
      case "SharedArrayBuffer":
        if (this._getSharedArrayBufferId === undefined) return this.#refuse(value);
        return this.#tagged(TAG.sharedBuffer, this._getSharedArrayBufferId(value));
      default:
        return this.#refuse(value);
    }
  }
}

module.exports = { Serializer };
