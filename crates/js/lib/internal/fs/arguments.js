// The arguments of the file functions, checked and brought into one form.

const errors = require("internal/errors");
const check = require("internal/validate");
const { O_APPEND, O_CREAT, O_EXCL, O_RDWR, O_SYNC, O_TRUNC, O_WRONLY } = require("internal/fs/constants");

const buffers = () => require("buffer").Buffer;
/** The descriptor of a FileHandle, which some functions take in the place of a path. */
const kDescriptor = Symbol("descriptor");
const isUtf8 = (encoding) => encoding === "utf8" || encoding === "utf-8";
const isUrl = (value) => Boolean(value?.href && value.protocol && value.auth === undefined && value.path === undefined);

function toPath(path, name = "path") {
  let text = path;
  if (typeof path !== "string") {
    if (isUrl(path)) text = require("url").fileURLToPath(path);
    else if (check.isUint8Array(path)) text = buffers()._adopt(path).toString();
    else throw errors.invalidType(name, ["string", "Buffer", "URL"], path);
  }
  if (text.includes("\0"))
    throw errors.invalidValue(name, text, "must be a string, Uint8Array, or URL without null bytes");
  return text;
}

function toFd(fd, name = "fd") {
  check.validateInt32(fd, name, 0);
  return fd;
}

/** Options, or an encoding in their place. Inherited ones count. */
function optionsOf(options) {
  if (options === undefined || options === null || typeof options === "function") return {};
  if (typeof options !== "string" && typeof options !== "object")
    throw errors.invalidType("options", ["string", "Object"], options);
  const all = typeof options === "string" ? { encoding: options } : options;
  const { encoding } = all;
  if (encoding && encoding !== "buffer" && !isUtf8(encoding) && !buffers().isEncoding(encoding)) {
    throw errors.invalidValue("encoding", encoding, "is invalid encoding");
  }
  check.validateAbortSignal(all.signal, "options.signal");
  return all;
}

function toMode(given, fallback, name = "mode") {
  let mode = given ?? fallback;
  if (typeof mode === "string") {
    if (!/^[0-7]+$/.test(mode))
      throw errors.invalidValue(name, mode, "must be a 32-bit unsigned integer or an octal string");
    mode = Number.parseInt(mode, 8);
  }
  check.validateUint32(mode, name);
  return mode & 0o7777;
}

/** The mode of `access` or `copyFile`: three bits. */
function toBits(mode) {
  if (mode === undefined || mode === null) return 0;
  if (typeof mode !== "number")
    throw errors.coded(TypeError, "ERR_INVALID_ARG_TYPE", "mode must be int32 or null/undefined");
  if (mode > -1 && mode < 8) return Math.trunc(mode);
  throw errors.coded(
    RangeError,
    "ERR_OUT_OF_RANGE",
    `mode is out of range${Number.isFinite(mode) ? ": >= 0 && <= 7" : ""}`,
  );
}

function toFlags(flags) {
  if (flags === "r" || flags === undefined || flags === null) return 0;
  if (typeof flags === "number") {
    check.validateInt32(flags, "flags");
    return flags;
  }
  if (typeof flags !== "string" || !/^(r|rs|sr|[wa]x?|x[wa]|as|sa)\+?$/.test(flags))
    throw errors.invalidValue("flags", flags);
  const has = (letter, bits) => (flags.includes(letter) ? bits : 0);
  const create = has("w", O_CREAT | O_TRUNC) | has("a", O_CREAT | O_APPEND);
  return create | (has("+", O_RDWR) || (create ? O_WRONLY : 0)) | has("x", O_EXCL) | has("s", O_SYNC);
}

function toSeconds(time, name = "time") {
  if (typeof time === "string" && !Number.isNaN(Number(time))) return Number(time);
  if (Number.isFinite(time)) return time < 0 ? Date.now() / 1000 : time;
  if (native.classOf(time) === "Date") return time.getTime() / 1000;
  throw errors.invalidType(name, "an instance of Date or an Time in seconds", time);
}

function toOwner(uid, gid) {
  check.validateInteger(uid, "uid", -1, 2 ** 32 - 1);
  check.validateInteger(gid, "gid", -1, 2 ** 32 - 1);
  return [uid, gid];
}

/** A name from the host in the encoding that was asked for. */
function toName(name, encoding) {
  if (!encoding || isUtf8(encoding)) return name;
  return encoding === "buffer" ? buffers().from(name) : buffers().from(name).toString(encoding);
}

