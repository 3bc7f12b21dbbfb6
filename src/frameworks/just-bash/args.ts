// just-bash's `args`: further words for the first command, which the shell never parses and `$1` does not show.
import { invalid } from "../../check";
import { unsupported } from "../shared";

const QUOTED = /'[^']*'|"(?:\\.|[^"\\])*"|\\./gs;
const END_OF_COMMAND = /[;&|\n]|(?<=^|\s)#/;
/** Expansions that may hold a separator of their own. */
const NESTING = /[`(]|\$'|\$\{(?!\w+\})/;
const COMPOUND = /^(?:(?:if|for|while|until|case|select|function|coproc|\{|\[\[)\s|\()/;
/** Without a command word, the first argument would become one. */
const NO_COMMAND = /^(?:(?:\w+\+?=\S*|\d*[<>]+\s*\S+|!|time)(?:\s+|$))*$/;

/** A script that passes its positional parameters to the first command of `commandLine`. */
export function withArguments(commandLine: string): string {
  const line = commandLine.trim();
  if (line === "") return line;
  // The same length, with nothing that is quoted and no `&` or `|` of a redirection.
  const bare = line.replace(QUOTED, (text) => "_".repeat(text.length)).replace(/[<>]&|&>|>\|/g, ">>");
  const end = END_OF_COMMAND.exec(bare)?.index ?? bare.length;
  const first = bare.slice(0, end).trimEnd();
  if (/[<>\\]$/.test(first)) throw invalid("a command with args cannot end in a redirection or a backslash");
  const isUnclear = end < bare.length && NESTING.test(line.slice(0, end).replace(/'[^'"]*'(?<!\$'[^']*')/g, ""));
  if (isUnclear || COMPOUND.test(first) || NO_COMMAND.test(first)) {
    const way = 'Use box.exec(script, { args }), and "$@" in the script.';
    throw unsupported("args for a script that does not start with a plain command", way);
  }
  return `__args=("$@"); set --; ${line.slice(0, end)} "\${__args[@]}" ${line.slice(end)}`;
}
