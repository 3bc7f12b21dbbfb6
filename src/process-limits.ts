import type { ProcessUsage } from "../protocol";
import { fromWire, Link, toWire } from "./bridge";
import * as check from "./check";
import type { ProcessLimits } from "./types";

const limit = (value: unknown, name: string) => toWire(check.limit(value, name));
const processLimits = check.options({ maxThreads: limit, maxRunningCalls: limit, maxMemoryBytes: limit });

export function setProcessLimits(limits: unknown): Required<ProcessLimits> {
  const before = new Link().callNow("engine.setLimits", processLimits(limits, "the limits"));
  return {
    maxThreads: fromWire(before.maxThreads),
    maxRunningCalls: fromWire(before.maxRunningCalls),
    maxMemoryBytes: fromWire(before.maxMemoryBytes),
  };
}

export function processUsage(): ProcessUsage {
  return new Link().callNow("engine.usage", {});
}
