// The one place where bytes become text, and text bytes. Script output that is not streamed is decoded in the addon.
import { StringDecoder } from "node:string_decoder";
import { TextDecoder } from "node:util";

/** Bytes are not copied. */
export function toBytes(data: string | Uint8Array, encoding?: BufferEncoding): Buffer {
  if (typeof data === "string") return Buffer.from(data, encoding);
  return Buffer.isBuffer(data) ? data : Buffer.from(data.buffer, data.byteOffset, data.byteLength);
}

/** As Node's file calls do it: a byte order mark stays, and a bad byte becomes U+FFFD. */
export function toText(bytes: Uint8Array, encoding?: BufferEncoding): string {
  return toBytes(bytes).toString(encoding);
}

/** As `toText`, for UTF-8 that arrives in chunks. It never cuts a character. */
export function textStream(): Pick<StringDecoder, "write" | "end"> {
  return new StringDecoder();
}

/**
 * A file as an editor shows it: without its byte order mark, and in any encoding that the web knows, such as GBK. Throws
 * a RangeError for an unknown one, and with `fatal` a TypeError for a bad byte.
 */
export function documentText(bytes: Uint8Array, encoding?: string, fatal = false): string {
  return new TextDecoder(encoding, { fatal }).decode(bytes);
}
