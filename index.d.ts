// The public API. Values that the engine gives or takes as they are come from protocol.d.ts, which is generated.
/// <reference types="node" />
/// <reference lib="esnext.disposable" />

import type {
  AppliedChanges,
  Capabilities,
  Change,
  ChangeSelection,
  ErrorType,
  JobReceipt,
  LogLevel,
  LogPosition,
  MountMode,
  ProcessUsage,
  Stopped,
  Stream,
  TransferProgress,
  TransferReport,
} from "./protocol";
import type { RemoteOptions, RemoteSandboxOf } from "./remote";

export type {
  AppliedChanges,
  Capabilities,
  Change,
  ChangeSelection,
  ErrorType,
  JobReceipt,
  LogLevel,
  ProcessUsage,
  TransferProgress,
  TransferReport,
} from "./protocol";
export * from "./remote";

/**
 * Opens a computer for an agent. By default it is a bash inside this process, on a filesystem in memory.
 *
 * An open sandbox does not keep Node alive. Here and in every method, an unknown option or argument is a `validation`
 * error.
 */
export function createSandbox(options?: LocalOptions): Promise<LocalSandbox>;
export function createSandbox<O extends RemoteOptions>(options: O): Promise<RemoteSandboxOf<O["backend"]>>;
export function createSandbox(options: SandboxOptions): Promise<Sandbox>;

/**
 * Caps what all in-process sandboxes of this process use together, those of worker threads included. A limit that is
 * left out stays as it is, and `Infinity` lifts one. Returns the limits as they were.
 */
export function setProcessLimits(limits: ProcessLimits): Required<ProcessLimits>;

/** What counts against the `maxMemoryBytes` of `setProcessLimits` now. */
export function processUsage(): ProcessUsage;

export interface ProcessLimits {
  /**
   * For running calls, their output, lasting shells and files in memory. The default is half of the machine's memory,
   * or of the container's. Past it a call stops with `memory`, and past seven eighths a write fails with `ENOSPC`.
   */
  maxMemoryBytes?: number;
  /**
   * How many `exec` calls run at once; jobs do not count. The rest wait, and sandboxes take turns. The wait counts
   * against `timeoutMs`. The default is no limit but that of `maxThreads`.
   */
  maxRunningCalls?: number;
  /**
   * The default is 4,096. Calls take up to three quarters and then wait their turn; a pipeline stage or `&` job that
   * finds no thread fails with "fork: Resource temporarily unavailable".
   */
  maxThreads?: number;
}

export type SandboxOptions = LocalOptions | NativeOptions | RemoteOptions;

/** What every backend takes. */
export interface CommonOptions {
  /** Where scripts start and relative paths begin. It is created if missing. */
  cwd?: string;
  /** Variables for every script, over the backend's own few. */
  env?: Record<string, string>;
  /** Files to write at the start, with their parent directories. */
  files?: Record<string, string | Uint8Array>;
  limits?: CallLimits;
  /** Gets the engine's log. `console` will do. */
  logger?: Logger;
}

/** The in-process backend. Scripts reach the host only through `mounts`, `network` and `commands`. */
export interface LocalOptions extends CommonOptions {
  backend?: "local";
  /** An absolute path. The default is `/home/workspace`. It is also `$HOME`. */
  cwd?: string;
  /** They may nest, in any order. */
  mounts?: Mount[];
  /** What `snapshot()` gave. It brings the files and the default `cwd`; pass all other options again. */
  snapshot?: Uint8Array;
  /** Lets `curl`, `wget`, `git` and the runtimes reach beyond the sandbox's loopback. `true` allows all public addresses. */
  network?: boolean | NetworkOptions;
  /** Adds `node`, `js-exec`, `npm` and `npx`. */
  javascript?: boolean | JavaScriptOptions;
  /** Adds `python3`, `python` and `pip`. */
  python?: boolean | PythonOptions;
  /** Your own commands. One may replace a built-in program, but not a shell builtin. */
  commands?: Record<string, HostCommand>;
  /** Sees each command before it runs, and may refuse it. */
  beforeCommand?: BeforeCommand;
  limits?: Limits;
}

/** The host's own shell and files. **Not isolated**: a script can do whatever this process can. */
export interface NativeOptions extends CommonOptions {
  backend: "native";
  /** The default is `/bin/bash`, else `/bin/sh`; on Windows `pwsh.exe`, else `powershell.exe`. */
  shell?: string;
  /**
   * Scripts get only the variables that programs need to start, such as `PATH`, `HOME` and `LANG`.
   * Name more here, or pass `true` for all of them, secrets included.
   */
  inheritEnv?: boolean | string[];
}

