import { isUtf8 } from "node:buffer";
import { invalid } from "../../check";
import { formatBytes } from "../../format";
import { documentText, toText } from "../../text";
import { imageType, looksBinary, markedEncoding } from "../content";
import { documentAdvice } from "../documents";
import { readWhole } from "../files";
import { characterBoundary, countNewlines } from "../output";
import { fitPicture } from "../pictures";
import type { Image, ToolDefinition } from "../types";
import { PATH, PATH_ALIASES, type Setup } from "./setup";

interface Input {
  path: string;
  start_line?: number;
  end_line?: number;
  encoding?: string;
}

export interface Output {
  content: string;
  note?: string;
  image?: Image;
}

function decode(bytes: Buffer, encoding?: string): string {
  try {
    return documentText(bytes, encoding);
  } catch {
    throw invalid(`the encoding "${encoding}" is not known. Try utf-8, gbk, big5, shift_jis, latin1 or utf-16le`);
  }
}

function countLines(text: string): number {
  return countNewlines(text) + (text === "" || text.endsWith("\n") ? 0 : 1);
}

/** Where the text goes on after skipping `lines` lines from `start`. */
function skipLines(text: string, start: number, lines: number): number {
  let index = start;
  for (let line = 0; line < lines && index < text.length; line++) index = text.indexOf("\n", index) + 1 || text.length;
  return index;
}

function selectLines(
  text: string,
  { start_line: first = 1, end_line: last = Infinity }: Input,
  maxChars: number,
): Output {
  const total = countLines(text);
  if (last < first) throw invalid(`end_line ${last} is before start_line ${first}`);
  if (first > Math.max(total, 1)) throw invalid(`start_line ${first} is past the end: the file has ${total} lines`);
  const start = skipLines(text, 0, first - 1);
  const wanted = text.slice(start, skipLines(text, start, last - first + 1));
  const wholeLines = wanted.length <= maxChars ? wanted.length : wanted.lastIndexOf("\n", maxChars - 1) + 1;
  if (wholeLines === 0 && wanted !== "") {
    const note = `only the start of line ${first} of ${total}, which is very long; get the rest of it with the shell`;
    return { content: wanted.slice(0, characterBoundary(wanted, maxChars)), note };
  }
  const content = wanted.slice(0, wholeLines);
  if (content.length === text.length) return { content };
  const shown = first + countLines(content) - 1;
  const next = content.length < wanted.length ? `; go on with start_line ${shown + 1}` : "";
  return { content, note: `lines ${first} to ${shown} of ${total}${next}` };
}

async function describeImage(bytes: Buffer, mediaType: Image["mediaType"], shown: boolean): Promise<Output> {
  const what = `a binary file: ${mediaType}, ${formatBytes(bytes.length)}`;
  if (!shown) return { content: "", note: `${what}; this tool cannot show it to you` };
  const verdict = await fitPicture({ bytes, mediaType });
  if ("problem" in verdict) return { content: "", note: `${what}; it cannot be shown, as ${verdict.problem}` };
  const { size, smaller } = verdict;
  const sent = smaller ?? { bytes, mediaType };
  const scaled = smaller ? `; shown at ${smaller.size.join("×")}, so crop it to see detail` : "";
  const image = { mediaType: sent.mediaType, data: toText(sent.bytes, "base64") };
  return { content: "", note: `${what}, ${size.join("×")}${scaled}`, image };
}

export function readFile({ images, python, output, ready }: Setup): ToolDefinition<Input, Output> {
  return {
    description:
      "Reads a text file, or a range of its lines.{% if images %} Shows you a PNG, JPEG, GIF or WebP image.{% endif %}" +
      "{% if maxOutputChars %} A long file comes in parts of up to {{ maxOutputChars }} characters.{% endif %}",
    readOnly: true,
    inputSchema: {
      type: "object",
      properties: {
        path: PATH,
        start_line: { type: "integer", minimum: 1, description: "The first line to read, counted from 1." },
        end_line: { type: "integer", minimum: 1, description: "The last line to read." },
        encoding: { type: "string", description: "Only for text that is not UTF-8: gbk, big5, latin1 and so on." },
      },
      required: ["path"],
    },
    aliases: PATH_ALIASES,
    outputSchema: {
      type: "object",
      properties: {
        content: { type: "string", description: "The text." },
        note: { type: "string", description: "Set if the text is only a part of the file, or the file is not text." },
        image: { type: "object", description: "The mediaType and base64 data of an image." },
      },
      required: ["content"],
    },
    async run(input, { box, images: wanted = true }) {
      await ready();
      const bytes = await readWhole(box, input.path);
      const mediaType = imageType(bytes);
      if (mediaType) return describeImage(bytes, mediaType, images && wanted);
      const encoding = markedEncoding(bytes) ?? (input.encoding || undefined);
      if (!encoding && looksBinary(bytes)) {
        const advice =
          documentAdvice(input.path, bytes, python) ??
          'look at it with `file` or `xxd`, or if it is UTF-16 text, pass encoding "utf-16le"';
        return { content: "", note: `a binary file of ${formatBytes(bytes.length)}; ${advice}` };
      }
      if (!encoding && !isUtf8(bytes)) {
        throw invalid(
          `${input.path} is not UTF-8. Read it again with its encoding: "gbk" for Chinese text from Windows (GBK), ` +
            'or "big5", "shift_jis", "latin1"; "utf-8" shows the bad bytes as \ufffd',
        );
      }
      return selectLines(decode(bytes, encoding), input, output.maxChars);
    },
    present({ content, note = content ? undefined : "an empty file", image }) {
      const gap = content === "" || content.endsWith("\n") ? "" : "\n";
      return { text: note ? `${content}${gap}[${note}]` : content, isError: false, ...(image && { image }) };
    },
  };
}
