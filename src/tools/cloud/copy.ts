// Copies between two sandboxes. Both legs are checksummed, and no name that a model chose becomes a host path.
import { mkdir, mkdtemp, rm, stat } from "node:fs/promises";
import { join, posix } from "node:path";
import { invalid } from "../../check";
import { SunabaError } from "../../errors";
import { formatBytes } from "../../format";
import type { Sandbox, Stats, TransferReport } from "../../types";

export interface Place {
  box: Sandbox;
  path: string;
}

/** A path that stays below the working directory, also where the workspace is a Windows host. */
export function relativePath(given: string): string {
  if (given === "" || /^(\/|[a-z]:)|[\\\0]/i.test(given) || given.split("/").includes("..")) {
    throw invalid(`${JSON.stringify(given)} must be a path below the working directory: relative, with no .. or \\`);
  }
  return posix.normalize(given).replace(/\/$/, "");
}

export function statIfThere({ box, path }: Place): Promise<Stats | undefined> {
  return box.fs.stat(path).catch((error: SunabaError) => {
    if (error.code !== "ENOENT" && error.code !== "ENOTDIR") throw error;
    return undefined;
  });
}

export class Courier {
  constructor(
    readonly root: string,
    readonly maxBytes: number,
  ) {}

  /** A new, private host folder. */
  async folder(): Promise<string> {
    await mkdir(this.root, { recursive: true });
    return mkdtemp(join(this.root, "sunaba-cloud-"));
  }

  drop(folder: string): Promise<void> {
    return rm(folder, { recursive: true, force: true });
  }

  async copy(from: Place, to: Place, signal?: AbortSignal): Promise<TransferReport> {
    const folder = await this.folder();
    const staged = join(folder, "item");
    try {
      const { skipped } = await this.fetch(from, staged, signal);
      return { ...(await this.deliver(staged, to, signal)), skipped };
    } finally {
      await this.drop(folder);
    }
  }

  async fetch({ box, path }: Place, hostPath: string, signal?: AbortSignal): Promise<TransferReport> {
    signal?.throwIfAborted();
    const controller = new AbortController();
    const abort = () => controller.abort();
    let tooLarge = false;
    signal?.addEventListener("abort", abort);
    try {
      const report = await box.pull(path, hostPath, {
        signal: controller.signal,
        onProgress: ({ bytes, totalBytes }) => {
          tooLarge ||= Math.max(bytes, totalBytes) > this.maxBytes;
          if (tooLarge) abort();
        },
      });
      tooLarge = report.bytes > this.maxBytes;
      if (!tooLarge) return report;
    } catch (error) {
      if (!tooLarge) throw renamed(error, hostPath, path);
    } finally {
      signal?.removeEventListener("abort", abort);
    }
    throw new SunabaError("permission", `${path} is over the limit of ${formatBytes(this.maxBytes)} for one transfer`, {
      hint: "Compress it, or move it in parts.",
    });
  }

  async deliver(hostPath: string, to: Place, signal?: AbortSignal): Promise<TransferReport> {
    // `push` would put the file inside, under its name on the host.
    if ((await stat(hostPath)).isFile() && (to.path.endsWith("/") || (await statIfThere(to))?.isDirectory())) {
      throw invalid(`${to.path} is a folder at the destination, and a file cannot replace it`);
    }
    return to.box.push(hostPath, to.path, { signal }).catch((error) => {
      throw renamed(error, hostPath, to.path);
    });
  }
}

/** The model knows the file only by its name in the sandbox. */
function renamed(error: unknown, hostPath: string, path: string): unknown {
  if (!(error instanceof SunabaError)) return error;
  const { type, message, hint, code } = error;
  return new SunabaError(
    type,
    message.replaceAll(hostPath, () => path),
    { hint, code, cause: error },
  );
}
