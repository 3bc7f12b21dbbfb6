// The chat commands. Each inherits the authority of `sunaba`, and must wrap its action in `guarded`.
import { type Context, h } from "koishi";
import type { Config } from "../config";
import { sendFile } from "../send";
import { guarded } from "./guard";
import { addPut } from "./put";
import { addRun } from "./run";

export const name = "sunaba";
export const inject = ["sunaba"];

export function apply(ctx: Context, config: Config): void {
  ctx.command("sunaba", { authority: config.authority });
  addRun(ctx, config);
  ctx.inject(["sunaba", "http"], (ctx) => addPut(ctx, config));

  ctx.command("sunaba.get <path:text>", { captureQuote: false }).action(
    guarded(async (session, _, path) => {
      if (!path) return session.text(".empty");
      await sendFile(ctx, session, path, config.chat.maxFileMiB);
      return "";
    }),
  );

  ctx.command("sunaba.jobs").action(
    guarded(async (session) => {
      const jobs = await ctx.sunaba.workspace(session).jobs();
      const lines = jobs.map(({ label, state, exitCode }) => `${label}: ${state} ${exitCode ?? ""}`.trimEnd());
      return lines.length > 0 ? h.text(lines.join("\n")) : session.text(".none");
    }),
  );

  ctx
    .command("sunaba.reset")
    .option("yes", "-y")
    .action(
      guarded(async (session, { options }) => {
        if (!options?.yes) return session.text(".confirm");
        await ctx.sunaba.reset(session);
        return session.text(".done");
      }),
    );
}
