// Deletes the workspaces that nobody has used for `workspace.expireDays`.
import { type Context, Time } from "koishi";
import type { Config } from "./config";
import { channelLabel } from "./folders";
import { describeError } from "./messages";

export const name = "sunaba";
export const inject = ["sunaba"];

export function apply(ctx: Context, { workspace: { expireDays } }: Config): void {
  if (expireDays === 0) return;
  const { sunaba } = ctx;

  async function sweep(): Promise<void> {
    const deadline = Date.now() - expireDays * Time.day;
    for (const channel of await sunaba.stored()) {
      if (!ctx.scope.isActive) return;
      const { isOpen, lastUsed } = sunaba.workspace(channel);
      if (isOpen || Math.max(lastUsed, channel.usedAt) > deadline) continue;
      const where = channelLabel(channel);
      await sunaba.audit
        .track({ via: "expiry" }, where, "reset", "", () => sunaba.reset(channel))
        .catch((error) => sunaba.log.warn?.(`${where} has expired, but was not deleted: ${describeError(error)}`, {}));
    }
  }

  ctx.on("ready", sweep);
  ctx.setInterval(sweep, Time.hour);
}
