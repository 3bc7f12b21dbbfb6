// Runs when the runtime is built, and the memory is then saved: nothing here may depend on a command or call the host.

const loader = { exports: {} };
native.library("internal/loader")(undefined, loader, native);
const load = loader.exports.createLoader();

load("internal/bindings");
load("internal/realm")(globalThis);
native.mainError = Error;

const GLOBALS = {
  timers: ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "setImmediate", "clearImmediate"],
  buffer: ["Buffer"],
  perf_hooks: ["performance", "PerformanceObserver"],
  "internal/clone": ["structuredClone"],
  "internal/web/blob": ["Blob", "File"],
  "internal/web/crypto": ["crypto", "CryptoKey"],
  "internal/web/encoding": ["TextEncoder", "TextDecoder"],
  "internal/web/events": ["Event", "CustomEvent", "EventTarget", "AbortController", "AbortSignal"],
  "internal/web/fetch": ["fetch", "Request", "Response"],
  "internal/web/form_data": ["FormData"],
  "internal/web/headers": ["Headers"],
  "internal/web/url": ["URL", "URLSearchParams"],
  "internal/worker/ports": ["BroadcastChannel", "MessageChannel", "MessageEvent", "MessagePort"],
  "internal/worker/shared": ["Atomics"],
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

for (const file in GLOBALS) {
  for (const name of GLOBALS[file]) load.lazy(globalThis, name, () => load(file)[name], false);
}
load.lazy(globalThis, "process", () => load("process"), false);
globalThis.global = globalThis;

load.define(globalThis, { console: load("console") });
native.main = load("internal/main");
// A command pays only for the pages that it touches, so what most programs need is loaded here. The rest loads on use.
const PRELOADED = `module fs buffer events stream timers util internal/esm internal/format internal/inspect internal/stack
  internal/stdio`;
const tooEarly = () => {
  throw new Error("a preloaded file reads native.launch, which belongs to a command");
};
Object.defineProperty(native, "launch", { get: tooEarly, configurable: true });
for (const name of PRELOADED.split(/\s+/)) load(name);
load.define(native, { launch: undefined });
