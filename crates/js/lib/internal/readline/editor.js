// Line editing. The sandbox has no terminal, but prompt libraries ask for this mode over any stream.

const cursor = require("internal/readline/cursor");

const WORD_BEFORE = /(?:[^\w\s]+|\w+)?\s*$/;
const WORD_AFTER = /^(?:\s+|[^\w\s]+|\w+)\s*/;

/** What each key does, as the name of a method and its argument. */
const BINDINGS = {
  left: ["move", "previous"],
  right: ["move", "next"],
  home: ["move", "start"],
  end: ["move", "end"],
  backspace: ["erase", "previous"],
  delete: ["erase", "next"],
  up: ["recall", 1],
  down: ["recall", -1],
  "ctrl a": ["move", "start"],
  "ctrl b": ["move", "previous"],
  "ctrl c": ["interrupt"],
  "ctrl d": ["eraseOrClose"],
  "ctrl e": ["move", "end"],
  "ctrl f": ["move", "next"],
  "ctrl h": ["erase", "previous"],
  "ctrl k": ["erase", "end"],
  "ctrl n": ["recall", -1],
  "ctrl p": ["recall", 1],
  "ctrl u": ["erase", "start"],
  "ctrl w": ["erase", "previousWord"],
  "ctrl left": ["move", "previousWord"],
  "ctrl right": ["move", "nextWord"],
  "ctrl backspace": ["erase", "previousWord"],
  "ctrl delete": ["erase", "nextWord"],
  "meta b": ["move", "previousWord"],
  "meta f": ["move", "nextWord"],
  "meta d": ["erase", "nextWord"],
  "meta backspace": ["erase", "previousWord"],
  "meta delete": ["erase", "nextWord"],
};

/** Each place in the line, from the text before the cursor and the text after it. */
const PLACES = {
  start: () => 0,
  end: (before, after) => before.length + after.length,
  previous: (before) => before.length - (/.$/su.exec(before.slice(-2))?.[0].length ?? 0),
  next: (before, after) => before.length + (/^./su.exec(after)?.[0].length ?? 0),
  previousWord: (before) => before.search(WORD_BEFORE),
  nextWord: (before, after) => before.length + (WORD_AFTER.exec(after)?.[0].length ?? 0),
};

class Editor {
  #reader;
  #state;
  /** How many rows the cursor is below the start of the prompt. */
  #rows = 0;
  #historyIndex = -1;
  #lastKey;

  /** @param {{ prompt: string, deliver: (line: string) => void }} state */
  constructor(reader, state) {
    this.#reader = reader;
    this.#state = state;
    reader.isCompletionEnabled = true;
  }

  press(text, key = {}) {
    const name = `${key?.ctrl ? "ctrl " : key?.meta ? "meta " : ""}${key?.name}`;
    const before = this.#lastKey;
    this.#lastKey = name;
    if (Object.hasOwn(BINDINGS, name)) return this[BINDINGS[name][0]](BINDINGS[name][1]);
    if (key?.ctrl || key?.meta || (name === "enter" && before === "return")) return undefined;
    if (name === "return" || name === "enter") return this.#accept();
    if (name === "tab" && this.#reader.completer && this.#reader.isCompletionEnabled)
      return this.#complete(before === "tab");
    for (const [index, part] of (typeof text === "string" ? text.split(/\r\n?|\n/) : []).entries()) {
      if (index > 0) this.#accept();
      if (part !== "") this.#insert(part);
    }
  }

  #control(sequence) {
    if (sequence !== "") this.#reader.output?.write(sequence);
  }

