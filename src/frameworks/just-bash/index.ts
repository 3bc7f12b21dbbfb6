// `sunaba/just-bash`: what a program imports from just-bash 3.6.
import { unsupported } from "../shared";
import { USE_MOUNTS } from "./options";
import type { Command, ExecResult } from "./types";

export { Bash } from "./bash";
export type { BashFs as IFileSystem } from "./fs";
export type * from "./types";

export function defineCommand(name: string, execute: Command["execute"], _options?: { trusted?: boolean }): Command {
  return { name, execute };
}

export const EMPTY_BYTES = "";
export const decodeBytesToUtf8 = (bytes: string): string => Buffer.from(bytes, "latin1").toString();
export const encodeUtf8ToBytes = (text: string): string => Buffer.from(text).toString("latin1");
export const latin1FromBytes = (bytes: string): string => bytes;
export const unsafeBytesFromLatin1 = (text: string): string => text;
export const textOutput = (stdout: string): Pick<ExecResult, "stdout" | "stdoutKind"> => ({
  stdout,
  stdoutKind: "text",
});
export const bytesOutput = (stdout: string): Pick<ExecResult, "stdout" | "stdoutKind"> => ({
  stdout,
  stdoutKind: "bytes",
});

/** A class that can be imported, and says when it is used what takes its place. */
function absent(name: string, hint: string): new (...args: unknown[]) => never {
  const refuse = (): never => {
    throw unsupported(`just-bash's ${name}`, hint);
  };
  return new Proxy(Object, { construct: refuse, get: (_, key) => (key === "create" ? refuse : undefined) }) as never;
}

export const InMemoryFs = absent("InMemoryFs", "Pass its files as the option files, and use bash.fs.");
export const OverlayFs = absent("OverlayFs", USE_MOUNTS);
export const ReadWriteFs = absent("ReadWriteFs", USE_MOUNTS);
export const MountableFs = absent("MountableFs", USE_MOUNTS);
export const Sandbox = absent("Sandbox", "Use createSandbox from sunaba, or the class Bash.");