/** Text that is UTF-8 goes to the host as it is. */
function toData(data, encoding, name = "data") {
  if (typeof data === "string") return !encoding || isUtf8(encoding) ? data : buffers()._coerce(data, encoding);
  if (ArrayBuffer.isView(data)) return bytesOf(data, 0, data.byteLength);
  throw errors.invalidType(name, ["string", "Buffer", "TypedArray", "DataView"], data);
}

const bytesOf = (view, offset, length) => new Uint8Array(view.buffer, view.byteOffset + offset, length);

/** -1 is the file's own position. */
function toReadPosition(position, length) {
  if (position === undefined || position === null) return -1;
  if (typeof position === "number") check.validateInteger(position, "position", -1);
  else if (typeof position !== "bigint") throw errors.invalidType("position", "of type bigint or integer", position);
  else if (position < -1n || position > 2n ** 63n - 1n - BigInt(length)) {
    throw errors.outOfRange("position", `>= -1 && <= ${2n ** 63n - 1n - BigInt(length)}`, position);
  }
  return Number(position);
}

const toWritePosition = (position) => (Number.isSafeInteger(position) ? position : -1);

/** `offset, length, position` or one object of them. Gives the bytes to fill, and the position. */
function readRange(view, args) {
  check.validateView(view);
  const isNamed = args.length <= 1 || (typeof args[0] === "object" && args[0] !== null);
  if (isNamed && args[0] !== undefined && args[0] !== null) check.validateObject(args[0], "options");
  const named = args[0] ?? {};
  const offset = (isNamed ? named.offset : args[0]) ?? 0;
  check.validateInteger(offset, "offset", 0);
  const length = (isNamed ? (named.length ?? view.byteLength - offset) : args[1]) | 0;
  const position = toReadPosition(isNamed ? named.position : args[2], length);
  if (length === 0) return [new Uint8Array(0), position];
  if (view.byteLength === 0) throw errors.invalidValue("buffer", view, "is empty and cannot be written");
  if (length < 0) throw errors.outOfRange("length", ">= 0", length);
  if (offset + length > view.byteLength) throw errors.outOfRange("length", `<= ${view.byteLength - offset}`, length);
  return [bytesOf(view, offset, length), position];
}

/** The arguments of an asynchronous `read`, which may leave the buffer out or put it among the options. */
function withBuffer(args) {
  if (ArrayBuffer.isView(args[0]) || args.length > 1) return args;
  if (args[0] !== undefined && args[0] !== null) check.validateObject(args[0], "options");
  const { buffer = buffers().alloc(16_384) } = args[0] ?? {};
  return [buffer, args[0]];
}

/** Bytes with a range as for reading, or text with `position, encoding`. Gives the data and the position. */
function writeRange(data, args) {
  if (!ArrayBuffer.isView(data)) {
    if (args[1] === "hex" && data?.length % 2 === 1)
      throw errors.invalidValue("encoding", "hex", `is invalid for data of length ${data.length}`);
    return [toData(data, buffers().isEncoding(args[1]) ? args[1] : undefined, "buffer"), toWritePosition(args[0])];
  }
  const [given, count, position] = check.isObject(args[0]) ? [args[0].offset, args[0].length, args[0].position] : args;
  const offset = given ?? 0;
  check.validateInteger(offset, "offset", 0);
  const length = typeof count === "number" ? count : data.byteLength - offset;
  if (offset > data.byteLength) throw errors.outOfRange("offset", `<= ${data.byteLength}`, offset);
  if (length > data.byteLength - offset) throw errors.outOfRange("length", `<= ${data.byteLength - offset}`, length);
  if (length < 0) throw errors.outOfRange("length", ">= 0", length);
  check.validateInt32(length, "length", 0);
  return [bytesOf(data, offset, length), toWritePosition(position)];
}

function toViews(views) {
  if (!Array.isArray(views) || !views.every(ArrayBuffer.isView))
    throw errors.invalidType("buffers", "an ArrayBufferView[]", views);
  return views.map((view) => bytesOf(view, 0, view.byteLength));
}

/** The named switches of an options object, each checked. */
function switchesOf(options, defaults) {
  if (options === undefined) return defaults;
  check.validateObject(options, "options");
  const all = { ...defaults, ...options };
  for (const name in defaults) check.validateBoolean(all[name], `options.${name}`);
  return all;
}

module.exports = {
  isUtf8,
  kDescriptor,
  optionsOf,
  readRange,
  switchesOf,
  toBits,
  toData,
  toFd,
  toFlags,
  toMode,
  toName,
  toOwner,
  toPath,
  toSeconds,
  toViews,
  toWritePosition,
  withBuffer,
  writeRange,
};
