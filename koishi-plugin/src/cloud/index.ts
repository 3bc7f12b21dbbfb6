// What operators get for cloud machines: reaping, two commands, and a table on the console page.
import { type Context, h, type Session } from "koishi";
import type { Lease, ReleaseResult } from "sunaba";
import { actorOf } from "../audit";
import { guarded } from "../commands/guard";
import type { ColumnKind, TableSource } from "../console/table";
import { channelLabel } from "../folders";
import { voiceFor } from "../messages";
import type { Rentals } from "./rentals";

export const name = "sunaba";
export const inject = ["sunaba"];

const REAP_EVERY_MS = 10 * 60_000;
const NAMES_SHOWN = 20;
const COLUMNS: Record<string, ColumnKind> = {
  machine: "text",
  service: "text",
  state: "text",
  started: "time",
  expires: "time",
};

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

function leaseLine(session: Session, { id, backend, state, expiresAt }: Lease): string {
  const say = voiceFor(session);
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

export function apply(ctx: Context): void {
  const { rentals, tables, audit } = ctx.sunaba;
  if (!rentals) return;
  ctx.on("ready", () => rentals.reap());
  ctx.setInterval(() => rentals.reap(), REAP_EVERY_MS);

  const table = leaseTable(rentals);
  tables.add(table);
  ctx.on("dispose", () => void tables.delete(table));

  ctx.command("sunaba.machines").action(
    guarded(ctx, "spend", async (session) => {
      const lines = (await rentals.leases()).map((lease) => leaseLine(session, lease));
      return lines.length > 0 ? h.text(lines.join("\n")) : session.text(".none");
    }),
  );

  ctx
    .command("sunaba.release <id:string>")
    .option("yes", "-y")
    .action(
      guarded(ctx, "spend", async (session, { options }, id) => {
        if (!id) return session.text(".empty");
        if (!options?.yes) return releaseReply(session, id, await rentals.release(id, false));
        const release = () => rentals.release(id, true);
        const actor = actorOf(session, "command");
        return releaseReply(session, id, await audit.track(actor, channelLabel(session), "release", id, release));
      }),
    );
}
