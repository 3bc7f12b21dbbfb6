// Nothing but the calls holds the event loop here, and the sandbox is never closed.
import { createSandbox } from "sunaba";

const commands = { host: ({ args }) => ({ stdout: `host ${args[0]}\n` }) };
const box = await createSandbox({ commands, javascript: true, python: true });
const { stdout } = await box.exec("sleep 0.2; host 1; sqlite3 :memory: 'select 2'; node -p 3; python3 -c 'print(4)'");
console.log(stdout + (await box.exec("python3 -c 'while 1: pass'", { timeoutMs: 200 })).stopped);
