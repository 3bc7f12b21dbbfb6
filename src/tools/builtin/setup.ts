import type { BaseSandbox } from "../../sandbox";
import type { Fleet } from "../cloud/fleet";
import type { PythonAtHand } from "../documents";
import type { JobKeeper } from "../jobs";
import type { OutputClipper } from "../output";
import type { Schema } from "../types";

/** What the built-in tools of one toolkit share. */
export interface Setup {
  box: BaseSandbox;
  images: boolean;
  /** Missing if jobs are switched off. */
  jobs?: JobKeeper;
  /** The longest `timeout` that a call may ask for. */
  maxTimeoutMs: number;
  python: PythonAtHand;
  cloud?: Fleet;
  output: OutputClipper;
  /** Await this before using the machine: a remote one gets its skills then. */
  ready(): Promise<void>;
}

export const PATH: Schema = { type: "string", description: "Absolute, or relative to the working directory." };

export const PATH_ALIASES = { file_path: "path" };

export const OK: Schema = { type: "boolean", description: "Always true, since a failure is an error." };

/** A heading, then each stream that is not empty. */
export function withStreams(heading: string, { stdout, stderr }: { stdout?: string; stderr?: string }): string {
  return [heading, stdout && `stdout:\n${stdout}`, stderr && `stderr:\n${stderr}`].filter(Boolean).join("\n\n");
}
