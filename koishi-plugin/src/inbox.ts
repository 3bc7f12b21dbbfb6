// Attachments for a model. They are only remembered as they arrive, and fetched when someone who may asks the model.
import type { Context, h, Session } from "koishi";
import { saveUpload } from "sunaba/tools";
import { attachmentsOf, download, nameOf } from "./attachments";
import { type Actor, actorOf } from "./audit";
import { channelLabel } from "./folders";
import { Complaint, explain, voiceIn } from "./messages";

export const INBOX = "inbox";

/** On QQ a file is a message of its own, and the request follows it. */
const JUST_SENT_MS = 5 * 60_000;
const MAX_REMEMBERED = 1000;
const MAX_FOR_A_TURN = 20;
const MAX_ATTEMPTS = 3;
/** Another attempt would end the same way. */
const FINAL = ["attachment.too-large", "attachment.source", "attachment.no-http"];

interface Arrival {
  session: Session;
  attachment: h;
  time: number;
}

const isSticker = ({ attrs }: h): boolean => Number(attrs.subType) === 1 || attrs.emojiId !== undefined;

export class Inbox {
  private arrivals: Arrival[] = [];
  private readonly taken = new WeakSet<h>();
  private readonly failures = new WeakMap<h, number>();

  constructor(
    private readonly ctx: Context,
    private readonly maxFileMiB: number,
  ) {
    ctx.on("message", (session) => this.remember(session));
    ctx.setInterval(() => this.forgetOld(), JUST_SENT_MS);
  }

  /** Saves what came with `session`, and what `userIds` have just sent in its channel. Gives lines for the model. */
  async collect(session: Session, userIds: Iterable<string>, via: Actor["via"]): Promise<string[]> {
    this.forgetOld();
    const users = new Set(userIds);
    const own = attachmentsOf(session).map((attachment) => ({ session, attachment }));
    const earlier = this.arrivals.filter(
      (each) => each.session.cid === session.cid && users.has(each.session.userId ?? ""),
    );
    const wanted = [...earlier, ...own].filter(
      ({ attachment }) => !this.taken.has(attachment) && this.taken.add(attachment),
    );
    const lines = new Set<string>();
    for (const each of wanted.slice(-MAX_FOR_A_TURN)) lines.add(await this.save(actorOf(each.session, via), each));
    if (wanted.length > MAX_FOR_A_TURN)
      lines.add(`[${wanted.length - MAX_FOR_A_TURN} earlier attachments were not saved]`);
    return [...lines];
  }

  private remember(session: Session): void {
    if (!this.ctx.sunaba.access.serves(session)) return;
    const attachments = attachmentsOf(session).filter((attachment) => !isSticker(attachment));
    this.arrivals.push(...attachments.map((attachment) => ({ session, attachment, time: Date.now() })));
    this.arrivals.splice(0, this.arrivals.length - MAX_REMEMBERED);
  }

  private forgetOld(): void {
    this.arrivals = this.arrivals.filter(({ time }) => Date.now() - time < JUST_SENT_MS);
  }

  private async save(actor: Actor, { session, attachment }: Omit<Arrival, "time">): Promise<string> {
    const { sunaba } = this.ctx;
    const name = nameOf(attachment);
    try {
      const path = await sunaba.audit.track(actor, channelLabel(session), "upload", name, () =>
        sunaba.inTurn(session, async ({ box }) => {
          return saveUpload(box, INBOX, name, await download(this.ctx, session, attachment, this.maxFileMiB));
        }),
      );
      return `[attachment saved in the sandbox as ${JSON.stringify(path)}]`;
    } catch (error) {
      const outlook = this.putBack(attachment, error) ? "; it may arrive with the next message" : "";
      return `[the attachment ${JSON.stringify(name)} was not saved: ${explain(error, voiceIn("en-US"))}${outlook}]`;
    }
  }

  /** Leaves an attachment for the next turn, if that may help. */
  private putBack(attachment: h, error: unknown): boolean {
    const failures = (this.failures.get(attachment) ?? 0) + 1;
    if (failures >= MAX_ATTEMPTS || (error instanceof Complaint && FINAL.includes(error.key))) return false;
    if (!this.arrivals.some((each) => each.attachment === attachment)) return false;
    this.failures.set(attachment, failures);
    return this.taken.delete(attachment);
  }
}
