// `MessageChannel` and `BroadcastChannel`. A message waits in the host as bytes, so either end may be in any thread.

const loop = require("internal/loop");
const shared = require("internal/worker/shared");
const { Deserializer } = require("internal/serial/reader");
const { Event, EventTarget, listenersOf } = require("internal/web/events");
const { Serializer } = require("internal/serial/writer");
const { coded, invalidType } = require("internal/errors");

const host = native.bindings.threads;
/** A port that keeps delivering lets the rest of the loop have a turn after this many. */
const BATCH = 1000;

/** @type {WeakMap<object, End>} */
const ends = new WeakMap();
const untransferable = new WeakSet();

const cloneError = (message) => new DOMException(message, "DataCloneError");

class MessageWriter extends Serializer {
  ports = [];

  _getDataCloneError(message) {
    return cloneError(message);
  }

  _isHostObject(value) {
    return ends.has(value) || /^(Blob|File|SharedArrayBuffer)$/.test(value[Symbol.toStringTag]);
  }

  _writeHostObject(value) {
    if (ends.has(value)) {
      if (this.ports.includes(value)) return void this.writeValue(["port", this.ports.indexOf(value)]);
      const message = "Object that needs transfer was found in message but not listed in transferList";
      throw coded(TypeError, "ERR_MISSING_TRANSFERABLE_IN_TRANSFER_LIST", message);
    }
    if (native.classOf(value) === "SharedArrayBuffer")
      this.writeValue(["shared", shared.share(value), value.byteLength]);
    else this.writeValue(["blob", value[require("internal/web/blob").kBytes].slice(), value.type]);
  }
}

class MessageReader extends Deserializer {
  ports = [];

  _readHostObject() {
    const [kind, first, second] = this.readValue();
    if (kind === "port") return this.ports[first];
    return kind === "shared" ? shared.adopt(first, second) : new Blob([first], { type: second });
  }
}

function pack(sender, value, transfer) {
  const list = [...(transfer?.[Symbol.iterator] ? transfer : (transfer?.transfer ?? []))].filter(
    (item) => !untransferable.has(item),
  );
  const writer = new MessageWriter();
  writer.ports = list.filter((item) => ends.has(item));
  const buffers = list.filter((item) => native.classOf(item) === "ArrayBuffer");
  if (writer.ports.length + buffers.length < list.length) {
    throw coded(TypeError, "ERR_INVALID_TRANSFER_OBJECT", "Found invalid object in transferList");
  }
  if (new Set(list).size < list.length) throw cloneError("Transfer list contains a duplicate");
  if (writer.ports.some((port) => ends.get(port) === sender)) throw cloneError("Transfer list contains source port");
  if (writer.ports.some((port) => ends.get(port).isClosed))
    throw cloneError("MessagePort in transfer list is already detached");
  writer.writeHeader();
  writer.writeValue(writer.ports.map((port) => ends.get(port).id));
  writer.writeValue(value);
  for (const port of writer.ports) ends.get(port).giveUp();
  for (const buffer of buffers) buffer.transfer(0);
  return writer.releaseBuffer();
}

function unpack(bytes) {
  const reader = new MessageReader(bytes);
  reader.readHeader();
  reader.ports = reader.readValue().map(portOf);
  return { data: reader.readValue(), ports: reader.ports };
}

/** One of the host's ports. `onMessage` gets `{ data, ports }`. */
class End {
  #operation;
  #isReferenced = false;
  #isStarted = false;
  isClosed = false;

  constructor(id, onMessage, onClose) {
    Object.assign(this, { id, onMessage, onClose });
    host.own(id, true);
  }

  post(value, transfer) {
    const bytes = pack(this, value, transfer);
    if (!this.isClosed) host.post(this.id, bytes);
  }

  /** The next message, if one is waiting. */
  take() {
    const taken = this.isClosed || host.take(this.id);
    if (taken === true) this.close();
    return typeof taken === "boolean" ? undefined : unpack(taken);
  }

  /** Delivers up to `most` messages, each as a callback of the loop. */
  drain(most = Infinity) {
    for (let left = most; left > 0 && this.#isStarted; left--) {
      const message = this.take();
      if (message === undefined) return;
      loop.dispatch(this.onMessage, [message]);
    }
  }

  listen(isStarted) {
    this.#isStarted = isStarted && !this.isClosed;
    this.#operation?.cancel();
    if (!this.#isStarted) return;
    this.#operation = loop.start(host.ready(this.id), () => {
      this.listen(true);
      this.drain(BATCH);
    });
    this.#operation.keepAlive(this.#isReferenced);
  }

  get isReferenced() {
    return this.#isReferenced && !this.isClosed;
  }

  set isReferenced(value) {
    this.#isReferenced = value;
    this.#operation?.keepAlive(value);
  }

  #finish() {
    this.isClosed = true;
    this.listen(false);
    if (this.onClose) loop.defer(this.onClose);
  }

  /** The port is going to another owner, with what waits in it. */
  giveUp() {
    host.own(this.id, false);
    this.#finish();
  }

  close() {
    if (this.isClosed) return;
    host.close(this.id);
    this.#finish();
    // One that nobody listens to would not notice.
    const peer = this.peer?.deref();
    if (peer && !peer.#isStarted && !host.hasMessage(peer.id)) peer.close();
  }
}

