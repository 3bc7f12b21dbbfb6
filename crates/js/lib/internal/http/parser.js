// Reads HTTP/1.x messages from pieces of a stream.

const { Buffer } = require("buffer");

const METHODS =
  "ACL BIND CHECKOUT CONNECT COPY DELETE GET HEAD LINK LOCK M-SEARCH MERGE MKACTIVITY MKCALENDAR MKCOL MOVE NOTIFY OPTIONS PATCH POST PROPFIND PROPPATCH PURGE PUT QUERY REBIND REPORT SEARCH SOURCE SUBSCRIBE TRACE UNBIND UNLINK UNLOCK UNSUBSCRIBE".split(
    " ",
  );
const MAX_HEADER_SIZE = 16_384;
const NOTHING = Buffer.alloc(0);

const parseError = (code, reason) =>
  Object.assign(new Error(`Parse Error: ${reason}`), { code: `HPE_${code}`, reason });

/** Whether a list such as `keep-alive, Upgrade` has this word. */
const hasToken = (list, word) =>
  list !== undefined && `${list}`.split(",").some((item) => item.trim().toLowerCase() === word);

function parseRequestLine(line) {
  const [, method, url, minor] = /^(\S+) +([!-~\x80-\xff]+) +HTTP\/1\.([01])$/.exec(line) ?? [];
  if (!METHODS.includes(method ?? line.split(" ")[0])) throw parseError("INVALID_METHOD", "Invalid method encountered");
  if (url === undefined) throw parseError("INVALID_CONSTANT", "Expected HTTP/");
  return { method, url, minor: Number(minor) };
}

function parseStatusLine(line) {
  const [, minor, status, reason = ""] = /^HTTP\/1\.([01]) (\d{3})(?: (.*))?$/.exec(line) ?? [];
  if (status === undefined) throw parseError("INVALID_CONSTANT", "Expected HTTP/");
  return { status: Number(status), reason, minor: Number(minor) };
}

/** The value of a field in a list of names and values in turn. */
function fieldOf(fields, name) {
  let value;
  for (let at = 0; at < fields.length; at += 2) {
    if (fields[at].length !== name.length || fields[at].toLowerCase() !== name) continue;
    value = value === undefined ? fields[at + 1] : `${value}, ${fields[at + 1]}`;
  }
  return value;
}

/** The size of a message's body, "chunked", or Infinity if it lasts until the connection ends. */
function framingOf({ fields, status }) {
  const [coding, length] = [fieldOf(fields, "transfer-encoding"), fieldOf(fields, "content-length")];
  if (status < 200 || status === 204 || status === 304) return 0;
  if (coding !== undefined && length !== undefined) {
    throw parseError("INVALID_CONTENT_LENGTH", "Content-Length can't be present with Transfer-Encoding");
  }
  if (/(^|,\s*)chunked$/i.test(coding)) return "chunked";
  if (coding !== undefined && status === undefined) {
    throw parseError("INVALID_TRANSFER_ENCODING", "Request has invalid `Transfer-Encoding`");
  }
  if (length === undefined) return status === undefined ? 0 : Infinity;
  if (!/^\d{1,15}$/.test(length)) throw parseError("INVALID_CONTENT_LENGTH", "Invalid character in Content-Length");
  return Number(length);
}

/**
 * Tells its owner of each message: `onHead(head)`, `onBody(bytes)` and `onEnd(trailers)`. `onHead` may answer "empty"
 * for a message that has no body whatever it says, or "upgrade" if what follows is no longer HTTP. `onError` gets a
 * fault in the input, after which the rest is ignored.
 */
class Parser {
  #owner;
  #parseStart;
  #limit;
  /** What the next line or bytes are: "start", "field", "body", "size", "chunk", "gap", "trailer", or "stopped". */
  #state = "start";
  #line = "";
  #headBytes = 0;
  #head;
  #fields = [];
  #left = 0;

  constructor(kind, owner, limit = MAX_HEADER_SIZE) {
    this.#owner = owner;
    this.#parseStart = kind === "request" ? parseRequestLine : parseStatusLine;
    this.#limit = limit;
  }

  /** Whether it is between messages. */
  get isIdle() {
    return this.#state === "start" && this.#line === "";
  }

