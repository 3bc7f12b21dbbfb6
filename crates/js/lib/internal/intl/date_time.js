const { unavailable } = require("internal/errors");
const { Service, choice, chooseLocale, dataOf, join } = require("internal/intl/locale");
const zones = require("internal/time_zone");

const Engine = require.intrinsics.Date;

const NUMERIC = [undefined, "numeric", "2-digit"];
const NAMED = ["short", "long", "narrow"];
const STYLES = ["full", "long", "medium", "short"];
const FIELDS = {
  weekday: NAMED,
  year: NUMERIC,
  month: [...NUMERIC, ...NAMED],
  day: NUMERIC,
  hour: NUMERIC,
  minute: NUMERIC,
  second: NUMERIC,
  fractionalSecondDigits: [1, 2, 3],
  timeZoneName: ["short", "long", "shortOffset", "longOffset"],
};
const TYPES = {
  y: "year",
  M: "month",
  L: "month",
  d: "day",
  E: "weekday",
  c: "weekday",
  h: "hour",
  m: "minute",
  s: "second",
  S: "fractionalSecond",
  a: "dayPeriod",
  z: "timeZoneName",
};

const hasDate = (fields) => Boolean(fields.weekday ?? fields.year ?? fields.month ?? fields.day);
const hasTime = (fields) => Boolean(fields.hour ?? fields.minute ?? fields.second ?? fields.fractionalSecondDigits);

/** `kind` says which method asked, and so which fields are shown when the options name none. */
function resolveFields(options, kind) {
  const fields = {};
  for (const [name, values] of [...Object.entries(FIELDS), ["dateStyle", STYLES], ["timeStyle", STYLES]]) {
    if (options[name] !== undefined) fields[name] = choice(options, name, values, undefined, "DateTimeFormat");
  }
  for (const name of ["era", "dayPeriod", "calendar", "numberingSystem"]) {
    if (![undefined, "gregory", "latn"].includes(options[name])) throw unavailable(`The option ${name}`);
  }
  if (fields.dateStyle || fields.timeStyle) {
    const clash = Object.keys(FIELDS).find((name) => name in fields);
    if (clash)
      throw new TypeError(`Can't set option ${clash} when ${fields.dateStyle ? "dateStyle" : "timeStyle"} is used`);
    const other = { date: "timeStyle", time: "dateStyle" }[kind];
    if (fields[other]) throw new TypeError(`Invalid option : ${other}`);
    return fields;
  }
  if ((kind !== "time" && hasDate(fields)) || (kind !== "date" && hasTime(fields))) return fields;
  if (kind !== "time") Object.assign(fields, { year: "numeric", month: "numeric", day: "numeric" });
  if (kind === "time" || kind === "all")
    Object.assign(fields, { hour: "numeric", minute: "numeric", second: "numeric" });
  return fields;
}

function datePattern(data, { weekday, year, month, day }) {
  const wide = (width) => (width === "narrow" ? "short" : width);
  const row =
    ([undefined, ...NAMED].indexOf(wide(weekday)) * 2 + Number(year !== undefined)) * 5 +
    FIELDS.month.indexOf(wide(month));
  let pattern = data.dates[row].split("|")[NUMERIC.indexOf(day)];
  if (year === "2-digit") pattern = pattern.replace("{y}", "{yy}");
  if (month === "narrow") pattern = pattern.replace(/\{(MMM|LLL)\}/, "{LLLLL}");
  return weekday === "narrow" ? pattern.replace(/\{(EEE|ccc)\}/, "{ccccc}") : pattern;
}

function timePattern(data, { hour, minute, second, fractionalSecondDigits, timeZoneName }, clock) {
  const row = (clock * 2 + Number(timeZoneName !== undefined)) * 3 + NUMERIC.indexOf(hour);
  const pattern = data.times[row].split("|")[NUMERIC.indexOf(minute) * 2 + (second || fractionalSecondDigits ? 1 : 0)];
  return fractionalSecondDigits
    ? pattern.replace(/\{ss?\}/, `$&${data.decimal}{${"S".repeat(fractionalSecondDigits)}}`)
    : pattern;
}

