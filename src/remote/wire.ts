// Values on their way to and from crates/remote, which checks each service's own options.
import type { Unchecked } from "../../protocol";
import * as check from "../check";
import type { MachineInfo } from "../types";

/** `undefined` stands for an empty object. */
export const record: check.Check<Unchecked> = (value, name) => (value === undefined ? {} : check.object(value, name));

export const port = check.wholeBetween(1, 65535);

export function toInfo({ startedAt, expiresAt, ...rest }: MachineInfo<number>): MachineInfo {
  return {
    ...rest,
    ...(startedAt !== undefined && { startedAt: new Date(startedAt) }),
    ...(expiresAt !== undefined && { expiresAt: new Date(expiresAt) }),
  };
}
