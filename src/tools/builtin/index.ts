// The tools that come with sunaba. To add one, write its factory and list it here.
import { CLOUD_TOOLS } from "../cloud";
import type { ToolDefinition } from "../types";
import { bash } from "./bash";
import { editFile } from "./edit-file";
import { job } from "./job";
import { readFile } from "./read-file";
import type { Setup } from "./setup";
import { writeFile } from "./write-file";

/** A factory gives `undefined` where its tool does not apply. */
export const BUILTIN_TOOLS: Record<string, (setup: Setup) => ToolDefinition | undefined> = {
  bash,
  read_file: readFile,
  write_file: writeFile,
  edit_file: editFile,
  job,
  ...CLOUD_TOOLS,
};
