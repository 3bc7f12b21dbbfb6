// A log of who did what, as JSON lines in two files that take turns.
import { appendFile, mkdir, readFile, rename, stat } from "node:fs/promises";
import { join } from "node:path";
import * as check from "../../check";
import { messageOf } from "../../errors";
import { characterBoundary } from "../output";
import type { ToolCallRecord } from "../types";

export interface AuditEntry {
  /** When it ended, in milliseconds since 1970. */
  time: number;
  who?: string;
  where?: string;
  /** The way that the request came. */
  via?: string;
  /** A tool's name, or your own word. */
  action: string;
  /** The script, the path or the like. Of a long one, the start and the end are kept. */
  detail?: string;
  /** `ok`, `failed`, `error`, why a script was stopped, or your own word. */
  outcome: string;
  exitCode?: number;
  error?: string;
  durationMs?: number;
}

const VERSION = 1;
const MAX_FIELD_CHARS = 4000;

const logOptions = check.options({ maxBytes: check.limit });

function shortened(_key: string, value: unknown): unknown {
  if (typeof value !== "string" || value.length <= MAX_FIELD_CHARS) return value;
  const [end, start] = [MAX_FIELD_CHARS / 2, value.length - MAX_FIELD_CHARS / 2].map((at) =>
    characterBoundary(value, at),
  ) as [number, number];
  return `${value.slice(0, end)}[… ${start - end} …]${value.slice(start)}`;
}

/** A crash can leave half a line. */
function parseLine(line: string): AuditEntry | undefined {
  try {
    const { version, ...entry } = JSON.parse(line);
    return version === VERSION ? entry : undefined;
  } catch {
    return undefined;
  }
}

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw error;
}

/** What to record of a tool's call. The contents of files are left out. */
export function describeCall({ name, input, output, error, durationMs }: ToolCallRecord): Omit<AuditEntry, "time"> {
  const { action, machine, label, command, path, file_path } = Object(input);
  const parts = [action, machine, label, path ?? file_path, command].filter((part) => typeof part === "string");
  const exitCode = typeof output?.exitCode === "number" ? output.exitCode : undefined;
  return {
    action: name,
    detail: parts.join(" "),
    outcome: error ? "error" : String(output?.stopped ?? (exitCode ? "failed" : "ok")),
    exitCode,
    error: error && messageOf(error).split("\n")[0],
    durationMs: Math.round(durationMs),
  };
}

/** `audit.jsonl` and the older `audit.1.jsonl` in a folder, which together stay within `maxBytes` (8 MiB). */
export class AuditLog {
  readonly #files: [current: string, older: string];
  readonly #maxFileBytes: number;
  #queue: Promise<unknown> = Promise.resolve();
  /** Whether the file is known to end with a whole line. */
  #whole = false;

  constructor(
    readonly folder: string,
    options?: { maxBytes?: number },
  ) {
    this.#files = [join(check.string(folder, "the folder"), "audit.jsonl"), join(folder, "audit.1.jsonl")];
    this.#maxFileBytes = (logOptions(options, "options").maxBytes ?? 8 * 2 ** 20) / 2;
  }

  record(entry: Omit<AuditEntry, "time">): Promise<void> {
    const line = `${JSON.stringify({ version: VERSION, time: Date.now(), ...entry }, shortened)}\n`;
    return this.#inTurn(() => this.#append(line));
  }

  /** Newest first: the entries that have each word of `query` in some field, in any case. */
  search(query = "", limit = 200): Promise<AuditEntry[]> {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    const written = words.map((word) => JSON.stringify(word).slice(1, -1));
    return this.#inTurn(async () => {
      const found: AuditEntry[] = [];
      for (const file of this.#files) {
        const text = (await readFile(file, "utf8").catch(unlessMissing)) ?? "";
        for (const line of text.split("\n").reverse()) {
          const lower = line.toLowerCase();
          const entry = line !== "" && written.every((word) => lower.includes(word)) && parseLine(line);
          if (!entry) continue;
          const values = Object.values({ ...entry, time: "" })
            .join("\n")
            .toLowerCase();
          if (words.every((word) => values.includes(word)) && found.push(entry) >= limit) return found;
        }
      }
      return found;
    });
  }

  /** Resolves when all that was recorded so far has been written. */
  async flush(): Promise<void> {
    await this.#queue;
  }

  async #append(line: string): Promise<void> {
    const [current, older] = this.#files;
    await mkdir(this.folder, { recursive: true });
    const size = (await stat(current).catch(unlessMissing))?.size ?? 0;
    const full = size > 0 && size + Buffer.byteLength(line) >= this.#maxFileBytes;
    if (full) await rename(current, older);
    const gap = this.#whole || full || size === 0 || (await readFile(current)).at(-1) === 0x0a ? "" : "\n";
    this.#whole = false;
    await appendFile(current, gap + line, { mode: 0o600 });
    this.#whole = true;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => undefined);
    return result;
  }
}
