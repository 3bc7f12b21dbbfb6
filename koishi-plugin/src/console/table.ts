/** How the page shows a column's values: `time` is milliseconds since 1970. */
export type ColumnKind = "text" | "time";

export interface Table {
  title: string;
  columns: { label: string; kind: ColumnKind }[];
  rows: (string | number | undefined)[][];
}

/** `text` gives a message under `sunaba.console.` in the viewer's language. Add one to `ctx.sunaba.tables`. */
export type TableSource = (text: (key: string) => string) => Promise<Table>;