/** `clock` is 0 for the locale's own, 1 for twelve hours and 2 for twenty-four. */
function patternOf(data, fields, clock) {
  const { dateStyle, timeStyle, month, weekday, day } = fields;
  let [date, time, joiner] = [
    data.dateStyles[dateStyle],
    data.timeStyles[timeStyle]?.split("|")[clock],
    data.styleJoiners[dateStyle],
  ];
  if (!dateStyle && !timeStyle) {
    date = hasDate(fields) ? datePattern(data, fields) : undefined;
    time = hasTime(fields) ? timePattern(data, fields, clock) : fields.timeZoneName && "{z}";
    joiner =
      data.joiners[month === "long" && weekday ? "full" : weekday && !month && !day ? "weekday" : month] ??
      data.joiners.numeric;
  }
  return date && time ? joiner.replace("{date}", date).replace("{time}", time) : (date ?? time);
}

class DateTimeFormat extends Service {
  #locale;
  #zone;
  #fields;
  #cycle;
  /** Literal text and the names of fields, in turn. */
  #pieces;

  constructor(locales, given, kind) {
    super();
    const options = given ?? {};
    this.#locale = chooseLocale(locales);
    this.#zone = options.timeZone === undefined ? zones.localZone() : zones.requireZone(`${options.timeZone}`);
    this.#fields = resolveFields(options, kind);
    const data = dataOf(this.#locale);
    const cycle = choice(options, "hourCycle", ["h11", "h12", "h23", "h24"], data.cycles[0], "DateTimeFormat");
    this.#cycle = options.hour12 === undefined ? cycle : data.cycles[options.hour12 ? 1 : 2];
    const clock = (options.hour12 ?? options.hourCycle) === undefined ? 0 : this.#cycle < "h23" ? 1 : 2;
    this.#pieces = patternOf(data, this.#fields, clock).split(/[{}]/);
  }

  resolvedOptions() {
    const clock = (this.#fields.hour ?? this.#fields.timeStyle) && {
      hourCycle: this.#cycle,
      hour12: this.#cycle < "h23",
    };
    return {
      locale: this.#locale.tag,
      calendar: "gregory",
      numberingSystem: "latn",
      timeZone: this.#zone.name,
      ...clock,
      ...this.#fields,
    };
  }

  #zoneName(time) {
    const style = this.#fields.timeZoneName ?? (this.#fields.timeStyle === "full" ? "long" : "short");
    return zones.nameAt(this.#zone, time, style, this.#locale.name);
  }

  #field(name, local, time) {
    const type = TYPES[name[0]];
    const names = dataOf(this.#locale).names[name]?.split("|");
    const hours = local.getUTCHours();
    if (names)
      return names[{ month: local.getUTCMonth(), weekday: local.getUTCDay(), dayPeriod: Number(hours >= 12) }[type]];
    if (type === "timeZoneName") return this.#zoneName(time);
    if (type === "fractionalSecond") return `${1000 + local.getUTCMilliseconds()}`.slice(1, 1 + name.length);
    const number = {
      year: name === "yy" ? local.getUTCFullYear() % 100 : local.getUTCFullYear(),
      month: local.getUTCMonth() + 1,
      day: local.getUTCDate(),
      hour: { h11: hours % 12, h12: hours % 12 || 12, h23: hours, h24: hours || 24 }[this.#cycle],
      minute: local.getUTCMinutes(),
      second: local.getUTCSeconds(),
    }[type];
    return `${number}`.padStart(name.length, "0");
  }

  formatToParts(date = Engine.now()) {
    const time = new Engine(Number(date)).getTime();
    if (Number.isNaN(time)) throw new RangeError("Invalid time value");
    const local = new Engine(time + this.#zone.offsetAt(time));
    const parts = this.#pieces.map((piece, i) =>
      i % 2 === 0
        ? { type: "literal", value: piece }
        : { type: TYPES[piece[0]], value: this.#field(piece, local, time) },
    );
    return parts.filter((part) => part.value !== "");
  }

  get format() {
    // V8 spares old code the narrow space that CLDR puts before AM and PM.
    return (date) => join(this.formatToParts(date)).replaceAll("\u202f", " ");
  }

  formatRange() {
    throw unavailable("Intl.DateTimeFormat.formatRange");
  }
}

const formatDate = (date, locales, options, kind) => new DateTimeFormat(locales, options, kind).format(date);

module.exports = { DateTimeFormat, formatDate };
