// What npm prints, and the error that ends it.

const LEVELS = ["silent", "error", "warn", "notice"];

class NpmError extends Error {
  /** @param {string | undefined} code @param {string} message @param {number} status */
  constructor(code, message, status = 1) {
    super(message);
    this.code = code;
    this.status = status;
  }
}

const output = {
  NpmError,
  level: "notice",
  /** What a command was asked for: printed at every level. */
  print: (text = "") => native.write(1, `${text}\n`),
  json: (value) => output.print(JSON.stringify(value, null, 2)),
  /** Banners and summaries, which `--silent` drops. */
  say: (text) => output.level === "silent" || output.print(text),
  /** @param {"error" | "warn" | "notice"} level @param {string} text */
  log(level, text) {
    if (LEVELS.includes(output.level) && LEVELS.indexOf(output.level) < LEVELS.indexOf(level)) return;
    for (const line of text.split("\n")) native.write(2, `${`npm ${level} ${line}`.trimEnd()}\n`);
  },
  usage: (text) => new NpmError("EUSAGE", `\nUsage: npm ${text}`),
};

module.exports = output;
