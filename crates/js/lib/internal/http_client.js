// `http` and `https`, as clients.

const errors = require("internal/errors");
const EventEmitter = require("events");
const Readable = require("internal/stream/readable");
const Writable = require("internal/stream/writable");
const { Exchange, isHeaderValue, isToken } = require("internal/exchange");
const { Buffer } = require("buffer");

const hangUp = () => Object.assign(new Error("socket hang up"), { code: "ECONNRESET" });

function validateHeaderName(name) {
  if (!isToken(name))
    throw errors.coded(TypeError, "ERR_INVALID_HTTP_TOKEN", `Header name must be a valid HTTP token ["${name}"]`);
}

function validateHeaderValue(name, value) {
  if (value === undefined)
    throw errors.coded(TypeError, "ERR_HTTP_INVALID_HEADER_VALUE", `Invalid value "undefined" for header "${name}"`);
  if (!isHeaderValue(value))
    throw errors.coded(TypeError, "ERR_INVALID_CHAR", `Invalid character in header content ["${name}"]`);
}

class IncomingMessage extends Readable {
  #exchange;
  #onActivity;

  constructor(exchange, { status, reason, headers }, onActivity) {
    super();
    Object.assign(this, {
      statusCode: status,
      statusMessage: reason,
      httpVersion: "1.1",
      headers: {},
      rawHeaders: headers.flat(),
      complete: false,
    });
    for (const [name, value] of headers) {
      const earlier = Object.hasOwn(this.headers, name) ? this.headers[name] : undefined;
      this.headers[name] =
        name === "set-cookie" ? [...(earlier ?? []), value] : earlier ? `${earlier}, ${value}` : value;
    }
    this.#exchange = exchange;
    this.#onActivity = onActivity;
  }

  _read() {
    const receive = (chunk) => {
      this.#onActivity();
      this.complete = chunk === undefined;
      this.push(this.complete ? null : Buffer._adopt(chunk));
    };
    const later = (work) => (value) => process.nextTick(work, value);
    this.#exchange.read().then(
      later(receive),
      later((error) => this.destroy(error)),
    );
  }

  _destroy(error, done) {
    this.#exchange.abort(error);
    // As in Node, a response that breaks off is an error only to those who listen for one.
    done(this.listenerCount("error") > 0 ? error : null);
  }
}

/** The body is gathered, and the request is sent at `end`. */
class ClientRequest extends Writable {
  #exchange = new Exchange();
  #headers = new Map();
  #chunks = [];
  #url;
  #insecure;
  #timer;

  constructor(options, onResponse) {
    super({ autoDestroy: false, signal: options.signal });
    if (options.socketPath) throw errors.unavailable("The option socketPath");
    const host = options.hostname ?? options.host?.replace(/:\d+$/, "") ?? "localhost";
    Object.assign(this, {
      method: (options.method ?? "GET").toUpperCase(),
      path: options.path ?? "/",
      host,
      protocol: options.protocol,
    });
    if (!/^\/[!-\xff]*$/.test(this.path))
      throw errors.coded(TypeError, "ERR_UNESCAPED_CHARACTERS", "Request path contains unescaped characters");
    this.#url = `${options.protocol}//${host.includes(":") ? `[${host}]` : host}${options.port ? `:${options.port}` : ""}${this.path}`;
    this.#insecure = (options.rejectUnauthorized ?? options.agent?.options?.rejectUnauthorized) === false;
    for (const [name, value] of Object.entries(options.headers ?? {})) this.setHeader(name, value);
    if (options.auth && !this.hasHeader("authorization"))
      this.setHeader("Authorization", `Basic ${Buffer.from(options.auth).toString("base64")}`);
    if (options.timeout) this.setTimeout(options.timeout);
    if (onResponse) this.once("response", onResponse);
  }

  setHeader(name, value) {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this.#headers.set(name.toLowerCase(), value);
    return this;
  }

  getHeader(name) {
    return this.#headers.get(name.toLowerCase());
  }

  getHeaders() {
    return Object.assign(Object.create(null), Object.fromEntries(this.#headers));
  }

  hasHeader(name) {
    return this.#headers.has(name.toLowerCase());
  }

  removeHeader(name) {
    this.#headers.delete(name.toLowerCase());
  }

  setTimeout(delay, callback) {
    if (callback) this.once("timeout", callback);
    this.#timer?.close();
    this.#timer = delay > 0 ? setTimeout(() => this.emit("timeout"), delay).unref() : undefined;
    return this;
  }

  abort() {
    this.destroy();
  }

  _write(chunk, _encoding, done) {
    this.#chunks.push(chunk);
    done();
  }

  _final(done) {
    const headers = [...this.#headers].flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
    const body =
      this.#chunks.length > 0 || /^(POST|PUT|PATCH)$/.test(this.method) ? Buffer.concat(this.#chunks) : undefined;
    this.#exchange.send({ method: this.method, url: this.#url, headers, body, insecure: this.#insecure }).then(
      (reply) => process.nextTick(() => this.#respond(reply)),
      (error) => this.destroy(error),
    );
    done();
  }

  #respond(reply) {
    this.#timer?.refresh();
    this.res = new IncomingMessage(this.#exchange, reply, () => this.#timer?.refresh());
    this.res.req = this;
    this.res.on("close", () => this.destroy());
    if (!this.emit("response", this.res)) this.res.resume();
  }

  _destroy(error, done) {
    this.#timer?.close();
    this.#exchange.abort(error ?? hangUp());
    done(error ?? (this.res ? null : hangUp()));
  }
}

/** Connections are pooled by the sandbox, so an agent only carries options. */
class Agent extends EventEmitter {
  constructor(options) {
    super();
    this.options = { ...options };
  }

  destroy() {}
}

function moduleFor(protocol) {
  function request(...args) {
    const url =
      typeof args[0] === "string" || args[0] instanceof URL
        ? require("url").urlToHttpOptions(new URL(args.shift()))
        : {};
    const options = { ...url, ...args.find((arg) => typeof arg === "object") };
    options.protocol ??= protocol;
    if (options.protocol !== protocol) {
      throw errors.coded(
        TypeError,
        "ERR_INVALID_PROTOCOL",
        `Protocol "${options.protocol}" not supported. Expected "${protocol}"`,
      );
    }
    return new ClientRequest(
      options,
      args.find((arg) => typeof arg === "function"),
    );
  }
  const client = { request, get: (...args) => request(...args).end(), Agent, globalAgent: new Agent() };
  return errors.addUnavailable(client, protocol.slice(0, -1), "createServer Server");
}

module.exports = { ClientRequest, IncomingMessage, moduleFor, validateHeaderName, validateHeaderValue };
