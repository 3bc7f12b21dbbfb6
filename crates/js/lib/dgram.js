// UDP on the sandbox's loopback.

const EventEmitter = require("events");
const loop = require("internal/loop");
const { Buffer } = require("buffer");
const { lookup } = require("dns");
const { addressError, normalize, validatePort } = require("internal/net/address");
const { addUnavailable, coded } = require("internal/errors");

const { fs: files, net: host } = native.bindings;

const toBuffer = (data) =>
  typeof data === "string" ? Buffer.from(data) : Buffer.from(data.buffer, data.byteOffset, data.byteLength);

class Socket extends EventEmitter {
  #fd;
  #peer;
  #receiving;
  #referenced = true;
  #closed = false;

  constructor(options, listener) {
    super();
    this.type = options?.type ?? options;
    if (this.type !== "udp4" && this.type !== "udp6") {
      throw coded(TypeError, "ERR_SOCKET_BAD_TYPE", "Bad socket type specified. Valid types are: udp4, udp6");
    }
    if (listener) this.on("message", listener);
    options.signal?.addEventListener("abort", () => this.#closed || this.close(), { once: true });
  }

  #check() {
    if (this.#closed) throw coded(Error, "ERR_SOCKET_DGRAM_NOT_RUNNING", "Not running");
  }

  #resolve(name, fail, then) {
    lookup(name, this.type === "udp4" ? 4 : 6, (error, address) => {
      if (!this.#closed) error ? fail(error) : then(address);
    });
  }

  #open(address = this.type === "udp4" ? "0.0.0.0" : "::", port = 0) {
    try {
      this.#fd = host.bindDatagram(address, port);
    } catch (code) {
      return void this.emit("error", addressError(code, "bind", address, port));
    }
    this.#receive();
    this.emit("listening");
  }

  #receive() {
    this.#receiving = loop.start(host.receive(this.#fd), (code, arrival) => {
      if (code !== undefined) return void this.emit("error", addressError(code, "recvmsg", ""));
      this.#receive();
      this.emit("message", Buffer._adopt(arrival[0]), { ...arrival[1], size: arrival[0].length });
    });
    this.#receiving.keepAlive(this.#referenced);
  }

  bind(...args) {
    this.#check();
    if (this.#fd !== undefined) throw coded(Error, "ERR_SOCKET_ALREADY_BOUND", "Socket is already bound");
    const [options, callback] = normalize(args);
    const [name, port] = [options.address ?? options.host, validatePort(options.port ?? 0)];
    if (callback) this.once("listening", callback);
    const fail = (error) => this.emit("error", error);
    this.#resolve(name || (this.type === "udp4" ? "0.0.0.0" : "::"), fail, (address) => this.#open(address, port));
    return this;
  }

  connect(...args) {
    const [{ port, host: name = "localhost" }, callback] = normalize(args);
    validatePort(port);
    this.#resolve(name, callback ?? ((error) => this.emit("error", error)), (address) => {
      if (this.#fd === undefined) this.#open();
      this.#peer = { address, family: this.type === "udp4" ? "IPv4" : "IPv6", port: Number(port) };
      this.emit("connect");
      callback?.();
    });
  }

  disconnect() {
    this.#peer = undefined;
  }

  send(message, ...args) {
    this.#check();
    const callback = typeof args.at(-1) === "function" ? args.pop() : undefined;
    let data = Array.isArray(message) ? Buffer.concat(message.map(toBuffer)) : toBuffer(message);
    if (args.length >= (this.#peer ? 2 : 3)) data = data.subarray(args[0], args.shift() + args.shift());
    const port = validatePort(args[0] ?? this.#peer?.port);
    const fail = callback ?? ((error) => this.emit("error", error));
    this.#resolve(args[1] ?? this.#peer?.address ?? "localhost", fail, (address) => {
      if (this.#fd === undefined) this.#open();
      try {
        host.sendTo(this.#fd, data, address, port);
      } catch (code) {
        return fail(addressError(code, "send", address, port));
      }
      callback?.(null, data.length);
    });
  }

  close(callback) {
    this.#check();
    this.#closed = true;
    if (callback) this.once("close", callback);
    this.#receiving?.cancel();
    if (this.#fd !== undefined) files.close(this.#fd);
    loop.nextTick(() => this.emit("close"));
    return this;
  }

  address() {
    this.#check();
    if (this.#fd === undefined) throw addressError("EBADF", "getsockname", "");
    return host.localAddress(this.#fd);
  }

  remoteAddress() {
    if (this.#peer === undefined) throw coded(Error, "ERR_SOCKET_DGRAM_NOT_CONNECTED", "Not connected");
    return { ...this.#peer };
  }

  ref() {
    this.#referenced = true;
    this.#receiving?.keepAlive(true);
    return this;
  }

  unref() {
    this.#referenced = false;
    this.#receiving?.keepAlive(false);
    return this;
  }
}
addUnavailable(Socket.prototype, "dgram.Socket", "addMembership dropMembership setBroadcast setMulticastTTL setTTL");

module.exports = { Socket, createSocket: (options, listener) => new Socket(options, listener) };
