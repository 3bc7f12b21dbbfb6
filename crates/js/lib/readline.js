const EventEmitter = require("events");
const { StringDecoder } = require("string_decoder");
const errors = require("internal/errors");
const inherit = require("internal/inherit");
const loop = require("internal/loop");
const check = require("internal/validate");
const cursor = require("internal/readline/cursor");

const kState = Symbol("state");
const LINE_END = /\r\n|[\n\r\u2028\u2029]/;

function checkOptions({ completer, history, historySize, tabSize, escapeCodeTimeout, signal }) {
  if (completer !== undefined && typeof completer !== "function") throw errors.invalidValue("completer", completer);
  if (history !== undefined) check.validateArray(history, "history");
  if (historySize !== undefined) check.validateNumber(historySize, "historySize", 0);
  if (tabSize !== undefined) check.validateUint32(tabSize, "tabSize", 1);
  if (escapeCodeTimeout !== undefined && !Number.isFinite(escapeCodeTimeout))
    throw errors.invalidValue("input.escapeCodeTimeout", escapeCodeTimeout);
  check.validateAbortSignal(signal || undefined, "options.signal");
}

// Not a class: packages inherit from it with `call`.
function Interface(...args) {
  if (!(this instanceof Interface)) return new Interface(...args);
  EventEmitter.call(this);
  const options = args[0]?.input ? args[0] : { input: args[0], output: args[1], completer: args[2], terminal: args[3] };
  checkOptions(options);
  const {
    input,
    output,
    completer,
    prompt = "> ",
    signal,
    history = [],
    historySize = 30,
    tabSize = 8,
    escapeCodeTimeout = 500,
  } = options;
  Object.assign(this, {
    input,
    output,
    completer,
    history,
    historySize,
    tabSize,
    escapeCodeTimeout,
    line: "",
    cursor: 0,
  });
  this.terminal = Boolean(options.terminal ?? output?.isTTY);
  this.crlfDelay = Math.max(100, options.crlfDelay || 0);
  this.removeHistoryDuplicates = Boolean(options.removeHistoryDuplicates);
  const state = { prompt, partial: "", decoder: new StringDecoder("utf8"), deliver: (line) => deliver(this, line) };
  require.define(this, { [kState]: state });
  const listeners = { error: (error) => this.emit("error", error), end: () => end(this) };
  if (this.terminal) {
    state.editor = new (require("internal/readline/editor").Editor)(this, state);
    listeners.keypress = (text, key) => state.editor.press(text, key);
    module.exports.emitKeypressEvents(input, this);
    input.setRawMode?.(true);
  } else listeners.data = (chunk) => receive(this, chunk);
  for (const type in listeners) input.on(type, listeners[type]);
  this.once("close", () => Object.keys(listeners).map((type) => input.removeListener(type, listeners[type])));
  if (signal) this.once("close", EventEmitter.addAbortListener(signal, () => this.close())[Symbol.dispose]);
  input.resume();
}

/** Ends the question that is open, if any, and gives its callback. */
function takeQuestion(state) {
  const { question } = state;
  if (question) Object.assign(state, { question: undefined, prompt: question.promptBefore });
  question?.stopListening?.();
  return question?.answer;
}

function deliver(reader, line) {
  const answer = takeQuestion(reader[kState]);
  if (answer) answer(line);
  else reader.emit("line", line);
}

function receive(reader, chunk) {
  const state = reader[kState];
  let text = state.decoder.write(chunk);
  if (text === "") return;
  if (text.startsWith("\n") && Date.now() - state.returnAt <= reader.crlfDelay) text = text.slice(1);
  state.returnAt = text.endsWith("\r") ? Date.now() : undefined;
  const lines = text.split(/[\r\u2028\u2029]/.test(text) ? LINE_END : "\n");
  lines[0] = state.partial + lines[0];
  state.partial = lines.pop();
  for (const line of lines) deliver(reader, line);
}

function end(reader) {
  const rest = reader.terminal ? reader.line : reader[kState].partial;
  if (rest !== "") reader.emit("line", rest);
  reader.close();
}

function ask(reader, query, signal, answer) {
  const state = reader[kState];
  if (reader.closed) throw errors.coded(Error, "ERR_USE_AFTER_CLOSE", "readline was closed");
  if (!state.question) {
    const abandon = () => takeQuestion(state) && state.editor?.endLine();
    const stopListening = signal && EventEmitter.addAbortListener(signal, abandon)[Symbol.dispose];
    state.question = { answer, promptBefore: state.prompt, stopListening };
    reader.setPrompt(query);
  }
  reader.prompt();
}

