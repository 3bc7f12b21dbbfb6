// Literal replacement that leaves every other byte of a file as it is.

import { isUtf8 } from "node:buffer";
import { invalid } from "../check";
import { formatBytes } from "../format";
import { toBytes, toText } from "../text";
import { markedEncoding } from "./content";
import { MAX_FILE_BYTES } from "./files";
import { countNewlines } from "./output";

/** A file as a string that turns back into exactly its bytes. */
interface Codec {
  text: string;
  /** Spells the model's text as `text` would have it. */
  spell(given: string): string;
  toBytes(text: string): Buffer;
  /** Its encoding is not known, so only ASCII is safe. */
  foreign?: boolean;
}

function codecOf(bytes: Buffer): Codec {
  const marked = bytes.length % 2 === 0 ? markedEncoding(bytes) : undefined;
  if (marked) {
    const reorder = (units: Buffer) => (marked === "utf-16be" ? Buffer.from(units).swap16() : units);
    return {
      text: toText(reorder(bytes), "utf16le"),
      spell: (given) => given,
      toBytes: (text) => reorder(toBytes(text, "utf16le")),
    };
  }
  return {
    text: toText(bytes, "latin1"),
    spell: (given) => toText(toBytes(given), "latin1"),
    toBytes: (text) => toBytes(text, "latin1"),
    foreign: !isUtf8(bytes),
  };
}

type Span = [start: number, end: number];

/** The matches that do not overlap. Unless `wanted` has a CR of its own, its LF also matches CRLF. */
function* findAll(text: string, wanted: string): Generator<Span> {
  const loose = !wanted.includes("\r");
  const searched = loose ? text.replaceAll("\r\n", "\n") : text;
  let dropped = 0;
  let nextCrlf = loose ? text.indexOf("\r\n") : -1;
  const original = (index: number): number => {
    for (; nextCrlf !== -1 && nextCrlf - dropped < index; dropped++) nextCrlf = text.indexOf("\r\n", nextCrlf + 2);
    return index + dropped;
  };
  for (let at = searched.indexOf(wanted); at !== -1; at = searched.indexOf(wanted, at + wanted.length)) {
    yield [original(at), original(at + wanted.length)];
  }
}

/** Tells, for places in rising order, whether their line ends in CRLF. A last line without an end follows the one before. */
function crlfFinder(text: string): (index: number) => boolean {
  const last = text.lastIndexOf("\n");
  let lineEnd = -1;
  return (index) => {
    if (lineEnd < index) lineEnd = index > last ? last : text.indexOf("\n", index);
    return text[lineEnd - 1] === "\r";
  };
}

const MAX_REPLACEMENTS = 1_000_000;
const CONVERT =
  "the file is not UTF-8, so this edit could damage it. If it is GBK, convert it with `iconv -f gbk -t utf-8`, edit that, and convert it back";

function findSpans({ text, spell }: Codec, wanted: string, all: boolean): Span[] {
  const spans: Span[] = [];
  for (const span of findAll(text, spell(wanted))) {
    if (spans.push(span) > MAX_REPLACEMENTS) throw invalid("old_string occurs over a million times. Use sed");
  }
  if (spans.length === 0) {
    const squeeze = (spaced: string) => spaced.replace(/[ \t\r\n]+/g, " ");
    const advice = squeeze(text).includes(squeeze(spell(wanted.trim())))
      ? "The file has that text with other spaces, tabs or line breaks: copy them exactly"
      : "Read the file again and copy the text exactly";
    throw invalid(`old_string was not found. ${advice}`);
  }
  if (spans.length > 1 && !all) {
    const lines = spans.slice(0, 5).map(([start]) => countNewlines(text, 0, start) + 1);
    const where = `lines ${lines.join(", ")}${spans.length > lines.length ? ", …" : ""}`;
    throw invalid(
      `old_string occurs ${spans.length} times (${where}). Add surrounding text to single one out, or set replace_all to true`,
    );
  }
  return spans;
}

export function replaceInFile(
  bytes: Buffer,
  wanted: string,
  replacement: string,
  all: boolean,
): { bytes: Buffer; count: number } {
  if (wanted === replacement) throw invalid("old_string and new_string are the same, so there is nothing to change");
  if (wanted === "") throw invalid("old_string is empty. Give the text to replace, or write the whole file");
  const codec = codecOf(bytes);
  const { text, foreign } = codec;
  if (foreign && /\P{ASCII}/u.test(wanted + replacement)) throw invalid(CONVERT);
  const spans = findSpans(codec, wanted, all);
  // In GBK, Big5 and Shift_JIS, the second byte of a character may look like ASCII from "@" up.
  if (foreign && wanted >= "@" && spans.some(([start]) => text.charCodeAt(start - 1) > 0x80)) throw invalid(CONVERT);

  const asGiven = codec.spell(replacement);
  const withCrlf = wanted.includes("\r") ? asGiven : asGiven.replace(/\r?\n/g, "\r\n");
  if (spans.length * withCrlf.length > MAX_FILE_BYTES) {
    throw invalid(`the replacements add up to more than ${formatBytes(MAX_FILE_BYTES)}. Use sed`);
  }
  const endsInCrlf = crlfFinder(text);
  const pieces: string[] = [];
  let copied = 0;
  for (const [start, end] of spans) {
    pieces.push(text.slice(copied, start), endsInCrlf(start) ? withCrlf : asGiven);
    copied = end;
  }
  return { bytes: codec.toBytes(pieces.join("") + text.slice(copied)), count: spans.length };
}
