// Chooses among the locales that have data here.

const { coded } = require("internal/errors");

/** The first of each language stands for that language alone. */
const AVAILABLE = "en-US en-GB en-CA en-IN zh-CN zh-TW ja-JP ko-KR de-DE fr-FR es-ES pt-BR sv-SE".split(" ");
const ALIASES = { "zh-Hans": "zh-CN", "zh-Hans-CN": "zh-CN", "zh-Hant": "zh-TW", "zh-Hant-TW": "zh-TW" };

function canonicalize(locales = []) {
  const tags = typeof locales === "string" ? [locales] : Array.from(locales, String);
  return tags.map((tag) => {
    if (!/^([a-z]{2,3}|[a-z]{5,8})(-[a-z\d]{1,8})*$/i.test(tag))
      throw new RangeError("Incorrect locale information provided");
    const cased = (part, i) =>
      i === 0 || part.length > 4
        ? part
        : part.length === 4
          ? part[0].toUpperCase() + part.slice(1)
          : part.toUpperCase();
    return tag.toLowerCase().split("-").map(cased).join("-");
  });
}

const dataNameOf = (tag) => ALIASES[tag] ?? AVAILABLE.find((name) => name === tag || name.startsWith(`${tag}-`));

const DEFAULT = { tag: "en-US", name: "en-US", language: "en" };

/** A locale without data is refused, since falling back to English would print the wrong thing silently. */
function chooseLocale(locales) {
  if (locales === undefined || locales === "en-US") return DEFAULT;
  // No language has a code of more than three letters, so "default" and its like ask for none.
  const tags = canonicalize(locales).filter((tag) => !/^(und$|[a-z]{4})/.test(tag));
  if (tags.length === 0) return DEFAULT;
  const tag = tags.find(dataNameOf);
  if (tag !== undefined) return { tag, name: dataNameOf(tag), language: tag.split("-")[0] };
  throw coded(
    RangeError,
    "ERR_FEATURE_UNAVAILABLE",
    `The locale ${tags[0]} is not available in this sandbox, which has ${AVAILABLE.join(", ")}`,
  );
}

const dataOf = (locale) => require(`internal/intl/locales/${locale.name}`);

/** Reads an option that has a fixed set of values. */
function choice(options, name, values, fallback, owner) {
  const value = options[name] ?? fallback;
  if (value === undefined || values.includes(value)) return value;
  throw new RangeError(`Value ${value} out of range for Intl.${owner} options property ${name}`);
}

/** Whether a number, as it is shown, takes the singular. */
function isSingular({ language }, whole, fraction = "") {
  if (language === "fr" || language === "pt") return Number(whole) < 2;
  return !["zh", "ja", "ko"].includes(language) && whole === "1" && fraction === "";
}

// biome-ignore lint/complexity/noStaticOnlyClass: the constructors of Intl inherit the method
class Service {
  static supportedLocalesOf(locales) {
    return canonicalize(locales).filter(dataNameOf);
  }
}

const join = (parts) => parts.reduce((text, part) => text + part.value, "");

module.exports = { Service, canonicalize, choice, chooseLocale, dataOf, isSingular, join };