  #place(name) {
    const { line, cursor: at } = this.#reader;
    return PLACES[name](line.slice(0, at), line.slice(at));
  }

  #set(line, at) {
    Object.assign(this.#reader, { line, cursor: at });
    this.#reader._refreshLine();
  }

  #insert(text) {
    const reader = this.#reader;
    const { line, cursor: at } = reader;
    if (at < line.length) return this.#set(line.slice(0, at) + text + line.slice(at), at + text.length);
    Object.assign(reader, { line: line + text, cursor: at + text.length });
    return reader.getCursorPos().rows > this.#rows ? reader._refreshLine() : reader._writeToOutput(text);
  }

  #accept() {
    const reader = this.#reader;
    const { line, history } = reader;
    if (reader.historySize > 0 && line.trim() !== "") {
      if (reader.removeHistoryDuplicates && history.includes(line)) history.splice(history.indexOf(line), 1);
      if (history[0] !== line) history.unshift(line);
      history.length = Math.min(history.length, reader.historySize);
      reader.emit("history", history);
    }
    this.endLine();
    this.#state.deliver(line);
  }

  #complete(listsChoices) {
    const reader = this.#reader;
    const offer = (error, result) => {
      reader.resume();
      if (error) return reader._writeToOutput(`Tab completion error: ${require("util").inspect(error)}`);
      const choices = result[0].filter(Boolean).sort();
      if (choices.length === 0) return undefined;
      const differs = [...choices[0]].findIndex((character, i) => character !== [...choices.at(-1)][i]);
      const shared = differs < 0 ? choices[0] : [...choices[0]].slice(0, differs).join("");
      if (shared.length > result[1].length && shared.startsWith(result[1]))
        return this.#insert(shared.slice(result[1].length));
      if (listsChoices) reader._writeToOutput(`\r\n${result[0].filter(Boolean).join("\r\n")}\r\n\r\n`);
      return listsChoices && reader._refreshLine();
    };
    const typed = reader.line.slice(0, reader.cursor);
    reader.pause();
    if (reader.completer.length === 2) return reader.completer(typed, offer);
    let result;
    try {
      result = reader.completer(typed);
    } catch (error) {
      return offer(error);
    }
    return result instanceof Promise ? result.then((value) => offer(null, value), offer) : offer(null, result);
  }

  move(place) {
    const reader = this.#reader;
    const before = reader.getCursorPos();
    reader.cursor = this.#place(place);
    const after = reader.getCursorPos();
    if (before.rows === after.rows) this.#control(cursor.by(after.cols - before.cols, 0));
    else reader._refreshLine();
  }

  erase(place) {
    const { line, cursor: at } = this.#reader;
    const [from, to] = [at, this.#place(place)].sort((a, b) => a - b);
    if (from < to) this.#set(line.slice(0, from) + line.slice(to), from);
  }

  eraseOrClose() {
    if (this.#reader.line === "") this.#reader.close();
    else this.erase("next");
  }

  interrupt() {
    if (!this.#reader.emit("SIGINT")) this.#reader.close();
  }

  recall(step) {
    const { history } = this.#reader;
    this.#historyIndex = Math.min(Math.max(this.#historyIndex + step, -1), history.length);
    const line = history[this.#historyIndex] ?? "";
    this.#set(line, line.length);
  }

  endLine() {
    this.move("end");
    this.#reader._writeToOutput("\r\n");
    Object.assign(this.#reader, { line: "", cursor: 0 });
    this.#rows = 0;
    this.#historyIndex = -1;
  }

  redraw() {
    const reader = this.#reader;
    const whole = this.#state.prompt + reader.line;
    const [end, at] = [cursor.positionAfter(whole, reader), reader.getCursorPos()];
    for (const sequence of [cursor.by(0, -this.#rows), cursor.to(0), cursor.CLEAR_DOWN]) this.#control(sequence);
    reader._writeToOutput(whole);
    // At the edge, a terminal moves to the next row only when it has something to put there.
    if (end.cols === 0) reader._writeToOutput(" ");
    for (const sequence of [cursor.to(at.cols), cursor.by(0, at.rows - end.rows)]) this.#control(sequence);
    this.#rows = at.rows;
  }
}

module.exports = { Editor };
