// `sunaba/just-bash`: what a program imports from just-bash 3.6.
import { toBytes, toText } from "../../text";
import { unsupported } from "../shared";
import { NO_HOST_SCRIPTS, USE_HOOK, USE_MOUNTS } from "./options";
import type { Command, ExecResult } from "./types";

export { Bash } from "./bash";
export type { BashFs as IFileSystem } from "./fs";
export { getCommandNames, getJavaScriptCommandNames, getNetworkCommandNames, getPythonCommandNames } from "./programs";
export type * from "./types";

export function defineCommand(name: string, execute: Command["execute"], options?: { trusted?: boolean }): Command {
  return { name, trusted: options?.trusted ?? true, execute };
}

type Stdout = Pick<ExecResult, "stdout" | "stdoutKind" | "stdoutEncoding">;

export const EMPTY_BYTES = "";
export const decodeBytesToUtf8 = (bytes: string): string => toText(toBytes(bytes, "latin1"));
export const encodeUtf8ToBytes = (text: string): string => toText(toBytes(text), "latin1");
export const latin1FromBytes = (bytes: string): string => bytes;
export const unsafeBytesFromLatin1 = (text: string): string => text;
export const textOutput = (stdout: string): Stdout => ({ stdout, stdoutKind: "text" });
export const bytesOutput = (stdout: string): Stdout => ({ stdout, stdoutKind: "bytes", stdoutEncoding: "binary" });
export const stdoutKind = (result: Omit<Stdout, "stdout">): "text" | "bytes" =>
  result.stdoutKind ?? (result.stdoutEncoding === "binary" ? "bytes" : "text");
export const stdoutAsBytes = (result: Stdout): string =>
  stdoutKind(result) === "bytes" ? result.stdout : encodeUtf8ToBytes(result.stdout);

type Absent = (new (...args: unknown[]) => never) & ((...args: unknown[]) => never);

/** A class or function that can be imported, and says when it is used what takes its place. */
function absent(name: string, hint: string): Absent {
  function refuse(): never {
    throw unsupported(`just-bash's ${name}`, hint);
  }
  return Object.assign(refuse, { create: refuse, getInstance: refuse }) as unknown as Absent;
}

const NO_TREE = `Scripts are parsed in Rust, and there is no syntax tree. ${USE_HOOK}`;
const NO_FETCH = "A request that is refused is a failure of curl: look at the script's stderr and exit code.";
const USE_SANDBOX = "Use createSandbox from sunaba, or the class Bash.";

export const InMemoryFs = absent("InMemoryFs", "Pass its files as the option files, and use bash.fs.");
export const OverlayFs = absent("OverlayFs", USE_MOUNTS);
export const ReadWriteFs = absent("ReadWriteFs", USE_MOUNTS);
export const MountableFs = absent("MountableFs", USE_MOUNTS);
export const Sandbox = absent("Sandbox", USE_SANDBOX);
export const SandboxCommand = absent("SandboxCommand", USE_SANDBOX);
export const createCommandContext = absent("createCommandContext", "Give the command to a Bash, and run it there.");
export const parse = absent("parse", NO_TREE);
export const serialize = absent("serialize", NO_TREE);
export const BashTransformPipeline = absent("BashTransformPipeline", NO_TREE);
export const CommandCollectorPlugin = absent("CommandCollectorPlugin", NO_TREE);
export const TeePlugin = absent("TeePlugin", NO_TREE);
export const NetworkAccessDeniedError = absent("NetworkAccessDeniedError", NO_FETCH);
export const RedirectNotAllowedError = absent("RedirectNotAllowedError", NO_FETCH);
export const TooManyRedirectsError = absent("TooManyRedirectsError", NO_FETCH);
export const DefenseInDepthBox = absent("DefenseInDepthBox", NO_HOST_SCRIPTS);
export const SecurityViolationError = absent("SecurityViolationError", NO_HOST_SCRIPTS);
export const SecurityViolationLogger = absent("SecurityViolationLogger", NO_HOST_SCRIPTS);
export const createConsoleViolationCallback = absent("createConsoleViolationCallback", NO_HOST_SCRIPTS);
