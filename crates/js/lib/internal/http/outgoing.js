// `http.OutgoingMessage`: what a server's response and a client's request have in common.

const inherit = require("internal/inherit");
const loop = require("internal/loop");
const { Buffer } = require("buffer");
const { Stream } = require("stream");
const { coded, invalidType } = require("internal/errors");
const { hasToken } = require("internal/http/parser");
const { kHeaders, linesOf, methods } = require("internal/http/headers");

const HIGH_WATER_MARK = 16_384;

function OutgoingMessage() {
  Stream.call(this);
  require.define(this, { [kHeaders]: new Map(), _removed: new Set() });
  Object.assign(this, {
    /** What was written before there was a socket. */
    outputData: [],
    outputSize: 0,
    writable: true,
    destroyed: false,
    closed: false,
    errored: null,
    finished: false,
    writableFinished: false,
    writableNeedDrain: false,
    chunkedEncoding: false,
    shouldKeepAlive: true,
    useChunkedEncodingByDefault: true,
    sendDate: false,
    socket: null,
    _contentLength: null,
    _hasBody: true,
    _header: null,
    _headerSent: false,
    /** The connection ends with this message. */
    _last: false,
    _trailer: "",
  });
}

function toBytes(chunk, encoding) {
  if (typeof chunk === "string") return Buffer.from(chunk, encoding);
  if (chunk === null) throw coded(TypeError, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
  if (native.classOf(chunk) === "Uint8Array") return Buffer._adopt(chunk);
  throw invalidType("chunk", "of type string or an instance of Buffer or Uint8Array", chunk);
}

function refuseWrite(message, callback) {
  const error = message.finished
    ? coded(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end")
    : coded(Error, "ERR_STREAM_DESTROYED", "Cannot call write after a stream was destroyed");
  const isQuiet = message.destroyed;
  loop.nextTick(() => {
    callback?.(error);
    if (!isQuiet && !message.closed) message.emit("error", error);
  });
  return false;
}

/** The headers that say whether the connection lasts and how the body ends, where the caller gave none. */
function framingHeaders(message, given) {
  const pairs = [];
  const adds = (name) => !given.has(name) && !message._removed.has(name);
  const isBodiless = message.statusCode === 204 || message.statusCode === 304;
  message.chunkedEncoding = hasToken(given.get("transfer-encoding"), "chunked") && !isBodiless;
  if (message.sendDate && adds("date")) pairs.push(["Date", new Date().toUTCString()]);
  if (given.has("connection")) message.shouldKeepAlive = !hasToken(given.get("connection"), "close");
  else {
    message.shouldKeepAlive &&=
      given.has("content-length") || message.useChunkedEncodingByDefault || Boolean(message.agent);
    if (adds("connection")) pairs.push(["Connection", message.shouldKeepAlive ? "keep-alive" : "close"]);
    if (message.shouldKeepAlive && message._keepAliveTimeout && adds("connection") && !given.has("keep-alive")) {
      const most = message._maxRequestsPerSocket > 0 ? `, max=${message._maxRequestsPerSocket}` : "";
      pairs.push(["Keep-Alive", `timeout=${Math.floor(message._keepAliveTimeout / 1000)}${most}`]);
    }
  }
  message._last = !message.shouldKeepAlive;
  if (given.has("content-length") || given.has("transfer-encoding") || !message._hasBody) return pairs;
  if (!message.useChunkedEncodingByDefault) message._last = true;
  else if (message._contentLength !== null && !given.has("trailer") && adds("content-length")) {
    pairs.push(["Content-Length", message._contentLength]);
  } else if (adds("transfer-encoding")) {
    pairs.push(["Transfer-Encoding", "chunked"]);
    message.chunkedEncoding = true;
  } else message._last = true;
  return pairs;
}

const latin1 = (text) => Buffer.from(text, "latin1");

function framed(message, bytes) {
  if (!message._hasBody || bytes.length === 0) return [];
  return message.chunkedEncoding ? [latin1(`${bytes.length.toString(16)}\r\n`), bytes, latin1("\r\n")] : [bytes];
}

/** Sends pieces in one write, after the head if that has yet to go. */
function send(message, pieces, callback) {
  const all = message._headerSent ? pieces : [latin1(message._header ?? ""), ...pieces];
  message._headerSent = true;
  return message._writeRaw(all.length === 1 ? all[0] : Buffer.concat(all), callback);
}

inherit(OutgoingMessage, Stream, {
  ...methods,

  _storeHeader(firstLine, pairs = [...this[kHeaders].values()]) {
    const lines = linesOf(pairs);
    const given = new Map(pairs.map(([name, value]) => [name.toLowerCase(), value]));
    this._header = `${firstLine}${lines}${linesOf(framingHeaders(this, given))}\r\n`;
    if (given.has("expect")) this.flushHeaders();
  },

  _implicitHeader() {
    throw coded(Error, "ERR_METHOD_NOT_IMPLEMENTED", "The _implicitHeader() method is not implemented");
  },

  _writeRaw(bytes, callback) {
    const { socket } = this;
    if (socket?.destroyed) return false;
    if (socket?._httpMessage === this && socket.writable) {
      this._flush();
      return socket.write(bytes, callback);
    }
    this.outputData.push({ data: bytes, callback });
    this.outputSize += bytes.length;
    return this.outputSize < HIGH_WATER_MARK;
  },

  /** Passes on what waited for the socket. */
  _flush() {
    if (this.outputData.length === 0) return;
    this.outputSize = 0;
    for (const { data, callback } of this.outputData.splice(0)) this.socket.write(data, callback);
    if (!this.socket.writableNeedDrain) this._drained();
  },

  _drained() {
    if (!this.writableNeedDrain || this.finished) return;
    this.writableNeedDrain = false;
    loop.nextTick(() => this.emit("drain"));
  },

  _close() {
    if (this.closed) return;
    this.destroyed = this.closed = true;
    this.emit("close");
  },

  flushHeaders() {
    if (!this._header) this._implicitHeader();
    if (!this._headerSent) send(this, []);
  },

  write(chunk, encoding, callback) {
    if (typeof encoding === "function") [encoding, callback] = [undefined, encoding];
    const bytes = toBytes(chunk, encoding);
    if (this.finished || this.destroyed) return refuseWrite(this, callback);
    if (!this._header) this._implicitHeader();
    const hasRoom = send(this, framed(this, bytes), callback);
    if (!hasRoom) this.writableNeedDrain = true;
    return hasRoom;
  },

  end(...args) {
    const callback = args.find((arg) => typeof arg === "function");
    const [chunk, encoding] = args.map((arg) => (arg === callback ? undefined : arg));
    if (this.finished) {
      if (chunk) refuseWrite(this, callback);
      else if (callback && !this.writableFinished) this.once("finish", callback);
      else callback?.(coded(Error, "ERR_STREAM_ALREADY_FINISHED", "Cannot call end after a stream was finished"));
      return this;
    }
    const bytes = toBytes(chunk || "", encoding);
    if (!this._header) {
      this._contentLength = bytes.length;
      this._implicitHeader();
    }
    if (callback) this.once("finish", callback);
    const pieces = framed(this, bytes);
    if (this._hasBody && this.chunkedEncoding) pieces.push(latin1(`0\r\n${this._trailer}\r\n`));
    this.finished = true;
    while (this.socket?.writableCorked > 0) this.socket.uncork();
    const finish = (error) => {
      this.writableFinished = !error;
      if (!error) this.emit("finish");
    };
    send(this, pieces, native.bindFrame(finish));
    return this;
  },

  destroy(error) {
    if (this.destroyed) return this;
    Object.assign(this, { destroyed: true, errored: error ?? null });
    if (this.socket) this.socket.destroy(error);
    else this.once("socket", (socket) => socket.destroy(error));
    return this;
  },

  setTimeout(delay, callback) {
    if (callback) this.on("timeout", callback);
    if (this.socket) this.socket.setTimeout(delay);
    else this.once("socket", (socket) => socket.setTimeout(delay));
    return this;
  },

  cork() {
    this.socket?.cork();
  },
  uncork() {
    this.socket?.uncork();
  },

  pipe() {
    this.emit("error", coded(Error, "ERR_STREAM_CANNOT_PIPE", "Cannot pipe, not readable"));
  },

  get connection() {
    return this.socket;
  },
  set connection(socket) {
    this.socket = socket;
  },
  get headersSent() {
    return Boolean(this._header);
  },
  get writableEnded() {
    return this.finished;
  },
  get writableLength() {
    return this.outputSize + (this.socket?.writableLength ?? 0);
  },
  get writableCorked() {
    return this.socket?.writableCorked ?? 0;
  },
  writableHighWaterMark: HIGH_WATER_MARK,
  writableObjectMode: false,
  /** Streams know a message of `http` by this and its like. */
  get _closed() {
    return this.closed;
  },
  _defaultKeepAlive: true,
  _removedConnection: false,
  _removedContLen: false,
});

module.exports = { OutgoingMessage };
