import type { Argv, Fragment, Session } from "koishi";
import { describeError } from "../messages";

/** Wraps a command's action. Koishi checks authority only when it has a database, so without one this refuses. */
export function guarded<A extends Pick<Argv, "session">, Args extends unknown[]>(
  action: (session: Session, argv: A, ...args: Args) => Promise<Fragment | undefined>,
): (argv: A, ...args: Args) => Promise<Fragment | undefined> {
  return async (argv, ...args) => {
    const session = argv.session as Session;
    if (!session.user) return session.text("sunaba.no-database");
    try {
      return await action(session, argv, ...args);
    } catch (error) {
      return session.text("sunaba.failed", [describeError(error)]);
    }
  };
}
