import { Link } from "./bridge";
import * as check from "./check";

const processLimits = check.options({ maxThreads: check.limit, maxMemoryBytes: check.limit });

export function setProcessLimits(limits: unknown): void {
  const given = Object.entries(processLimits(limits, "the limits"));
  const finite = given.map(([name, limit]) => [name, Math.min(limit, Number.MAX_SAFE_INTEGER)]);
  new Link().callNow("engine.setLimits", Object.fromEntries(finite));
}
