const { unavailable } = require("internal/errors");
const { Service, choice, chooseLocale, dataOf, isSingular, join } = require("internal/intl/locale");

const CURRENCY_DIGITS = { JPY: 0, KRW: 0, VND: 0, CLP: 0, ISK: 0, BHD: 3, KWD: 3, JOD: 3, OMR: 3, TND: 3 };
const ROUNDING = ["ceil", "floor", "expand", "trunc", "halfCeil", "halfFloor", "halfExpand", "halfTrunc", "halfEven"];

/** A number as its significant `digits` and the count of places before the `point`. Rounding is done on these. */
function toDecimal(text) {
  const [, whole, fraction = "", exponent = 0] = /(\d*)(?:\.(\d*))?(?:e([-+]?\d+))?$/i.exec(text);
  const digits = (whole + fraction).replace(/^0+/, "");
  return {
    digits: digits.replace(/0+$/, ""),
    point: digits === "" ? 1 : digits.length - fraction.length + Number(exponent),
  };
}

function round({ digits, point }, count, mode, negative) {
  if (count >= digits.length || digits === "") return { digits, point };
  const kept = digits.slice(0, Math.max(0, count));
  const direction = mode.replace("half", "").toLowerCase();
  let up =
    direction === "expand" ||
    direction === (negative ? "floor" : "ceil") ||
    (direction === "even" && kept.at(-1) % 2 === 1);
  if (mode.startsWith("half") && (count < 0 || digits.slice(count) !== "5")) up = count >= 0 && digits[count] >= "5";
  return toDecimal(`${up ? BigInt(kept) + 1n : kept || 0}e${point - count}`);
}

function digitOption(options, name, min, max) {
  if (options[name] === undefined) return undefined;
  if (!(options[name] >= min && options[name] <= max)) throw new RangeError(`${name} value is out of range.`);
  return Math.floor(options[name]);
}

function resolve(locale, options) {
  const pick = (name, values, fallback) => choice(options, name, values, fallback, "NumberFormat");
  const style = pick("style", ["decimal", "percent", "currency", "unit"], "decimal");
  const resolved = { locale: locale.tag, numberingSystem: "latn", style };
  if (style === "currency") {
    if (options.currency === undefined) throw new TypeError("Currency code is required with currency style.");
    if (!/^[a-z]{3}$/i.test(options.currency)) throw new RangeError(`Invalid currency code : ${options.currency}`);
    resolved.currency = options.currency.toUpperCase();
    resolved.currencyDisplay = pick("currencyDisplay", ["symbol", "narrowSymbol", "code", "name"], "symbol");
    resolved.currencySign = pick("currencySign", ["standard", "accounting"], "standard");
    if (resolved.currencyDisplay === "name") throw unavailable("The currency display name");
  } else if (style === "unit") {
    if (!Object.hasOwn(dataOf(locale).units, options.unit)) throw unavailable(`The unit ${options.unit}`);
    Object.assign(resolved, {
      unit: options.unit,
      unitDisplay: pick("unitDisplay", ["short", "long", "narrow"], "short"),
    });
  }
  for (const name of ["numberingSystem", "roundingIncrement", "roundingPriority"]) {
    if (![undefined, "latn", 1, "auto"].includes(options[name])) throw unavailable(`The option ${name}`);
  }
  const notation = pick("notation", ["standard", "compact", "scientific", "engineering"], "standard");
  resolved.minimumIntegerDigits = digitOption(options, "minimumIntegerDigits", 1, 21) ?? 1;
  const [least, most] = ["minimum", "maximum"].map((end) => digitOption(options, `${end}FractionDigits`, 0, 20));
  const significant = ["minimum", "maximum"].map((end) => digitOption(options, `${end}SignificantDigits`, 1, 21));
  if (least > most) throw new RangeError("maximumFractionDigits value is out of range.");
  if (significant.some(Boolean))
    Object.assign(resolved, {
      minimumSignificantDigits: significant[0] ?? 1,
      maximumSignificantDigits: significant[1] ?? 21,
    });
  else if (notation !== "compact" || least !== undefined || most !== undefined) {
    const usual = style === "currency" ? (CURRENCY_DIGITS[resolved.currency] ?? 2) : 0;
    resolved.minimumFractionDigits = least ?? Math.min(usual, most ?? usual);
    resolved.maximumFractionDigits =
      most ?? Math.max(resolved.minimumFractionDigits, style === "currency" || style === "percent" ? usual : 3);
  }
  return Object.assign(resolved, {
    useGrouping:
      options.useGrouping === true ? "always" : (options.useGrouping ?? (notation === "compact" ? "min2" : "auto")),
    notation,
    ...(notation === "compact" && { compactDisplay: pick("compactDisplay", ["short", "long"], "short") }),
    signDisplay: pick("signDisplay", ["auto", "never", "always", "exceptZero", "negative"], "auto"),
    roundingMode: pick("roundingMode", ROUNDING, "halfExpand"),
    trailingZeroDisplay: pick("trailingZeroDisplay", ["auto", "stripIfInteger"], "auto"),
  });
}

