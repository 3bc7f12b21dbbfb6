import { fromWire, Link, toWire, type WireLimit } from "./bridge";
import * as check from "./check";
import type { ProcessLimits } from "./types";

const processLimits = check.options({
  maxThreads: check.limit,
  maxRunningCalls: check.limit,
  maxMemoryBytes: check.limit,
});

export function setProcessLimits(limits: unknown): Required<ProcessLimits> {
  const given = Object.entries(processLimits(limits, "the limits")).map(([name, limit]) => [name, toWire(limit)]);
  const before = new Link().callNow<Record<string, WireLimit>>("engine.setLimits", Object.fromEntries(given));
  const entries = Object.entries(before).map(([name, limit]) => [name, fromWire(limit)]);
  return Object.fromEntries(entries);
}

export function processUsage(): { memoryBytes: number } {
  return new Link().callNow("engine.usage");
}
