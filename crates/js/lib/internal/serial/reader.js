// `v8.Deserializer`.

const { Buffer } = require("buffer");
const { ERROR_PART, ERROR_TYPES, REGEXP_FLAGS, TAG, VERSION, VIEW_TYPES } = require("internal/serial/format");
const { invalidType } = require("internal/errors");

const malformed = () => new Error("Unable to deserialize cloned data.");
const nameOf = (types, code) => Object.keys(types).find((name) => types[name] === code);

const CONSTANTS = new Map([undefined, null, true, false].map((value) => [TAG[`${value}`], value]));
const ENCODINGS = { [TAG.latin1]: "latin1", [TAG.utf16]: "utf16le", [TAG.utf8]: "utf8" };

class Deserializer {
  #bytes;
  #at = 0;
  #version = 0;
  #objects = [];
  #transferred = new Map();

  constructor(view) {
    if (!ArrayBuffer.isView(view)) throw invalidType("buffer", "a TypedArray or a DataView", view);
    this.buffer = view;
    this.#bytes = Buffer.from(view.buffer, view.byteOffset, view.byteLength);
  }

  #byte() {
    if (this.#at >= this.#bytes.length) throw malformed();
    return this.#bytes[this.#at++];
  }

  #number() {
    let value = 0;
    for (let scale = 1; ; scale *= 0x80) {
      const byte = this.#byte();
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  }

  /** Takes the next tag if it is this one. */
  #sees(tag) {
    let at = this.#at;
    while (this.#bytes[at] === TAG.padding) at++;
    if (this.#bytes[at] === tag) this.#at = at + 1;
    return this.#bytes[at] === tag;
  }

  readHeader() {
    this.#version = this.#sees(TAG.version) ? this.#number() : 0;
    if (this.#version >= 13 && this.#version <= VERSION) return true;
    throw new Error("Unable to deserialize cloned data due to invalid or unsupported version.");
  }

  getWireFormatVersion() {
    return this.#version;
  }

  readUint32() {
    return this.#number();
  }

  readUint64() {
    let value = 0n;
    for (let shift = 0n, byte = 0x80; byte >= 0x80; shift += 7n) {
      byte = this.#byte();
      value |= BigInt(byte & 0x7f) << shift;
    }
    return [Number(value >> 32n), Number(value & 0xffffffffn)];
  }

  readDouble() {
    return new Float64Array(new Uint8Array(this.readRawBytes(8)).buffer)[0];
  }

  readRawBytes(length) {
    if (!(length <= this.#bytes.length - this.#at)) throw malformed();
    this.#at += length;
    return this.#bytes.subarray(this.#at - length, this.#at);
  }

  transferArrayBuffer(id, buffer) {
    this.#transferred.set(id, buffer);
  }

  readValue() {
    let tag = this.#byte();
    while (tag === TAG.padding) tag = this.#byte();
    if (tag in ENCODINGS) return native.bindings.bytes.decode(this.readRawBytes(this.#number()), ENCODINGS[tag]);
    if (CONSTANTS.has(tag)) return CONSTANTS.get(tag);
    if (tag === TAG.uint32) return this.#number();
    if (tag === TAG.double) return this.readDouble();
    if (tag === TAG.bigint) return this.#bigint();
    if (tag === TAG.int32) {
      const folded = this.#number();
      return (folded >>> 1) ^ -(folded & 1);
    }
    const value = tag === TAG.reference ? this.#objects[this.#number()] : this.#object(tag);
    if (value === undefined) throw malformed();
    return native.classOf(value)?.endsWith("ArrayBuffer") && this.#sees(TAG.view) ? this.#view(value) : value;
  }

  #bigint() {
    const field = this.#number();
    const size = BigInt(
      `0x0${Buffer.from(this.readRawBytes(Math.floor(field / 2)))
        .reverse()
        .toString("hex")}`,
    );
    return field % 2 === 1 ? -size : size;
  }

  #view(buffer) {
    const [Type, offset, length] = [globalThis[nameOf(VIEW_TYPES, this.#byte())], this.#number(), this.#number()];
    if (this.#version >= 14) this.#number();
    if (Type === undefined) throw malformed();
    const view = new Type(buffer, offset, length / (Type.BYTES_PER_ELEMENT ?? 1));
    this.#objects.push(view);
    return view;
  }

  #properties(owner, endTag, counts) {
    while (!this.#sees(endTag)) {
      const [key, value] = [this.readValue(), this.readValue()];
      if (key in owner)
        Object.defineProperty(owner, key, { value, writable: true, enumerable: true, configurable: true });
      else owner[key] = value;
    }
    for (let left = counts; left > 0; left--) this.#number();
    return owner;
  }

  #error(keep) {
    const name = nameOf(ERROR_TYPES, this.#bytes[this.#at]);
    if (name !== undefined) this.#at++;
    const error = keep(new globalThis[name ?? "Error"]());
    for (let code = this.#byte(); code !== ERROR_PART.end; code = this.#byte()) {
      const part = nameOf(ERROR_PART, code);
      if (part === undefined) throw malformed();
      require.define(error, { [part]: this.readValue() });
    }
    return error;
  }

  #buffer(length, maxByteLength) {
    const bytes = this.readRawBytes(length);
    const buffer = new ArrayBuffer(length, { maxByteLength });
    new Uint8Array(buffer).set(bytes);
    return buffer;
  }

  #object(tag) {
    // An object has its number before its contents are read, since they may refer to it.
    const id = this.#objects.push(undefined) - 1;
    const keep = (value) => {
      this.#objects[id] = value;
      return value;
    };
    switch (tag) {
      case TAG.object:
        return this.#properties(keep({}), TAG.objectEnd, 1);
      case TAG.sparse:
        return this.#properties(keep(new Array(this.#number())), TAG.sparseEnd, 2);
      case TAG.dense: {
        const array = keep([]);
        for (let left = this.#number(); left > 0; left--)
          this.#sees(TAG.hole) ? array.length++ : array.push(this.readValue());
        return this.#properties(array, TAG.denseEnd, 2);
      }
      case TAG.map:
      case TAG.set: {
        const collection = keep(tag === TAG.map ? new Map() : new Set());
        while (!this.#sees(tag === TAG.map ? TAG.mapEnd : TAG.setEnd)) {
          if (tag === TAG.map) collection.set(this.readValue(), this.readValue());
          else collection.add(this.readValue());
        }
        this.#number();
        return collection;
      }
      case TAG.date:
        return keep(new Date(this.readDouble()));
      case TAG.regexp: {
        const [source, bits] = [this.readValue(), this.#number()];
        return keep(new RegExp(source, [...REGEXP_FLAGS].filter((_, bit) => bits & (1 << bit)).join("")));
      }
      case TAG.trueObject:
      case TAG.falseObject:
        return keep(Object(tag === TAG.trueObject));
      case TAG.numberObject:
        return keep(Object(this.readDouble()));
      case TAG.bigintObject:
        return keep(Object(this.#bigint()));
      case TAG.stringObject:
        return keep(Object(this.readValue()));
      case TAG.error:
        return this.#error(keep);
      case TAG.buffer:
        return keep(this.#buffer(this.#number()));
      case TAG.resizableBuffer:
        return keep(this.#buffer(this.#number(), this.#number()));
      case TAG.transferredBuffer:
        return keep(this.#transferred.get(this.#number()));
      case TAG.sharedBuffer:
        return keep(this._getSharedArrayBuffer?.(this.#number()));
      case TAG.host:
        return keep(this._readHostObject?.());
      default:
        throw malformed();
    }
  }
}

module.exports = { Deserializer };
