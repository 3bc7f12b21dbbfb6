// Makes the language's own objects behave as V8's do, in the main context and in each one of `vm`.

/** `builtins` holds them. In a context, the global names may be hidden by those of its sandbox. */
module.exports = (builtins) => {
  const { AggregateError, Array, Atomics, BigInt, Date, Error, JSON, Number, Promise, String } = builtins;

  /** The engine's own versions of what is replaced. */
  require.intrinsics = {
    Atomics,
    Date,
    captureStackTrace: Error.captureStackTrace,
    parseJson: JSON.parse,
    stringifyJson: JSON.stringify,
  };

  require.lazy(builtins, "Date", () => require("internal/date").Date, false);
  require.lazy(builtins, "Intl", () => require("internal/intl/index").Intl, false);

  const intl = () => require("internal/intl/index");
  for (const { prototype } of [Number, BigInt]) {
    require.define(prototype, {
      toLocaleString(locales, options) {
        return intl().formatNumber(prototype.valueOf.call(this), locales, options);
      },
    });
  }
  require.define(String.prototype, {
    localeCompare(that, locales, options) {
      return intl().compareStrings(String(this), String(that), locales, options);
    },
  });
  const { sort } = Array.prototype;
  require.define(Array.prototype, {
    sort(compare) {
      const isShort = Array.isArray(this) && this.length > 1 && this.length < 64 && !this.includes(undefined);
      return isShort && typeof compare === "function"
        ? require("internal/sort").sortShort(this, compare)
        : sort.call(this, compare);
    },
    toSorted(compare) {
      return Array.from(this).sort(compare);
    },
    toLocaleString(locales, options) {
      return Array.from(this, (item) => item?.toLocaleString(locales, options) ?? "").join(",");
    },
  });

  const { parseJson, stringifyJson } = require.intrinsics;
  require.define(JSON, {
    parse(text, reviver) {
      try {
        return parseJson(text, reviver);
      } catch (error) {
        throw require("internal/json_errors").explainParse(error, text);
      }
    },
    stringify(value, replacer, space) {
      try {
        return stringifyJson(value, replacer, space);
      } catch (error) {
        throw require("internal/json_errors").explainStringify(error, value);
      }
    },
  });

  const { any } = Promise;
  require.define(Promise, {
    any(promises) {
      return any.call(this, promises).catch((error) => {
        throw error instanceof AggregateError ? new AggregateError(error.errors, "All promises were rejected") : error;
      });
    },
  });

  // The engine keeps the hook that it was given; scripts see, and may set, a plain property.
  Error.prepareStackTrace = (error, sites) => require("internal/stack").prepare(error, sites);
  require.define(Error, {
    prepareStackTrace: undefined,
    captureStackTrace(target, above) {
      require("internal/stack").capture(target, above ?? Error.captureStackTrace);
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
};
