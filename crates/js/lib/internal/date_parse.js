// `Date.parse`: ISO 8601, and the looser forms that V8 accepts.

const { localZone } = require("internal/time_zone");

const Engine = require.intrinsics.Date;

const ISO =
  /^([+-]\d{6}|\d{4})(?:-(\d\d)(?:-(\d\d))?)?(?:T(\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?)?(?:(Z)|(?<=T.*)([+-]\d\d):?(\d\d))?$/i;
const TIME = /(\d+):(\d+)(?::(\d+)(?:\.(\d+))?)?(?:\s*([ap])m\b)?/i;
const ZONE = /^\s*(?:(z|ut|utc|gmt|[ecmp][sd]t)\b)?\s*(?:([+-])(\d\d?)(?::?(\d\d))?\b)?/i;
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const ZONE_HOURS = { est: -5, edt: -4, cst: -6, cdt: -5, mst: -7, mdt: -6, pst: -8, pdt: -7 };

/** `offset` is in minutes east of Greenwich, or undefined for local time. */
function instant([year, month, day], [hour = 0, minute = 0, second = 0, fraction = ""], offset) {
  const ms = Number(fraction.padEnd(3, "0").slice(0, 3));
  const clock = ((hour * 60 + Number(minute)) * 60 + Number(second)) * 1000 + ms;
  if (month < 1 || month > 12 || day < 1 || day > 31 || minute > 59 || second > 59 || clock > 86_400_000)
    return Number.NaN;
  const local = new Engine(0).setUTCFullYear(year, month - 1, day) + clock;
  return new Engine(offset === undefined ? localZone().instantOf(local) : local - offset * 60_000).getTime();
}

/** Finds the year, month and day among up to three numbers and the name of a month. */
function calendarDate(text) {
  const numbers = [];
  let month;
  for (const [token] of text.matchAll(/\d+|[\p{L}]+/gu)) {
    const named = MONTHS.indexOf(token.slice(0, 3).toLowerCase()) + 1;
    if (/\d/.test(token)) numbers.push(Number(token));
    else if (named > 0) month = named;
    // Unknown words, such as weekdays, may only come first.
    else if (numbers.length > 0) return undefined;
  }
  if (numbers.length === 0 || numbers.length > 3) return undefined;
  const [first, second = 1, third = 1] = numbers;
  const yearFirst = first < 1 || first > 31;
  let date;
  if (month === undefined) date = yearFirst ? [first, second, third] : [third, first, second];
  else date = yearFirst ? [first, month, second] : [second, month, first];
  if (date[0] < 100) date[0] += date[0] < 50 ? 2000 : 1900;
  return date;
}

function parseLoosely(whole) {
  const text = whole.replace(/\([^)]*\)/g, " ");
  const time = TIME.exec(text) ?? /(?=\b(?:utc|gmt)\b)|$/i.exec(text);
  const after = text.slice(time.index + time[0].length);
  const [zoneText, name, sign, hours, minutes = 0] = ZONE.exec(after);
  const date = calendarDate(`${text.slice(0, time.index)} ${after.slice(zoneText.length)}`);
  const [, hour, minute, second, fraction, half] = time;
  if (date === undefined || (half && hour > 12)) return Number.NaN;
  const offset = sign
    ? Number(`${sign}1`) * (hours * 60 + Number(minutes))
    : name && (ZONE_HOURS[name.toLowerCase()] ?? 0) * 60;
  return instant(
    date,
    [half ? (hour % 12) + (half.toLowerCase() === "p" ? 12 : 0) : hour, minute, second, fraction],
    offset,
  );
}

function parse(text) {
  const iso = ISO.exec(text);
  if (iso === null) return parseLoosely(text);
  const [, year, month = 1, day = 1, hour, minute, second, fraction, utc, hours, minutes] = iso;
  const stated = hours && hours * 60 + Number(hours[0] + minutes);
  return instant([year, month, day], [hour, minute, second, fraction], utc || hour === undefined ? 0 : stated);
}

module.exports = { parse };
