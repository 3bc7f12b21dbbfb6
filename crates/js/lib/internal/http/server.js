// `http.Server`.

const inherit = require("internal/inherit");
const loop = require("internal/loop");
const net = require("internal/net/server");
const { IncomingMessage, receiveBody, receiveEnd, receiveHead, resetError } = require("internal/http/incoming");
const { Parser } = require("internal/http/parser");
const { ServerResponse } = require("internal/http/response");
const { coded, invalidType } = require("internal/errors");

const kConnections = Symbol("connections");
const REFUSALS = {
  HPE_HEADER_OVERFLOW: "431 Request Header Fields Too Large",
  ERR_HTTP_REQUEST_TIMEOUT: "408 Request Timeout",
};

/** The requests of one socket, and their responses, which go out in the same order. */
class Connection {
  #server;
  #socket;
  #parser;
  #listeners;
  /** The request that is being read. */
  #request;
  /** Those that are not yet sent in full. The first has the socket. */
  #responses = [];
  #isWaiting = false;
  #count = 0;
  /** Runs from a request's first byte to its last. */
  #deadline;
  #startedAt;

  constructor(server, socket) {
    this.#server = server;
    this.#socket = socket;
    this.#parser = new Parser("request", this, server.maxHeaderSize);
    // A read may be started by a handler, whose stores the next request must not inherit.
    const frame = native.frame();
    this.#listeners = Object.entries({
      data: (bytes) => loop.inFrame(frame, () => this.#feed(bytes)),
      end: () => this.#ended(),
      close: () => this.#closed(),
      drain: () => socket._httpMessage?._drained(),
      error: (error) => this.onError(error),
      timeout: () => this.#timedOut(),
    });
    for (const listener of this.#listeners) socket.on(...listener);
    socket.server = server;
    if (server.timeout) socket.setTimeout?.(server.timeout);
    server[kConnections].add(this);
  }

