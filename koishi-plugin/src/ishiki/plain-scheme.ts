// A small stand-in for Ishiki's FileScheme, for when the package cannot be loaded from here: files, folders and one
// line selector.
import { isUtf8 } from "node:buffer";
import { readdir, readFile, stat } from "node:fs/promises";
import { posix } from "node:path";
import { imageTypeOf } from "../send";
import type { Filesystem, OpenedFile, ResourceUrl } from "./host";

export class PlainResourceError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

const HOST_DISK: Filesystem = {
  stat: (path) => stat(path).then((stats) => ({ isDirectory: stats.isDirectory(), size: stats.size })),
  readFileBuffer: readFile,
  readdir,
};

const URL_PARTS = /^[a-z]+:\/\/([^/?#:]*)([^?#]*?)(?::([1-9]\d*)(?:([-+])([1-9]\d*))?)?$/;

function parse(href: string): ResourceUrl & { lines?: [start: number, end?: number] } {
  const [, authority, path = "", first, sign, second] = URL_PARTS.exec(href) ?? [];
  const segments = path.split("/").filter(Boolean).map(decodeURIComponent);
  if (authority === undefined || segments.some((segment) => /^\.\.?$|[/\\\0\r\n]/.test(segment))) {
    throw new PlainResourceError("invalid_resource_uri", `${href} may have no query, fragment, "." or ".."`);
  }
  if (!first) return { href, authority, segments };
  const start = Number(first) - 1;
  return { href, authority, segments, lines: [start, sign ? Number(second) + (sign === "+" ? start : 0) : undefined] };
}

export class PlainFileScheme {
  declare open: (url: ResourceUrl) => Promise<OpenedFile>;

  async resolve(url: string): Promise<object> {
    const { lines, ...parsed } = parse(url);
    const { path, filesystem = HOST_DISK } = await this.open(parsed);
    const asText = (text: string) => ({ type: "text", url, text, size: Buffer.byteLength(text) });
    if ((await filesystem.stat(path)).isDirectory) return asText((await filesystem.readdir(path)).sort().join("\n"));
    const bytes = Buffer.from(await filesystem.readFileBuffer(path));
    if (isUtf8(bytes) && !bytes.includes(0)) {
      const text = bytes.toString();
      return asText(
        lines
          ? text
              .split(/(?<=\n)/)
              .slice(...lines)
              .join("")
          : text,
      );
    }
    if (lines) throw new PlainResourceError("unsupported_view", `${url} is not text, so it has no lines`);
    const mediaType = imageTypeOf(path) ?? "application/octet-stream";
    return {
      type: "file",
      url,
      bytes,
      mediaType,
      size: bytes.length,
      filename: posix.basename(path),
      immutable: false,
    };
  }
}
