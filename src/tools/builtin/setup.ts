import type { BaseSandbox } from "../../sandbox";
import type { Fleet } from "../cloud/fleet";
import type { OutputClipper } from "../output";
import type { JobLimits, Schema } from "../types";

/** What the built-in tools of one toolkit share. */
export interface Setup {
  box: BaseSandbox;
  images: boolean;
  /** Missing if jobs are switched off. */
  jobs?: JobLimits;
  cloud?: Fleet;
  output: OutputClipper;
  /** Await this before using the machine: a remote one gets its skills then. */
  ready(): Promise<void>;
}

export const PATH: Schema = {
  type: "string",
  description: "The file's path: absolute, or relative to the working directory.",
};

export const OK: Schema = { type: "boolean", description: "Always true, since a failure is an error." };

/** A heading, then each stream that is not empty. */
export function withStreams(heading: string, { stdout, stderr }: { stdout?: string; stderr?: string }): string {
  return [heading, stdout && `stdout:\n${stdout}`, stderr && `stderr:\n${stderr}`].filter(Boolean).join("\n\n");
}
