// Who spoke into a turn of ChatLuna. It adds a message that arrives meanwhile to the running turn, and joins waiting
// ones by their senders' nicknames. Both ways it merges their `additional_kwargs`, so each message gets a mark there.
import type { Session } from "koishi";
import type { Access } from "../access";

export interface Message {
  id?: string;
  content: string | { type: string; text?: string }[];
  additional_kwargs?: Record<string, unknown>;
  getType?(): string;
}

/** Followed by the sender's id. Its value is the message's weight. */
const MARK = "sunaba_speaker:";

export class Turns {
  /** Each turn's speakers and their least weights, by the session that began it. */
  private readonly speakers = new WeakMap<Session, Map<string, number>>();

  constructor(private readonly access: Access) {}

  mark(session: Session, message: Message): void {
    message.additional_kwargs = { ...message.additional_kwargs, [MARK + session.userId]: this.access.weight(session) };
  }

  /** Notes the senders of the messages that the model is about to read. */
  hear(session: Session, messages: (Message | undefined)[]): void {
    const speakers = this.speakers.get(session) ?? new Map<string, number>();
    this.speakers.set(session, speakers);
    for (const message of messages) {
      if (message?.getType?.() !== "human") continue;
      const marks = new Map<string, unknown>();
      // Another plugin may queue a user's message that was never marked.
      if (message.id && message.id !== session.userId) marks.set(message.id, 0);
      for (const [key, weight] of Object.entries(message.additional_kwargs ?? {})) {
        if (key.startsWith(MARK)) marks.set(key.slice(MARK.length), weight);
      }
      for (const [id, weight] of marks) speakers.set(id, Math.min(Number(weight) || 0, speakers.get(id) ?? Infinity));
    }
  }

  userIds(session: Session): string[] {
    return [session.userId ?? "", ...(this.speakers.get(session)?.keys() ?? [])];
  }

  authority(session: Session): number {
    return Math.min(this.access.weight(session), ...(this.speakers.get(session)?.values() ?? []));
  }
}
