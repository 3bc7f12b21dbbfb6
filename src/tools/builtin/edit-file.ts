import { inTurn, readWhole, replaceFile } from "../files";
import { replaceInFile } from "../replace";
import type { ToolDefinition } from "../types";
import { OK, PATH, PATH_ALIASES, type Setup } from "./setup";

interface Input {
  path: string;
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

export function editFile({ ready }: Setup): ToolDefinition<Input> {
  return {
    description:
      "Replaces exact text in a file, and leaves the rest as it is. Both strings are literal, not patterns." +
      " Write line breaks as \\n even in a file with CRLF: its line ends are kept.",
    inputSchema: {
      type: "object",
      properties: {
        path: PATH,
        old_string: {
          type: "string",
          description:
            "The text to replace, with its exact indentation. It must occur once, unless replace_all is set.",
        },
        new_string: { type: "string", description: "The text to put there. Empty text deletes." },
        replace_all: { type: "boolean", description: "Replace every occurrence." },
      },
      required: ["path", "old_string", "new_string"],
    },
    aliases: PATH_ALIASES,
    outputSchema: {
      type: "object",
      properties: { ok: OK, replacements: { type: "number", description: "How many places changed." } },
      required: ["ok", "replacements"],
    },
    async run({ path, old_string, new_string, replace_all = false }, { box }) {
      await ready();
      return inTurn(box, async () => {
        const { bytes, count } = replaceInFile(await readWhole(box, path), old_string, new_string, replace_all);
        await replaceFile(box, path, bytes);
        return { ok: true, replacements: count };
      });
    },
  };
}
