// `cloud_run`: one script on a machine of its own, from renting to release.
import { messageOf } from "../../errors";
import { formatBytes } from "../../format";
import type { Job, JobReceipt, Sandbox } from "../../types";
import { withStreams } from "../builtin/setup";
import { randomName } from "../scratch";
import type { ToolDefinition } from "../types";
import type { Delivery } from "./machine";
import { type CloudSetup, type Ending, FILES, type Files, finish, rentWithInputs } from "./shared";

interface Input extends Files {
  command: string;
  timeoutSeconds?: number;
}

type Outcome = Pick<JobReceipt, "state" | "exitCode" | "summary"> & { error?: string };
type Streams = Record<"stdout" | "stderr", string>;
type Output = Outcome & Ending & Streams & { notSent?: string[] };

const DEFAULT_TIMEOUT_SECONDS = 600;
/** The machine outlives the script by this much, for the transfers. */
const MARGIN_SECONDS = 300;
const LOG_FOLDER = "cloud-logs";
const TAIL_CHARS = 4000;

/** Waits for the job, and stops it if the wait ends first. */
async function outcomeOf(job: Job, signal: AbortSignal): Promise<Outcome> {
  let receipt = await job.wait({ signal }).catch(() => undefined);
  if (receipt?.state !== "finished" && receipt?.state !== "lost") receipt = await job.cancel();
  const { state, exitCode, summary } = receipt;
  return { state, exitCode, summary };
}

/** Writes both streams to the workspace, and leaves their ends in `tails`. */
async function saveLogs(job: Job, { fs }: Sandbox, maxBytes: number, tails: Streams): Promise<Delivery> {
  const path = `${LOG_FOLDER}/${job.label}`;
  let [since, bytes] = [undefined as string | undefined, 0];
  let reason: string | undefined;
  try {
    await fs.mkdir(path, { recursive: true });
    for (let more = true; more; ) {
      const page = await job.logs({ since });
      for (const stream of ["stdout", "stderr"] as const) {
        tails[stream] = (tails[stream] + page[stream]).slice(-TAIL_CHARS);
        bytes += Buffer.byteLength(page[stream]);
        await fs.appendFile(`${path}/${stream}.txt`, page[stream]);
      }
      if (page.truncated) reason = "the machine no longer had all of the start";
      [since, more] = [page.cursor, page.more];
      if (more && bytes > maxBytes) throw new Error(`the logs are over the limit of ${formatBytes(maxBytes)}`);
    }
    return { path, state: "pulled", files: 2, bytes, reason };
  } catch (error) {
    return { path, state: "failed", reason: messageOf(error) };
  }
}

function lineFor({ path, state, files, bytes, skipped = [], reason }: Delivery): string {
  const facts = [
    bytes !== undefined && `${files} ${files === 1 ? "file" : "files"}, ${formatBytes(bytes)}`,
    skipped.length > 0 && `left out, not being files: ${skipped.join(", ")}`,
    reason,
  ].filter(Boolean);
  return `${path}: ${state}${facts.length > 0 ? ` (${facts.join("; ")})` : ""}`;
}

export function cloudRun(setup: CloudSetup): ToolDefinition<Input, Output> {
  const { cloud, box } = setup;
  const margin = Math.min(MARGIN_SECONDS, Math.floor(cloud.maxLifetimeSeconds / 4));
  const longest = Math.floor(cloud.maxLifetimeSeconds - margin);
  const usual = Math.min(DEFAULT_TIMEOUT_SECONDS, longest);

  async function run(input: Input, signal: AbortSignal): Promise<Output> {
    const { command, timeoutSeconds = usual } = input;
    const lifetimeSeconds = Math.min(timeoutSeconds + MARGIN_SECONDS, cloud.maxLifetimeSeconds);
    const { machine, notSent } = await rentWithInputs(setup, input, lifetimeSeconds, signal);
    const tails = { stdout: "", stderr: "" };
    let job: Job | undefined;
    let outcome: Outcome;
    try {
      // A slow start or push has used some of the lifetime, and the pull must still fit.
      const { expiresAt } = await machine.box.info();
      const leftMs = expiresAt ? expiresAt.getTime() - Date.now() - margin * 500 : Infinity;
      const timeoutMs = Math.max(1000, Math.min(timeoutSeconds * 1000, leftMs));
      signal.throwIfAborted();
      job = await machine.box.jobs.start(command, { label: `run-${randomName()}`, timeoutMs });
      outcome = await outcomeOf(job, signal);
    } catch (error) {
      outcome = { state: "unknown", error: messageOf(error) };
    }
    // From here on the signal is not heeded: what has been paid for is brought home.
    const logs = job && (await saveLogs(job, box, cloud.courier.maxBytes, tails));
    if (logs?.state === "failed" && (await machine.hasEnded())) logs.state = "lost";
    return { ...outcome, ...(await finish(cloud, machine, box, logs && [logs])), ...tails, notSent };
  }

  return {
    description:
      "Rents a real Linux machine, copies the inputs to it, runs a bash script, copies the outputs and logs back to" +
      " the workspace, and releases the machine, also if the script fails. It costs money: use it only for what" +
      " {{ tools.bash }} cannot do. Each call gets a new machine, and whatever is not named in `outputs` is lost.",
    inputSchema: {
      type: "object",
      properties: {
        command: { type: "string", description: "The script. It starts in the folder that holds the inputs." },
        ...FILES,
        timeoutSeconds: {
          type: "integer",
          minimum: 1,
          maximum: longest,
          description: `The script is stopped after this long, with exit code 124. The default is ${usual}.`,
        },
        ...cloud.choices,
      },
      required: ["command"],
    },
    run: (input, { signal }) => cloud.supervise(signal, (either) => run(input, either)),
    present(result) {
      const { state, exitCode, error, notSent, outputs, machine, released, note } = result;
      const lines = [
        `run: ${state}${exitCode === undefined ? "" : `, exit code ${exitCode}`}${error ? ` (${error})` : ""}`,
        notSent && `inputs left out, not being files: ${notSent.join(", ")}`,
        ...outputs.map(lineFor),
        `machine ${machine}: ${released ? "released" : `NOT released. ${note}`}`,
        (result.stdout.length === TAIL_CHARS || result.stderr.length === TAIL_CHARS) &&
          "Only the end of the output follows. The logs have all of it.",
      ];
      const succeeded = state === "finished" && exitCode === 0 && outputs.every((each) => each.state === "pulled");
      return { text: withStreams(lines.filter(Boolean).join("\n"), result), isError: !(succeeded && released) };
    },
  };
}
