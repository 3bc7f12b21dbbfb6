// `Intl`, and the `toLocale…` methods that rest on it.

const { addUnavailable, unavailable } = require("internal/errors");
const { Service, canonicalize, choice, chooseLocale, dataOf, isSingular, join } = require("internal/intl/locale");

const WIDTHS = ["long", "short", "narrow"];
const LAST = "\u{10ffff}";
/** Letters that a language sorts on their own, spelled so that they fall in the right place. */
const TAILORINGS = { es: { ñ: `n${LAST}` }, sv: { å: `z${LAST}a`, ä: `z${LAST}b`, ö: `z${LAST}c` } };

function tailor(text, letters) {
  const respell = (letter) =>
    letter in letters ? letters[letter] : (letters[letter.toLowerCase()]?.toUpperCase() ?? letter);
  return (letters ? text.replace(/[\u00c0-\u00ff]/g, respell) : text).normalize("NFD");
}

class Collator extends Service {
  #options;

  constructor(locales, given) {
    super();
    const options = given ?? {};
    const locale = chooseLocale(typeof locales === "string" ? locales.replace(/-u-co-pinyin$/, "") : locales);
    const sensitivity = choice(options, "sensitivity", ["base", "accent", "case", "variant"], "variant", "Collator");
    const caseFirst = choice(options, "caseFirst", ["upper", "lower", "false"], "false", "Collator");
    const [ignorePunctuation, numeric] = [Boolean(options.ignorePunctuation), Boolean(options.numeric)];
    this.#options = {
      locale: locale.tag,
      usage: "sort",
      sensitivity,
      ignorePunctuation,
      collation: "default",
      numeric,
      caseFirst,
    };
    const { compare } = native.bindings.collation;
    const letters = TAILORINGS[locale.language];
    const accents = sensitivity === "accent" || sensitivity === "variant";
    const cases = sensitivity === "case" || sensitivity === "variant" ? (caseFirst === "upper" ? -1 : 1) : 0;
    const pinyin = locale.name === "zh-CN";
    require.define(this, {
      compare: (a, b) =>
        compare(tailor(`${a}`, letters), tailor(`${b}`, letters), accents, cases, numeric, ignorePunctuation, pinyin),
    });
  }

  resolvedOptions() {
    return { ...this.#options };
  }
}

class PluralRules extends Service {
  #locale;
  #ordinal;

  constructor(locales, options) {
    super();
    this.#locale = chooseLocale(locales);
    this.#ordinal = options?.type === "ordinal";
    if (this.#ordinal && /fr|sv/.test(this.#locale.language))
      throw unavailable(`The ordinal rules of ${this.#locale.tag}`);
  }

  select(number) {
    const count = Math.abs(number);
    if (!this.#ordinal) return isSingular(this.#locale, ...`${count}`.split(".")) ? "one" : "other";
    const teen = count % 100 >= 11 && count % 100 <= 13;
    return (this.#locale.language === "en" && !teen && { 1: "one", 2: "two", 3: "few" }[count % 10]) || "other";
  }
}

class RelativeTimeFormat extends Service {
  #locale;
  #phrases;
  #named;

  constructor(locales, options = {}) {
    super();
    this.#locale = chooseLocale(locales);
    this.#phrases = dataOf(this.#locale).relative[choice(options, "style", WIDTHS, "long", "RelativeTimeFormat")];
    this.#named = choice(options, "numeric", ["always", "auto"], "always", "RelativeTimeFormat") === "auto";
  }

  format(value, unit) {
    const phrases = this.#phrases[`${unit}`.replace(/s$/, "")]?.split("|");
    if (phrases === undefined) throw new RangeError(`Invalid unit argument for format() '${unit}'`);
    if (!Number.isFinite(Number(value)))
      throw new RangeError(`Value need to be finite number for Intl.RelativeTimeFormat.prototype.format()`);
    const count = Math.abs(value);
    if (this.#named && count <= 2 && phrases[6 + Number(value)]) return phrases[6 + Number(value)];
    const at =
      (value < 0 || Object.is(value, -0) ? 0 : 2) + Number(!isSingular(this.#locale, ...`${count}`.split(".")));
    return phrases[at].replace("#", formatNumber(count, this.#locale.tag));
  }
}

class ListFormat extends Service {
  #separators;

  constructor(locales, options = {}) {
    super();
    const type = choice(options, "type", ["conjunction", "disjunction", "unit"], "conjunction", "ListFormat");
    this.#separators = dataOf(chooseLocale(locales)).lists[type][
      choice(options, "style", WIDTHS, "long", "ListFormat")
    ].split("|");
  }

  formatToParts(list = []) {
    const items = [...list];
    const [pair, middle, last] = this.#separators;
    const before = (i) => ({
      type: "literal",
      value: items.length === 2 ? pair : i === items.length - 1 ? last : middle,
    });
    return items.flatMap((value, i) => [...(i > 0 ? [before(i)] : []), { type: "element", value }]);
  }

  format(list) {
    return join(this.formatToParts(list));
  }
}

class Segmenter extends Service {
  #granularity;

  constructor(_locales, options = {}) {
    super();
    this.#granularity = choice(options, "granularity", ["grapheme", "word", "sentence"], "grapheme", "Segmenter");
  }

  segment(text) {
    const input = `${text}`;
    const byWord = this.#granularity === "word";
    if (byWord && /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Thai}]{2}/u.test(input))
      throw unavailable("Splitting Chinese, Japanese or Thai into words");
    let end = 0;
    const segments = native.bindings.text.segment(input, this.#granularity).map((segment) => {
      end += segment.length;
      return {
        segment,
        index: end - segment.length,
        input,
        ...(byWord && { isWordLike: /[\p{L}\p{N}]/u.test(segment) }),
      };
    });
    return {
      [Symbol.iterator]: () => segments.values(),
      containing: (at = 0) => segments.find(({ segment, index }) => at >= index && at < index + segment.length),
    };
  }
}

/** The three oldest constructors also work without `new`. */
const callable = (Class) => new Proxy(Class, { apply: (_target, _self, args) => new Class(...args) });

const Intl = {
  Collator: callable(Collator),
  ListFormat,
  PluralRules,
  RelativeTimeFormat,
  Segmenter,
  getCanonicalLocales: canonicalize,
};
require.lazy(Intl, "NumberFormat", () => callable(require("internal/intl/number").NumberFormat));
require.lazy(Intl, "DateTimeFormat", () => callable(require("internal/intl/date_time").DateTimeFormat));
addUnavailable(Intl, "Intl", "DisplayNames Locale supportedValuesOf");

/** Keeps the last service that was made, since `sort` and loops ask for the same one again and again. */
function cached(make) {
  let [key, service] = [];
  return (locales, options) => {
    const wanted =
      options === undefined && typeof locales !== "object" ? `${locales}` : JSON.stringify([locales, options]);
    if (wanted !== key) [key, service] = [wanted, make(locales, options)];
    return service;
  };
}
const collatorFor = cached((locales, options) => new Collator(locales, options));
const formatFor = cached((locales, options) => new Intl.NumberFormat(locales, options));

const compareStrings = (a, b, locales, options) => collatorFor(locales, options).compare(a, b);
const formatNumber = (number, locales, options) => formatFor(locales, options).format(number);

module.exports = { Intl, compareStrings, formatNumber };
