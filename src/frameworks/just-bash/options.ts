// just-bash's options in sunaba's terms.
import * as check from "../../check";
import type { LocalOptions, NetworkOptions, Sandbox } from "../../types";
import { unsupported } from "../shared";
import type { BashLogger, Command, CustomCommand, FileContent, LazyFileProvider } from "./types";

export const USE_MOUNTS = 'Pass sandbox: { mounts: [{ source, target, mode: "ro" | "rw" | "overlay" }] }, or files.';
export const USE_HOOK = "Use sandbox: { beforeCommand } to see or refuse each command.";
export const USE_LIMITS =
  "sunaba limits time, memory and size, not steps: use maxExecutionTimeMs, maxLiveBytes, maxOutputSize or maxFileSystemBytes.";
export const NO_HOST_SCRIPTS = "No script runs as JavaScript of this process, so no global is blocked or watched.";
const NETWORK_RULES = "Private addresses are refused unless listed, and the call's limits bound each request.";

/** The way to do here what each other option of just-bash does. */
const INSTEAD: Record<string, string> = {
  fs: USE_MOUNTS,
  fetch: "Use network, and sandbox: { network: { proxy } } to see the requests.",
  sleep: "sleep really waits; bound it with executionLimits.maxExecutionTimeMs.",
  trace: "Use logger, or sandbox: { beforeCommand }.",
  coverage: USE_HOOK,
  processInfo: "The user's id is 1000, and process ids are the sandbox's own.",
  executionLimitProfile: USE_LIMITS,
  maxCommandCount: USE_LIMITS,
  maxLoopIterations: USE_LIMITS,
};

const instead = (way: string) => (name: string) => unsupported(name, way);

/** For a setting of which only the value that asks for nothing can be honoured. */
function onlyIdle(way: string): check.Check<undefined> {
  return (value, name) => {
    if (value === false || (Array.isArray(value) && value.length === 0)) return undefined;
    throw unsupported(name, way);
  };
}

const defenseSettings = check.options({
  enabled: check.satisfying<boolean | "auto">(
    'true, false or "auto"',
    (value) => typeof value === "boolean" || value === "auto",
  ),
  processLifetimeIntrinsicHardening: onlyIdle("Start Node with --frozen-intrinsics."),
  auditMode: onlyIdle(`${NO_HOST_SCRIPTS} ${USE_HOOK}`),
  onViolation: onlyIdle(`${NO_HOST_SCRIPTS} ${USE_HOOK}`),
  excludeViolationTypes: onlyIdle(`${NO_HOST_SCRIPTS} Give scripts what they need as customCommands.`),
});

/** Whether it is on. What it is for, keeping scripts from this process's globals, holds here in any case. */
const defenseInDepth: check.Check<boolean> = (value, name) => {
  const settings = check.switchOr(defenseSettings)(value, name);
  return settings !== undefined && settings.enabled !== false;
};

export interface SeedFile {
  content: FileContent;
  mode?: number;
  mtime?: Date;
}

const fileInit = check.options({ content: check.data, mode: check.count, mtime: check.date });

const initialFile: check.Check<SeedFile | LazyFileProvider> = (value, name) => {
  if (typeof value === "function") return check.callable<LazyFileProvider>(value, name);
  if (typeof value === "string" || ArrayBuffer.isView(value)) return { content: check.data(value, name) };
  const file = fileInit(value, name);
  return { ...file, content: check.data(file.content, `${name}.content`) };
};

export const customCommand: check.Check<CustomCommand> = (value, name) => {
  const command = check.object(value, name);
  if (!/^[\w@][\w.+:@-]*$/.test(check.string(command.name, `${name}.name`))) {
    throw check.invalid(`${JSON.stringify(command.name)} cannot be the name of a command`);
  }
  check.callable<Command["execute"]>(command.load ?? command.execute, `${name}.execute`);
  return value as CustomCommand;
};

const allowedUrl = check.options({
  url: check.string,
  transform: check.listOf(check.options({ headers: check.entriesOf(check.string) })),
});

const networkConfig = check.options(
  {
    allowedUrlPrefixes: check.listOf((value, name) => {
      const { url, transform } = allowedUrl(typeof value === "string" ? { url: value } : value, name);
      return { url: check.string(url, `${name}.url`), headers: transform?.flatMap(({ headers = [] }) => headers) };
    }),
    allowedMethods: check.listOf(check.string),
    dangerouslyAllowFullInternetAccess: check.boolean,
    denyPrivateRanges: check.boolean,
  },
  instead(NETWORK_RULES),
);

const network: check.Check<NetworkOptions> = (value, name) => {
  const config = networkConfig(value, name);
  const { allowedUrlPrefixes: listed = [], dangerouslyAllowFullInternetAccess: isOpen, denyPrivateRanges } = config;
  // Here a listed origin is reached wherever it is, and an unlisted private one never.
  if (denyPrivateRanges ? listed.length > 0 : denyPrivateRanges === false && isOpen) {
    throw unsupported(`${name}.denyPrivateRanges: ${denyPrivateRanges} with these other settings`, NETWORK_RULES);
  }
  return {
    allow: [...listed.map(({ url }) => url), ...(isOpen ? ["public"] : [])],
    methods: isOpen ? undefined : (config.allowedMethods ?? ["GET", "HEAD"]),
    headers: Object.fromEntries(
      listed.flatMap(({ url, headers }) => (headers ? [[url, Object.fromEntries(headers)]] : [])),
    ),
  };
};

export const bashOptions = check.options(
  {
    files: check.entriesOf(initialFile),
    env: check.env,
    cwd: check.string,
    commands: check.listOf(check.string),
    customCommands: check.listOf(customCommand),
    logger: check.withMethods<BashLogger>("info", "debug"),
    maxCallDepth: check.limit,
    executionLimits: check.options(
      {
        maxExecutionTimeMs: check.positive,
        maxOutputSize: check.limit,
        maxLiveBytes: check.limit,
        maxFileSystemBytes: check.limit,
        maxCallDepth: check.limit,
      },
      instead(USE_LIMITS),
    ),
    network,
    python: check.boolean,
    javascript: check.switchOr(
      check.options(
        { bootstrap: check.string },
        instead("Pass sandbox: { javascript: { functions } }, which scripts call as host.NAME()."),
      ),
    ),
    defenseInDepth,
    sandbox: check.object as check.Check<LocalOptions | Sandbox>,
  },
  (name, key) => (Object.hasOwn(INSTEAD, key) ? unsupported(name, INSTEAD[key] ?? "") : undefined),
);

export const execOptions = check.options({
  env: check.env,
  replaceEnv: check.boolean,
  cwd: check.string,
  rawScript: check.boolean,
  stdin: check.string,
  stdinKind: check.oneOf("text", "bytes"),
  signal: check.signal,
  args: check.listOf(check.string),
});

export function defined<T extends object>(fields: T): Partial<T> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<T>;
}

/** What the options set in the engine. It is empty if they would suit a sandbox of any backend. */
export function engineOptions(options: ReturnType<typeof bashOptions>): LocalOptions {
  const { executionLimits = {}, network, python, javascript } = options;
  const limits = defined({
    timeoutMs: executionLimits.maxExecutionTimeMs,
    maxOutputBytes: executionLimits.maxOutputSize,
    maxMemoryBytes: executionLimits.maxLiveBytes,
    maxFileSystemBytes: executionLimits.maxFileSystemBytes,
  });
  return defined({
    limits: Object.keys(limits).length > 0 ? limits : undefined,
    network,
    python: python || undefined,
    javascript,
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