/** Limits on every backend. `Infinity` lifts a limit. */
export interface CallLimits {
  /** For each `exec`. The default is 30,000. */
  timeoutMs?: number;
  /** For stdout and stderr together, in each `exec`. The default is 32 MiB. */
  maxOutputBytes?: number;
}

/** Limits of the in-process backend. */
export interface Limits extends CallLimits {
  /** What one call may hold, apart from files. The default is 512 MiB. */
  maxMemoryBytes?: number;
  /** For files in memory, and again for the growth of each `rw` mount. The default is 1 GiB. */
  maxFileSystemBytes?: number;
  /** Background jobs and pipeline stages that run at once. The default is 256. */
  maxProcesses?: number;
}

export type Mount = HostMount | ProvidedMount;

/** A folder of the host. No path or link in the sandbox leads out of it. */
export interface HostMount {
  /** A folder that exists, relative to this process's directory. */
  source: string;
  /** An absolute path in the sandbox, other than `/`. */
  target: string;
  /** `ro` (the default) refuses writes, `rw` makes them on the host, and `overlay` keeps them in memory. */
  mode?: MountMode;
  /** In place of `maxFileSystemBytes`: for `rw`, the most that the folder may hold; for `overlay`, its changes. */
  maxBytes?: number;
}

/** Read-only files that your code supplies on demand. */
export interface ProvidedMount {
  target: string;
  provider: FileProvider;
}

/** Paths start with `/` at the mount. To fail, throw an error whose `code` is such as `ENOENT`. */
export interface FileProvider {
  /** Gives `undefined` if there is no such file. */
  stat(path: string): Awaitable<{ directory: boolean; size?: number; mtimeMs?: number } | undefined>;
  readdir(path: string): Awaitable<{ name: string; directory: boolean }[]>;
  /** Called each time the file is opened. */
  readFile(path: string, context: { signal: AbortSignal }): Awaitable<string | Uint8Array>;
}

/** Where Python's third-party packages come from. Only the bundled ones can have native code. */
export interface PythonOptions {
  /**
   * numpy, pandas, matplotlib and the rest of the npm package `sunaba-python-packages`. By default they are there if it
   * is installed. `true` fails without it, and `false` leaves them out.
   */
  bundled?: boolean;
  /** A host folder of packages, as `pip install --target` makes it. It is mounted read-only. */
  packages?: string;
  /** The URL of a simple package index for `pip install NAME`. The `network` option must allow it and its files. */
  index?: string;
}

/** One policy for `curl`, `wget`, `git`, JavaScript and Python. */
export interface NetworkOptions {
  /**
   * URL prefixes, such as `https://api.example.com/v1/`; a host may start with `*.`. Without this, all public
   * addresses are allowed. The entry `"public"` keeps them allowed beside the others.
   *
   * A private, loopback or link-local address is reached only if its origin is listed here, without a wildcard.
   */
  allow?: string[];
  /** The HTTP methods that are allowed. The default is all. */
  methods?: string[];
  /** Headers to add for a URL prefix, or for a bare host name over HTTPS. Scripts are not shown them. */
  headers?: Record<string, Record<string, string>>;
  /** An HTTP proxy for all requests. The host's proxy variables are never used. */
  proxy?: string;
}

export type Awaitable<T> = T | Promise<T>;

export interface JavaScriptOptions {
  /** A script that runs in the global scope before each program. */
  bootstrap?: string;
  /** The URL of a registry for `npm install NAME`. There is no default. The `network` option must allow it. */
  registry?: string;
  /** What scripts may call, as `await host.NAME(...args)`. */
  functions?: Record<string, HostFunction>;
}

/**
 * Its arguments and result cross as JSON, and the message of what it throws reaches the script. The arguments are the
 * script's choice, so check them. `this.signal` is aborted if the script ends first.
 */
export type HostFunction = (this: { signal: AbortSignal }, ...args: never[]) => unknown;

/** A command written in JavaScript. What it throws is printed on stderr, with exit code 1. */
export type HostCommand = (call: HostCommandCall) => Awaitable<HostCommandResult | undefined> | Awaitable<void>;

export interface HostCommandCall {
  /** The arguments, without the command's name. */
  args: string[];
  /** All of the input, as UTF-8. It is gathered first, and left for the next command if you do not look at it. */
  readonly stdin: string;
  /** The same input as bytes. */
  readonly stdinBytes: Buffer;
  cwd: string;
  env: Record<string, string>;
  /** Aborted when the command is killed, by a signal or with its call. */
  signal: AbortSignal;
}

