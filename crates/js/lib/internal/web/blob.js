const { Buffer } = require("buffer");
const { expose } = require("internal/web/interface");

const kBytes = Symbol("bytes");

class Blob {
  constructor(parts = [], { type = "" } = {}) {
    const toBytes = (part) =>
      part?.[kBytes] ?? Buffer._coerce(ArrayBuffer.isView(part) || part instanceof ArrayBuffer ? part : `${part}`);
    const bytes = Buffer.concat(Array.from(parts, toBytes));
    require.define(this, { [kBytes]: bytes, size: bytes.length, type: `${type}`.toLowerCase() });
  }

  slice(start, end, type) {
    return new Blob([this[kBytes].subarray(start, end)], { type });
  }

  async text() {
    return new TextDecoder().decode(this[kBytes]);
  }

  async bytes() {
    return new Uint8Array(this[kBytes]);
  }

  async arrayBuffer() {
    return (await this.bytes()).buffer;
  }

  stream() {
    return ReadableStream.from(this.size > 0 ? [new Uint8Array(this[kBytes])] : []);
  }
}

class File extends Blob {
  constructor(parts, name, options) {
    super(parts, options);
    require.define(this, { name: `${name}`, lastModified: options?.lastModified ?? Date.now() });
  }
}

expose(Blob, "size type");
expose(File, "size type name lastModified");

module.exports = { Blob, File, kBytes };