  stop() {
    this.#state = "stopped";
  }

  /** After an upgrade, gives the bytes that follow the head. */
  feed(bytes) {
    let at = 0;
    while (at < bytes.length && this.#state !== "stopped") {
      if (this.#state === "body" || this.#state === "chunk") {
        const piece = bytes.subarray(at, at + Math.min(this.#left, bytes.length));
        at += piece.length;
        this.#left -= piece.length;
        const ends = this.#left === 0 && this.#state === "body";
        if (this.#left === 0) this.#state = ends ? "start" : "gap";
        this.#owner.onBody(piece);
        if (ends) this.#end();
        continue;
      }
      const end = bytes.indexOf(10, at) + 1 || bytes.length;
      this.#headBytes += end - at;
      if (this.#headBytes > this.#limit) return this.#fail(parseError("HEADER_OVERFLOW", "Header overflow"));
      this.#line += bytes.toString("latin1", at, end);
      at = end;
      if (!this.#line.endsWith("\n")) {
        // What is not HTTP at all, such as TLS, may never end a line.
        if (this.#state === "start" && !/^(\r?$|[A-Z])/.test(this.#line)) this.#take(this.#line);
        break;
      }
      const line = this.#line.slice(0, this.#line.endsWith("\r\n") ? -2 : -1);
      this.#line = "";
      if (this.#take(line) === "upgrade") return at < bytes.length ? bytes.subarray(at) : NOTHING;
    }
  }

  /** The stream has ended. */
  finish() {
    if (this.#state === "body" && this.#left === Infinity) this.#end();
  }

  #fail(error) {
    this.stop();
    this.#owner.onError(error);
  }

  #take(line) {
    const state = this.#state;
    let framing;
    try {
      if (state === "field" && line === "") framing = framingOf({ ...this.#head, fields: this.#fields });
      else if (state !== "trailer" || line !== "") return this.#note(line);
    } catch (error) {
      return this.#fail(error);
    }
    return state === "field" ? this.#begin(framing) : this.#end();
  }

  #note(line) {
    if (this.#state === "start") {
      if (line === "") return;
      this.#head = this.#parseStart(line);
      this.#state = "field";
    } else if (this.#state === "gap") {
      if (line !== "") throw parseError("STRICT", "Expected LF after chunk data");
      this.#state = "size";
    } else if (this.#state === "size") {
      if (!/^[\da-f]{1,12}(;.*)?$/i.test(line))
        throw parseError("INVALID_CHUNK_SIZE", "Invalid character in chunk size");
      this.#left = Number.parseInt(line, 16);
      this.#headBytes = 0;
      this.#state = this.#left > 0 ? "chunk" : "trailer";
    } else {
      const [, name, value] = /^([\w!#$%&'*+.^`|~-]+):[ \t]*([\t -~\x80-\xff]*)$/.exec(line) ?? [];
      if (name === undefined) throw parseError("INVALID_HEADER_TOKEN", "Invalid header token");
      let length = value.length;
      while (value[length - 1] === " " || value[length - 1] === "\t") length--;
      this.#fields.push(name, value.slice(0, length));
    }
  }

  #begin(framing) {
    const head = Object.assign(this.#head, { fields: this.#fields });
    const connection = fieldOf(head.fields, "connection");
    head.keepAlive =
      framing !== Infinity && (head.minor === 1 ? !hasToken(connection, "close") : hasToken(connection, "keep-alive"));
    head.upgrade = hasToken(connection, "upgrade") && fieldOf(head.fields, "upgrade") !== undefined;
    this.#fields = [];
    this.#headBytes = 0;
    this.#left = framing;
    this.#state = framing === "chunked" ? "size" : framing === 0 ? "start" : "body";
    const verdict = this.#owner.onHead(head);
    if (verdict === "upgrade") this.stop();
    else if (verdict === "empty" || framing === 0) this.#end();
    return verdict;
  }

  #end() {
    if (this.#state === "stopped") return;
    const trailers = this.#fields;
    this.#fields = [];
    this.#headBytes = 0;
    this.#state = "start";
    this.#owner.onEnd(trailers);
  }
}

module.exports = { MAX_HEADER_SIZE, METHODS, Parser, fieldOf, hasToken };
