const readline = require("readline");
const { AbortError } = require("internal/errors");

class Interface extends readline.Interface {
  question(query, { signal } = {}) {
    return new Promise((resolve, reject) => {
      if (signal?.aborted) throw new AbortError(signal);
      signal?.addEventListener("abort", () => reject(new AbortError(signal)), { once: true });
      super.question(query, resolve);
    });
  }
}

module.exports = { Interface, createInterface: (...args) => new Interface(...args) };
