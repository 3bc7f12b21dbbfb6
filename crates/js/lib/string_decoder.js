const { Buffer } = require("buffer");

const EMPTY = Buffer.alloc(0);

/** How many bytes at the end of `data` begin a character that is not yet complete. */
function incomplete(data, encoding) {
  if (encoding.startsWith("base64")) return data.length % 3;
  if (encoding === "utf16le") {
    const odd = data.length % 2;
    return (data[data.length - odd - 1] & 0xfc) === 0xd8 ? odd + 2 : odd;
  }
  if (encoding !== "utf8") return 0;
  for (let back = 1; back <= Math.min(3, data.length); back++) {
    const byte = data[data.length - back];
    if ((byte & 0xc0) !== 0x80) return byte < 0xf8 && Math.clz32(~(byte << 24)) > back ? back : 0;
  }
  return 0;
}

function StringDecoder(encoding) {
  this.encoding = Buffer._encodingOf(encoding);
  require.define(this, { _held: EMPTY });
}

StringDecoder.prototype.write = function (chunk) {
  if (typeof chunk === "string") return chunk;
  require("internal/validate").validateView(chunk, "buf");
  if (this?._held === undefined) throw require("internal/errors").invalidThis("StringDecoder");
  const fresh = Buffer._adopt(chunk);
  const data = this._held.length === 0 ? fresh : Buffer.concat([this._held, fresh]);
  const end = data.length - incomplete(data, this.encoding);
  this._held = end === data.length ? EMPTY : Buffer.from(data.subarray(end));
  return data.toString(this.encoding, 0, end);
};

StringDecoder.prototype.end = function (chunk) {
  const text = (chunk === undefined ? "" : this.write(chunk)) + this._held.toString(this.encoding);
  this._held = EMPTY;
  return text;
};

module.exports = { StringDecoder };
