// What the classes of web standards have in common.

/** Gives a class its tag, and makes `util.inspect` show the named getters, or what `contents` returns. */
function expose(Class, contents) {
  require.define(Class.prototype, {
    [Symbol.toStringTag]: Class.name,
    [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
      if (depth !== null && depth < 0) return `[${Class.name}]`;
      const shown =
        typeof contents === "function"
          ? contents(this)
          : Object.fromEntries(contents.split(" ").map((name) => [name, this[name]]));
      // A class of the same name makes the line break where it would for a plain instance.
      const { [this.constructor.name]: Named } = { [this.constructor.name]: class {} };
      return inspect(Object.assign(new Named(), shown), options);
    },
  });
}

/** Adds `keys`, `values`, `forEach` and iteration to a class that has `entries`. */
function iterable({ prototype }) {
  require.define(prototype, {
    [Symbol.iterator]: prototype.entries,
    keys() {
      return Array.from(this.entries(), ([key]) => key).values();
    },
    values() {
      return Array.from(this.entries(), ([, value]) => value).values();
    },
    forEach(callback, self) {
      for (const [key, value] of this.entries()) callback.call(self, value, key, this);
    },
  });
}

/** The pairs with the first of `name` replaced and the rest of that name dropped, or with a new one at the end. */
function withPair(pairs, name, value) {
  const first = pairs.findIndex(([key]) => key === name);
  return first < 0
    ? [...pairs, [name, value]]
    : pairs.with(first, [name, value]).filter(([key], i) => key !== name || i === first);
}

module.exports = { expose, iterable, withPair };
