// `http.IncomingMessage`: a request as a server sees it, or a response as a client does.

const inherit = require("internal/inherit");
const { Readable } = require("stream");

/** Fields of which only the first counts. */
const SINGLE = new Set(
  "age authorization content-length content-type etag expires from host if-modified-since if-unmodified-since last-modified location max-forwards proxy-authorization referer retry-after server user-agent".split(
    " ",
  ),
);

const resetError = (message) => Object.assign(new Error(message), { code: "ECONNRESET" });

function grouped(fields) {
  const groups = Object.create(null);
  for (let at = 0; at < fields.length; at += 2) {
    const name = fields[at].toLowerCase();
    groups[name] ??= [];
    groups[name].push(fields[at + 1]);
  }
  return groups;
}

function joined(fields) {
  const join = (name, values) => (SINGLE.has(name) ? values[0] : values.join(name === "cookie" ? "; " : ", "));
  const entries = Object.entries(grouped(fields));
  return Object.fromEntries(
    entries.map(([name, values]) => [name, name === "set-cookie" ? values : join(name, values)]),
  );
}

function IncomingMessage(socket) {
  Readable.call(this, { highWaterMark: socket?.readableHighWaterMark });
  Object.assign(this, {
    socket,
    httpVersionMajor: null,
    httpVersionMinor: null,
    httpVersion: null,
    complete: false,
    rawHeaders: [],
    rawTrailers: [],
    headers: {},
    trailers: {},
    aborted: false,
    upgrade: null,
    url: "",
    method: null,
    statusCode: null,
    statusMessage: null,
    client: socket,
    _consuming: false,
    _dumped: false,
  });
}

inherit(IncomingMessage, Readable, {
  get connection() {
    return this.socket;
  },
  set connection(socket) {
    this.socket = socket;
  },
  get headersDistinct() {
    return grouped(this.rawHeaders);
  },
  get trailersDistinct() {
    return grouped(this.rawTrailers);
  },

  setTimeout(delay, callback) {
    if (callback) this.on("timeout", callback);
    this.socket.setTimeout(delay);
    return this;
  },

  _read() {
    this._consuming = true;
    if (!this.complete && this.socket?.readable) this.socket.resume();
  },

  _destroy(error, done) {
    if (!this.readableEnded || !this.complete) {
      this.aborted = true;
      this.emit("aborted");
      // A body that was all received may be dropped without harm to the connection.
      if (!this.complete) this.socket?.destroy(error);
    }
    // As in Node, a message that breaks off is an error only to those who listen for one.
    process.nextTick(done, this.listenerCount("error") > 0 ? error : null);
  },

  /** Throws the rest of the body away. */
  _dump() {
    if (this._dumped) return;
    this._dumped = true;
    this.removeAllListeners("data");
    this.resume();
  },
});

/** These three take what the parser reports. */
function receiveHead(message, { method, url, status, reason, minor, fields }) {
  Object.assign(message, { httpVersionMajor: 1, httpVersionMinor: minor, httpVersion: `1.${minor}`, upgrade: false });
  Object.assign(message, { rawHeaders: fields, headers: joined(fields) });
  return Object.assign(message, method ? { method, url } : { statusCode: status, statusMessage: reason });
}

function receiveBody(message, bytes) {
  if (!message._dumped && !message.push(bytes)) message.socket.pause();
}

function receiveEnd(message, trailers) {
  Object.assign(message, { complete: true, rawTrailers: trailers, trailers: joined(trailers) });
  message.push(null);
  message.socket.resume();
}

module.exports = { IncomingMessage, receiveBody, receiveEnd, receiveHead, resetError };