  close(isForced) {
    if (isForced || (this.#parser.isIdle && this.#responses.every((response) => response.writableFinished)))
      this.#socket.destroy();
  }

  #watch(isUnfinished) {
    this.#deadline?.close();
    this.#startedAt = isUnfinished ? (this.#startedAt ?? native.now()) : undefined;
    const { headersTimeout, requestTimeout } = this.#server;
    const limit = Math.min(
      requestTimeout || Infinity,
      (this.#request?.complete !== false && headersTimeout) || Infinity,
    );
    if (!isUnfinished || limit === Infinity) return;
    const expire = () => this.onError(coded(Error, "ERR_HTTP_REQUEST_TIMEOUT", "Request timeout"));
    this.#deadline = require("timers")
      .setTimeout(expire, this.#startedAt + limit - native.now())
      .unref();
  }

  #feed(bytes) {
    if (this.#isWaiting) this.#socket.setTimeout?.(this.#server.timeout);
    this.#isWaiting = false;
    this.#startedAt ??= native.now();
    const rest = this.#parser.feed(bytes);
    this.#watch(rest === undefined && !this.#parser.isIdle && !this.#socket.destroyed);
    if (rest === undefined) return;
    for (const listener of this.#listeners) this.#socket.removeListener(...listener);
    this.#server[kConnections].delete(this);
    this.#socket.readableFlowing = null;
    const request = this.#request;
    request.complete = true;
    request.push(null);
    const type = request.method === "CONNECT" ? "connect" : "upgrade";
    if (!this.#server.emit(type, request, this.#socket, rest)) this.#socket.destroy();
  }

  onHead(head) {
    const server = this.#server;
    const request = receiveHead(new server._IncomingMessage(this.#socket), head);
    this.#request = request;
    request.upgrade = head.method === "CONNECT" || (head.upgrade && server.listenerCount("upgrade") > 0);
    if (request.upgrade) return "upgrade";

    const response = new server._ServerResponse(request);
    const { keepAliveTimeout: _keepAliveTimeout, maxRequestsPerSocket: _maxRequestsPerSocket } = server;
    const shouldKeepAlive = head.keepAlive && ++this.#count !== _maxRequestsPerSocket;
    Object.assign(response, { shouldKeepAlive, _keepAliveTimeout, _maxRequestsPerSocket });
    if (this.#responses.push(response) === 1) response.assignSocket(this.#socket);
    response.on("finish", () => this.#sent(request, response));

    const { expect, host } = request.headers;
    if (head.minor === 1 && host === undefined && server.requireHostHeader) {
      response.writeHead(400, { Connection: "close" }).end();
    } else if (head.minor === 0 || expect === undefined) server.emit("request", request, response);
    else if (/\b100-continue\b/i.test(expect)) {
      response._expect_continue = true;
      if (server.emit("checkContinue", request, response)) return;
      response.writeContinue();
      server.emit("request", request, response);
    } else if (!server.emit("checkExpectation", request, response)) response.writeHead(417).end();
  }

  onBody(bytes) {
    receiveBody(this.#request, bytes);
  }

  onEnd(trailers) {
    receiveEnd(this.#request, trailers);
    this.#startedAt = undefined;
    if (this.#server._closing) this.close(false);
  }

  onError(error) {
    const socket = this.#socket;
    socket.removeAllListeners("error").on("error", () => {});
    if (this.#server.emit("clientError", error, socket)) return;
    const status = REFUSALS[error.code] ?? "400 Bad Request";
    if (socket.writable && !socket._httpMessage?._headerSent)
      socket.write(`HTTP/1.1 ${status}\r\nConnection: close\r\n\r\n`);
    socket.destroy(error);
  }

  #sent(request, response) {
    const socket = this.#socket;
    if (!request._consuming) request._dump();
    this.#responses.shift();
    response.detachSocket(socket);
    loop.nextTick(() => response._close());
    if (response._last) socket.destroySoon ? socket.destroySoon() : socket.end();
    else if (this.#responses.length > 0) this.#responses[0].assignSocket(socket);
    else if (this.#server._closing) socket.end(() => socket.destroy());
    else if (this.#server.keepAliveTimeout) {
      // A second more than the client was told, so that it is the client which gives up.
      socket.setTimeout?.(this.#server.keepAliveTimeout + 1000);
      this.#isWaiting = true;
    }
  }

  #ended() {
    if (!this.#server.httpAllowHalfOpen || this.#responses.length === 0) this.#socket.end();
    else this.#responses.at(-1)._last = true;
  }

  #closed() {
    this.#parser.stop();
    this.#watch(false);
    this.#server[kConnections].delete(this);
    for (const response of this.#responses.splice(0)) {
      response.req.destroy(resetError("aborted"));
      loop.nextTick(() => response._close());
    }
    if (this.#request?.complete === false) this.#request.destroy(resetError("aborted"));
  }

  #timedOut() {
    const socket = this.#socket;
    const concerned = [this.#request?.complete ? undefined : this.#request, socket._httpMessage, this.#server];
    if (!concerned.map((target) => target?.emit("timeout", socket)).includes(true)) socket.destroy();
  }
}

function Server(options, listener) {
  if (!(this instanceof Server)) return new Server(options, listener);
  if (typeof options === "function") [options, listener] = [{}, options];
  options ??= {};
  if (typeof options !== "object") throw invalidType("options", "of type object", options);
  net.Server.call(this, { allowHalfOpen: true, highWaterMark: options.highWaterMark });
  require.define(this, {
    [kConnections]: new Set(),
    _IncomingMessage: options.IncomingMessage ?? IncomingMessage,
    _ServerResponse: options.ServerResponse ?? ServerResponse,
    _closing: false,
  });
  const {
    keepAliveTimeout = 5000,
    headersTimeout = 60_000,
    requestTimeout = 300_000,
    requireHostHeader = true,
  } = options;
  Object.assign(this, { timeout: 0, keepAliveTimeout, headersTimeout, requestTimeout, requireHostHeader });
  Object.assign(this, { httpAllowHalfOpen: false, maxRequestsPerSocket: 0, maxHeaderSize: options.maxHeaderSize });
  if (listener) this.on("request", listener);
  this.on("connection", (socket) => new Connection(this, socket));
  this.on("listening", () => {
    this._closing = false;
  });
}

inherit(Server, net.Server, {
  close(callback) {
    this._closing = true;
    this.closeIdleConnections();
    return super.close(callback);
  },

  closeAllConnections() {
    for (const connection of this[kConnections]) connection.close(true);
  },

  closeIdleConnections() {
    for (const connection of this[kConnections]) connection.close(false);
  },

  setTimeout(delay, callback) {
    this.timeout = delay;
    if (callback) this.on("timeout", callback);
    return this;
  },
});

module.exports = { Server };
