// `stream.duplexPair`: what is written to one side is read from the other.

const { Duplex } = require("stream");
const { nextTick } = require("internal/loop");

class DuplexSide extends Duplex {
  #other;
  /** Completes the other side's write, once this side wants more. */
  #release;

  static pair(options) {
    const [first, second] = [new DuplexSide(options), new DuplexSide(options)];
    first.#other = second;
    second.#other = first;
    return [first, second];
  }

  _read() {
    const release = this.#release;
    this.#release = undefined;
    release?.();
  }

  _write(chunk, _encoding, done) {
    if (chunk.length === 0) return nextTick(done);
    this.#other.push(chunk);
    this.#other.#release = done;
  }

  _final(done) {
    this.#other.on("end", done).push(null);
  }
}

module.exports = { duplexPair: DuplexSide.pair };
