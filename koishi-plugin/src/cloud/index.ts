// What operators get for cloud machines: reaping, two commands, and a table on the console page.
import { type Context, h, type Session } from "koishi";
import type { Lease, ReleaseResult } from "sunaba";
import { guarded } from "../commands/guard";
import type { Config } from "../config";
import type { ColumnKind, TableSource } from "../console/table";
import { translate } from "../messages";
import type { Rentals } from "./rentals";

export const name = "sunaba";
export const inject = ["sunaba"];

const REAP_EVERY_MS = 10 * 60_000;
const NAMES_SHOWN = 20;
const COLUMNS: Record<string, ColumnKind> = {
  machine: "code",
  service: "text",
  state: "text",
  started: "time",
  expires: "time",
};

/** Whoever may not use the sandbox may not spend either. */
export function spendingAuthority({ authority, cloud }: Config): number {
  return Math.max(authority, cloud.authority);
}

function leaseTable(rentals: Rentals): TableSource {
  return async (text) => ({
    title: text("leases"),
    columns: Object.entries(COLUMNS).map(([key, kind]) => ({ label: text(key), kind })),
    rows: (await rentals.leases()).map(({ id, backend, state, createdAt, expiresAt }) => [
      id,
      backend,
      text(`lease.${state}`),
      createdAt?.getTime(),
      expiresAt?.getTime(),
    ]),
  });
}

function leaseLine(ctx: Context, session: Session, { id, backend, state, expiresAt }: Lease): string {
  const say = (key: string, ...params: unknown[]) => translate(ctx, key, params, session.locales);
  const minutes = expiresAt && Math.ceil((expiresAt.getTime() - Date.now()) / 60_000);
  const expiry = minutes === undefined ? "no-expiry" : minutes > 0 ? "minutes-left" : "expired";
  return say("cloud.line", id ?? "?", backend ?? "?", say(`console.lease.${state}`), say(`cloud.${expiry}`, minutes));
}

function releaseReply(session: Session, id: string, result?: ReleaseResult): string {
  if (!result) return session.text(".unknown", [id]);
  if (!result.wouldLose) return session.text(result.released ? ".done" : ".pending", [id]);
  const listed = (names: string[] | null) =>
    names ? `${names.slice(0, NAMES_SHOWN).join(", ") || "-"}${names.length > NAMES_SHOWN ? ", …" : ""}` : "?";
  return session.text(".confirm", [id, listed(result.wouldLose.files), listed(result.wouldLose.runningJobs)]);
}

export function apply(ctx: Context, config: Config): void {
  const { rentals, tables } = ctx.sunaba;
  if (!rentals) return;
  ctx.on("ready", () => rentals.reap());
  ctx.setInterval(() => rentals.reap(), REAP_EVERY_MS);

  const table = leaseTable(rentals);
  tables.add(table);
  ctx.on("dispose", () => void tables.delete(table));

  const authority = spendingAuthority(config);
  ctx.command("sunaba.machines", { authority }).action(
    guarded(async (session) => {
      const lines = (await rentals.leases()).map((lease) => leaseLine(ctx, session, lease));
      return lines.length > 0 ? h.text(lines.join("\n")) : session.text(".none");
    }),
  );

  ctx
    .command("sunaba.release <id:string>", { authority })
    .option("yes", "-y")
    .action(
      guarded(async (session, { options }, id) => {
        if (!id) return session.text(".empty");
        return releaseReply(session, id, await rentals.release(id, options?.yes === true));
      }),
    );
}
