// Refuses arguments that a public function does not take. An option that is ignored may be one that would have limited
// what the call does.
import { invalid } from "./check";

type Method = (this: unknown, ...args: never[]) => unknown;

interface Signature {
  /** The default is the number of its parameters. */
  count?: number;
  /** Whether it throws, rather than rejects. */
  sync?: boolean;
}

export function exactly<F extends Method>(method: F, { count = method.length, sync }: Signature = {}): F {
  const { name } = method;
  function checked(this: unknown, ...args: never[]): unknown {
    if (args.length <= count || args.slice(count).every((arg) => arg === undefined)) return method.apply(this, args);
    const expected = count === 0 ? "no arguments" : `at most ${count} argument${count === 1 ? "" : "s"}`;
    const error = invalid(`${name}() takes ${expected}, but was given ${args.length}`);
    if (sync) throw error;
    return Promise.reject(error);
  }
  return Object.defineProperties(checked, { name: { value: name }, length: { value: count } }) as F;
}

/** Applies `exactly` to each method of an object or a prototype. All but those in `sync` return promises. */
export function exactMethods<T extends object>(target: T, ...sync: string[]): T {
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(target))) {
    if (typeof value !== "function" || name === "constructor") continue;
    Object.defineProperty(target, name, { value: exactly(value, { sync: sync.includes(name) }) });
  }
  return target;
}