/** Replaces the `#` of a pattern by parts. The words around it get the given type. */
function wrap(pattern, parts, type) {
  if (pattern === "#") return parts;
  return pattern
    .split(/(#|\s+(?=#)|(?<=#)\s+)/)
    .filter(Boolean)
    .flatMap((value) => (value === "#" ? parts : { type: value.trim() ? type : "literal", value }));
}

class NumberFormat extends Service {
  #locale;
  #data;
  #options;

  constructor(locales, options) {
    super();
    this.#locale = chooseLocale(locales);
    this.#data = dataOf(this.#locale);
    this.#options = resolve(this.#locale, options ?? {});
  }

  resolvedOptions() {
    return { ...this.#options };
  }

  get format() {
    return (value) => join(this.formatToParts(value));
  }

  /** The power of ten that the notation takes out of a number with so many whole digits, and its compact forms. */
  #scale(point) {
    const { notation, compactDisplay } = this.#options;
    if (notation === "scientific") return [point - 1];
    if (notation === "engineering") return [Math.floor((point - 1) / 3) * 3];
    if (notation === "standard" || point < 4) return [0];
    const [power, ...forms] = this.#data.compact[compactDisplay].split("|")[Math.min(point - 4, 11)].split(":");
    return [Number(power), ...forms];
  }

  #round({ digits, point }, power, negative) {
    const { maximumSignificantDigits, maximumFractionDigits, roundingMode } = this.#options;
    const whole = point - power;
    const count =
      maximumSignificantDigits ??
      (maximumFractionDigits === undefined ? Math.max(2, whole) : whole + maximumFractionDigits);
    return round({ digits, point }, count, roundingMode, negative);
  }

  #groups(whole) {
    const { useGrouping } = this.#options;
    const { group, groupsFrom, higherGroups } = this.#data;
    const parts = [];
    let end = whole.length;
    if (useGrouping && end >= (useGrouping === "always" ? 4 : useGrouping === "min2" ? 5 : groupsFrom)) {
      for (let size = 3; end > size; end -= size, size = higherGroups) {
        parts.unshift({ type: "group", value: group }, { type: "integer", value: whole.slice(end - size, end) });
      }
    }
    return [{ type: "integer", value: whole.slice(0, end) }, ...parts];
  }

  #magnitude(text, negative) {
    const options = this.#options;
    const exact = toDecimal(text);
    if (options.style === "percent" && exact.digits !== "") exact.point += 2;
    // Rounding may carry into the next scale: 999,999 is 1M, not 1000K.
    const rounded = this.#round(exact, this.#scale(exact.point)[0], negative);
    const [power, ...forms] = this.#scale(rounded.point);
    const { digits } = rounded;
    const point = rounded.point - power;
    const whole = digits.slice(0, Math.max(0, point)).padEnd(point, "0").padStart(options.minimumIntegerDigits, "0");
    let fraction = "0".repeat(Math.max(0, -point)) + digits.slice(Math.max(0, point));
    if (fraction !== "" || options.trailingZeroDisplay === "auto") {
      fraction = fraction.padEnd(
        options.minimumFractionDigits ?? (options.minimumSignificantDigits ?? point) - point,
        "0",
      );
    }
    let parts = this.#groups(whole);
    if (fraction !== "")
      parts.push({ type: "decimal", value: this.#data.decimal }, { type: "fraction", value: fraction });
    const singular = isSingular(this.#locale, whole, fraction);
    if (forms.length > 0) parts = wrap(singular ? forms[0] : forms.at(-1), parts, "compact");
    if (options.notation === "scientific" || options.notation === "engineering") {
      parts.push({ type: "exponentSeparator", value: "E" }, { type: "exponentInteger", value: `${power}` });
    }
    return { parts, zero: digits === "", singular: singular && forms.length === 0 };
  }

  #withCurrency(pattern, parts) {
    const { currency, currencyDisplay } = this.#options;
    const [, usual = currency, narrow = currency] =
      this.#data.symbols
        .split("|")
        .find((entry) => entry.startsWith(currency))
        ?.split(":") ?? [];
    const value = { symbol: usual, narrowSymbol: narrow, code: currency }[currencyDisplay];
    const spaced = /[a-z]$/i.test(value) ? pattern.replace("¤#", "¤\u00a0#") : pattern;
    return [...spaced].flatMap((mark) =>
      mark === "#" ? parts : mark === "¤" ? { type: "currency", value } : { type: "literal", value: mark },
    );
  }

  formatToParts(input) {
    const { style, signDisplay, currencySign, unit, unitDisplay } = this.#options;
    const data = this.#data;
    const number = Number(input);
    const negative = number < 0 || Object.is(number, -0);
    const isExact = typeof input === "bigint" || (typeof input === "string" && /^-?\d+(\.\d+)?$/.test(input));
    const special = Number.isNaN(number) ? { type: "nan", value: "NaN" } : { type: "infinity", value: "∞" };
    const { parts, zero, singular } =
      isExact || Number.isFinite(number)
        ? this.#magnitude(`${isExact ? input : number}`, negative)
        : { parts: [special], zero: Number.isNaN(number) };

    const shown = { auto: negative, never: false, always: true, exceptZero: !zero, negative: negative && !zero }[
      signDisplay
    ];
    const sign = shown ? [negative ? { type: "minusSign", value: data.minus } : { type: "plusSign", value: "+" }] : [];
    if (style === "decimal") return [...sign, ...parts];
    if (style === "percent") return [...sign, ...wrap(data.percent, parts, "percentSign")];
    if (style === "currency") {
      const bracketed = shown && negative && currencySign === "accounting" && data.accounting.includes("(");
      return bracketed
        ? this.#withCurrency(data.accounting, parts)
        : [...sign, ...this.#withCurrency(data.currency, parts)];
    }
    const forms = data.units[unit].split("|")[["short", "long", "narrow"].indexOf(unitDisplay)].split(":");
    return wrap(singular ? forms[0] : forms.at(-1), [...sign, ...parts], "unit");
  }
}

module.exports = { NumberFormat };
