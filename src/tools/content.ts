// What a file's first bytes say that it is.
import type { Image } from "./types";

const IMAGE_SIGNATURES: [Image["mediaType"], RegExp][] = [
  ["image/png", /^89504e470d0a1a0a/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^474946383[79]61/],
  ["image/webp", /^52494646.{8}57454250/],
];

export function imageType(bytes: Buffer): Image["mediaType"] | undefined {
  const start = bytes.toString("hex", 0, 12);
  return IMAGE_SIGNATURES.find(([, signature]) => signature.test(start))?.[0];
}

/** The encoding that a byte order mark declares, where it is not UTF-8. */
export function markedEncoding(bytes: Buffer): "utf-16le" | "utf-16be" | undefined {
  const start = bytes.toString("hex", 0, 4);
  // With two more zeros it is the mark of UTF-32.
  if (start.startsWith("fffe") && start !== "fffe0000") return "utf-16le";
  return start.startsWith("feff") ? "utf-16be" : undefined;
}

export function looksBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, 8192).includes(0) || bytes.toString("latin1", 0, 5) === "%PDF-";
}

export function dataUrl({ mediaType, data }: Image): string {
  return `data:${mediaType};base64,${data}`;
}
