// The commands that work on one machine.
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { invalid } from "../../check";
import { formatBytes } from "../../format";
import type { Remote } from "../../remote/sandbox";
import type { Job, JobReceipt, TransferOptions, TransferReport } from "../../types";
import { parseTime, parseVariable } from "../options";
import { runScript } from "../run";
import { type Command, interruptible, SEE_HELP, type Values, wholeNumber, withMachine } from "./command";
import { type Columns, printable, show, showListing, withProgress } from "./display";

const POLL_MS = 1000;

const JOB: Columns<JobReceipt> = {
  LABEL: (job) => job.label,
  STATE: (job) => job.state,
  EXIT: (job) => job.exitCode,
  STARTED: (job) => job.startedAt,
  FINISHED: (job) => job.finishedAt,
};

export const exec: Command = {
  operands: "ID [ARG]...",
  flags: ["c", "cwd", "env", "timeout", "stdin", "job"],
  async run(values, id, ...args) {
    if (values.c === undefined && args.length === 0) throw invalid("exec needs -c SCRIPT, or -- COMMAND", SEE_HELP);
    const script = values.c ?? '"$@"';
    const timeoutMs = parseTime("--timeout", values.timeout ?? "0");
    const env = Object.fromEntries((values.env ?? []).map(parseVariable));
    const stdin = values.stdin ? await buffer(process.stdin) : undefined;
    async function work(box: Remote): Promise<number> {
      if (values.job === undefined) return runScript(box, script, { args, stdin, json: values.json });
      const limit = timeoutMs === Infinity ? undefined : timeoutMs;
      const { label } = await box.jobs.start(script, { label: values.job, args, stdin, timeoutMs: limit });
      show(values, { label }, label);
      return 0;
    }
    return withMachine(values, id, work, { env, limits: { timeoutMs } });
  },
};

export const terminal: Command = {
  operands: "ID",
  flags: ["cwd"],
  async run(values, id) {
    if (values.json) throw invalid("a terminal has no JSON form", SEE_HELP);
    const { stdin, stdout } = process;
    const size = () => ({ columns: stdout.columns || 80, rows: stdout.rows || 24 });
    return withMachine(values, id, async (box) => {
      const shell = await box.terminal(size());
      // If the connection is at fault, the shell's own stream says so.
      const resize = () => shell.resize(size().columns, size().rows).catch(() => undefined);
      const failure = new Promise<never>((_, reject) => shell.once("error", reject));
      stdout.on("resize", resize);
      stdin.setRawMode?.(true);
      // The end of piped input becomes Ctrl-D, so that the shell first finishes what it was sent.
      stdin.once("end", () => shell.writable && shell.write("\x04")).pipe(shell, { end: false });
      shell.pipe(stdout);
      try {
        return await Promise.race([failure, shell.exited]);
      } finally {
        stdout.off("resize", resize);
        stdin.setRawMode?.(false);
        stdin.destroy();
      }
    });
  },
};

function transfer(
  operands: string,
  copy: (box: Remote, from: string, to: string, options: TransferOptions) => Promise<TransferReport>,
): Command {
  return {
    operands,
    flags: ["cwd"],
    async run(values, id, from, to) {
      const report = await withMachine(values, id, (box) =>
        interruptible((signal) => withProgress(values, (onProgress) => copy(box, from, to, { signal, onProgress }))),
      );
      const { files, bytes, skipped } = report;
      const summary = `Copied and verified ${files} ${files === 1 ? "file" : "files"}, ${formatBytes(bytes)}.`;
      show(values, report, [summary, ...skipped.map((path) => `Left out: ${printable(path)}`)].join("\n"));
    },
  };
}

export const push = transfer("ID LOCAL REMOTE", (box, ...rest) => box.push(...rest));
export const pull = transfer("ID REMOTE LOCAL", (box, ...rest) => box.pull(...rest));

/** Prints all that the job has written, and with `follow` all that it goes on to write. */
async function printLogs(job: Job, { json, follow, ...values }: Values): Promise<JobReceipt> {
  let position: { since?: string; tail?: number } = { tail: wholeNumber("tail", values.tail) };
  for (;;) {
    // The receipt comes first, so that the output of a job that it calls finished is complete.
    const receipt = await job.status();
    const { stdout, stderr, cursor, truncated, more } = await job.logs(position);
    if (truncated && position.tail === undefined) console.error("sunaba: some earlier output is no longer kept");
    if (!json) {
      process.stdout.write(stdout);
      process.stderr.write(stderr);
    } else if (stdout || stderr) console.log(JSON.stringify({ stdout, stderr }));
    position = { since: cursor };
    if (more) continue;
    if (!follow || receipt.state !== "running") return receipt;
    await sleep(POLL_MS);
  }
}

export const logs: Command = {
  operands: "ID [LABEL]",
  flags: ["follow", "tail", "cwd"],
  async run(values, id, label?: string) {
    if (label === undefined && (values.follow || values.tail)) throw invalid("name the job's LABEL", SEE_HELP);
    return withMachine(values, id, async (box) => {
      if (label === undefined) return showListing(values, { items: await box.jobs.list(), complete: true }, JOB);
      const receipt = await printLogs(await box.jobs.get(label), values);
      if (values.json) console.log(JSON.stringify(receipt));
      if (!values.follow) return 0;
      if (receipt.state === "finished") return receipt.exitCode;
      console.error(`sunaba: the job is ${receipt.state}`);
      return 1;
    });
  },
};
