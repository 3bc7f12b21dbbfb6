// A socket to a server outside the sandbox. No bytes leave as they are: it reads each request, has the host send that
// under the network policy, and writes the response back.

const loop = require("internal/loop");
const { Buffer } = require("buffer");
const { Exchange } = require("internal/exchange");
const { Parser, fieldOf, hasToken } = require("internal/http/parser");
const { Socket } = require("internal/net/socket");
const { pairsOf } = require("internal/http/headers");
const { unavailable } = require("internal/errors");

const latin1 = (text) => Buffer.from(text, "latin1");

class Relay extends Socket {
  #origin;
  #insecure;
  #parser = new Parser("request", this, Infinity);
  #head;
  #chunks;
  #exchange;
  /** Called when the reader wants more. */
  #wanted;

  constructor(protocol, { host, port, rejectUnauthorized, timeout }) {
    super();
    this.#origin = `${protocol}//${host.includes(":") ? `[${host}]` : host}:${port}`;
    this.#insecure = rejectUnauthorized === false;
    this.connecting = true;
    if (protocol === "https:") Object.assign(this, { encrypted: true, authorized: !this.#insecure });
    if (timeout) this.setTimeout(timeout);
    loop.defer(() => {
      this.connecting = false;
      if (this.destroyed) return;
      for (const type of ["connect", "ready", ...(this.encrypted ? ["secureConnect"] : [])]) this.emit(type);
    });
  }

  onHead(head) {
    this.#head = head;
    this.#chunks = [];
    if (head.upgrade || !head.url.startsWith("/"))
      this.destroy(unavailable("A tunnel to a server outside the sandbox"));
    else if (hasToken(fieldOf(head.fields, "expect"), "100-continue")) {
      loop.nextTick(() => this.push(latin1("HTTP/1.1 100 Continue\r\n\r\n")));
    }
  }

  onBody(bytes) {
    this.#chunks.push(bytes);
  }

  onEnd() {
    if (!this.destroyed) this.#forward(this.#head).catch((error) => this.destroy(error));
  }

  onError(error) {
    this.destroy(error);
  }

  /** Events must not come from a promise job, where what a listener throws would be a rejection. */
  #deliver(bytes) {
    return new Promise((resolve) => {
      this.#wanted = resolve;
      this._unrefTimer();
      loop.nextTick(() => this.destroyed || (this.push(bytes) && resolve()));
    });
  }

  async #forward({ method, url: path, fields }) {
    const url = this.#origin + path;
    const ownHost = URL.canParse(url) ? new URL(url).host : undefined;
    const isOurs = ([name, value]) =>
      /^(connection|content-length|expect|transfer-encoding)$/i.test(name) ||
      (/^host$/i.test(name) && value === ownHost);
    const headers = pairsOf(fields).filter((pair) => !isOurs(pair));
    const body = this.#chunks.length > 0 || /^(POST|PUT|PATCH)$/.test(method) ? Buffer.concat(this.#chunks) : undefined;
    const exchange = new Exchange();
    this.#exchange = exchange;
    const reply = await exchange.send({ method, url, headers, body, insecure: this.#insecure });

    const lines = reply.headers.map(([name, value]) => `${name}: ${value}\r\n`).join("");
    const replyFields = reply.headers.flat();
    const isChunked = hasToken(fieldOf(replyFields, "transfer-encoding"), "chunked");
    await this.#deliver(latin1(`HTTP/1.1 ${reply.status} ${reply.reason}\r\n${lines}\r\n`));
    if (method === "HEAD" || reply.status === 204 || reply.status === 304) return;
    for (let piece = await exchange.read(); piece !== undefined; piece = await exchange.read()) {
      if (piece.length === 0) continue;
      const pieces = isChunked ? [latin1(`${piece.length.toString(16)}\r\n`), piece, latin1("\r\n")] : [piece];
      await this.#deliver(Buffer.concat(pieces));
    }
    if (isChunked) await this.#deliver(latin1("0\r\n\r\n"));
    else if (fieldOf(replyFields, "content-length") === undefined) await this.#deliver(null);
  }

  _read() {
    this.#wanted?.();
  }

  _write(chunk, _encoding, done) {
    this._unrefTimer();
    // The caller may use its buffer again once the write is done.
    this.#parser.feed(Buffer.from(chunk));
    done();
  }

  _final(done) {
    done();
  }

  _destroy(error, done) {
    this.#exchange?.abort(error ?? new Error("closed"));
    super._destroy(error, done);
  }
}

module.exports = { Relay };
