const loop = require("internal/loop");
const { addUnavailable } = require("internal/errors");

let entries = [];
const observers = new Map();

class PerformanceEntry {
  constructor(name, entryType, startTime, duration, detail = null) {
    Object.assign(this, { name, entryType, startTime, duration, detail });
  }
}
class PerformanceMark extends PerformanceEntry {}
class PerformanceMeasure extends PerformanceEntry {}

/** The methods by which entries are looked up. */
const finders = (all) => ({
  getEntries: () => [...all()],
  getEntriesByType: (type) => all().filter((entry) => entry.entryType === type),
  getEntriesByName: (name, type) =>
    all().filter((entry) => entry.name === name && (type ?? entry.entryType) === entry.entryType),
});

class PerformanceObserver {
  #callback;
  #pending = [];

  constructor(callback) {
    this.#callback = callback;
  }

  observe({ type, entryTypes = [type] }) {
    observers.set(this, (entry) => {
      if (!entryTypes.includes(entry.entryType) || this.#pending.push(entry) > 1) return;
      loop.defer(() => {
        const batch = this.takeRecords();
        this.#callback(
          finders(() => batch),
          this,
        );
      });
    });
  }

  takeRecords() {
    return this.#pending.splice(0);
  }

  disconnect() {
    observers.delete(this);
  }
}

function record(entry) {
  entries.push(entry);
  for (const notify of observers.values()) notify(entry);
  return entry;
}

function timeOf(mark) {
  const time = typeof mark === "string" ? performance.getEntriesByName(mark, "mark").at(-1)?.startTime : mark;
  if (time === undefined) throw new DOMException(`The "${mark}" performance mark has not been set`, "SyntaxError");
  return time;
}

const clear = (type) => (name) => {
  entries = entries.filter((entry) => entry.entryType !== type || (name ?? entry.name) !== entry.name);
};

const performance = {
  timeOrigin: require.intrinsics.Date.now() - native.now(),
  now: () => native.now(),
  mark: (name, options) =>
    record(new PerformanceMark(name, "mark", options?.startTime ?? native.now(), 0, options?.detail)),
  measure(name, from, to) {
    const {
      start = 0,
      end = native.now(),
      duration,
      detail,
    } = typeof from === "object" ? from : { start: from, end: to };
    return record(
      new PerformanceMeasure(name, "measure", timeOf(start), duration ?? timeOf(end) - timeOf(start), detail),
    );
  },
  clearMarks: clear("mark"),
  clearMeasures: clear("measure"),
  ...finders(() => entries),
};
addUnavailable(performance, "performance", "timerify eventLoopUtilization");

module.exports = { performance, PerformanceEntry, PerformanceMark, PerformanceMeasure, PerformanceObserver };
addUnavailable(module.exports, "perf_hooks", "createHistogram monitorEventLoopDelay");
