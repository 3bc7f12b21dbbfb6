// The messages between a parent and its child, over a socket.

const { Buffer } = require("buffer");
const errors = require("internal/errors");
const { nextTick } = require("internal/loop");
const { Pipe } = require("internal/stdio");
const { validateObject } = require("internal/validate");

/** `split` gives the end of the first message in some bytes, or 0 if that has not come yet. */
const FORMATS = {
  json: {
    encode: (message) => `${JSON.stringify(message)}\n`,
    split: (bytes) => bytes.indexOf(0x0a) + 1,
    decode: (bytes) => JSON.parse(bytes.toString()),
  },
  advanced: {
    encode(message) {
      const bytes = Buffer.concat([Buffer.alloc(4), require("v8").serialize(message)]);
      bytes.writeUInt32BE(bytes.length - 4);
      return bytes;
    },
    split: (bytes) => (bytes.length >= 4 && bytes.length >= 4 + bytes.readUInt32BE() ? 4 + bytes.readUInt32BE() : 0),
    decode: (bytes) => require("v8").deserialize(bytes.subarray(4)),
  },
};

function checkMessage(message, handle, options) {
  if (options !== undefined) validateObject(options, "options");
  if (message === undefined) throw errors.missingArguments("message");
  if (!/^(string|object|number|boolean)$/.test(typeof message))
    throw errors.invalidType("message", ["string", "object", "number", "boolean"], message);
  if (handle && typeof handle.on === "function")
    throw errors.unavailable("Sending a socket or server to another process");
  if (handle) throw errors.coded(TypeError, "ERR_INVALID_HANDLE_TYPE", "This handle type cannot be sent");
}

/** Gives a child process, or `process` itself, `send`, `disconnect` and their events. Returns the socket. */
function connect(end, fd, serialization = "json") {
  const { encode, split, decode } = FORMATS[serialization];
  const pipe = new Pipe(fd, { readable: true, writable: true });
  let pending = Buffer.alloc(0);
  /** Messages wait for the first listener. */
  const unheard = [];

  const deliver = (message) => {
    if (/^NODE_./.test(message?.cmd)) end.emit("internalMessage", message);
    else if (end.listenerCount("message") === 0) unheard.push(message);
    else end.emit("message", message, undefined);
  };
  const close = () => {
    if (!end.connected) return;
    Object.assign(end, { connected: false, channel: null });
    if (!pipe.destroyed) pipe.end(() => pipe.destroy());
    nextTick(() => end.emit("disconnect"));
  };
  end.on("newListener", (type) => type === "message" && nextTick(() => unheard.splice(0).map(deliver)));
  pipe.on("end", close).on("error", close);
  pipe.on("data", (chunk) => {
    pending = pending.length === 0 ? chunk : Buffer.concat([pending, chunk]);
    for (let length = split(pending); length > 0; length = split(pending)) {
      nextTick(deliver, decode(pending.subarray(0, length)));
      pending = pending.subarray(length);
    }
  });

  Object.assign(end, {
    connected: true,
    channel: { fd, ref: () => void pipe.ref(), unref: () => void pipe.unref() },
    send(message, ...rest) {
      const at = rest.findIndex((value) => typeof value === "function");
      const callback = rest[at];
      checkMessage(message, ...(at < 0 ? rest : rest.slice(0, at)));
      if (end.connected) return pipe.write(encode(message), callback);
      nextTick(
        callback ?? ((error) => end.emit("error", error)),
        errors.coded(Error, "ERR_IPC_CHANNEL_CLOSED", "Channel closed"),
      );
      return false;
    },
    disconnect() {
      if (end.connected) close();
      else end.emit("error", errors.coded(Error, "ERR_IPC_DISCONNECTED", "IPC channel is already disconnected"));
    },
  });
  return pipe;
}

function connectToParent(process) {
  const { NODE_CHANNEL_FD: fd, NODE_CHANNEL_SERIALIZATION_MODE: serialization } = process.env;
  delete process.env.NODE_CHANNEL_FD;
  delete process.env.NODE_CHANNEL_SERIALIZATION_MODE;
  // The channel keeps a child alive only while it listens.
  const pipe = connect(process, Number(fd), serialization).unref();
  const EVENTS = ["message", "disconnect"];
  process.on("newListener", (type) => EVENTS.includes(type) && pipe.ref());
  process.on(
    "removeListener",
    (type) => EVENTS.includes(type) && EVENTS.every((name) => process.listenerCount(name) === 0) && pipe.unref(),
  );
}

module.exports = { connect, connectToParent };
