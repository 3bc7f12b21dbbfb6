// `sunaba.put`: an attachment in the message, in the one that it quotes, or in the next one.
import { type Context, h, type Session } from "koishi";
import type { Sandbox } from "sunaba";
import { toBashToolSandbox } from "sunaba/bash-tool";
import { saveUpload } from "sunaba/tools";
import { attachmentsIn, attachmentsOf, download, nameOf } from "../attachments";
import { actorOf } from "../audit";
import type { Config } from "../config";
import { channelLabel } from "../folders";
import { about, Complaint, explain, voiceFor } from "../messages";
import { guarded } from "./guard";

const WAIT_MS = 60_000;

/** Unlike `session.prompt`, it takes only a message with nothing but attachments. Any other ends the wait and goes on. */
function nextAttachments(ctx: Context, session: Session): Promise<h[] | "other" | "late"> {
  return new Promise((resolve) => {
    const end = (result: h[] | "other" | "late") => {
      for (const dispose of disposers) dispose();
      resolve(result);
    };
    const listen = (next: Session, pass: () => Promise<unknown>) => {
      if (next.fid !== session.fid) return pass() as Promise<void>;
      const attachments = attachmentsIn(next.elements);
      const hasText = next.elements?.some(({ type, attrs }) => type === "text" && attrs.content.trim());
      end(attachments.length > 0 && !hasText ? attachments : "other");
      if (attachments.length === 0 || hasText) return pass() as Promise<void>;
    };
    const disposers = [ctx.middleware(listen, true), ctx.setTimeout(() => end("late"), WAIT_MS)];
  });
}

async function isFolder(box: Sandbox, path: string): Promise<boolean> {
  const stats = await box.fs.stat(path || ".").catch(() => undefined);
  return stats?.isDirectory() ?? path.endsWith("/");
}

export function addPut(ctx: Context, { chat: { maxFileMiB } }: Config): void {
  const { sunaba } = ctx;

  /** Only a file that the user names is overwritten. Gives the reply's line. */
  async function save(session: Session, attachment: h, target: string, many: boolean): Promise<string> {
    const say = voiceFor(session);
    const name = nameOf(attachment);
    let size = 0;
    const store = () =>
      sunaba.inTurn(session, async ({ box }) => {
        const content = await download(ctx, session, attachment, maxFileMiB);
        size = content.length;
        if (many || (await isFolder(box, target)))
          return saveUpload(box, target, name, content).catch(about(target || name));
        // This write is atomic and makes the folders, which a plain `writeFile` is not and does not.
        await toBashToolSandbox(box)
          .writeFiles([{ path: target, content }])
          .catch((error) => about(target)(error.code ? error : new Complaint("errno.EINVAL")));
        return target;
      });
    try {
      return say(
        "saved",
        await sunaba.audit.track(actorOf(session, "command"), channelLabel(session), "upload", name, store),
        size,
      );
    } catch (error) {
      return say("failed", explain(error, say));
    }
  }

  ctx.command("sunaba.put [path:rawtext]", { captureQuote: false }).action(
    guarded(ctx, "files", async (session, _, given) => {
      let attachments = attachmentsOf(session);
      if (attachments.length === 0) {
        const [answer] = await Promise.all([nextAttachments(ctx, session), session.send(session.text(".ask"))]);
        if (typeof answer === "string") return answer === "late" ? session.text(".none") : "";
        attachments = answer;
      }
      const lines: string[] = [];
      for (const each of attachments)
        lines.push(await save(session, each, given?.trim() ?? "", attachments.length > 1));
      return h.text(lines.join("\n"));
    }),
  );
}
