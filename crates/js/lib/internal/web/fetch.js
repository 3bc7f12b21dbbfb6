const { unavailable } = require("internal/errors");
const { Exchange } = require("internal/exchange");
const { Blob, kBytes } = require("internal/web/blob");
const { Headers } = require("internal/web/headers");
const { expose } = require("internal/web/interface");
const { DecompressionStream, ReadableStream } = require("stream/web");

const MAX_REDIRECTS = 20;
const NO_BODY = [101, 204, 205, 304];

function toBlob(content) {
  const tag = content[Symbol.toStringTag];
  if (content instanceof Blob) return content;
  if (tag === "FormData") return require("internal/web/form_data").encode(content);
  return new Blob([content]);
}

function typeOf(content, blob) {
  if (content instanceof URLSearchParams) return "application/x-www-form-urlencoded;charset=UTF-8";
  const isBinary = ArrayBuffer.isView(content) || content instanceof ArrayBuffer || content instanceof Blob;
  return blob.type || (isBinary ? "" : "text/plain;charset=UTF-8");
}

/** What requests and responses share. */
class Message {
  constructor(content, headers) {
    this.headers = new Headers(headers);
    this.body = null;
    if (content === undefined || content === null) return;
    if (content[Symbol.asyncIterator]) {
      this.body = content instanceof ReadableStream ? content : ReadableStream.from(content);
      return;
    }
    const blob = toBlob(content);
    const type = typeOf(content, blob);
    if (type !== "" && !this.headers.has("content-type")) this.headers.set("content-type", type);
    this.body = blob.stream();
  }

  get bodyUsed() {
    return this.body?._disturbed ?? false;
  }

  /** One branch of the body for a clone, while this keeps the other. */
  _branch() {
    if (this.bodyUsed) throw new TypeError("Response.clone: Body has already been consumed.");
    const [kept, given] = this.body?.tee() ?? [null, null];
    this.body = kept;
    return given;
  }

  async blob() {
    if (this.bodyUsed) throw new TypeError("Body is unusable: Body has already been read");
    return new Blob(await Array.fromAsync(this.body ?? []), { type: this.headers.get("content-type") ?? "" });
  }

  async json() {
    return JSON.parse(await this.text());
  }

  async formData() {
    if (!this.headers.get("content-type")?.includes("urlencoded")) throw unavailable("Reading a multipart form");
    const form = new FormData();
    for (const pair of new URLSearchParams(await this.text())) form.append(...pair);
    return form;
  }
}
for (const name of ["text", "bytes", "arrayBuffer"]) {
  Message.prototype[name] = async function () {
    return (await this.blob())[name]();
  };
}

class Request extends Message {
  constructor(input, init = {}) {
    const base = input instanceof Request ? input : { url: `${input}` };
    super(init.body ?? base.body, init.headers ?? base.headers);
    try {
      this.url = new URL(base.url).href;
    } catch (cause) {
      throw new TypeError(`Failed to parse URL from ${base.url}`, { cause });
    }
    this.method = (init.method ?? base.method ?? "GET").replace(/^(get|head|post|put|delete|options)$/i, (name) =>
      name.toUpperCase(),
    );
    this.redirect = init.redirect ?? base.redirect ?? "follow";
    this.signal = init.signal ?? base.signal ?? new AbortController().signal;
    if (this.body !== null && /^(GET|HEAD)$/.test(this.method))
      throw new TypeError("Request with GET/HEAD method cannot have body.");
  }

  clone() {
    return new Request(this, { body: this._branch() });
  }
}

class Response extends Message {
  constructor(content, { status = 200, statusText = "", headers } = {}) {
    super(content, headers);
    if (!(status >= 200 && status <= 599))
      throw new RangeError('init["status"] must be in the range of 200 to 599, inclusive.');
    Object.assign(this, { status, statusText, type: "default", url: "", redirected: false });
  }

  get ok() {
    return this.status >= 200 && this.status < 300;
  }

  clone() {
    const { status, statusText, type, url, redirected, headers } = this;
    return Object.assign(new Response(this._branch(), { headers }), { status, statusText, type, url, redirected });
  }

  static json(value, init) {
    return new Response(new Blob([JSON.stringify(value)], { type: "application/json" }), init);
  }

  static redirect(url, status = 302) {
    return new Response(null, { status, headers: { location: new URL(url).href } });
  }

  static error() {
    return Object.assign(new Response(), { status: 0, type: "error" });
  }
}

expose(Request, "method url headers redirect signal");
expose(Response, "status statusText headers body bodyUsed ok redirected type url");

function fromDataUrl(url) {
  const [, type, base64, data] = /^data:([^,]*?)(;base64)?,([^#]*)/is.exec(url);
  const text = require("querystring").unescape(data);
  const response = new Response(Buffer.from(text, base64 ? "base64" : "utf8"), {
    statusText: "OK",
    headers: { "content-type": type || "text/plain;charset=US-ASCII" },
  });
  return Object.assign(response, { type: "basic", url });
}

function bodyOf(exchange, encoding, signal) {
  const pull = async (controller) => {
    const chunk = await exchange
      .read()
      .catch((cause) => Promise.reject(signal.aborted ? cause : new TypeError("terminated", { cause })));
    if (chunk === undefined) controller.close();
    else controller.enqueue(chunk);
  };
  const body = new ReadableStream({ pull, cancel: (reason) => exchange.abort(reason) }, { highWaterMark: 0 });
  const format = encoding === "br" ? "brotli" : /^(gzip|deflate)$/.exec(encoding)?.[0];
  return format ? body.pipeThrough(new DecompressionStream(format)) : body;
}

async function fetch(input, init) {
  const request = new Request(input, init ?? undefined);
  const { method, headers, signal } = request;
  const url = request.url.replace(/#.*/s, "");
  signal.throwIfAborted();
  if (url.startsWith("data:")) return fromDataUrl(url);
  const defaults = { accept: "*/*", "user-agent": "node", "accept-encoding": "gzip, deflate" };
  for (const name in defaults) if (!headers.has(name)) headers.set(name, defaults[name]);

  const exchange = new Exchange();
  signal.addEventListener("abort", () => exchange.abort(signal.reason), { once: true });
  const body = request.body === null && !/^(POST|PUT)$/.test(method) ? undefined : (await request.blob())[kBytes];
  let reply;
  try {
    reply = await exchange.send({
      method,
      url,
      headers: [...headers],
      body,
      redirects: request.redirect === "follow" ? MAX_REDIRECTS : 0,
    });
    if (request.redirect === "error" && [301, 302, 303, 307, 308].includes(reply.status))
      throw new Error("unexpected redirect");
  } catch (cause) {
    if (signal.aborted) throw signal.reason;
    // Scripts often print only the message, and a refusal should not look like a server that is down.
    throw new TypeError(cause.code === "ERR_ACCESS_DENIED" ? `fetch failed: ${cause.message}` : "fetch failed", {
      cause,
    });
  }
  const response = new Response(null, { statusText: reply.reason, headers: reply.headers });
  if (method !== "HEAD" && !NO_BODY.includes(reply.status))
    response.body = bodyOf(exchange, response.headers.get("content-encoding"), signal);
  return Object.assign(response, {
    status: reply.status,
    type: "basic",
    url: reply.url,
    redirected: reply.url !== url,
  });
}

module.exports = { Request, Response, fetch };
