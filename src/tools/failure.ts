// Errors, reworded for the model that has to correct its call.
import { messageOf, SunabaError } from "../errors";
import type { Variables } from "./variables";

function adviceFor(error: SunabaError, { cwd, tools }: Variables): string | undefined {
  switch (error.code) {
    case "ENOENT":
    case "ENOTDIR":
      return `A relative path starts at ${cwd}. Check the name by listing its folder with ${tools.bash}.`;
    case "EROFS":
      return `That folder is read-only. Work on a copy in ${cwd}.`;
    case "EACCES":
    case "EPERM":
      return `Look at the permissions of the file and its folder with ${tools.bash}.`;
    case "ENOSPC":
    case "EDQUOT":
      return "Delete files that you no longer need, then try again.";
    default:
      // The general hint of each type speaks to a programmer.
      return error.hint === new SunabaError(error.type, "").hint ? undefined : error.hint;
  }
}

/** The advice goes into the message, since that is all that most frameworks pass on. */
export function explain(thrown: unknown, variables: Variables): SunabaError {
  if (!(thrown instanceof SunabaError)) return new SunabaError("internal", messageOf(thrown), { cause: thrown });
  const { type, message, hint, code } = thrown;
  const advice = adviceFor(thrown, variables);
  return new SunabaError(type, advice ? `${message}\n${advice}` : message, { hint, code, cause: thrown });
}
