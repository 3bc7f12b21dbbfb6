import assert from "node:assert/strict";
import { isRunning, until } from "./machine.mjs";

/** Drives two terminals on a sandbox whose variable WHO is "me". */
export async function checkTerminal(box) {
  const open = async () => {
    const terminal = await box.terminal({ columns: 91, rows: 33 });
    let screen = "";
    terminal.on("data", (bytes) => {
      screen += bytes;
    });
    const ask = (line, answer) => {
      terminal.write(`${line}\n`);
      return until(() => screen.match(answer), `${answer} on the screen`);
    };
    return { terminal, ask };
  };
  const [first, second] = [await open(), await open()];
  assert.equal((await first.ask('echo "<$WHO $(stty size) $PWD>"', /<me 33 91 (.*)>/))[1], box.cwd);
  await first.terminal.resize(50, 20);
  await first.ask("stty size", /20 50/);

  const [, pid] = await second.ask('echo "<$$>"', /<(\d+)>/);
  await second.terminal.close();
  await until(() => !isRunning(pid));
  first.terminal.write("exit 7\n");
  assert.deepEqual([await first.terminal.exited, await second.terminal.exited], [7, 129]);
}
