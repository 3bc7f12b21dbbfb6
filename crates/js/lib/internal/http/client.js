// `http.ClientRequest`.

const inherit = require("internal/inherit");
const loop = require("internal/loop");
const { AbortError, coded, invalidType } = require("internal/errors");
const { Buffer } = require("buffer");
const { IncomingMessage, receiveBody, receiveEnd, receiveHead, resetError } = require("internal/http/incoming");
const { OutgoingMessage } = require("internal/http/outgoing");
const { Parser } = require("internal/http/parser");
const { pairsOf, validateHeaderName } = require("internal/http/headers");

/** A request's use of a socket, until the response has been read. */
class Conversation {
  #request;
  #socket;
  #parser;
  #listeners;
  #isInterim = false;
  #hasFailed = false;

  constructor(request, socket) {
    this.#request = request;
    this.#socket = socket;
    this.#parser = new Parser("response", this, request.maxHeaderSize);
    const listeners = {
      data: (bytes) => this.#feed(bytes),
      end: () => this.#ended(),
      close: () => this.#closed(),
      drain: () => request._drained(),
      error: (error) => this.#fail(error),
      timeout: () => [request, request.res].map((target) => target?.emit("timeout")),
    };
    // The socket may have been opened for another request, with other stores.
    const framed = ([type, listener]) => [type, (value) => loop.inFrame(request._frame, () => listener(value))];
    this.#listeners = Object.entries(listeners).map(framed);
    for (const listener of this.#listeners) socket.on(...listener);
  }

  #leave() {
    for (const listener of this.#listeners) this.#socket.removeListener(...listener);
    this.#socket._httpMessage = null;
  }

  #feed(bytes) {
    const rest = this.#parser.feed(bytes);
    if (rest === undefined) return;
    const [request, socket] = [this.#request, this.#socket];
    const type = request.method === "CONNECT" ? "connect" : "upgrade";
    if (request.listenerCount(type) === 0) return void socket.destroy();
    this.#leave();
    socket.emit("agentRemove");
    socket.setTimeout?.(0);
    socket.readableFlowing = null;
    request.res.complete = true;
    request.emit(type, request.res, socket, rest);
    request._close();
  }

  onHead(head) {
    const request = this.#request;
    if (request.res) return void this.onError();
    const response = receiveHead(new IncomingMessage(this.#socket), head);
    response.upgrade = request.method === "CONNECT" || (head.status === 101 && head.upgrade);
    this.#isInterim = head.status < 200 && head.status !== 101;
    if (this.#isInterim) {
      if (head.status === 100) request.emit("continue");
      const { statusCode, statusMessage, httpVersion, httpVersionMajor, httpVersionMinor, headers, rawHeaders } =
        response;
      request.emit("information", {
        statusCode,
        statusMessage,
        httpVersion,
        httpVersionMajor,
        httpVersionMinor,
        headers,
        rawHeaders,
      });
      return;
    }
    request.res = Object.assign(response, { req: request });
    if (response.upgrade) return "upgrade";
    request.shouldKeepAlive &&= head.keepAlive;
    response.on("end", () => (request.writableFinished ? this.#done() : request.once("finish", () => this.#done())));
    if (request.destroyed || !request.emit("response", response)) response._dump();
    return request.method === "HEAD" ? "empty" : undefined;
  }

  onBody(bytes) {
    receiveBody(this.#request.res, bytes);
  }

  onEnd(trailers) {
    if (!this.#isInterim && !this.#request.res.complete) receiveEnd(this.#request.res, trailers);
  }

  onError(error) {
    this.#parser.stop();
    this.#socket.destroy(error);
  }

  #done() {
    const [request, socket] = [this.#request, this.#socket];
    if (socket.destroyed) return;
    if (!request.shouldKeepAlive) return void socket.destroy();
    this.#leave();
    request.destroyed = true;
    socket.on("error", ignore);
    loop.nextTick(() => {
      request._close();
      socket.removeListener("error", ignore).emit("free");
    });
  }

  #fail(error) {
    if (this.#hasFailed) return;
    this.#hasFailed = true;
    this.#request.emit("error", error);
  }

  #ended() {
    this.#parser.finish();
    this.#socket.destroy();
  }

  #closed() {
    const request = this.#request;
    this.#parser.stop();
    if (!request.res) this.#fail(resetError("socket hang up"));
    else if (!request.res.complete) request.res.destroy(resetError("aborted"));
    request._close();
  }
}

function ignore() {}

/** `(url, options, callback)`, of which each may be left out. */
function readArguments(args) {
  const [first] = args;
  const isUrl =
    typeof first === "string" ||
    Boolean(first?.href && first.protocol && first.auth === undefined && first.path === undefined);
  const url = isUrl ? require("url").urlToHttpOptions(new URL(first)) : undefined;
  const rest = args.slice(isUrl ? 1 : 0);
  return [{ ...url, ...rest.find((arg) => typeof arg === "object") }, rest.find((arg) => typeof arg === "function")];
}

function agentFor({ agent, createConnection, _defaultAgent = require("http").globalAgent }) {
  if (agent === false) return new _defaultAgent.constructor();
  if (agent === undefined || agent === null) return typeof createConnection === "function" ? undefined : _defaultAgent;
  if (typeof agent.addRequest === "function") return agent;
  throw invalidType("options.agent", "one of Agent-like Object, undefined, or false", agent);
}

function setInitialHeaders(request, { headers, setHost = true, auth, host, port }, defaultPort) {
  for (const pair of pairsOf(headers))
    Array.isArray(headers) ? request.appendHeader(...pair) : request.setHeader(...pair);
  if (setHost && !request.hasHeader("host")) {
    const name = host.includes(":") && host[0] !== "[" ? `[${host}]` : host;
    request.setHeader("Host", Number(port) === defaultPort ? name : `${name}:${port}`);
  }
  if (auth && !request.hasHeader("authorization"))
    request.setHeader("Authorization", `Basic ${Buffer.from(auth).toString("base64")}`);
}

function ClientRequest(...args) {
  OutgoingMessage.call(this);
  const [options, callback] = readArguments(args);
  const agent = agentFor(options);
  const fallback = options._defaultAgent ?? require("http").globalAgent;
  const [protocol, expected] = [options.protocol || fallback.protocol, agent?.protocol ?? fallback.protocol];
  if (protocol !== expected)
    throw coded(TypeError, "ERR_INVALID_PROTOCOL", `Protocol "${protocol}" not supported. Expected "${expected}"`);
  const [path, method] = [`${options.path || "/"}`, options.method || "GET"];
  if (/[^!-\xff]/.test(path))
    throw coded(TypeError, "ERR_UNESCAPED_CHARACTERS", "Request path contains unescaped characters");
  if (typeof method !== "string") throw invalidType("options.method", "of type string", method);
  validateHeaderName(method, "Method");

  const defaultPort = options.defaultPort || agent?.defaultPort || fallback.defaultPort;
  const host = options.hostname || options.host || "localhost";
  if (typeof host !== "string") throw invalidType("options.host", "of type string or one of undefined or null", host);
  Object.assign(options, { host, port: options.port || defaultPort });
  Object.assign(this, { agent, protocol, host, path, method: method.toUpperCase(), socketPath: options.socketPath });
  Object.assign(this, {
    res: null,
    aborted: false,
    reusedSocket: false,
    timeout: options.timeout,
    maxHeaderSize: options.maxHeaderSize,
  });
  this.useChunkedEncodingByDefault = !/^(GET|HEAD|DELETE|OPTIONS|TRACE|CONNECT)$/.test(this.method);
  this.shouldKeepAlive = Boolean(agent && (agent.keepAlive || Number.isFinite(agent.maxSockets)));
  require.define(this, { _frame: native.frame() });
  setInitialHeaders(this, options, defaultPort);
  if (callback) this.once("response", callback);
  if (this.hasHeader("expect")) this._implicitHeader();

  const { signal } = options;
  const abort = () => this.destroy(new AbortError(signal));
  if (signal?.aborted) abort();
  else signal?.addEventListener("abort", abort, { once: true });
  if (signal) this.once("close", () => signal.removeEventListener("abort", abort));

  if (agent) return void agent.addRequest(this, options);
  const socket = options.createConnection({ ...options, path: options.socketPath }, (error, made) => {
    if (!socket) this.onSocket(made, error);
  });
  if (socket) this.onSocket(socket);
}

function useSocket(request, socket, error) {
  if (error || request.destroyed) {
    socket?.destroy();
    const reason = error ?? request.errored ?? (request.aborted ? null : resetError("socket hang up"));
    if (reason) request.emit("error", reason);
    return request._close();
  }
  socket.removeListener("error", ignore);
  socket._httpMessage = request;
  request.socket = socket;
  new Conversation(request, socket);
  const timeout = request.timeout ?? request.agent?.options?.timeout;
  if (timeout !== undefined) socket.setTimeout?.(timeout);
  request.emit("socket", socket);
  if (socket.destroyed) socket.emit("close");
  else request._flush();
}

inherit(ClientRequest, OutgoingMessage, {
  onSocket(socket, error) {
    socket?.on("error", ignore);
    loop.inFrame(this._frame, () => loop.nextTick(useSocket, this, socket, error));
  },

  _implicitHeader() {
    this._storeHeader(`${this.method} ${this.path} HTTP/1.1\r\n`);
  },

  destroy(error) {
    if (this.destroyed) return this;
    Object.assign(this, { destroyed: true, errored: error ?? null });
    this.res?._dump();
    this.socket?.destroy(error);
    return this;
  },

  abort() {
    if (!this.aborted) loop.nextTick(() => this.emit("abort"));
    this.aborted = true;
    this.destroy();
  },

  setTimeout(delay, callback) {
    if (this.destroyed) return this;
    if (callback) this.once("timeout", callback);
    this.timeout = delay;
    this.socket?.setTimeout(delay);
    return this;
  },

  clearTimeout(callback) {
    this.setTimeout(0, callback);
  },

  setNoDelay() {},
  setSocketKeepAlive() {},
});

/** `request` and `get` for a module, whose `globalAgent` a program may replace. */
function addClient(owner) {
  owner.request = function request(...args) {
    const [options, callback] = readArguments(args);
    return new ClientRequest({ _defaultAgent: owner.globalAgent, ...options }, callback);
  };
  const { request } = owner;
  owner.get = (...args) => request(...args).end();
  return owner;
}

module.exports = { ClientRequest, addClient };
