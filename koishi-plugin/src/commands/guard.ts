import { type Argv, type Context, type Fragment, h, type Session } from "koishi";
import type { Right } from "../access";
import { actorOf } from "../audit";
import { channelLabel } from "../folders";
import { explain, voiceFor } from "../messages";

/** Wraps a command's action with the checks that every command must pass, and words what it throws. */
export function guarded<A extends Pick<Argv, "session" | "command">, Args extends unknown[]>(
  ctx: Context,
  right: Right,
  action: (session: Session, argv: A, ...args: Args) => Promise<Fragment | undefined>,
): (argv: A, ...args: Args) => Promise<Fragment | undefined> {
  return async (argv, ...args) => {
    const session = argv.session as Session;
    const { access, audit } = ctx.sunaba;
    const say = voiceFor(session);
    // Koishi knows nobody's authority without a database.
    if (!session.user) return h.text(say("no-database"));
    if (!access.serves(session)) return h.text(say("off-here"));
    try {
      access.charge(session);
      if (access.allows(session, right)) return await action(session, argv, ...args);
      const deed = { action: argv.command?.name ?? right, outcome: "refused" };
      audit.record(actorOf(session, "command"), channelLabel(session), deed);
      return session.text("internal.low-authority");
    } catch (error) {
      return h.text(say("failed", explain(error, say)));
    }
  };
}
