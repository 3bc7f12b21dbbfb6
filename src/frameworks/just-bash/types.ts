// The part of just-bash's types that a program needs in order to move.
import type { Awaitable, LocalOptions, Sandbox } from "../../types";
import type { BashFs } from "./fs";

export type FileContent = string | Uint8Array;
export type LazyFileProvider = () => Awaitable<FileContent>;
export type InitialFiles = Record<string, FileContent | FileInit | LazyFileProvider>;

export interface FileInit {
  content: FileContent;
  mode?: number;
  mtime?: Date;
}

export interface NetworkConfig {
  allowedUrlPrefixes?: (string | { url: string; transform?: { headers: Record<string, string> }[] })[];
  /** The default is GET and HEAD. */
  allowedMethods?: string[];
  /** All public addresses, and all methods. */
  dangerouslyAllowFullInternetAccess?: boolean;
  /** `true` only without `allowedUrlPrefixes`, and `false` only without full access. */
  denyPrivateRanges?: boolean;
}

export interface ExecutionLimits {
  maxExecutionTimeMs?: number;
  maxOutputSize?: number;
  maxLiveBytes?: number;
  maxFileSystemBytes?: number;
  maxCallDepth?: number;
}

export type BashLogger = Record<"info" | "debug", (message: string, data?: Record<string, unknown>) => void>;

export interface BashOptions {
  files?: InitialFiles;
  env?: Record<string, string>;
  cwd?: string;
  executionLimits?: ExecutionLimits;
  maxCallDepth?: number;
  network?: NetworkConfig;
  python?: boolean;
  javascript?: boolean | { bootstrap?: string };
  /** The only programs that exist, beside the shell's builtins, `customCommands` and those of the engines that are on. */
  commands?: string[];
  customCommands?: CustomCommand[];
  logger?: BashLogger;
  /**
   * Scripts never run as JavaScript of this process, so they cannot reach its globals whether this is on or off. While it
   * is on, as it is by default, a custom command with `trusted: false` is refused.
   */
  defenseInDepth?: boolean | { enabled?: boolean | "auto" };
  /** Not just-bash's: more options of `createSandbox`, such as `mounts`, or an open sandbox of any backend. */
  sandbox?: LocalOptions | Sandbox;
}

export interface ExecOptions {
  env?: Record<string, string>;
  replaceEnv?: boolean;
  cwd?: string;
  rawScript?: boolean;
  stdin?: string;
  stdinKind?: "text" | "bytes";
  signal?: AbortSignal;
  /** Added to the first command as they are. That must be a plain one, not a loop or a group. */
  args?: string[];
}

export interface ExecResult {
  stdout: string;
  stderr: string;
  exitCode: number;
  /** With `bytes`, each character of `stdout` is one byte. */
  stdoutKind?: "text" | "bytes";
  stdoutEncoding?: "binary";
}

export interface CommandContext {
  fs: BashFs;
  cwd: string;
  /** The exported variables. */
  env: Map<string, string>;
  exportedEnv: Record<string, string>;
  /** One byte in each character; `decodeBytesToUtf8` makes it text. */
  readonly stdin: string;
  signal: AbortSignal;
  exec(command: string, options?: ExecOptions): Promise<ExecResult>;
}

export interface Command {
  name: string;
  trusted?: boolean;
  execute(args: string[], context: CommandContext): Promise<ExecResult>;
}

export type CustomCommand = Command | { name: string; trusted?: boolean; load(): Promise<Command> };
