// Writes the locale data behind `Intl`, by asking the ICU of the Node that runs this (use Node 20).
// The data is CLDR's, under the Unicode licence. Format the result with Biome.
import { writeFileSync } from "node:fs";

const LOCALES = "en-US en-GB en-CA en-IN zh-CN zh-TW ja-JP ko-KR de-DE fr-FR es-ES pt-BR sv-SE".split(" ");
const CURRENCIES = "USD EUR GBP JPY CNY HKD TWD KRW INR CAD AUD NZD BRL MXN SEK RUB SGD VND ILS PHP THB".split(" ");
const UNITS =
  "byte kilobyte megabyte gigabyte terabyte millisecond second minute hour day week month year meter kilometer mile gram kilogram liter celsius fahrenheit percent kilometer-per-hour mile-per-hour".split(
    " ",
  );
const STYLES = ["full", "long", "medium", "short"];
/** A Tuesday whose fields all have one digit, in the month whose names vary most. */
const SAMPLE = Date.UTC(2024, 8, 3, 4, 7, 9);

const table = (keys, value) => Object.fromEntries(keys.map((key) => [key, value(key)]));
const range = (length) => Array.from({ length }, (_, i) => i);

function dates(locale) {
  const formatter = (options) => new Intl.DateTimeFormat(locale, { ...options, timeZone: "UTC" });
  const part = (type, options, time) =>
    formatter(options)
      .formatToParts(time)
      .find((item) => item.type === type).value;
  const months = (options) => range(12).map((month) => part("month", options, Date.UTC(2024, month, 3)));
  const weekdays = (weekday, rest) =>
    range(7).map((day) => part("weekday", { weekday, ...rest }, Date.UTC(2024, 8, 1 + day)));
  const names = {
    MMM: months({ month: "short", day: "numeric" }),
    MMMM: months({ month: "long", day: "numeric" }),
    LLL: months({ month: "short" }),
    LLLL: months({ month: "long" }),
    LLLLL: months({ month: "narrow" }),
    EEE: weekdays("short", { month: "long", day: "numeric" }),
    EEEE: weekdays("long"),
    ccc: weekdays("short"),
    ccccc: weekdays("narrow"),
    a: [4, 16].map((hour) => part("dayPeriod", { hour: "numeric", hour12: true }, hour * 3_600_000)),
  };

  function token({ type, value }, options) {
    if (type === "literal") return value;
    if (type === "year") return value.length === 2 ? "{yy}" : "{y}";
    if (type === "dayPeriod") return "{a}";
    if (type === "timeZoneName") return "{z}";
    const letter = { month: "M", day: "d", hour: "h", minute: "m", second: "s" }[type];
    if (/^\d+$/.test(value)) return `{${letter.repeat(value.length)}}`;
    const width = options[type] ?? (["full", "long"].includes(options.dateStyle) ? "long" : "short");
    const choices =
      type === "month" ? { long: ["MMMM", "LLLL"], short: ["MMM", "LLL"] } : { long: ["EEEE"], short: ["EEE", "ccc"] };
    const ordered = options.day || options.dateStyle ? choices[width] : choices[width].toReversed();
    return `{${[...ordered, ...Object.values(choices).flat()].find((name) => names[name].includes(value))}}`;
  }
  const pattern = (options) =>
    formatter(options)
      .formatToParts(SAMPLE)
      .map((item) => token(item, options))
      .join("");
  const joiner = (date, time) =>
    pattern({ ...date, ...time })
      .replace(pattern(time), "{time}")
      .replace(pattern(date), "{date}");

  // These orders are the ones by which `date_time.js` indexes the lists.
  const WIDTHS = [undefined, "numeric", "2-digit"];
  const datePatterns = [undefined, "short", "long"].flatMap((weekday) =>
    [undefined, "numeric"].flatMap((year) =>
      [...WIDTHS, "short", "long"].map((month) =>
        WIDTHS.map((day) => pattern({ weekday, year, month, day })).join("|"),
      ),
    ),
  );
  const timePatterns = [undefined, true, false].flatMap((hour12) =>
    [undefined, "short"].flatMap((timeZoneName) =>
      WIDTHS.map((hour) =>
        WIDTHS.flatMap((minute) =>
          [undefined, minute ?? "2-digit"].map((second) => pattern({ hour12, timeZoneName, hour, minute, second })),
        ).join("|"),
      ),
    ),
  );
  const clock = { hour: "2-digit", minute: "2-digit", hour12: false };
  const day = { year: "numeric", day: "numeric" };
  const cycle = (hour12) => formatter({ hour: "numeric", hour12 }).resolvedOptions().hourCycle;
  return {
    names: table(Object.keys(names), (name) => names[name].join("|")),
    cycles: [undefined, true, false].map(cycle),
    dates: datePatterns,
    times: timePatterns,
    dateStyles: table(STYLES, (dateStyle) => pattern({ dateStyle })),
    timeStyles: table(STYLES, (timeStyle) =>
      [undefined, true, false].map((hour12) => pattern({ timeStyle, hour12 })).join("|"),
    ),
    styleJoiners: table(STYLES, (dateStyle) => joiner({ dateStyle }, { timeStyle: "short" })),
    joiners: {
      ...table(["numeric", "short", "long"], (month) => joiner({ ...day, month }, clock)),
      full: joiner({ ...day, month: "long", weekday: "long" }, clock),
      weekday: joiner({ weekday: "long" }, clock),
    },
  };
}

