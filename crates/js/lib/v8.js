const { Buffer } = require("buffer");
const { Deserializer } = require("internal/serial/reader");
const { Serializer } = require("internal/serial/writer");
const { addUnavailable } = require("internal/errors");

/** Node writes a view as its index here, and only the bytes that it shows. */
const VIEWS =
  "Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array Float32Array Float64Array DataView Buffer BigInt64Array BigUint64Array Float16Array".split(
    " ",
  );

class DefaultSerializer extends Serializer {
  constructor() {
    super();
    this._setTreatArrayBufferViewsAsHostObjects(true);
  }

  _writeHostObject(view) {
    this.writeUint32(VIEWS.indexOf(Buffer.isBuffer(view) ? "Buffer" : native.classOf(view)));
    this.writeUint32(view.byteLength);
    this.writeRawBytes(view);
  }
}

class DefaultDeserializer extends Deserializer {
  _readHostObject() {
    const name = VIEWS[this.readUint32()];
    const { buffer } = new Uint8Array(this.readRawBytes(this.readUint32()));
    return name === "Buffer" ? Buffer.from(buffer) : name && new globalThis[name](buffer);
  }
}

function serialize(value) {
  const serializer = new DefaultSerializer();
  serializer.writeHeader();
  serializer.writeValue(value);
  return serializer.releaseBuffer();
}

function deserialize(bytes) {
  const deserializer = new DefaultDeserializer(bytes);
  deserializer.readHeader();
  return deserializer.readValue();
}

function getHeapStatistics() {
  const [used, free] = [native.heapSize(), native.bindings.process.freeMemory()];
  return {
    total_heap_size: used,
    total_physical_size: used,
    total_available_size: free,
    used_heap_size: used,
    heap_size_limit: used + free,
    malloced_memory: 0,
    external_memory: 0,
  };
}

module.exports = {
  DefaultDeserializer,
  DefaultSerializer,
  Deserializer,
  Serializer,
  deserialize,
  getHeapStatistics,
  serialize,
  // V8 ignores a flag that it does not know, and this engine knows one.
  setFlagsFromString(flags) {
    if (/--expose[-_]gc\b/.test(flags)) require("internal/context").exposeCollector();
  },
  startupSnapshot: { isBuildingSnapshot: () => false },
};
addUnavailable(
  module.exports,
  "v8",
  "getHeapCodeStatistics getHeapSnapshot getHeapSpaceStatistics takeCoverage writeHeapSnapshot",
);
