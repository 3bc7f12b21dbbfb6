// The `require` of the library's own files.

/** Defines a property whose value is made when it is first read. */
const lazy = (target, key, make, enumerable = true) => {
  const settle = (owner, value) => {
    Reflect.defineProperty(owner, key, { value, writable: true, configurable: true, enumerable });
    return value;
  };
  let made;
  // An heir or a copy of `target` has these two as well. It reads the same value, and writes one of its own.
  function get() {
    made ??= { value: make() };
    return Object.getOwnPropertyDescriptor(target, key)?.get === get ? settle(target, made.value) : made.value;
  }
  function set(value) {
    settle(this ?? target, value);
  }
  Object.defineProperty(target, key, { get, set, configurable: true, enumerable });
};

/** Defines methods as the language's own are: not enumerable. */
const define = (target, members) => {
  for (const key of Reflect.ownKeys(members)) {
    Object.defineProperty(target, key, { value: members[key], writable: true, configurable: true, enumerable: false });
  }
};

/**
 * @param {object} [global] that of the `vm` context in which the files run
 * @param {(name: string) => Function | undefined} [ownerOf] another loader, for a file that is shared with it
 */
function createLoader(global, ownerOf) {
  /** @type {Map<string, { exports: unknown }>} */
  const loaded = new Map();

  /** Loads a file by its path without the extension. */
  function load(name) {
    let entry = loaded.get(name);
    if (entry !== undefined) return entry.exports;
    const owner = ownerOf?.(name);
    if (owner !== undefined) return owner(name);
    entry = { exports: {} };
    loaded.set(name, entry);
    try {
      native.library(name, global)(load, entry, native);
    } catch (error) {
      // A stack overflow can strike here; the next use must start again.
      loaded.delete(name);
      throw error;
    }
    return entry.exports;
  }

  /** `ifLoaded` gives the exports of a file that is already loaded, or undefined. */
  return Object.assign(load, { define, lazy, ifLoaded: (name) => loaded.get(name)?.exports });
}

module.exports = { createLoader };
