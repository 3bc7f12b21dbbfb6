// Tables and progress bars for people, and JSON for programs.
import { formatBytes } from "../../format";
import type { Listing, TransferOptions } from "../../types";
import type { Values } from "./command";

const BAR_CELLS = 24;
const REDRAW_MS = 100;
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6]/g;

/** Names come from a service or a machine, and must not drive the terminal. */
export function printable(value: unknown): string {
  if (value == null || value === "") return "-";
  if (value instanceof Date) return value.toISOString().replace(/\.\d+Z$/, "Z");
  return (Array.isArray(value) ? value.join(", ") : String(value)).replace(/\p{Cc}/gu, "?");
}

function widthOf(cell: string): number {
  return cell.replace(WIDE, "..").length;
}

/** Each column's heading, with how to get its value. */
export type Columns<Row> = Record<string, (row: Row) => unknown>;

export function table<Row>(rows: Row[], columns: Columns<Row>): string {
  const cells = rows.map((row) => Object.values(columns).map((value) => printable(value(row))));
  const lines = [Object.keys(columns), ...cells];
  const widths = Object.keys(columns).map((_, at) => Math.max(...lines.map((line) => widthOf(line[at] ?? ""))));
  const pad = (cell: string, at: number) => cell + " ".repeat((widths[at] ?? 0) - widthOf(cell));
  return lines.map((line) => line.map(pad).join("  ").trimEnd()).join("\n");
}

export function show({ json }: Values, value: unknown, forPeople: string): void {
  console.log(json ? JSON.stringify(value) : forPeople);
}

export function showListing<Row>(values: Values, listing: Listing<Row>, columns: Columns<Row>): void {
  show(values, listing, table(listing.items, columns));
  if (!listing.complete && !values.json) console.error("sunaba: the service may have more than it listed");
}

export function progressLine(bytes: number, totalBytes: number): string {
  const share = totalBytes > 0 ? Math.min(1, bytes / totalBytes) : 1;
  const bar = "#".repeat(Math.floor(share * BAR_CELLS)).padEnd(BAR_CELLS, "-");
  return `[${bar}] ${Math.floor(share * 100)}% ${formatBytes(bytes)} of ${formatBytes(totalBytes)}`;
}

/** Draws a bar on stderr while `work` runs, if a person is watching. */
export async function withProgress<T>(
  { json }: Values,
  work: (onProgress: TransferOptions["onProgress"]) => Promise<T>,
): Promise<T> {
  if (json || !process.stderr.isTTY) return work(undefined);
  const draw = (line: string) => process.stderr.write(`\r${line}\x1b[K`);
  let drawnAt = -Infinity;
  try {
    return await work(({ bytes, totalBytes }) => {
      if (bytes < totalBytes && performance.now() - drawnAt < REDRAW_MS) return;
      drawnAt = performance.now();
      draw(progressLine(bytes, totalBytes));
    });
  } finally {
    draw("");
  }
}
