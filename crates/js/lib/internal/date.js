// `Date` in the sandbox's time zone. The engine's own local time is the host's, so all of it is redone over UTC.

const { formatOffset, localZone, nameAt } = require("internal/time_zone");

const Engine = require.intrinsics.Date;
const { prototype } = Engine;
const { getTime, setTime, toUTCString } = prototype;

/** A date whose UTC fields are the local ones of `date`. */
function shifted(date) {
  const time = getTime.call(date);
  return new Engine(time + localZone().offsetAt(time));
}

const parse = (text) => require("internal/date_parse").parse(`${text}`);

function timeOf(args) {
  if (args.length > 1) return localZone().instantOf(Engine.UTC(...args));
  const [value] = args;
  if (typeof value === "number") return value;
  if (native.classOf(value) === "Date") return getTime.call(value);
  const primitive =
    Object(value) === value
      ? (value[Symbol.toPrimitive]?.("default") ?? [value.valueOf(), `${value}`].find((item) => Object(item) !== item))
      : value;
  return typeof primitive === "string" ? parse(primitive) : primitive;
}

function Date(...args) {
  if (new.target === undefined) return new Engine().toString();
  return Reflect.construct(Engine, args.length === 0 ? args : [timeOf(args)], new.target);
}
Object.defineProperties(Date, { prototype: { value: prototype, writable: false }, length: { value: 7 } });
require.define(Date, { now: Engine.now, UTC: Engine.UTC, parse });

for (const field of ["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds", "Milliseconds"]) {
  const [get, set] = [prototype[`getUTC${field}`], prototype[`setUTC${field}`]];
  const methods = {
    [`get${field}`]() {
      return get.call(shifted(this));
    },
    [`set${field}`](...values) {
      return setTime.call(this, localZone().instantOf(set.apply(shifted(this), values)));
    },
  };
  if (field === "Day") delete methods.setDay;
  require.define(prototype, methods);
}

const valid = (write) =>
  function (locales, options) {
    return Number.isNaN(getTime.call(this)) ? "Invalid Date" : write(this, locales, options);
  };
const words = (date) => toUTCString.call(shifted(date)).split(/,? /);

function dateText(date) {
  const [weekday, day, month, year] = words(date);
  return `${weekday} ${month} ${day} ${year}`;
}

function timeText(date) {
  const [zone, time] = [localZone(), getTime.call(date)];
  return `${words(date)[4]} GMT${formatOffset(zone.offsetAt(time))} (${nameAt(zone, time, "long")})`;
}

const localized = (kind) =>
  valid((date, locales, options) => require("internal/intl/date_time").formatDate(date, locales, options, kind));

require.define(prototype, {
  constructor: Date,
  getTimezoneOffset() {
    const time = getTime.call(this);
    return Number.isNaN(time) ? time : 0 - Math.trunc(localZone().offsetAt(time) / 60_000);
  },
  getYear() {
    return this.getFullYear() - 1900;
  },
  setYear(year) {
    return this.setFullYear(year >= 0 && year < 100 ? Number(year) + 1900 : year);
  },
  toString: valid((date) => `${dateText(date)} ${timeText(date)}`),
  toDateString: valid(dateText),
  toTimeString: valid(timeText),
  toLocaleString: localized("all"),
  toLocaleDateString: localized("date"),
  toLocaleTimeString: localized("time"),
});

module.exports = { Date };
