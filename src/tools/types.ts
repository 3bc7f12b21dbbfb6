import type { Awaitable, JobReceipt, Logger, Sandbox } from "../types";
import type { BashOutput } from "./builtin/bash";
import type { Output as JobOutput } from "./builtin/job";
import type { Output as ReadFileOutput } from "./builtin/read-file";
import type { Cloud } from "./cloud/types";
import type { Capacity } from "./hosting/capacity";

export interface ToolkitOptions {
  /** Folders to find skills in. On equal names a later one wins. */
  skills?: string[];
  /** `false` leaves out the skills that come with sunaba. */
  bundledSkills?: boolean;
  /** `false` leaves out the `job` tool. */
  jobs?: boolean | JobLimits;
  /** The longest `timeout` that the model may give `bash`. The default is the sandbox's `limits.timeoutMs`. */
  maxTimeoutMs?: number;
  /** Shared with other toolkits: `bash` and the file tools wait their turn in it, and jobs count against it. */
  capacity?: Capacity;
  /** `false` if the model takes no images: `read_file` then only says what an image is. */
  images?: boolean;
  /** The most characters of one stream or file in a result. The default is 16,000; `Infinity` cuts nothing. */
  maxOutputChars?: number;
  /** Goes before the name of every tool, also where the instructions mention one. */
  prefix?: string;
  /** From `createCloud`. It adds the tools that rent machines; close it yourself. */
  cloud?: Cloud;
  /** Your own tools. One may replace a built-in tool. */
  tools?: Record<string, ToolDefinition>;
  /**
   * Jinja templates in place of ours: a section of the instructions (`workspace`, `remote`, `cloud`, `skills`, or
   * `notes`, which is empty by default), or the description of a tool, under its name without the prefix.
   */
  templates?: Record<string, string>;
  /** Hears of each call when it has ended, for an audit log. */
  onCall?: (call: ToolCallRecord) => void;
  /** Hears of the end of each job that the tools started, with the `caller` of the call that started it. */
  onJobEnd?: (job: JobReceipt, caller: unknown) => void;
  /** Gets a warning for each skill that is skipped or hidden, and each folder with none. The default is `process.emitWarning`. */
  logger?: Logger;
}

/** Bounds on the jobs that the model starts. */
export interface JobLimits {
  /** Without it, a job has no time limit. */
  timeoutMs?: number;
  /** The default is 16. */
  maxRunning?: number;
}

/** What a model needs to use one sandbox. It does not own the sandbox: close that yourself. */
export interface Toolkit<Prefix extends string = never> {
  /** Text for the system prompt, true of this sandbox. */
  readonly instructions: string;
  /** By name, with the prefix. */
  readonly tools: Record<string, Tool> & {
    [Name in keyof ToolOutputs as `${Prefix}${Name}`]: Tool<ToolOutputs[Name]>;
  };
  readonly skills: Skill[];
  /** Answers a model's call. `input` is an object or its JSON text. A failure is a result: this never rejects. */
  call(name: string, input: unknown, options?: CallOptions): Promise<ToolResult>;
}

export interface CallOptions {
  signal?: AbortSignal;
  /** Your own value for who is calling. `onCall`, `onJobEnd` and your own tools get it. */
  caller?: unknown;
  /** `false` if this call's model takes no images. */
  images?: boolean;
  /** `true` if you cut the output of `bash` yourself. */
  whole?: boolean;
}

export type Fields = Record<string, unknown>;

/** What `execute` gives for each built-in tool. `job` is absent from a toolkit with `jobs: false`. */
export interface ToolOutputs {
  bash: BashOutput;
  read_file: ReadFileOutput;
  write_file: { ok: true; bytes: number };
  edit_file: { ok: true; replacements: number };
  job: JobOutput;
}

export interface Tool<Output = Fields> {
  description: string;
  inputSchema: ObjectSchema;
  outputSchema?: ObjectSchema;
  /** It changes nothing, so a client need not ask before running it. */
  readOnly: boolean;
  /** Checks the input and runs. It rejects with a `SunabaError` whose message is written for the model. */
  execute(input: unknown, options?: CallOptions): Promise<Output & Fields>;
  /** What the model should see of an output of `execute`. */
  present(output: Fields): ToolResult;
}

export interface ToolResult {
  text: string;
  isError: boolean;
  image?: Image;
}

export interface Image {
  mediaType: "image/png" | "image/jpeg" | "image/gif" | "image/webp";
  /** Base64. */
  data: string;
}

export interface ToolCallRecord {
  /** Without the prefix. */
  name: string;
  input: unknown;
  caller?: unknown;
  /** One of `output` and `error` is set. */
  output?: Fields;
  error?: Error;
  durationMs: number;
}

/** A tool as its author writes it. */
export interface ToolDefinition<Input = never, Output extends object = object> {
  /** A Jinja template, with the variables of the instructions. */
  description: string;
  inputSchema: ObjectSchema;
  /** Fields that models send out of habit, each with the field that it stands for, or `null` to ignore it. */
  aliases?: Record<string, string | null>;
  outputSchema?: ObjectSchema;
  readOnly?: boolean;
  /** `input` has been checked against `inputSchema`. What it throws is shown to the model. */
  run(input: Input, context: ToolContext): Awaitable<Output>;
  /** Without it, the model sees the output as JSON. */
  present?(output: Output): ToolResult;
}

export interface ToolContext extends CallOptions {
  box: Sandbox;
}

/** The part of JSON Schema that inputs are checked against. */
export type Schema = {
  type: "string" | "integer" | "number" | "boolean" | "array" | "object";
  description?: string;
  enum?: string[];
  minimum?: number;
  maximum?: number;
  items?: Schema;
  /** If given, no other property is accepted. */
  properties?: Record<string, Schema>;
  required?: string[];
};

export type ObjectSchema = Schema & { type: "object"; properties: Record<string, Schema> };

export interface Skill {
  name: string;
  description: string;
  /** Its folder, as the sandbox's scripts name it. */
  path: string;
  /** Its folder on the host. A bundled skill has none, as its text is made for each sandbox. */
  source?: string;
}