export interface HostCommandResult {
  stdout?: string | Uint8Array;
  stderr?: string | Uint8Array;
  /** From 0 (the default) to 255. */
  exitCode?: number;
}

/**
 * Sees the final arguments of every builtin and program, also those that `xargs` or a runtime starts.
 *
 * Return `false` or a reason, or throw, to refuse: the command fails with exit code 126. The time counts against
 * the call's. It is not asked about redirections, or about what a program does by itself.
 */
export type BeforeCommand = (command: {
  /** The name, then the arguments. */
  args: string[];
  cwd: string;
  signal: AbortSignal;
}) => Awaitable<boolean | string | undefined> | Awaitable<void>;

/** Levels that it has no method for are dropped. */
export type Logger = Partial<Record<LogLevel, (message: string, fields: Record<string, unknown>) => void>>;

/** One interface over every backend. */
export interface Sandbox extends AsyncDisposable {
  /** The name of the backend. */
  readonly backend: string;
  /** The working directory. */
  readonly cwd: string;
  readonly capabilities: Readonly<Capabilities>;
  readonly fs: SandboxFs;
  readonly jobs: Jobs;

  /**
   * Runs a script. It resolves whatever the script does, and rejects only for a wrong call or a backend that cannot be
   * reached. Calls may overlap. Files last; directory, variables, functions and `&` processes do not.
   */
  exec(script: string, options?: ExecOptions): Promise<ExecResult>;
  exec(script: string, options: ExecOptions<"buffer"> & { encoding: "buffer" }): Promise<ExecResult<Buffer>>;

  /** Copies a file or a tree from the host. Each file is streamed, checksummed, and never left half written. */
  push(hostPath: string, path: string, options?: TransferOptions): Promise<TransferReport>;
  /**
   * Copies a file or a tree to the host, as `push` does. No name in the tree can lead out of `hostPath`. Holes stay
   * holes. Files in memory whose sizes add up to more than their quota, by holes or links, are refused with `EFBIG`.
   */
  pull(path: string, hostPath: string, options?: TransferOptions): Promise<TransferReport>;

  /** Aborts the calls in flight and frees the sandbox. Safe to repeat. */
  close(): Promise<void>;
}

/** What only the in-process backend adds. */
export interface LocalSandbox extends Sandbox {
  readonly backend: "local";

  /** A shell that keeps its directory, variables, functions, aliases and options from call to call. */
  shell(): Shell;

  /**
   * The files in memory, overlays' changes included, as versioned and checksummed bytes for `createSandbox`.
   * Host folders, options and running processes are not in it.
   */
  snapshot(): Promise<Buffer>;
  /** A new sandbox with the same options and a copy-on-write copy of the files in memory. `rw` mounts stay shared. */
  fork(): Promise<LocalSandbox>;

  /** How the `overlay` mounts differ from the host, sorted by path. */
  changes(): Promise<Change[]>;
  /**
   * Writes the changes to the host, each file atomically. A conflict is not written, and stays in the sandbox. If the
   * process ends meanwhile, each file is there under its old or its new name. What a running job writes later is a new
   * change.
   */
  applyChanges(options?: ChangeSelection): Promise<AppliedChanges>;
  /** Forgets the changes, conflicts included. A file of the host that was moved to a forgotten path comes back. */
  discardChanges(options?: ChangeSelection): Promise<void>;
}

/**
 * Its calls run one after another, and the wait counts against `timeoutMs`. Descriptors and `&` processes end with each
 * call, and a call that is stopped for memory resets the shell.
 */
export interface Shell extends AsyncDisposable {
  /** The working directory after the last call. */
  readonly cwd: string;
  exec: Sandbox["exec"];
  /** Waits for its calls and forgets its state. The sandbox stays open. */
  close(): Promise<void>;
}

/** How a script starts, as a call or as a job. */
export interface ScriptOptions {
  /** Relative to the sandbox's directory. It must exist. */
  cwd?: string;
  /** Over the sandbox's variables. */
  env?: Record<string, string>;
  /** Without it, the script's input is empty. */
  stdin?: string | Uint8Array;
  /** `$1`, `$2` and so on: the safe way to pass text that you do not control. */
  args?: string[];
  /** For `exec`, in place of the sandbox's limit. It runs from the call, through any wait. A job has no limit without it. */
  timeoutMs?: number;
}