class MessageEvent extends Event {
  constructor(type, options = {}) {
    super(type, options);
    const { data = null, origin = "", lastEventId = "", source = null, ports = [] } = options;
    Object.assign(this, { data, origin, lastEventId, source, ports });
  }
}

/** What ports and broadcast channels have in common. One receives, and keeps the program alive, while it is heard. */
class Receiver extends EventTarget {
  #handlers = {};

  constructor(id, onClose) {
    super();
    const deliver = (message) => this.dispatchEvent(Object.assign(new MessageEvent("message"), message));
    ends.set(this, new End(id, deliver, onClose && (() => onClose(this))));
  }

  #follow(type, change) {
    const isHeard = () => listenersOf(this, "message").length > 0;
    const wasHeard = isHeard();
    change();
    if (type !== "message" || isHeard() === wasHeard) return;
    ends.get(this).isReferenced = !wasHeard;
    ends.get(this).listen(!wasHeard);
  }

  addEventListener(type, listener, options) {
    this.#follow(type, () => super.addEventListener(type, listener, options));
  }

  removeEventListener(type, listener, options) {
    this.#follow(type, () => super.removeEventListener(type, listener, options));
  }

  ref() {
    ends.get(this).isReferenced = true;
    return this;
  }

  unref() {
    ends.get(this).isReferenced = false;
    return this;
  }

  static {
    for (const type of ["message", "messageerror"]) {
      Object.defineProperty(Receiver.prototype, `on${type}`, {
        get() {
          return this.#handlers[type] ?? null;
        },
        set(handler) {
          if (this.#handlers[type]) this.removeEventListener(type, this.#handlers[type]);
          this.#handlers[type] = typeof handler === "function" ? handler : undefined;
          if (this.#handlers[type]) this.addEventListener(type, handler);
        },
        configurable: true,
      });
    }
  }
}

let idToOpen;

class MessagePort extends Receiver {
  /** What `on` added: `{ type, listener, wrapper }`. Such listeners get the data, not an event. */
  #wrapped = [];

  constructor() {
    const id = idToOpen;
    idToOpen = undefined;
    if (id === undefined) throw coded(TypeError, "ERR_CONSTRUCT_CALL_INVALID", "Illegal constructor");
    super(id, (port) => port.dispatchEvent(new Event("close")));
  }

  postMessage(value, transfer) {
    ends.get(this).post(value, transfer);
  }

  start() {
    ends.get(this).listen(true);
  }

  close(callback) {
    if (typeof callback === "function") this.once("close", callback);
    ends.get(this).close();
  }

  hasRef() {
    return ends.get(this).isReferenced;
  }

  #add(type, listener, isOnce) {
    const wrapper = (event) => {
      if (isOnce) this.off(type, listener);
      listener.call(this, event.data);
    };
    this.#wrapped.push({ type, listener, wrapper });
    this.addEventListener(type, wrapper);
    return this;
  }

  on(type, listener) {
    return this.#add(type, listener, false);
  }

  once(type, listener) {
    return this.#add(type, listener, true);
  }

  off(type, listener) {
    const at = this.#wrapped.findIndex((entry) => entry.type === type && entry.listener === listener);
    this.removeEventListener(type, at < 0 ? listener : this.#wrapped.splice(at, 1)[0].wrapper);
    return this;
  }

  removeAllListeners(type) {
    for (const entry of [...this.#wrapped])
      if (entry.type === (type ?? entry.type)) this.off(entry.type, entry.listener);
    return this;
  }

  emit(type, data) {
    const isHeard = this.listenerCount(type) > 0;
    this.dispatchEvent(Object.assign(new MessageEvent(type), { data }));
    return isHeard;
  }

  listenerCount(type) {
    return listenersOf(this, type).length;
  }

  // No count of listeners draws a warning here.
  setMaxListeners() {
    return this;
  }
}
require.define(MessagePort.prototype, {
  addListener: MessagePort.prototype.on,
  removeListener: MessagePort.prototype.off,
});

function portOf(id) {
  idToOpen = id;
  return new MessagePort();
}

class MessageChannel {
  constructor() {
    [this.port1, this.port2] = host.channel().map(portOf);
    const [first, second] = [ends.get(this.port1), ends.get(this.port2)];
    [first.peer, second.peer] = [new WeakRef(second), new WeakRef(first)];
  }
}

class BroadcastChannel extends Receiver {
  constructor(name) {
    super(host.broadcast(`${name}`));
    this.name = `${name}`;
    this.ref();
    ends.get(this).listen(true);
  }

  postMessage(value) {
    if (ends.get(this).isClosed) throw new DOMException("BroadcastChannel is closed.", "InvalidStateError");
    ends.get(this).post(value);
  }

  close() {
    ends.get(this).close();
  }
}

function receiveMessageOnPort(port) {
  if (!ends.has(port)) throw invalidType("port", "a MessagePort instance", port);
  const message = ends.get(port).take();
  return message && { message: message.data };
}

module.exports = {
  BroadcastChannel,
  End,
  MessageChannel,
  MessageEvent,
  MessagePort,
  markAsUntransferable: (value) => void (Object(value) === value && untransferable.add(value)),
  portOf,
  receiveMessageOnPort,
};
