// Files that users hand in, under names that they chose.

import { posix } from "node:path";
import type { SunabaError } from "../../errors";
import { toBytes } from "../../text";
import type { Sandbox } from "../../types";
import { imageType } from "../content";
import { inTurn, replaceFile } from "../files";

/** Leaves room for a number within the 255 bytes of a name, and the 260 characters of a path on Windows. */
const MAX_STEM_BYTES = 150;
const EXTENSION = /(\.tar)?\.[a-z0-9]{1,10}$/i;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(?=\s*(\.|$))/i;

/** The stem and the extension of a name that is one plain, visible file on every system. */
function safeName(name: string, data: Buffer): [string, string] {
  const plain = name
    .replace(/^.*[/\\]/s, "")
    .replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, "")
    .replace(/[<>:"|?*$`]/g, "_")
    .replace(/^[\s.~-]+|[\s.]+$/g, "")
    .replace(WINDOWS_DEVICE, "$&_");
  const extension = EXTENSION.exec(plain)?.[0] ?? "";
  const stem = plain.slice(0, plain.length - extension.length);
  const { read } = new TextEncoder().encodeInto(stem, new Uint8Array(MAX_STEM_BYTES));
  const picture = imageType(data)?.replace("image/", ".");
  return [stem.slice(0, read) || (picture ? "image" : "file"), extension || picture || ""];
}

/**
 * Saves a user's file in `folder`, and gives its path. `name` is made safe, and nothing is overwritten: a name that is
 * taken gets a number, unless that file has the same bytes.
 */
export function saveUpload(box: Sandbox, folder: string, name: string, content: Uint8Array): Promise<string> {
  const { fs } = box;
  const data = toBytes(content);
  const [stem, extension] = safeName(name, data);
  return inTurn(box, async () => {
    await fs.mkdir(folder || ".", { recursive: true });
    for (let number = 1; ; number++) {
      const path = posix.join(folder, `${stem}${number > 1 ? `-${number}` : ""}${extension}`);
      try {
        // Claims the name against scripts, which do not wait their turn.
        await fs.writeFile(path, "", { flag: "wx" });
      } catch (error) {
        if ((error as SunabaError).code !== "EEXIST") throw error;
        const stats = await fs.lstat(path);
        const alike = stats.isFile() && stats.size === data.length;
        if (alike && (await fs.readFile(path).catch(() => undefined))?.equals(data)) return path;
        continue;
      }
      await replaceFile(box, path, data).catch(async (error) => {
        await fs.rm(path, { force: true });
        throw error;
      });
      return path;
    }
  });
}
