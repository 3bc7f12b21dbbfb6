// `sunaba.run`. Koishi's parser would run `$(…)` as a Koishi command and take `-x` as an option, so the script is
// taken out of the message before that parser sees it.
import { Argv, type Command, type Context, h, type Session } from "koishi";
import type { BashOutput } from "sunaba/tools";
import { actorOf } from "../audit";
import type { Config } from "../config";
import { voiceFor } from "../messages";
import { guarded } from "./guard";
import { replyTo } from "./reply";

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

/** People paste a script with its Markdown fence, which bash would read as backticks. */
function unfenced(script: string): string {
  return /^(`{3,})(?:[\w-]*[ \t]*\n)?(.*?)\1`*\s*$/s.exec(script)?.[2] ?? script;
}

export function addRun(ctx: Context, config: Config): void {
  const command = ctx.command("sunaba.run <script:text>", { captureQuote: false });
  const typed = new WeakMap<object, string>();

  ctx.before("parse", (content, session) => {
    const name = nameIn(content, session, command as Command);
    if (name === undefined) return undefined as never;
    const argv = Argv.parse(name);
    typed.set(argv, content.slice(name.length).trimStart());
    return argv;
  });

  function run(session: Session, command: string): Promise<string> {
    return ctx.sunaba.use(session, async ({ box, kit }) => {
      const options = { caller: actorOf(session, "command"), whole: true };
      const outcome = await kit.tools[`${config.chatluna.prefix}bash`]?.execute({ command }, options);
      return replyTo(box, command, outcome as unknown as BashOutput, config, voiceFor(session));
    });
  }

  command.action(
    guarded(ctx, "run", async (session, argv, given) => {
      const markup = typed.get(argv);
      // A slash command's argument has met no parser: it comes with the command's name, not as text.
      if (markup === undefined && given && !argv.name) return session.text(".indirect");
      const escaped = markup === undefined ? h.escape(given ?? "") : withoutLinks(markup);
      const element = /<([\w:-]+)/.exec(escaped)?.[1];
      if (element) return session.text(".markup", [element]);
      if (escaped === "") return session.text(".empty");

      // Some clients send CR or CRLF for a line break.
      return h.text(await run(session, unfenced(h.unescape(escaped).replace(/\r\n?/g, "\n"))));
    }),
  );
}
