// The chat commands. Each must wrap its action in `guarded`, which knows what each channel asks of a user.
import { type Context, h, type Session } from "koishi";
import { neededAuthority } from "../access";
import { actorOf } from "../audit";
import type { Config } from "../config";
import { channelLabel } from "../folders";
import { voiceFor } from "../messages";
import { sendFile } from "../send";
import { describeJob } from "../service";
import { guarded } from "./guard";
import { addPut } from "./put";
import { addRun } from "./run";

export const name = "sunaba";
export const inject = ["sunaba"];

const JOBS_SHOWN = 10;

/** Below this, a user can do nothing anywhere, and Koishi's help hides the commands. */
function leastAuthority(config: Config): number {
  const overrides = [{}, ...Object.values(config.groups)].map((override) => override ?? {});
  const rights = ["files", "reset"] as const;
  return Math.min(...overrides.flatMap((override) => rights.map((right) => neededAuthority(config, right, override))));
}

export function apply(ctx: Context, config: Config): void {
  const { sunaba } = ctx;
  const audited = <T>(session: Session, action: string, detail: string, work: () => Promise<T>) =>
    sunaba.audit.track(actorOf(session, "command"), channelLabel(session), action, detail, work);

  ctx.command("sunaba", { authority: leastAuthority(config) });
  addRun(ctx, config);
  addPut(ctx, config);

  ctx.command("sunaba.get <path:text>", { captureQuote: false }).action(
    guarded(ctx, "files", async (session, _, path) => {
      if (!path) return session.text(".empty");
      await audited(session, "send_file", path, () =>
        sunaba.use(session, ({ box }) => sendFile(ctx, session, box, path, config.chat.maxFileMiB)),
      );
      return "";
    }),
  );

  ctx.command("sunaba.jobs").action(
    guarded(ctx, "files", async (session) => {
      const all = await sunaba.workspace(session).jobs();
      const shown = all.filter(({ state }, index) => state === "running" || index >= all.length - JOBS_SHOWN);
      const lines = shown.map((job) => describeJob(voiceFor(session), job));
      return lines.length > 0 ? h.text(lines.join("\n")) : session.text(".none");
    }),
  );

  ctx.command("sunaba.cancel [label:string]", { captureQuote: false }).action(
    guarded(ctx, "files", async (session, _, given) => {
      const workspace = sunaba.workspace(session);
      const running = (await workspace.jobs()).filter(({ state }) => state === "running").map(({ label }) => label);
      if (running.length === 0) return session.text(".none");
      const label = given ?? (running.length === 1 ? running[0] : undefined);
      if (label === undefined || !running.includes(label)) return session.text(".which", [running.join(", ")]);
      const receipt = await audited(session, "cancel", label, () => workspace.cancel(label));
      return h.text(describeJob(voiceFor(session), receipt));
    }),
  );

  ctx
    .command("sunaba.reset")
    .option("yes", "-y")
    .action(
      guarded(ctx, "reset", async (session, { options }) => {
        if (!options?.yes) return session.text(".confirm");
        await audited(session, "reset", "", () => sunaba.reset(session));
        return session.text(".done");
      }),
    );
}
