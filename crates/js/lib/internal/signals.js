const { coded } = require("internal/errors");

const NAMES =
  "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"
    .split(" ")
    .map((name) => `SIG${name}`);

const SIGNALS = Object.fromEntries(NAMES.map((name, i) => [name, i + 1]));

function numberOf(signal) {
  const number = typeof signal === "number" ? signal : SIGNALS[`${signal}`.toUpperCase()];
  if (number !== 0 && NAMES[number - 1] === undefined)
    throw coded(TypeError, "ERR_UNKNOWN_SIGNAL", `Unknown signal: ${signal}`);
  return number;
}

let waiting = false;

/** Starts or stops turning a signal into an event. Listening does not keep the script alive. */
function listen(process, name, wanted) {
  const host = native.bindings.process;
  if (name in SIGNALS) host.catchSignal(SIGNALS[name], wanted);
  const wait = () => {
    const operation = require("internal/loop").start(host.nextSignal(), (_, number) => {
      wait();
      process.emit(NAMES[number - 1], NAMES[number - 1], number);
    });
    operation.keepAlive(false);
  };
  if (!waiting) wait();
  waiting = true;
}

module.exports = { SIGNALS, listen, numberOf, nameOf: (number) => NAMES[number - 1] };
