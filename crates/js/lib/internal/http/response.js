// `http.ServerResponse`.

const inherit = require("internal/inherit");
const STATUS_CODES = require("internal/http/status_codes");
const { Buffer } = require("buffer");
const { OutgoingMessage } = require("internal/http/outgoing");
const { coded } = require("internal/errors");
const { isHeaderValue } = require("internal/exchange");
const { kHeaders, linesOf, pairsOf, refuseIfSent } = require("internal/http/headers");

function ServerResponse(request) {
  OutgoingMessage.call(this);
  Object.assign(this, { req: request, sendDate: true, _sent100: false, _expect_continue: false });
  this._hasBody = request.method !== "HEAD";
  if (request.httpVersionMinor === 0)
    Object.assign(this, { useChunkedEncodingByDefault: false, shouldKeepAlive: false });
}

function sendInterim(response, status, headers, callback) {
  const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${linesOf(pairsOf(headers))}\r\n`;
  response._writeRaw(Buffer.from(head, "latin1"), callback);
}

function onSocketClose() {
  this._httpMessage?._close();
}

inherit(ServerResponse, OutgoingMessage, {
  statusCode: 200,
  statusMessage: undefined,

  assignSocket(socket) {
    if (socket._httpMessage)
      throw coded(Error, "ERR_HTTP_SOCKET_ASSIGNED", "ServerResponse has an already assigned socket");
    socket._httpMessage = this;
    socket.on("close", onSocketClose);
    this.socket = socket;
    this.emit("socket", socket);
    this._flush();
  },

  detachSocket(socket) {
    socket.removeListener("close", onSocketClose);
    socket._httpMessage = null;
    this.socket = null;
  },

  writeHead(statusCode, reason, headers) {
    refuseIfSent(this, "write");
    const status = statusCode | 0;
    if (status < 100 || status > 999)
      throw coded(RangeError, "ERR_HTTP_INVALID_STATUS_CODE", `Invalid status code: ${statusCode}`);
    if (typeof reason === "string") this.statusMessage = reason;
    else this.statusMessage ||= STATUS_CODES[status] ?? "unknown";
    if (!isHeaderValue(this.statusMessage))
      throw coded(TypeError, "ERR_INVALID_CHAR", "Invalid character in statusMessage");
    this.statusCode = status;
    if (status < 200 || status === 204 || status === 304) this._hasBody = false;
    // The client may or may not send the body that it was not asked for.
    if (this._expect_continue && !this._sent100) this.shouldKeepAlive = false;

    const given = typeof reason === "string" ? headers : (reason ?? headers);
    const pairs = pairsOf(given);
    // As in Node, headers that are all given here go out as they are, and cannot be read back.
    const merges = this[kHeaders].size > 0;
    if (merges && Array.isArray(given)) for (const [name] of pairs) this.removeHeader(name);
    if (merges) for (const pair of pairs) Array.isArray(given) ? this.appendHeader(...pair) : this.setHeader(...pair);
    this._storeHeader(`HTTP/1.1 ${status} ${this.statusMessage}\r\n`, merges ? undefined : pairs);
    return this;
  },

  _implicitHeader() {
    this.writeHead(this.statusCode);
  },

  writeContinue(callback) {
    sendInterim(this, 100, undefined, callback);
    this._sent100 = true;
  },

  writeProcessing(callback) {
    sendInterim(this, 102, undefined, callback);
  },

  writeEarlyHints({ link, ...rest }, callback) {
    if (link?.length > 0) sendInterim(this, 103, { Link: [link].flat().join(", "), ...rest }, callback);
  },
});

module.exports = { ServerResponse };
