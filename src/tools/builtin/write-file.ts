import { toBytes } from "../../text";
import { inTurn, replaceFile } from "../files";
import type { ToolDefinition } from "../types";
import { OK, PATH, PATH_ALIASES, type Setup } from "./setup";

export function writeFile({ ready }: Setup): ToolDefinition<{ path: string; content: string }> {
  return {
    description:
      "Creates a file, with any missing folders, or replaces all of it. To change a part, use {{ tools.edit_file }}.",
    inputSchema: {
      type: "object",
      properties: { path: PATH, content: { type: "string", description: "The whole text, saved as UTF-8." } },
      required: ["path", "content"],
    },
    aliases: PATH_ALIASES,
    outputSchema: {
      type: "object",
      properties: { ok: OK, bytes: { type: "number", description: "The file's new size." } },
      required: ["ok", "bytes"],
    },
    async run({ path, content }, { box }) {
      await ready();
      const bytes = toBytes(content);
      await inTurn(box, () => replaceFile(box, path, bytes));
      return { ok: true, bytes: bytes.length };
    },
  };
}
