// Values on their way to and from crates/remote, which checks each service's own options.
import * as check from "../check";
import type { MachineInfo } from "../types";

/** `undefined` stands for an empty object. */
export const record: check.Check<Record<string, unknown>> = (value, name) =>
  value === undefined ? {} : check.object(value, name);

/** Drops what is null, and turns the named times from milliseconds into dates. */
export function tidy<T>(wire: object, ...times: string[]): T {
  const present = Object.entries(wire).filter(([, value]) => value !== null);
  return Object.fromEntries(present.map(([key, value]) => [key, times.includes(key) ? new Date(value) : value])) as T;
}

export function toInfo(wire: object): MachineInfo {
  return tidy(wire, "startedAt", "expiresAt");
}
