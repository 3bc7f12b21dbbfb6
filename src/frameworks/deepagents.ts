// `sunaba/deepagents`: a sandbox backend for LangChain's deepagents.
import { randomUUID } from "node:crypto";
import { readWhole } from "../tools/files";
import type { Sandbox } from "../types";
import { checked, codeOf, execMerged, peer, writeWhole } from "./shared";

type FileError = "file_not_found" | "permission_denied" | "is_directory" | "invalid_path";

// biome-ignore lint/suspicious/noExplicitAny: the class is deepagents' own, and its types are not ours to import.
type Backend = any;

function failureOf(error: unknown): FileError {
  const code = codeOf(error) ?? "";
  if (code === "ENOENT") return "file_not_found";
  if (["EACCES", "EPERM", "EROFS"].includes(code)) return "permission_denied";
  if (["ENOTDIR", "EEXIST", "EINVAL", "ELOOP", "ENAMETOOLONG"].includes(code)) return "invalid_path";
  if (code === "EISDIR") return "is_directory";
  // A full disk or a lost connection has no code in the protocol, and must not pass for one of those.
  throw error;
}

/** The `backend` of `createDeepAgent`. Listing, searching and editing are deepagents' own, over these three calls. */
export async function toDeepAgentsBackend(box: Sandbox): Promise<Backend> {
  checked(box);
  const { BaseSandbox } = await peer<{ BaseSandbox: new () => object }>("deepagents");
  class SunabaSandbox extends BaseSandbox {
    readonly id = `sunaba-${randomUUID()}`;

    async execute(command: string) {
      const { output, exitCode, stopped } = await execMerged(box, command);
      return { output, exitCode, truncated: stopped === "output" };
    }

    uploadFiles(files: [string, Uint8Array][]) {
      const upload = ([path, content]: [string, Uint8Array]) =>
        writeWhole(box, path, content).then(
          () => ({ path, error: null }),
          (error) => ({ path, error: failureOf(error) }),
        );
      return Promise.all(files.map(upload));
    }

    downloadFiles(paths: string[]) {
      const download = (path: string) =>
        readWhole(box, path).then(
          (content) => ({ path, content, error: null }),
          (error) => ({ path, content: null, error: failureOf(error) }),
        );
      return Promise.all(paths.map(download));
    }
  }
  return new SunabaSandbox();
}
