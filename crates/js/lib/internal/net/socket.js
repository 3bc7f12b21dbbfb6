// `net.Socket`: a stream over a descriptor.

const inherit = require("internal/inherit");
const loop = require("internal/loop");
const { Buffer } = require("buffer");
const { Duplex, addAbortSignal } = require("stream");
const { addressError, isIP, normalize, validatePort } = require("internal/net/address");
const { coded, shortSystemError, validateFunction, validateNumber } = require("internal/errors");

const { fs: files, net: host } = native.bindings;
const kState = Symbol("state");

function Socket(options = {}) {
  if (!(this instanceof Socket)) return new Socket(options);
  const { allowHalfOpen = false, signal, fd, readableHighWaterMark, writableHighWaterMark, highWaterMark } = options;
  Duplex.call(this, { allowHalfOpen, highWaterMark, readableHighWaterMark, writableHighWaterMark, emitClose: false });
  require.define(this, { [kState]: { referenced: true } });
  Object.assign(this, { connecting: false, bytesRead: 0, bytesWritten: 0, server: null, _server: null });
  if (signal) addAbortSignal(signal, this);
  if (fd !== undefined) attach(this, fd, options.readable !== false);
}

/** Reading starts at once, so that the end is seen even if nobody listens. */
function attach(socket, fd, reads) {
  const state = socket[kState];
  state.fd = fd;
  try {
    Object.assign(state, { local: host.localAddress(fd), peer: host.peerAddress(fd) });
  } catch {
    // A pipe has no addresses.
  }
  if (reads) socket.read(0);
}

function track(socket, role, id, callback) {
  const state = socket[kState];
  state[role] = loop.start(id, (code, value) => {
    state[role] = undefined;
    socket._unrefTimer();
    callback(code, value);
  });
  if (role === "reading") state.reading.keepAlive(state.referenced);
}

/** Runs `work` once the socket is connected, or tells `done` that it never will be. */
function whenConnected(socket, done, work) {
  if (!socket.connecting) return socket[kState].fd === undefined ? done(closedError()) : work();
  socket[kState].waiting = (error) => (error ? done(error) : work());
}

const closedError = () => coded(Error, "ERR_SOCKET_CLOSED", "Socket is closed");

/** As Node does, it tries each address of a name in turn. */
function dial(socket, [{ address }, ...others], port) {
  if (socket.destroyed) return;
  const state = socket[kState];
  try {
    attach(socket, host.connect(address, port), false);
  } catch (code) {
    if (others.length > 0) return dial(socket, others, port);
    return void socket.destroy(addressError(code, "connect", address, port));
  }
  socket.connecting = false;
  const { waiting, wantsData } = state;
  Object.assign(state, { waiting: undefined, wantsData: false });
  waiting?.();
  socket.emit("connect");
  socket.emit("ready");
  if (wantsData) socket._read();
  else if (!socket.isPaused()) socket.read(0);
}

function setReferenced(socket, referenced) {
  socket[kState].referenced = referenced;
  socket[kState].reading?.keepAlive(referenced);
  return socket;
}

