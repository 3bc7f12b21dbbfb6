// The one validator of what callers and models pass. Each check gives the value back, typed, or throws an error that
// names it. An option that is ignored may be one that would have limited a call, so an unknown one is refused.
import { isDate } from "node:util/types";
import { SunabaError } from "./errors";

export type Check<T> = (value: unknown, name: string) => T;

export function invalid(message: string, hint?: string): SunabaError {
  return new SunabaError("validation", message, { hint });
}

// A string is not shown, since it may be a secret.
function kindOf(value: unknown): string {
  if (value == null || typeof value === "number" || typeof value === "boolean") return String(value);
  if (Array.isArray(value)) return "an array";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}

export function satisfying<T>(expected: string, test: (value: unknown) => boolean): Check<T> {
  return (value, name) => {
    if (!test(value)) throw invalid(`${name} must be ${expected}, not ${kindOf(value)}`);
    return value as T;
  };
}

export const string = satisfying<string>("a string", (value) => typeof value === "string");
export const boolean = satisfying<boolean>("true or false", (value) => typeof value === "boolean");
export const date = satisfying<Date>("a Date", (value) => isDate(value) && !Number.isNaN(value.getTime()));
export const integer = satisfying<number>("a whole number", Number.isSafeInteger);
export const finite = satisfying<number>("a number", Number.isFinite);
export const signal = satisfying<AbortSignal>("an AbortSignal", (value) => value instanceof AbortSignal);
export const positive = satisfying<number>("a number above 0", (value) => typeof value === "number" && value > 0);
export const count = satisfying<number>("a whole number", (value) => Number.isSafeInteger(value) && Number(value) >= 0);
export const limit = satisfying<number>(
  "a whole number above 0, or Infinity",
  (value) => value === Infinity || (Number.isSafeInteger(value) && Number(value) > 0),
);
export const data = satisfying<string | Uint8Array>(
  "a string or a Uint8Array",
  (value) =>
    typeof value === "string" ||
    (ArrayBuffer.isView(value) && "BYTES_PER_ELEMENT" in value && value.BYTES_PER_ELEMENT === 1),
);
export const encoding = satisfying<BufferEncoding>(
  "the name of an encoding",
  (value) => typeof value === "string" && Buffer.isEncoding(value),
);
export const object = satisfying<Record<string, unknown>>(
  "an object",
  (value) => typeof value === "object" && value !== null && !Array.isArray(value),
);
const array = satisfying<unknown[]>("an array", Array.isArray);

const anyFunction = satisfying("a function", (value) => typeof value === "function");

/** Only that it is a function can be checked; its type is the caller's word. */
export function callable<F extends (...args: never[]) => unknown>(value: unknown, name: string): F {
  return anyFunction(value, name) as F;
}

export function withMethods<T>(...methods: (keyof T & string)[]): Check<T> {
  const expected = `an object with ${methods.slice(0, -1).join(", ")} and ${methods.at(-1)} methods`;
  return satisfying(expected, (value) => methods.every((method) => typeof Object(value)[method] === "function"));
}

export function wholeBetween(least: number, most: number): Check<number> {
  const isWithin = (value: unknown) => Number.isInteger(value) && Number(value) >= least && Number(value) <= most;
  return satisfying(`a whole number from ${least} to ${most}`, isWithin);
}

export function oneOf<const T extends string>(...choices: T[]): Check<T> {
  return (value, name) => {
    if (choices.includes(value as T)) return value as T;
    const given = typeof value === "string" ? JSON.stringify(value) : kindOf(value);
    throw invalid(`${name} must be one of ${choices.map((choice) => `"${choice}"`).join(", ")}, not ${given}`);
  };
}

export function listOf<T>(item: Check<T>): Check<T[]> {
  return (value, name) => Array.from(array(value, name), (each, index) => item(each, `${name}[${index}]`));
}

/** An object with any keys, as its entries. */
export function entriesOf<T>(item: Check<T>): Check<[string, T][]> {
  return (value, name) => Object.entries(object(value, name)).map(([key, each]) => [key, item(each, `${name}.${key}`)]);
}

export type Checked<Shape> = { [Key in keyof Shape]?: Shape[Key] extends Check<infer T> ? T : never };

/**
 * An object of optional, known keys. `undefined` stands for an empty one. `refuse` may give a better error for another
 * key, from its full name.
 */
export function options<Shape extends Record<string, Check<unknown>>>(
  shape: Shape,
  refuse?: (name: string, key: string) => Error | undefined,
): Check<Checked<Shape>> {
  return (value, name) => {
    const checked: Record<string, unknown> = {};
    if (value === undefined) return checked as Checked<Shape>;
    for (const [key, each] of Object.entries(object(value, name))) {
      if (each === undefined) continue;
      const check = Object.hasOwn(shape, key) ? shape[key] : undefined;
      const fullName = name ? `${name}.${key}` : key;
      if (!check) {
        const known = `The options are: ${Object.keys(shape).join(", ")}.`;
        throw refuse?.(fullName, key) ?? invalid(`${name} has no option "${key}"`, known);
      }
      checked[key] = check(each, fullName);
    }
    return checked as Checked<Shape>;
  };
}

/** `false` gives `undefined`, and `true` the default options. */
export function switchOr<T>(check: Check<T>): Check<T | undefined> {
  const either = satisfying("true, false or an object", (value) => typeof value === "object" || value === true);
  return (value, name) => (value === false ? undefined : check(either(value, name) === true ? {} : value, name));
}

export const env: Check<[string, string][]> = (value, name) => {
  const variables = entriesOf(string)(value, name);
  const bad = variables.find(([key, text]) => key === "" || /[=\0]/.test(key) || text.includes("\0"));
  if (bad) throw invalid(`${name} cannot hold ${JSON.stringify(bad[0])}: a name has no "=", and nothing has a NUL`);
  return variables;
};

/** The URL of a package index or registry. */
export const packageSource: Check<string> = (value, name) => {
  const text = string(value, name);
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol)) throw invalid(`${name} must be an http or https URL`);
  if (url.username || url.password) {
    throw invalid(`${name} must not hold credentials`, "Scripts can read it. Use network.headers instead.");
  }
  return url.href;
};
