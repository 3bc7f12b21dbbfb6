// Keeps long output within what a model can take.

import { messageOf } from "../errors";
import { toText } from "../text";
import { randomName, type Scratch } from "./scratch";

/** Older files are deleted, so that saved output cannot fill the disk. */
const KEPT_FILES = 8;

/** The nearest place at or before `index` that is not inside a surrogate pair. */
export function characterBoundary(text: string, index: number): number {
  return (text.charCodeAt(index) & 0xfc00) === 0xdc00 ? index - 1 : index;
}

export function countNewlines(text: string, start = 0, end = text.length): number {
  let count = 0;
  for (let at = text.indexOf("\n", start); at !== -1 && at < end; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Where the head ends and the tail starts: at line ends, unless that would waste half of either. */
function cutPoints(text: string, half: number): [number, number] {
  const headEnd = text.lastIndexOf("\n", half - 1) + 1;
  const tailStart = text.indexOf("\n", text.length - half - 1) + 1;
  return [
    headEnd > half / 2 ? headEnd : characterBoundary(text, half),
    tailStart > 0 && text.length - tailStart > half / 2 ? tailStart : characterBoundary(text, text.length - half),
  ];
}

export class OutputClipper {
  readonly #saved: string[] = [];

  constructor(
    readonly scratch: Scratch,
    readonly maxChars: number,
  ) {}

  /** The text itself, or its head and tail around a line that says where the whole is. */
  async clip(output: Buffer | string, stream: string, maxChars = this.maxChars): Promise<string> {
    const text = typeof output === "string" ? output : toText(output);
    if (text.length <= maxChars) return text;
    const [headEnd, tailStart] = cutPoints(text, Math.floor(maxChars / 2));
    const head = text.slice(0, headEnd);
    const firstLine = countNewlines(head) + 1;
    const lastLine = firstLine + countNewlines(text, headEnd, tailStart - 1);
    const gap = `${tailStart - headEnd} characters left out, in lines ${firstLine} to ${lastLine}`;
    const notice = `[${gap}. ${await this.#save(output, stream)}]`;
    return `${head}${head.endsWith("\n") ? "" : "\n"}${notice}\n${text.slice(tailStart)}`;
  }

  async #save(output: Buffer | string, stream: string): Promise<string> {
    const { fs } = this.scratch.box;
    const path = `${this.scratch.path}/${stream}-${randomName()}.txt`;
    try {
      this.#saved.push(path);
      for (const old of this.#saved.splice(0, this.#saved.length - KEPT_FILES)) await fs.rm(old, { force: true });
      await this.scratch.create();
      await fs.writeFile(path, output);
      return `All of it is in ${path}`;
    } catch (error) {
      await fs.rm(path, { force: true }).catch(() => undefined);
      return `It could not be saved (${messageOf(error)}), so print less`;
    }
  }
}
