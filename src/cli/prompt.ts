// The prompt that `sunaba` shows on a terminal.
import { createInterface } from "node:readline";
import { newShellState } from "../local/shell";
import { BaseSandbox } from "../sandbox";
import { runScript } from "./run";

/** Reads and runs commands until `exit` or Ctrl-D, and gives the last exit code. */
export async function prompt(box: BaseSandbox): Promise<number> {
  const { link } = BaseSandbox.internals(box);
  const lines = createInterface({ input: process.stdin, output: process.stdout, historySize: 1000 });
  const shell = newShellState();
  let [script, status] = ["", 0];
  const show = (): void => {
    lines.setPrompt(script ? "> " : `sunaba:${shell.cwd ?? box.cwd}$ `);
    lines.prompt();
  };
  lines.on("SIGINT", () => {
    // A running script listens for the signal, which a terminal in raw mode does not send.
    if (process.emit("SIGINT")) return;
    script = "";
    lines.write(null, { ctrl: true, name: "e" });
    lines.write(null, { ctrl: true, name: "u" });
    process.stdout.write("^C\n");
    show();
  });
  show();
  for await (const line of lines) {
    script += `${line}\n`;
    if (!(await link.call("engine.isIncomplete", script))) {
      status = await runScript(box, script, { shell });
      script = "";
    }
    if (shell.exited) break;
    show();
  }
  lines.close();
  return status;
}