function numbers(locale) {
  const parts = (number, options) => new Intl.NumberFormat(locale, options).formatToParts(number);
  const part = (type, number, options) => parts(number, options).find((item) => item.type === type)?.value;
  const MARKS = { integer: "#", group: "#", decimal: "#", fraction: "#", currency: "¤", minusSign: "-" };
  const pattern = (number, options) =>
    parts(number, options)
      .map((item) => MARKS[item.type] ?? item.value)
      .join("")
      .replace(/#+/, "#");
  const money = (currency, currencyDisplay) => ({ style: "currency", currency, currencyDisplay });
  const compact = (compactDisplay) =>
    range(12)
      .map((i) => {
        const options = { notation: "compact", compactDisplay, useGrouping: false };
        const forms = [1, 2].map((digit) => pattern(digit * 10 ** (i + 3), options));
        // French has "mille" for exactly 1,000.
        if (!forms[0].includes("#")) forms[0] = pattern(1.2 * 10 ** (i + 3), options);
        return [i + 4 - part("integer", 2 * 10 ** (i + 3), options).length, ...new Set(forms)].join(":");
      })
      .join("|");
  return {
    decimal: part("decimal", 1.5),
    group: part("group", 1e6),
    minus: part("minusSign", -1),
    groupsFrom: part("group", 1000) ? 4 : 5,
    higherGroups: parts(1e9)
      .filter((item) => item.type === "integer")
      .at(-2).value.length,
    percent: pattern(1, { style: "percent" }),
    currency: pattern(1, money("EUR", "narrowSymbol")),
    accounting: pattern(-1, { ...money("EUR", "narrowSymbol"), currencySign: "accounting" }),
    symbols: CURRENCIES.map((code) =>
      [code, ...["symbol", "narrowSymbol"].map((display) => part("currency", 1, money(code, display)))].join(":"),
    ).join("|"),
    compact: table(["short", "long"], compact),
    units: table(UNITS, (unit) =>
      ["short", "long", "narrow"]
        .map((unitDisplay) =>
          [...new Set([1, 2].map((n) => pattern(n, { style: "unit", unit, unitDisplay })))].join(":"),
        )
        .join("|"),
    ),
  };
}

function phrases(locale) {
  const relative = (style) =>
    table("second minute hour day week month quarter year".split(" "), (unit) => {
      const format = (numeric, count) => new Intl.RelativeTimeFormat(locale, { style, numeric }).format(count, unit);
      const counted = [-1, -2, 1, 2].map((count) => format("always", count).replace(/\d/, "#"));
      const named = [-2, -1, 0, 1, 2].map((count) => format("auto", count).replace(/.*\d.*/, ""));
      return [...counted, ...named].join("|");
    });
  const list = (type) =>
    table(["long", "short", "narrow"], (style) => {
      const separators = (items) => new Intl.ListFormat(locale, { type, style }).format(items).split("#").slice(1, -1);
      return [...separators(["#", "#"]), ...separators(["#", "#", "#"])].join("|");
    });
  return {
    relative: table(["long", "short", "narrow"], relative),
    lists: table(["conjunction", "disjunction", "unit"], list),
  };
}

for (const locale of LOCALES) {
  const data = JSON.stringify({ ...dates(locale), ...numbers(locale), ...phrases(locale) }, null, 2);
  const visible = data.replace(/[\u00a0\u202f]/g, (space) => `\\u${space.charCodeAt(0).toString(16).padStart(4, "0")}`);
  writeFileSync(new URL(`../lib/internal/intl/locales/${locale}.json`, import.meta.url), `${visible}\n`);
}

const hanzi = range(0xa000 - 0x4e00).map((i) => String.fromCharCode(0x4e00 + i));
const byPinyin = hanzi.sort(new Intl.Collator("zh-CN").compare).join("");
writeFileSync(new URL("../data/pinyin.txt", import.meta.url), `${byPinyin.match(/.{1,120}/g).join("\n")}\n`);
