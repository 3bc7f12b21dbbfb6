// `net.Server`.

const EventEmitter = require("events");
const inherit = require("internal/inherit");
const loop = require("internal/loop");
const { Socket } = require("internal/net/socket");
const { addressError, isIP, normalize, validatePort } = require("internal/net/address");
const { coded, invalidType, invalidValue, shortSystemError } = require("internal/errors");

const { fs: files, net: host } = native.bindings;
const kState = Symbol("state");

function Server(options, listener) {
  if (!(this instanceof Server)) return new Server(options, listener);
  EventEmitter.call(this);
  if (typeof options === "function") [options, listener] = [{}, options];
  if (typeof (options ?? {}) !== "object") throw invalidType("options", "of type object", options);
  require.define(this, { [kState]: { referenced: true } });
  const { allowHalfOpen = false, pauseOnConnect = false, highWaterMark } = options ?? {};
  Object.assign(this, { _connections: 0, _handle: null, allowHalfOpen, pauseOnConnect, highWaterMark });
  if (listener) this.on("connection", listener);
}

function welcome(server, fd) {
  if (server._connections >= server.maxConnections) {
    files.close(fd);
    return void server.emit("drop");
  }
  const { allowHalfOpen, highWaterMark, pauseOnConnect } = server;
  const socket = new Socket({ fd, allowHalfOpen, highWaterMark, readable: !pauseOnConnect });
  if (pauseOnConnect) socket.pause();
  Object.assign(socket, { server, _server: server });
  server._connections++;
  server.emit("connection", socket);
}

function acceptNext(server) {
  const { fd } = server._handle;
  const state = server[kState];
  state.accepting = loop.start(host.nextConnection(fd), () => {
    acceptNext(server);
    let accepted;
    try {
      accepted = host.accept(fd);
    } catch (code) {
      return void server.emit("error", shortSystemError(code, "accept"));
    }
    if (accepted !== undefined) welcome(server, accepted);
  });
  state.accepting.keepAlive(state.referenced);
}

function bind(server, address, port) {
  try {
    server._handle = { fd: host.listen(address, port) };
  } catch (code) {
    return loop.nextTick(() => server.emit("error", addressError(code, "listen", address, port)));
  }
  acceptNext(server);
  loop.nextTick(() => server._handle && server.emit("listening"));
}

function closeIfIdle(server) {
  if (server._handle === null && server._connections === 0) loop.nextTick(() => server.emit("close"));
}

function setReferenced(server, referenced) {
  server[kState].referenced = referenced;
  server[kState].accepting?.keepAlive(referenced);
  return server;
}

inherit(Server, EventEmitter, {
  listen(...args) {
    const [options, callback] = normalize(args);
    if (this._handle)
      throw coded(Error, "ERR_SERVER_ALREADY_LISTEN", "Listen method has been called more than once without closing.");
    if (!("port" in options) && typeof options.path !== "string") {
      throw invalidValue("options", options, 'must have the property "port" or "path"');
    }
    const { path, host: name, signal } = options;
    const port = path && options.port === undefined ? undefined : validatePort(options.port ?? 0, "options.port");
    if (callback) this.once("listening", callback);
    if (signal?.aborted) loop.nextTick(() => this.close());
    else signal?.addEventListener("abort", () => this.close(), { once: true });
    const attempt = {};
    this[kState].attempt = attempt;
    if (port === undefined) bind(this, path);
    else if (!name || isIP(name)) bind(this, name || "::", port);
    else {
      require("dns").lookup(name, (error, address) => {
        // The server may have been closed meanwhile.
        if (this[kState].attempt === attempt) error ? this.emit("error", error) : bind(this, address, port);
      });
    }
    return this;
  },

  close(callback) {
    this[kState].attempt = undefined;
    const address = this.address();
    const notRunning = () => callback(coded(Error, "ERR_SERVER_NOT_RUNNING", "Server is not running."));
    if (typeof callback === "function") this.once("close", this._handle ? callback : notRunning);
    if (this._handle) {
      this[kState].accepting.cancel();
      files.close(this._handle.fd);
      this._handle = null;
      if (typeof address === "string" && address[0] !== "\0") require("fs").rmSync(address, { force: true });
    }
    closeIfIdle(this);
    return this;
  },

  _connectionClosed() {
    this._connections--;
    closeIfIdle(this);
  },

  address() {
    return this._handle && host.localAddress(this._handle.fd);
  },

  getConnections(callback) {
    loop.nextTick(callback, null, this._connections);
    return this;
  },

  ref() {
    return setReferenced(this, true);
  },
  unref() {
    return setReferenced(this, false);
  },

  get listening() {
    return Boolean(this._handle);
  },

  async [Symbol.asyncDispose]() {
    if (this._handle) await new Promise((resolve) => this.close(resolve));
  },
});

module.exports = { Server };
