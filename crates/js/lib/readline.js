// Input is never a terminal here, so there is no line editing: this splits lines and asks questions.

const EventEmitter = require("events");
const { StringDecoder } = require("string_decoder");
const { coded } = require("internal/errors");

class Interface extends EventEmitter {
  #prompt;
  #answer;
  #partial = "";
  #afterReturn = false;
  #decoder = new StringDecoder("utf8");
  #stop;
  #lines;

  constructor(first, second) {
    super();
    const { input, output, prompt = "> ", signal } = first?.input ? first : { input: first, output: second };
    Object.assign(this, { input, output, terminal: false, line: "", history: [], paused: false, closed: false });
    this.#prompt = prompt;
    this.#stop = EventEmitter._subscribe([
      [input, "data", (chunk) => this.#receive(chunk)],
      [input, "end", () => this.#end()],
      [input, "error", (error) => this.emit("error", error)],
      [signal, "abort", () => this.close()],
    ]);
    input.resume();
  }

  #receive(chunk) {
    let text = this.#decoder.write(chunk);
    if (this.#afterReturn && text.startsWith("\n")) text = text.slice(1);
    this.#afterReturn = text.endsWith("\r");
    const lines = text.split(text.includes("\r") ? /\r\n?|\n/ : "\n");
    lines[0] = this.#partial + lines[0];
    this.#partial = lines.pop();
    for (const line of lines) {
      const answer = this.#answer;
      this.#answer = undefined;
      if (answer) answer(line);
      else this.emit("line", line);
    }
  }

  #end() {
    if (this.#partial !== "") this.emit("line", this.#partial);
    this.close();
  }

  question(query, ...args) {
    if (this.closed) throw coded(Error, "ERR_USE_AFTER_CLOSE", "readline was closed");
    this.#answer ??= args.at(-1);
    this.resume();
    this.output?.write(query);
  }

  setPrompt(prompt) {
    this.#prompt = prompt;
  }

  getPrompt() {
    return this.#prompt;
  }

  prompt() {
    this.resume();
    this.output?.write(this.#prompt);
  }

  write(data) {
    this.resume();
    if (data) this.#receive(data);
  }

  pause() {
    if (this.paused) return this;
    this.paused = true;
    this.input.pause();
    this.emit("pause");
    return this;
  }

  resume() {
    if (!this.paused) return this;
    this.paused = false;
    this.input.resume();
    this.emit("resume");
    return this;
  }

  close() {
    if (this.closed) return;
    this.pause();
    this.closed = true;
    this.#stop();
    this.emit("close");
  }

  [Symbol.asyncIterator]() {
    this.#lines ??= EventEmitter.on(this, "line", { close: ["close"], highWaterMark: 1024, unwrap: true });
    return this.#lines;
  }
}

/** Makes a function that writes a terminal control sequence. */
const control =
  (sequence) =>
  (stream, ...args) => {
    const callback = typeof args.at(-1) === "function" ? args.pop() : undefined;
    return stream?.write(sequence(...args), callback) ?? true;
  };
const step = (by, forward, back) => (by ? `\x1b[${Math.abs(by)}${by > 0 ? forward : back}` : "");

module.exports = {
  Interface,
  createInterface: (...args) => new Interface(...args),
  clearLine: control((direction) => `\x1b[${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`),
  clearScreenDown: control(() => "\x1b[0J"),
  cursorTo: control((x, y) => (y === undefined ? `\x1b[${x + 1}G` : `\x1b[${y + 1};${x + 1}H`)),
  moveCursor: control((x, y) => step(x, "C", "D") + step(y, "B", "A")),
};
require("internal/errors").addUnavailable(module.exports, "readline", "emitKeypressEvents");
require.lazy(module.exports, "promises", () => require("readline/promises"));
