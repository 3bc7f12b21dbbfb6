// The read-only console page. The server describes tables, and client/index.js draws whatever it is given.
import { resolve } from "node:path";
import type {} from "@koishijs/plugin-console";
import type { Context } from "koishi";
import { folderSize } from "../folders";
import { translate } from "../messages";
import type { Sunaba } from "../service";
import type { Workspace } from "../workspace";
import type { ColumnKind, Table, TableSource } from "./table";

declare module "@koishijs/console" {
  interface Events {
    "sunaba/overview"(locale: string): Promise<{ tables: Table[]; empty: string }>;
  }
}

export const name = "sunaba";
export const inject = ["sunaba", "console"];

/** The page asks every few seconds, and measuring reads every folder. */
const SIZE_LIFETIME_MS = 30_000;

function table(
  title: string,
  kinds: Record<string, ColumnKind>,
  rows: (...args: Parameters<TableSource>) => Promise<Table["rows"]>,
): TableSource {
  return async (text) => ({
    title: text(title),
    columns: Object.entries(kinds).map(([key, kind]) => ({ label: text(key), kind })),
    rows: await rows(text),
  });
}

function ownTables(sunaba: Sunaba): TableSource[] {
  const sizes = new WeakMap<Workspace, { bytes: Promise<number>; expires: number }>();

  function sizeOf(workspace: Workspace): Promise<number> {
    const known = sizes.get(workspace);
    if (known && known.expires > Date.now()) return known.bytes;
    const bytes = folderSize(workspace.options.folder);
    sizes.set(workspace, { bytes, expires: Date.now() + SIZE_LIFETIME_MS });
    return bytes;
  }

  async function eachWorkspace(rowsOf: (workspace: Workspace) => Promise<Table["rows"]>): Promise<Table["rows"]> {
    return (await Promise.all((await sunaba.allWorkspaces()).map(rowsOf))).flat();
  }

  return [
    table("workspaces", { workspace: "text", state: "text", size: "bytes", quota: "bytes" }, (text) =>
      eachWorkspace(async (workspace) => {
        const { label, quotaBytes } = workspace.options;
        return [[label, text(workspace.isOpen ? "open" : "closed"), await sizeOf(workspace), quotaBytes]];
      }),
    ),
    table("jobs", { workspace: "text", job: "text", started: "time" }, () =>
      eachWorkspace(async (workspace) =>
        (await workspace.jobs())
          .filter(({ state }) => state === "running")
          .map(({ label, startedAt }) => [workspace.options.label, label, startedAt?.getTime()]),
      ),
    ),
    table(
      "commands",
      { started: "time", workspace: "text", command: "code", "exit-code": "exit", duration: "duration" },
      async () =>
        sunaba.history.commands.map((past) => [
          past.startedAt,
          past.workspace,
          past.command,
          past.exitCode,
          past.durationMs,
        ]),
    ),
  ];
}

export function apply(ctx: Context): void {
  const client = resolve(__dirname, "../../client");
  ctx.console.addEntry({ dev: resolve(client, "index.js"), prod: client });

  const own = ownTables(ctx.sunaba);
  async function overview(locale: string): Promise<{ tables: Table[]; empty: string }> {
    const text = (key: string) => translate(ctx, `console.${key}`, [], [String(locale)]);
    return {
      tables: await Promise.all([...own, ...ctx.sunaba.tables].map((source) => source(text))),
      empty: text("empty"),
    };
  }
  ctx.console.addListener("sunaba/overview", overview, { authority: 4 });
  const { listeners } = ctx.console;
  ctx.on("dispose", () => void delete listeners["sunaba/overview"]);
}
