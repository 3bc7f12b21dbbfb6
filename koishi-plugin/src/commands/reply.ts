// A script's result as a chat message.
import { stripVTControlCharacters } from "node:util";
import type { Sandbox } from "sunaba";
import type { BashOutput } from "sunaba/tools";
import { type Config, MIB } from "../config";
import type { Voice } from "../messages";

/** The part of /tmp that whole outputs may take, unless the newest alone is larger. */
const KEPT_SHARE = 1 / 4;
/** What an input method types in place of the shell's own punctuation. */
const WIDE = /[“”‘’＂＇；｜＆＜＞（）＄＝－～＊＃｛｝［］【】，：／＼｀\u3000\u00a0—–]/g;
/** The lines that sunaba itself adds to stderr, in English. The notes say the same in the user's language. */
const REMARKS = /(?:^sunaba: (?:timeout:|aborted:|\w+ limit:|killed \d+ background|all sandboxes of).*\n)+(?![\s\S])/m;

const remarksIn = (stderr: string): string => REMARKS.exec(stderr.slice(-2000))?.[0] ?? "";

/** What a terminal would leave on the screen: no colours, and only the last state of a progress bar. */
function readable(text: string): string {
  const lines = stripVTControlCharacters(text).split("\n");
  const shown = lines.map((line) => line.split("\r").findLast(Boolean) ?? "");
  return shown
    .join("\n")
    .replace(/[^\P{Cc}\n\t]/gu, "")
    .trimEnd();
}

/** The start and the end of a text that is too long or has too many lines. */
function ends(text: string, { maxReplyChars, maxReplyLines }: Config["chat"]): [string, string] | undefined {
  if (text.length <= maxReplyChars && text.split("\n").length <= maxReplyLines) return undefined;
  const [chars, lines] = [Math.floor(maxReplyChars / 2), Math.floor(maxReplyLines / 2)];
  const head = text.slice(0, chars).split("\n").slice(0, lines).join("\n");
  const tail = text
    .slice(Math.max(head.length, text.length - chars))
    .split("\n")
    .slice(1 - lines)
    .join("\n");
  return [head.replace(/\p{Cs}$/u, ""), tail.replace(/^\p{Cs}/u, "")];
}

const outputs = new WeakMap<Sandbox, { count: number; files: { path: string; bytes: number }[] }>();

/** Each output has a file of its own, since looking into one makes another. Gives its path, if there was room. */
async function keep(box: Sandbox, text: string, maxBytes: number): Promise<string | undefined> {
  const kept = outputs.get(box) ?? { count: 0, files: [] };
  outputs.set(box, kept);
  const { files } = kept;
  const path = `/tmp/sunaba-output-${++kept.count}.txt`;
  const remove = (file: string) => box.fs.rm(file, { force: true }).catch(() => undefined);
  files.push({ path, bytes: Buffer.byteLength(text) });
  while (files.length > 1 && files.reduce((sum, { bytes }) => sum + bytes, 0) > maxBytes) {
    await remove(files.shift()?.path as string);
  }
  try {
    await box.fs.writeFile(path, text);
    return path;
  } catch {
    await remove(path);
  }
}

async function fitted(box: Sandbox, text: string, { chat, workspace }: Config, say: Voice): Promise<string> {
  const [head, tail] = ends(text, chat) ?? [];
  if (head === undefined) return text;
  const path = await keep(box, `${text}\n`, workspace.tmpMiB * MIB * KEPT_SHARE);
  return [head, say(path ? "reply.cut" : "reply.cut-unsaved", text.split("\n").length, path), tail].join("\n");
}

export function notesOn(script: string, outcome: BashOutput, { workspace }: Config, say: Voice): string[] {
  const { stderr, exitCode, stopped, notUtf8, job, jobRefused } = outcome;
  const remarks = remarksIn(stderr);
  const wide = exitCode !== 0 && !stopped ? [...new Set(script.match(WIDE))] : [];
  const shown = wide.map((mark) => (mark.trim() ? mark : say("reply.wide-space")));
  return [
    stopped ? say(`stopped.${stopped}`, workspace.timeoutSeconds) : exitCode !== 0 && say("reply.status", exitCode),
    wide.length > 0 && say("reply.wide", shown.join(" ")),
    notUtf8 && say("reply.not-utf8"),
    job && say("reply.job", job),
    (jobRefused || remarks.includes("sunaba: killed")) && say("reply.job-refused"),
    remarks.includes("sunaba: all sandboxes") && say("reply.memory-spent"),
  ].filter((note) => typeof note === "string");
}

export function outputOf({ stdout, stderr }: BashOutput): string {
  return [stdout, stderr.slice(0, stderr.length - remarksIn(stderr).length)].map(readable).filter(Boolean).join("\n");
}

export async function replyTo(
  box: Sandbox,
  script: string,
  outcome: BashOutput,
  config: Config,
  say: Voice,
): Promise<string> {
  const output = await fitted(box, outputOf(outcome), config, say);
  return [output, ...notesOn(script, outcome, config, say)].filter(Boolean).join("\n") || say("reply.silent");
}
