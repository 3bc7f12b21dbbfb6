// just-bash's options in sunaba's terms.
import { invalid } from "../../check";
import type { LocalOptions, NetworkOptions } from "../../types";
import { unsupported } from "../shared";
import type { BashOptions, NetworkConfig } from "./types";

export const USE_MOUNTS = 'Pass sandbox: { mounts: [{ source, target, mode: "ro" | "rw" | "overlay" }] }, or files.';
const USE_LIMITS =
  "sunaba limits time, memory and size, not steps: use maxExecutionTimeMs, maxLiveBytes, maxOutputSize or maxFileSystemBytes.";

/** The way to do here what each other option of just-bash does. */
const INSTEAD: Record<string, string> = {
  fs: USE_MOUNTS,
  fetch: "Use network, and sandbox: { network: { proxy } } to see the requests.",
  sleep: "sleep really waits; bound it with executionLimits.maxExecutionTimeMs.",
  trace: "Use logger, or sandbox: { beforeCommand }.",
  coverage: "Use sandbox: { beforeCommand } to see each command.",
  processInfo: "The user's id is 1000, and process ids are the sandbox's own.",
  executionLimitProfile: USE_LIMITS,
  maxCommandCount: USE_LIMITS,
  maxLoopIterations: USE_LIMITS,
};

export function refuseRest(rest: object, prefix: string, hint?: string): void {
  const name = Object.entries(rest).find(([, value]) => value !== undefined)?.[0];
  if (name === undefined) return;
  const way = hint ?? INSTEAD[name];
  throw way ? unsupported(`The option ${prefix}${name}`, way) : invalid(`there is no option ${prefix}${name}`);
}

function networkOf(config: NetworkConfig): NetworkOptions {
  const { allowedUrlPrefixes = [], allowedMethods, dangerouslyAllowFullInternetAccess: isOpen, ...rest } = config;
  refuseRest(
    rest,
    "network.",
    "Private addresses are refused unless listed, and the call's limits bound each request.",
  );
  const entries = allowedUrlPrefixes.map((entry) => (typeof entry === "string" ? { url: entry } : entry));
  const headers = entries.flatMap(({ url, transform }) =>
    transform ? [[url, Object.assign({}, ...transform.map((each) => each.headers))]] : [],
  );
  return {
    allow: [...entries.map(({ url }) => url), ...(isOpen ? ["public"] : [])],
    methods: isOpen ? undefined : (allowedMethods ?? ["GET", "HEAD"]),
    headers: Object.fromEntries(headers),
  };
}

function defined<T extends object>(fields: T): Partial<T> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<T>;
}

/** What the options set in the engine. It is empty if they would suit a sandbox of any backend. */
export function engineOptions(options: BashOptions): LocalOptions {
  const { executionLimits = {}, network, python, javascript } = options;
  const { maxExecutionTimeMs, maxOutputSize, maxLiveBytes, maxFileSystemBytes, maxCallDepth, ...counters } =
    executionLimits;
  refuseRest(counters, "executionLimits.", USE_LIMITS);
  const { bootstrap, ...others } = typeof javascript === "object" ? javascript : ({} as { bootstrap?: string });
  refuseRest(others, "javascript.", "Pass sandbox: { javascript: { functions } }, which scripts call as host.NAME().");
  const limits = defined({
    timeoutMs: maxExecutionTimeMs,
    maxOutputBytes: maxOutputSize,
    maxMemoryBytes: maxLiveBytes,
    maxFileSystemBytes,
  });
  return defined({
    limits: Object.keys(limits).length > 0 ? limits : undefined,
    network: network && networkOf(network),
    python: python || undefined,
    javascript: javascript ? { bootstrap } : undefined,
  });
}

/** Adds the options under `sandbox`, field by field where both set the same group. */
export function combined(engine: LocalOptions, own: LocalOptions = {}): LocalOptions {
  const groups = (["limits", "network", "javascript"] as const).flatMap((name) => {
    const [base, added] = [engine[name], own[name]];
    if (typeof base !== "object" || !(added === true || typeof added === "object")) return [];
    return [[name, { ...base, ...(added !== true && defined(added)) }]];
  });
  return { ...engine, ...defined(own), ...Object.fromEntries(groups) };
}