export interface ExecOptions<Encoding extends "utf8" | "buffer" = "utf8"> extends ScriptOptions {
  /** Stops the script, with `stopped: "aborted"`. */
  signal?: AbortSignal;
  /**
   * Gets output as it is written; text is never cut inside a character. If it throws or its promise rejects, `exec`
   * stops and rejects. The script does not wait for such promises, but the result does, for up to a second.
   */
  onOutput?: (chunk: Encoding extends "buffer" ? Buffer : string, stream: Stream) => void;
  /** `buffer` gives the exact bytes. */
  encoding?: Encoding;
}

export interface ExecResult<Data = string> {
  stdout: Data;
  stderr: Data;
  exitCode: number;
  /**
   * Set if the script did not end by itself: `timeout` (exit code 124), `aborted` (130), `output` or `memory` (137).
   * The output so far is kept, and a last line on stderr names the cause.
   */
  stopped?: Stopped;
}

/** A subset of `node:fs/promises`, with its shapes and error codes. */
export interface SandboxFs {
  readFile(path: string, options?: { encoding?: null } | null): Promise<Buffer>;
  readFile(path: string, options: BufferEncoding | { encoding: BufferEncoding }): Promise<string>;
  writeFile(path: string, data: string | Uint8Array, options?: BufferEncoding | WriteFileOptions): Promise<void>;
  appendFile(path: string, data: string | Uint8Array, options?: BufferEncoding | WriteFileOptions): Promise<void>;
  stat(path: string): Promise<Stats>;
  lstat(path: string): Promise<Stats>;
  /** Sorted by name. */
  readdir(path: string, options?: { withFileTypes?: false; recursive?: boolean }): Promise<string[]>;
  readdir(path: string, options: { withFileTypes: true; recursive?: boolean }): Promise<Dirent[]>;
  mkdir(path: string, options?: { recursive?: boolean; mode?: number }): Promise<void>;
  rm(path: string, options?: { recursive?: boolean; force?: boolean }): Promise<void>;
  rename(from: string, to: string): Promise<void>;
  /** A string is read as octal. */
  chmod(path: string, mode: number | string): Promise<void>;
  symlink(target: string, path: string): Promise<void>;
  readlink(path: string): Promise<string>;
  link(existingPath: string, path: string): Promise<void>;
  realpath(path: string): Promise<string>;
  /** A number is seconds since 1970. */
  utimes(path: string, atime: Date | number, mtime: Date | number): Promise<void>;
}

export interface WriteFileOptions {
  encoding?: BufferEncoding;
  /** For a file that is created. */
  mode?: number;
  flag?: "w" | "wx" | "a";
}

export interface FileKind {
  isFile(): boolean;
  isDirectory(): boolean;
  isSymbolicLink(): boolean;
}

export interface Stats extends FileKind {
  size: number;
  /** The type and the permission bits. */
  mode: number;
  mtimeMs: number;
  mtime: Date;
}

export interface Dirent extends FileKind {
  name: string;
  parentPath: string;
}

/** Work that outlives a call. Unless `capabilities.durableJobs` is set, it ends with the sandbox. */
export interface Jobs {
  /** A label works once: up to 128 letters (ASCII on a remote machine), digits, `.`, `_` and `-`. Or it is made up. */
  start(script: string, options?: ScriptOptions & { label?: string }): Promise<Job>;
  /** Rejects with `not_found` if there is no such job. */
  get(label: string): Promise<Job>;
  /** Oldest first, without summaries. */
  list(): Promise<JobReceipt[]>;
}

export interface Job {
  readonly label: string;
  status(): Promise<JobReceipt>;
  /** At most 1 MiB of each stream: what follows the cursor `since`, or only its last `tail` lines. */
  logs(options?: { since?: string; tail?: number }): Promise<JobLogs>;
  /** After `timeoutMs` it gives the receipt of a job that is still running. Neither that nor `signal` stops the job. */
  wait(options?: { timeoutMs?: number; signal?: AbortSignal }): Promise<JobReceipt>;
  cancel(): Promise<JobReceipt>;
}

export interface JobLogs extends LogPosition {
  stdout: string;
  stderr: string;
}

export interface TransferOptions {
  signal?: AbortSignal;
  onProgress?: (progress: TransferProgress) => void;
}

/** Every failure of this package. */
export class SunabaError extends Error {
  constructor(type: ErrorType, message: string, details?: { hint?: string; code?: string; cause?: unknown });
  readonly type: ErrorType;
  /** What to do about it. */
  readonly hint: string;
  /** For a file call, Node's code, such as `ENOENT`. */
  readonly code?: string;
}
