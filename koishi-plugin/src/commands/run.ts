// `sunaba.run`. Koishi's parser would run `$(…)` as a Koishi command and take `-x` as an option, so the script is
// taken out of the message before that parser sees it.
import { Argv, type Command, type Context, h, type Session } from "koishi";
import type { Sandbox } from "sunaba";
import { createToolkit, type Toolkit } from "sunaba/tools";
import type { Config } from "../config";
import { channelLabel } from "../folders";
import { guarded } from "./guard";

/** The first one or two words of `content`, if they name `command`: as `sunaba.run`, `sunaba run` or an alias. */
function nameIn(content: string, session: Session, command: Command): string | undefined {
  return [/^\s*\S+/, /^\s*\S+ +\S+/]
    .map((words) => words.exec(content)?.[0])
    .find((name) => name && session.app.$commander.resolve(name.trim().replace(/ +/, "."), session) === command);
}

/** Leaves the text of links. Not `h.parse`, which drops line breaks next to a tag. */
function withoutLinks(markup: string): string {
  return markup.replace(/<br\/>/g, "\n").replace(/<\/?a(?: [^<>]*)?>/g, "");
}

export function addRun(ctx: Context, config: Config): void {
  const command = ctx.command("sunaba.run <script:text>", { captureQuote: false });
  const typed = new WeakMap<object, string>();
  /** A second toolkit for each sandbox, which cuts output to the length of a chat message. */
  const kits = new WeakMap<Sandbox, Promise<Toolkit>>();

  ctx.before("parse", (content, session) => {
    const name = nameIn(content, session, command as Command);
    if (name === undefined) return undefined as never;
    const argv = Argv.parse(name);
    typed.set(argv, content.slice(name.length).trimStart());
    return argv;
  });

  function run(session: Session, script: string) {
    return ctx.sunaba.use(session, async ({ box }) => {
      const onCall = ctx.sunaba.history.recorder(channelLabel(session));
      const kit =
        kits.get(box) ??
        createToolkit(box, { bundledSkills: false, maxOutputChars: config.chat.maxReplyChars, onCall });
      kits.set(box, kit);
      const output = await (await kit).tools.bash?.execute({ command: script });
      return output as { stdout: string; stderr: string; exitCode: number };
    });
  }

  command.action(
    guarded(async (session, argv, given) => {
      const markup = typed.get(argv);
      // A slash command's argument has met no parser: it comes with the command's name, not as text.
      if (markup === undefined && given && !argv.name) return session.text(".indirect");
      const escaped = markup === undefined ? h.escape(given ?? "") : withoutLinks(markup);
      const element = /<([\w:-]+)/.exec(escaped)?.[1];
      if (element) return session.text(".markup", [element]);
      if (escaped === "") return session.text(".empty");

      // Some clients send CR or CRLF for a line break.
      const { stdout, stderr, exitCode } = await run(session, h.unescape(escaped).replace(/\r\n?/g, "\n"));
      const status = exitCode === 0 ? "" : h.unescape(session.text(".status", [exitCode]));
      const parts = [stdout, stderr, status].map((part) => part.trimEnd()).filter(Boolean);
      return parts.length > 0 ? h.text(parts.join("\n")) : session.text(".silent");
    }),
  );
}
