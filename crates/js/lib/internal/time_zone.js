// Time zones, from the database that is compiled in.

const host = native.bindings.time;
const zones = new Map();

class Zone {
  #state;
  #isUtc;

  constructor(name) {
    this.name = host.zoneName(name) ?? "UTC";
    this.#isUtc = name === "UTC";
    this.#state = host.zone(name);
  }

  /** Milliseconds to add to an instant to get what clocks read. */
  offsetAt(time) {
    return this.#isUtc || Number.isNaN(time) ? 0 : host.offset(this.#state, time) * 1000;
  }

  /** The instant at which clocks read `local`. */
  instantOf(local) {
    return this.#isUtc || Number.isNaN(local) ? local : local - host.offsetOfLocal(this.#state, local) * 1000;
  }

  abbreviationAt(time) {
    return host.abbreviation(this.#state, time);
  }
}

const zoneNamed = (name) => zones.get(name) ?? zones.set(name, new Zone(name)).get(name);

/** The zone of `TZ`, which a script may change while it runs. */
function localZone() {
  const process = require.ifLoaded("process");
  return zoneNamed((process === undefined ? native.launch.timeZone : process.env.TZ) || "UTC");
}

function requireZone(name) {
  if (host.zoneName(name) === undefined) throw new RangeError(`Invalid time zone specified: ${name}`);
  return zoneNamed(name);
}

const pad = (number) => String(number).padStart(2, "0");

/** `+0800`, or with a separator `+08:00`. */
function formatOffset(offset, separator = "") {
  const minutes = Math.trunc(Math.abs(offset) / 60_000);
  return `${offset < 0 ? "-" : "+"}${pad(Math.trunc(minutes / 60))}${separator}${pad(minutes % 60)}`;
}

const REGIONS = {
  E: "Eastern",
  C: "Central",
  M: "Mountain",
  P: "Pacific",
  AK: "Alaska",
  A: "Atlantic",
  H: "Hawaii-Aleutian",
};
/** By abbreviation, and by offset in hours too where one abbreviation has several meanings. */
const LONG_NAMES = {
  UTC: "Coordinated Universal Time",
  GMT: "Greenwich Mean Time",
  BST: "British Summer Time",
  CET: "Central European Standard Time",
  CEST: "Central European Summer Time",
  EET: "Eastern European Standard Time",
  EEST: "Eastern European Summer Time",
  MSK: "Moscow Standard Time",
  JST: "Japan Standard Time",
  KST: "Korean Standard Time",
  HKT: "Hong Kong Standard Time",
  AEST: "Australian Eastern Standard Time",
  AEDT: "Australian Eastern Daylight Time",
  NZST: "New Zealand Standard Time",
  NZDT: "New Zealand Daylight Time",
  "CST 8": "China Standard Time",
  "IST 5.5": "India Standard Time",
  "Asia/Singapore": "Singapore Standard Time",
  "Asia/Taipei": "Taipei Standard Time",
};

const CHINESE_NAMES = { "Coordinated Universal Time": "协调世界时", "China Standard Time": "中国标准时间" };
/** The abbreviations that each locale's readers know, beyond UTC. */
const FAMILIAR = { "en-GB": /^(BST|[CEW]ES?T)$/, "en-IN": /^IST$/, "ja-JP": /^JST$/ };

/**
 * The name of a zone at an instant. One that has none here is given by its offset.
 * @param {"short" | "long" | "shortOffset" | "longOffset"} style
 */
function nameAt(zone, time, style, locale = "en-US") {
  const [abbreviation, offset] = [zone.abbreviationAt(time), zone.offsetAt(time)];
  const american = offset < 0 ? /^(AK|[ECMPAH])([SD])T$/.exec(abbreviation) : null;
  const byOffset = `GMT${formatOffset(offset, ":")}`;
  if (style === "longOffset") return byOffset;
  if (style !== "long") {
    const known =
      abbreviation === "UTC" || (american && /en-(US|CA)/.test(locale)) || FAMILIAR[locale]?.test(abbreviation);
    return known && style === "short"
      ? abbreviation
      : byOffset.replace(style === "short" ? /\+00:00|(?<=[+-])0|:00/g : /(?<=[+-])0|:00/g, "");
  }
  const english = american
    ? `${REGIONS[american[1]]} ${american[2] === "S" ? "Standard" : "Daylight"} Time`
    : (LONG_NAMES[zone.name] ?? LONG_NAMES[`${abbreviation} ${offset / 3_600_000}`] ?? LONG_NAMES[abbreviation]);
  return (locale.startsWith("en") ? english : locale === "zh-CN" ? CHINESE_NAMES[english] : undefined) ?? byOffset;
}

module.exports = { formatOffset, localZone, nameAt, requireZone };
