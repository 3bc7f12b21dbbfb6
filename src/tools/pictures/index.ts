// Pictures as model APIs take them. One that is refused stays in the history, and so fails every later turn too.
import { Worker } from "node:worker_threads";
import { packagePath } from "../../addon";
import { Link } from "../../bridge";
import { formatBytes } from "../../format";
import type { Image } from "../types";

export interface Task {
  bytes: Uint8Array;
  mediaType: Image["mediaType"];
}

/** `size` is the original's, upright. `smaller` is set unless the original can be sent as it is. */
export type Verdict = { size: [number, number]; smaller?: Task & { size: [number, number] } } | { problem: string };

/** The worker asks this once it has read the header, and decodes when it gets an answer. */
export type Need = { needsBytes: number };

const TIMEOUT_MS = 30_000;

let queue: Promise<unknown> = Promise.resolve();

const holdMemory = (bytes: number): boolean => new Link().callNow("engine.holdMemory", bytes);

function examine(task: Task): Promise<Verdict> {
  return new Promise((resolve, reject) => {
    const worker = new Worker(packagePath("dist/tools/pictures/worker.js"), { workerData: task, execArgv: [] });
    const timer = setTimeout(() => worker.terminate(), TIMEOUT_MS);
    let verdict: Verdict = { problem: "it took too long to decode" };
    worker.on("message", (message: Verdict | Need) => {
      if (!("needsBytes" in message)) verdict = message;
      else if (holdMemory(message.needsBytes)) worker.postMessage("go");
      else {
        const size = formatBytes(message.needsBytes);
        verdict = { problem: `decoding it takes ${size}, and less memory is free: scale it down first` };
        worker.terminate();
      }
    });
    worker.on("error", reject);
    worker.on("exit", () => {
      clearTimeout(timer);
      holdMemory(0);
      resolve(verdict);
    });
  });
}

/**
 * Decodes in WebAssembly on a thread that then ends, so its memory comes back. One picture at a time, counted
 * against the memory limit of the process.
 */
export function fitPicture(task: Task): Promise<Verdict> {
  const verdict = queue.then(() => examine(task));
  queue = verdict.catch(() => undefined);
  return verdict;
}
