// The plugin's entries in the audit log.
import type { Session } from "koishi";
import type { JobReceipt, Logger } from "sunaba";
import { type AuditEntry, AuditLog, describeCall, type ToolCallRecord } from "sunaba/tools";
import { describeError } from "./messages";

/** Who asked for something, and by which way. It is the `caller` of a tool. */
export interface Actor {
  via: "command" | "chatluna" | "yesimbot" | "ishiki" | "console" | "expiry";
  who?: string;
  session?: Session;
}

/** The id comes first, since users choose their names. */
export function actorOf(session: Session, via: Actor["via"]): Actor {
  const { uid, username, userId } = session;
  return { via, session, who: username && username !== userId ? `${uid} (${username})` : uid };
}

type Deed = Omit<AuditEntry, "time" | "who" | "where" | "via">;

export class Audit {
  readonly log: AuditLog;

  constructor(
    folder: string,
    maxBytes: number,
    private readonly logger: Logger,
  ) {
    this.log = new AuditLog(folder, { maxBytes });
  }

  record({ who, via }: Partial<Actor>, where: string, deed: Deed): void {
    this.log
      .record({ who, where, via, ...deed })
      .catch((error) => this.logger.error?.(`the audit log was not written: ${describeError(error)}`, {}));
  }

  /** Does `work`, and records how it ended. */
  async track<T>(actor: Actor, where: string, action: string, detail: string, work: () => Promise<T>): Promise<T> {
    try {
      const result = await work();
      this.record(actor, where, { action, detail: typeof result === "string" ? result : detail, outcome: "ok" });
      return result;
    } catch (error) {
      this.record(actor, where, { action, detail, outcome: "error", error: describeError(error) });
      throw error;
    }
  }

  /** A toolkit's `onCall`. */
  calls(where: string, fallback: Partial<Actor> = {}): (call: ToolCallRecord) => void {
    return (call) => this.record((call.caller as Actor | undefined) ?? fallback, where, describeCall(call));
  }

  jobEnded(actor: Partial<Actor>, where: string, { label, state, exitCode }: JobReceipt): void {
    const outcome = state !== "finished" ? "aborted" : exitCode === 0 ? "ok" : "failed";
    this.record(actor, where, { action: "job_end", detail: label, outcome, exitCode });
  }
}
