// Loads the picture decoder with a ceiling on its memory, which its package has no option for.
import type * as Photon from "@silvia-odwyer/photon-node";

const PAGE_BYTES = 2 ** 16;
const MEMORY_SECTION = 5;

/** LEB128, always in three bytes. */
const encoded = (pages: number): number[] => [(pages & 127) | 128, ((pages >> 7) & 127) | 128, pages >> 14];

/** The same WebAssembly module, whose one memory cannot grow past `maxBytes`. */
function withCeiling(module: Uint8Array, maxBytes: number): Uint8Array {
  let at = 8;
  const number = (): number => {
    const byte = module[at++] ?? 0;
    return byte < 128 ? byte : (byte & 127) + 128 * number();
  };
  while (at < module.length) {
    const [start, section, length] = [at, number(), number()];
    const end = at + length;
    // One memory, and flags that say that it has no maximum yet.
    if (section === MEMORY_SECTION && number() === 1 && number() === 0) {
      const limits = [1, 1, ...encoded(number()), ...encoded(Math.floor(maxBytes / PAGE_BYTES))];
      const replaced = Uint8Array.of(section, limits.length, ...limits);
      return Buffer.concat([module.subarray(0, start), replaced, module.subarray(end)]);
    }
    at = end;
  }
  throw new Error("the picture decoder declares its memory in an unknown way");
}

/** For a worker only, since it changes a global. A header may understate what decoding takes; this cannot be passed. */
export function loadDecoder(maxBytes: number): typeof Photon {
  const wasm = Reflect.get(globalThis, "WebAssembly");
  wasm.Module = new Proxy(wasm.Module, { construct: (Module, [bytes]) => new Module(withCeiling(bytes, maxBytes)) });
  return require("@silvia-odwyer/photon-node");
}
