// Web streams, with default readers and counting strategies.

const { coded, unavailable } = require("internal/errors");
const { expose } = require("internal/web/interface");

const invalidState = (what) => coded(TypeError, "ERR_INVALID_STATE", `Invalid state: ${what}`);

/** A promise whose rejection nobody has to look at. */
function quietPromise() {
  const deferred = Promise.withResolvers();
  deferred.promise.catch(() => {});
  return deferred;
}

class ReadableStream {
  #source;
  #controller;
  #queue = [];
  #reads = [];
  #closed = quietPromise();
  #closing = false;
  #failure;
  /** A start or a pull is running. */
  #busy = true;
  #wanted = false;
  locked = false;
  state = "readable";
  _disturbed = false;

  constructor(source = {}, { highWaterMark = 1, size = () => 1 } = {}) {
    this.#source = source;
    const stream = this;
    let queued = 0;
    this.#controller = {
      get desiredSize() {
        return highWaterMark - queued;
      },
      enqueue(value) {
        if (stream.#closing || stream.state !== "readable") throw invalidState("Controller is already closed");
        if (stream.#reads.length > 0) stream.#reads.shift().resolve({ value, done: false });
        else {
          queued += size(value);
          stream.#queue.push(() => {
            queued -= size(value);
            return value;
          });
        }
        stream.#pull();
      },
      close() {
        if (stream.#closing) throw invalidState("Controller is already closed");
        stream.#closing = true;
        if (stream.#queue.length === 0) stream.#finish();
      },
      error: (reason) => this.#fail(reason),
    };
    this.#after(source.start?.(this.#controller), true);
  }

  #after(work, pullAgain) {
    Promise.resolve(work).then(
      () => {
        this.#busy = false;
        if (pullAgain || this.#wanted) this.#pull();
      },
      (reason) => this.#fail(reason),
    );
  }

  #pull() {
    if (this.#closing || this.state !== "readable" || (this.#reads.length === 0 && this.#controller.desiredSize <= 0))
      return;
    this.#wanted = this.#busy;
    if (this.#busy) return;
    this.#busy = true;
    this.#after((async () => this.#source.pull?.(this.#controller))());
  }

  #finish() {
    if (this.state !== "readable") return;
    this.state = "closed";
    for (const read of this.#reads.splice(0)) read.resolve({ value: undefined, done: true });
    this.#closed.resolve();
  }

  #fail(reason) {
    if (this.state !== "readable") return;
    this.state = "errored";
    this.#failure = reason;
    this.#queue = [];
    for (const read of [...this.#reads.splice(0), this.#closed]) read.reject(reason);
  }

  #read() {
    this._disturbed = true;
    if (this.state === "errored") return Promise.reject(this.#failure);
    if (this.state === "closed") return Promise.resolve({ value: undefined, done: true });
    const read = Promise.withResolvers();
    if (this.#queue.length === 0) this.#reads.push(read);
    else read.resolve({ value: this.#queue.shift()(), done: false });
    if (this.#closing && this.#queue.length === 0) this.#finish();
    else this.#pull();
    return read.promise;
  }

  async cancel(reason) {
    this._disturbed = true;
    if (this.state !== "readable") return;
    this.#queue = [];
    this.#finish();
    await this.#source.cancel?.(reason);
  }

  getReader(options) {
    if (options?.mode === "byob") throw unavailable("A reader that brings its own buffer");
    if (this.locked) throw invalidState("ReadableStream is locked");
    this.locked = true;
    return {
      closed: this.#closed.promise,
      read: () => this.#read(),
      cancel: (reason) => this.cancel(reason),
      releaseLock: () => {
        this.locked = false;
      },
    };
  }

  async *values({ preventCancel = false } = {}) {
    const reader = this.getReader();
    try {
      for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
    } finally {
      if (!preventCancel) await reader.cancel();
      reader.releaseLock();
    }
  }

  [Symbol.asyncIterator](options) {
    return this.values(options);
  }

  async pipeTo(destination, { preventClose, preventAbort, preventCancel, signal } = {}) {
    const writer = destination.getWriter();
    try {
      for await (const chunk of this.values({ preventCancel })) {
        signal?.throwIfAborted();
        await writer.write(chunk);
      }
      if (!preventClose) await writer.close();
    } catch (reason) {
      if (!preventAbort) await writer.abort(reason);
      throw reason;
    } finally {
      writer.releaseLock();
    }
  }

  pipeThrough({ readable, writable }, options) {
    this.pipeTo(writable, options).catch(() => {});
    return readable;
  }

  tee() {
    const reader = this.getReader();
    const controllers = new Set();
    const pull = () =>
      reader.read().then(
        ({ value, done }) => {
          for (const controller of controllers) {
            if (done) controller.close();
            else controller.enqueue(value);
          }
          if (done) controllers.clear();
        },
        (reason) => {
          for (const controller of controllers) controller.error(reason);
        },
      );
    return [0, 1].map(() => {
      let own;
      const start = (controller) => {
        own = controller;
        controllers.add(own);
      };
      const cancel = (reason) => controllers.delete(own) && controllers.size === 0 && reader.cancel(reason);
      return new ReadableStream({ start, pull, cancel }, { highWaterMark: 0 });
    });
  }

  static from(iterable) {
    const iterator = (iterable[Symbol.asyncIterator] ?? iterable[Symbol.iterator]).call(iterable);
    const pull = async (controller) => {
      const { value, done } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(await value);
    };
    return new ReadableStream({ pull, cancel: (reason) => iterator.return?.(reason) }, { highWaterMark: 0 });
  }
}

class WritableStream {
  #sink;
  #controller = { error: (reason) => this.#fail(reason) };
  #closed = quietPromise();
  #failure;
  #room;
  /** Settles when all that has been asked so far is done. */
  #last;
  locked = false;
  state = "writable";

  constructor(sink = {}, { highWaterMark = 1 } = {}) {
    this.#sink = sink;
    this.#room = highWaterMark;
    this.#last = Promise.resolve(sink.start?.(this.#controller)).catch(this.#controller.error);
  }

  #fail(reason) {
    this.#failure ??= { reason };
    this.state = "errored";
    this.#closed.reject(reason);
  }

  #enqueue(work) {
    this.#room--;
    const result = this.#last.then(async () => {
      if (this.#failure) throw this.#failure.reason;
      if (this.state === "closed") throw invalidState("WritableStream is closed");
      await work();
      this.#room++;
    });
    this.#last = result.catch((reason) => this.state === "closed" || this.#fail(reason));
    return result;
  }

  close() {
    return this.#enqueue(async () => {
      await this.#sink.close?.();
      this.state = "closed";
      this.#closed.resolve();
    });
  }

  async abort(reason) {
    if (this.state !== "writable") return;
    this.#fail(reason);
    await this.#sink.abort?.(reason);
  }

  getWriter() {
    if (this.locked) throw invalidState("WritableStream is locked");
    this.locked = true;
    const stream = this;
    return {
      closed: this.#closed.promise,
      get ready() {
        return stream.#room > 0 ? Promise.resolve() : stream.#last.then(() => {});
      },
      get desiredSize() {
        return stream.#room;
      },
      write: (chunk) => this.#enqueue(() => this.#sink.write?.(chunk, this.#controller)),
      close: () => this.close(),
      abort: (reason) => this.abort(reason),
      releaseLock: () => {
        this.locked = false;
      },
    };
  }
}

class TransformStream {
  constructor(transformer = {}, writableStrategy = undefined, readableStrategy = { highWaterMark: 0 }) {
    let output;
    let input;
    /** Resolved when the reader wants more. */
    let demand = Promise.withResolvers();
    const stop = (reason) => {
      input.error(reason);
      demand.resolve();
    };
    const controller = {
      enqueue(chunk) {
        demand = Promise.withResolvers();
        output.enqueue(chunk);
      },
      error(reason) {
        output.error(reason);
        stop(reason);
      },
      terminate() {
        output.close();
        stop(invalidState("TransformStream has been terminated"));
      },
    };
    const guarded = (work) => async (chunk) => {
      try {
        await work(chunk);
      } catch (reason) {
        controller.error(reason);
        throw reason;
      }
    };
    const start = (own) => {
      output = own;
    };
    this.readable = new ReadableStream({ start, pull: () => demand.resolve(), cancel: stop }, readableStrategy);
    const sink = {
      start(own) {
        input = own;
        return transformer.start?.(controller);
      },
      write: guarded(async (chunk) => {
        await demand.promise;
        await (transformer.transform ? transformer.transform(chunk, controller) : controller.enqueue(chunk));
      }),
      close: guarded(async () => {
        await transformer.flush?.(controller);
        output.close();
      }),
      abort: controller.error,
    };
    this.writable = new WritableStream(sink, writableStrategy);
  }
}

/** A transformer from a function that gives the outputs for a chunk, or for the end when given nothing. */
function converter(convert) {
  const pass = (chunk, controller) => {
    for (const piece of convert(chunk)) if (piece.length > 0) controller.enqueue(piece);
  };
  return { transform: pass, flush: (controller) => pass(undefined, controller) };
}

class TextEncoderStream extends TransformStream {
  constructor() {
    super(converter((chunk = "") => [new TextEncoder().encode(chunk)]));
  }
}

class TextDecoderStream extends TransformStream {
  constructor(label, options) {
    const decoder = new TextDecoder(label, options);
    super(converter((chunk) => [decoder.decode(chunk, { stream: chunk !== undefined })]));
  }
}

function codec(name, compresses) {
  const format = { gzip: "gzip", deflate: "zlib", "deflate-raw": "raw" }[name];
  if (format === undefined) throw require("internal/errors").invalidValue("format", name);
  const zlib = require("zlib");
  const state = new zlib._Codec(format, compresses);
  return converter((chunk) =>
    state.process(Buffer._coerce(chunk ?? ""), chunk === undefined ? zlib.Z_FINISH : zlib.Z_NO_FLUSH),
  );
}

class CompressionStream extends TransformStream {
  constructor(format) {
    super(codec(format, true));
  }
}

class DecompressionStream extends TransformStream {
  constructor(format) {
    super(codec(format, false));
  }
}

expose(ReadableStream, "locked state");
expose(WritableStream, "locked state");

module.exports = {
  CompressionStream,
  DecompressionStream,
  ReadableStream,
  TextDecoderStream,
  TextEncoderStream,
  TransformStream,
  WritableStream,
};