inherit(Interface, EventEmitter, {
  get columns() {
    return this.output?.columns || Infinity;
  },
  question(query, ...rest) {
    const [options, answer] = typeof rest[0] === "function" ? [undefined, rest[0]] : rest;
    check.validateAbortSignal(options?.signal, "options.signal");
    if (!options?.signal?.aborted && typeof answer === "function") ask(this, query, options?.signal, answer);
  },
  setPrompt(prompt) {
    this[kState].prompt = prompt;
  },
  getPrompt() {
    return this[kState].prompt;
  },
  prompt(keepCursor) {
    if (this.paused) this.resume();
    if (!this.terminal) return this._writeToOutput(this[kState].prompt);
    if (!keepCursor) this.cursor = 0;
    return this._refreshLine();
  },
  write(data, key) {
    if (this.paused) this.resume();
    if (this.terminal) this[kState].editor.press(data, key);
    else if (data !== undefined) receive(this, data);
  },
  getCursorPos() {
    return cursor.positionAfter(this[kState].prompt + this.line.slice(0, this.cursor), this);
  },
  clearLine() {
    this[kState].editor?.endLine();
  },
  pause() {
    if (this.paused) return this;
    this.input.pause();
    this.paused = true;
    this.emit("pause");
    return this;
  },
  resume() {
    if (!this.paused) return this;
    this.input.resume();
    this.paused = false;
    this.emit("resume");
    return this;
  },
  close() {
    if (this.closed) return;
    this.pause();
    if (this.terminal) this.input.setRawMode?.(false);
    this.closed = true;
    this.emit("close");
  },
  // Prompt libraries replace these two, to hide or redraw what is typed.
  _writeToOutput(text) {
    errors.validateString(text, "stringToWrite");
    this.output?.write(text);
  },
  _refreshLine() {
    this[kState].editor?.redraw();
  },
  [Symbol.asyncIterator]() {
    this[kState].lines ??= EventEmitter.on(this, "line", { close: ["close"], highWaterMark: 1024, unwrap: true });
    return this[kState].lines;
  },
});

Interface.prototype.question[Symbol.for("nodejs.util.promisify.custom")] = function question(query, options) {
  return new Promise((resolve, reject) => {
    const signal = options?.signal;
    check.validateAbortSignal(signal, "options.signal");
    if (signal?.aborted) throw new errors.AbortError(signal);
    const listening = signal && EventEmitter.addAbortListener(signal, () => reject(new errors.AbortError(signal)));
    ask(this, query, signal, (answer) => {
      listening?.[Symbol.dispose]();
      resolve(answer);
    });
  });
};

/** Writes a control sequence, if there is one and a stream to take it. */
function send(stream, sequence, callback) {
  if (callback !== undefined) errors.validateFunction(callback, "callback");
  if (sequence !== "" && stream !== undefined && stream !== null) return stream.write(sequence, callback);
  if (callback) loop.nextTick(callback, null);
  return true;
}

function cursorTo(stream, x, ...rest) {
  const [y, callback] = typeof rest[0] === "function" ? [undefined, rest[0]] : rest;
  if (Number.isNaN(x) || Number.isNaN(y)) throw errors.invalidValue(Number.isNaN(x) ? "x" : "y", Number.NaN);
  if (stream && typeof x !== "number" && typeof y === "number") {
    throw errors.coded(TypeError, "ERR_INVALID_CURSOR_POS", "Cannot set cursor row without setting its column");
  }
  return send(stream, typeof x === "number" ? cursor.to(x, y) : "", callback);
}

module.exports = {
  Interface,
  createInterface: (...args) => new Interface(...args),
  clearLine: (stream, direction, callback) => send(stream, cursor.clearLine(direction), callback),
  clearScreenDown: (stream, callback) => send(stream, cursor.CLEAR_DOWN, callback),
  cursorTo,
  moveCursor: (stream, x, y, callback) => send(stream, cursor.by(x, y), callback),
  emitKeypressEvents: (stream, reader) => require("internal/readline/keys").emitKeypressEvents(stream, reader),
};
require.lazy(module.exports, "promises", () => require("readline/promises"));
