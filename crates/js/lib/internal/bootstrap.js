// Runs when the runtime is built, and the memory is then saved: nothing here may depend on a command or call the host.

/** @type {Map<string, { exports: unknown }>} */
const loaded = new Map();

/** Loads a file of this library by its path without the extension. */
function load(name) {
  let entry = loaded.get(name);
  if (entry === undefined) {
    entry = { exports: {} };
    loaded.set(name, entry);
    try {
      native.library(name)(load, entry, native);
    } catch (error) {
      // A stack overflow can strike here; the next use must start again.
      loaded.delete(name);
      throw error;
    }
  }
  return entry.exports;
}

/** The exports of a file that is already loaded, or undefined. */
load.ifLoaded = (name) => loaded.get(name)?.exports;

/** Defines a property whose value is made when it is first read. */
load.lazy = (target, key, make, enumerable = true) => {
  const set = (value) => {
    Reflect.defineProperty(target, key, { value, writable: true, configurable: true, enumerable });
    return value;
  };
  Object.defineProperty(target, key, { get: () => set(make()), set, configurable: true, enumerable });
};

/** Defines methods as the language's own are: not enumerable. */
load.define = (target, members) => {
  for (const key of Reflect.ownKeys(members)) {
    Object.defineProperty(target, key, { value: members[key], writable: true, configurable: true, enumerable: false });
  }
};

load("internal/bindings");

const GLOBALS = {
  timers: ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "setImmediate", "clearImmediate"],
  buffer: ["Buffer"],
  perf_hooks: ["performance", "PerformanceObserver"],
  "internal/clone": ["structuredClone"],
  "internal/date": ["Date"],
  "internal/intl/index": ["Intl"],
  "internal/web/blob": ["Blob", "File"],
  "internal/web/crypto": ["crypto", "CryptoKey"],
  "internal/web/encoding": ["TextEncoder", "TextDecoder"],
  "internal/web/events": ["Event", "CustomEvent", "EventTarget", "AbortController", "AbortSignal"],
  "internal/web/fetch": ["fetch", "Request", "Response"],
  "internal/web/form_data": ["FormData"],
  "internal/web/headers": ["Headers"],
  "internal/web/url": ["URL", "URLSearchParams"],
  "stream/web": [
    "ByteLengthQueuingStrategy",
    "CountQueuingStrategy",
    "ReadableByteStreamController",
    "ReadableStreamBYOBReader",
    "ReadableStreamBYOBRequest",
    "ReadableStreamDefaultController",
    "ReadableStreamDefaultReader",
    "TransformStreamDefaultController",
    "WritableStreamDefaultController",
    "WritableStreamDefaultWriter",
    "ReadableStream",
    "WritableStream",
    "TransformStream",
    "TextEncoderStream",
    "TextDecoderStream",
    "CompressionStream",
    "DecompressionStream",
  ],
};

/** The engine's own versions of what is replaced below. */
load.intrinsics = {
  Date,
  captureStackTrace: Error.captureStackTrace,
  parseJson: JSON.parse,
  stringifyJson: JSON.stringify,
};

for (const file in GLOBALS) {
  for (const name of GLOBALS[file]) load.lazy(globalThis, name, () => load(file)[name], false);
}
load.lazy(globalThis, "process", () => load("process"), false);
globalThis.global = globalThis;

const intl = () => load("internal/intl/index");
for (const { prototype } of [Number, BigInt]) {
  load.define(prototype, {
    toLocaleString(locales, options) {
      return intl().formatNumber(prototype.valueOf.call(this), locales, options);
    },
  });
}
load.define(String.prototype, {
  localeCompare(that, locales, options) {
    return intl().compareStrings(String(this), String(that), locales, options);
  },
});
const { sort } = Array.prototype;
load.define(Array.prototype, {
  sort(compare) {
    const isShort = Array.isArray(this) && this.length > 1 && this.length < 64 && !this.includes(undefined);
    return isShort && typeof compare === "function"
      ? load("internal/sort").sortShort(this, compare)
      : sort.call(this, compare);
  },
  toSorted(compare) {
    return Array.from(this).sort(compare);
  },
  toLocaleString(locales, options) {
    return Array.from(this, (item) => item?.toLocaleString(locales, options) ?? "").join(",");
  },
});

const { parseJson, stringifyJson } = load.intrinsics;
load.define(JSON, {
  parse(text, reviver) {
    try {
      return parseJson(text, reviver);
    } catch (error) {
      throw load("internal/json_errors").explainParse(error, text);
    }
  },
  stringify(value, replacer, space) {
    try {
      return stringifyJson(value, replacer, space);
    } catch (error) {
      throw load("internal/json_errors").explainStringify(error, value);
    }
  },
});

const { any } = Promise;
load.define(Promise, {
  any(promises) {
    return any.call(this, promises).catch((error) => {
      throw error instanceof AggregateError ? new AggregateError(error.errors, "All promises were rejected") : error;
    });
  },
});

// The engine keeps the hook that it was given; scripts see, and may set, a plain property.
Error.prepareStackTrace = (error, sites) => load("internal/stack").prepare(error, sites);
load.define(Error, {
  prepareStackTrace: undefined,
  captureStackTrace(target, above) {
    load("internal/stack").capture(target, above ?? Error.captureStackTrace);
  },
});
// No hook can run when the stack has just overflowed, which leaves that error without a trace.
const stack = Object.getOwnPropertyDescriptor(Error.prototype, "stack");
Object.defineProperty(Error.prototype, "stack", {
  get() {
    const trace = stack.get.call(this);
    return trace === null || trace === "" ? `${this.name}: ${this.message}\n    at <anonymous>` : trace;
  },
});

load.define(globalThis, { console: load("console") });
native.main = load("internal/main");
// A command pays only for the pages that it touches, so what most programs need is loaded here. The rest loads on use.
for (const name of ["module", "fs", "buffer", "events", "internal/esm", "internal/format", "internal/stack"]) load(name);