inherit(Socket, Duplex, {
  connect(...args) {
    const [options, callback] = Array.isArray(args[0]) ? args[0] : normalize(args);
    const { path, family = 0, lookup = require("dns").lookup } = options;
    if (options.port === undefined && !path) {
      throw coded(TypeError, "ERR_MISSING_ARGS", 'The "options" or "port" or "path" argument must be specified');
    }
    const [name, port] = [options.host || "localhost", path ? undefined : validatePort(options.port)];
    if (callback) this.once("connect", callback);
    if (this.destroyed) this._undestroy();
    this.connecting = true;
    this._unrefTimer();
    if (path || isIP(name)) loop.defer(dial, this, [{ address: path || name }], port);
    else {
      lookup(name, { family, all: true }, (error, found, foundFamily) => {
        const addresses = typeof found === "string" ? [{ address: found, family: foundFamily }] : found;
        this.emit("lookup", error, addresses?.[0].address, addresses?.[0].family, name);
        if (error) this.destroy(error);
        else loop.defer(dial, this, addresses, port);
      });
    }
    return this;
  },

  _read() {
    const state = this[kState];
    state.wantsData = state.fd === undefined;
    if (state.wantsData || state.reading || this.destroyed) return;
    track(this, "reading", files.readLater(state.fd), (code, bytes) => {
      if (code !== undefined) return void this.destroy(shortSystemError(code, "read"));
      this.bytesRead += bytes.length;
      this.push(bytes.length === 0 ? null : Buffer._adopt(bytes));
      if (bytes.length === 0) this.read(0);
    });
  },

  _write(chunk, _encoding, done) {
    whenConnected(this, done, () => {
      const { fd } = this[kState];
      this._unrefTimer();
      this.bytesWritten += chunk.length;
      let count = 0;
      try {
        // What fits goes at once, so that it survives a `destroy` or an exit that follows.
        if (chunk.length > 0) count = host.writeNow(fd, chunk);
      } catch (code) {
        // TCP takes one write after the other end has closed, and learns of that only from its answer.
        const isFirst = code === "EPIPE" && this.remotePort !== undefined && !this[kState].isReset;
        this[kState].isReset = true;
        return done(isFirst ? null : shortSystemError(code, "write"));
      }
      if (count === chunk.length) return done();
      this[kState].waiting = done;
      track(this, "writing", files.writeLater(fd, chunk.subarray(count)), (code) => {
        this[kState].waiting = undefined;
        done(shortSystemError(code, "write"));
      });
    });
  },

  write(chunk, encoding, callback) {
    if (!this.readableEnded || !this.writableEnded) return super.write(chunk, encoding, callback);
    const error = Object.assign(new Error("This socket has been ended by the other party"), { code: "EPIPE" });
    const done = typeof encoding === "function" ? encoding : callback;
    if (done) loop.nextTick(done, error);
    this.destroy(error);
    return false;
  },

  _writev(chunks, done) {
    this._write(Buffer.concat(chunks.map(({ chunk }) => chunk)), "buffer", done);
  },

  _final(done) {
    if (!this.connecting && this[kState].fd === undefined) return done();
    whenConnected(this, done, () => {
      try {
        host.shutdown(this[kState].fd);
      } catch {
        // A pipe ends when it is closed.
      }
      done();
    });
  },

  _destroy(error, done) {
    const state = this[kState];
    const { fd, reading, writing, timer, waiting } = state;
    Object.assign(state, { fd: undefined, reading: undefined, writing: undefined, waiting: undefined });
    this.connecting = false;
    reading?.cancel();
    writing?.cancel();
    timer?.close();
    if (fd > 2) files.close(fd);
    waiting?.(error ?? closedError());
    done(error);
    loop.defer(() => this.emit("close", Boolean(error)));
    this._server?._connectionClosed();
  },

  _unrefTimer() {
    this[kState].timer?.refresh();
  },

  setTimeout(delay, callback) {
    if (this.destroyed) return this;
    validateNumber(delay, "msecs");
    if (callback !== undefined) validateFunction(callback, "callback");
    this.timeout = delay;
    this[kState].timer?.close();
    this[kState].timer =
      delay > 0
        ? require("timers")
            .setTimeout(() => this.emit("timeout"), delay)
            .unref()
        : undefined;
    if (callback) this[delay > 0 ? "once" : "removeListener"]("timeout", callback);
    return this;
  },

  destroySoon() {
    if (this.writable) this.end();
    if (this.writableFinished) this.destroy();
    else this.once("finish", this.destroy);
  },

  resetAndDestroy() {
    return this.destroy();
  },

  // The loopback neither delays nor drops, so there is nothing to tune.
  setNoDelay() {
    return this;
  },
  setKeepAlive() {
    return this;
  },

  ref() {
    return setReferenced(this, true);
  },
  unref() {
    return setReferenced(this, false);
  },

  address() {
    const { local } = this[kState];
    return typeof local === "object" ? { ...local } : {};
  },

  get pending() {
    return this[kState].fd === undefined;
  },
  get bufferSize() {
    return this.writableLength;
  },
  get readyState() {
    if (this.connecting) return "opening";
    if (this.readable) return this.writable ? "open" : "readOnly";
    return this.writable ? "writeOnly" : "closed";
  },
});

for (const [prefix, end] of [
  ["local", "local"],
  ["remote", "peer"],
]) {
  for (const part of ["Address", "Family", "Port"]) {
    Object.defineProperty(Socket.prototype, prefix + part, {
      get() {
        return this[kState]?.[end]?.[part.toLowerCase()];
      },
      configurable: true,
      enumerable: true,
    });
  }
}

function connect(...args) {
  const [options, callback] = normalize(args);
  const socket = new Socket(options);
  if (options.timeout) socket.setTimeout(options.timeout);
  return socket.connect([options, callback]);
}

module.exports = { Socket, connect };
