const readline = require("readline");
const { invalidType } = require("internal/errors");
const { nextTick } = require("internal/loop");
const { validateBoolean, validateInteger } = require("internal/validate");
const cursor = require("internal/readline/cursor");

class Interface extends readline.Interface {}
require.define(Interface.prototype, {
  question: readline.Interface.prototype.question[Symbol.for("nodejs.util.promisify.custom")],
});

/** Gathers control sequences, and writes them together. */
class Readline {
  #stream;
  #autoCommit;
  #pending = "";

  constructor(stream, options) {
    if (!require("stream").isWritable(stream)) throw invalidType("stream", "Writable", stream);
    this.#stream = stream;
    this.#autoCommit = options?.autoCommit ?? false;
    validateBoolean(this.#autoCommit, "options.autoCommit");
  }

  #add(sequence) {
    if (!this.#autoCommit) this.#pending += sequence;
    else if (sequence !== "") nextTick(() => this.#stream.write(sequence));
    return this;
  }

  cursorTo(x, y) {
    validateInteger(x, "x");
    validateInteger(y ?? 0, "y");
    return this.#add(cursor.to(x, y));
  }

  moveCursor(x, y) {
    if (!x && !y) return this;
    validateInteger(x, "dx");
    validateInteger(y, "dy");
    return this.#add(cursor.by(x, y));
  }

  clearLine(direction) {
    validateInteger(direction, "dir", -1, 1);
    return this.#add(cursor.clearLine(direction));
  }

  clearScreenDown() {
    return this.#add(cursor.CLEAR_DOWN);
  }

  commit() {
    return new Promise((resolve) => {
      this.#stream.write(this.#pending, resolve);
      this.rollback();
    });
  }

  rollback() {
    this.#pending = "";
    return this;
  }
}

module.exports = { Interface, Readline, createInterface: (...args) => new Interface(...args) };
