import { toBytes, toText } from "../../text";
import type { Sandbox } from "../../types";
import { inTurn, readWhole, replaceFile } from "../files";

/** The `Sandbox` interface of the `bash-tool` package. */
export interface BashToolSandbox {
  executeCommand(command: string): Promise<{ stdout: string; stderr: string; exitCode: number }>;
  readFile(path: string): Promise<string>;
  writeFiles(files: { path: string; content: string | Uint8Array }[]): Promise<void>;
}

/** The `sandbox` for `createBashTool`. Pass `destination: box.cwd` with it. */
export function toBashToolSandbox(box: Sandbox): BashToolSandbox {
  return {
    async executeCommand(command) {
      const { stdout, stderr, exitCode } = await box.exec(command);
      return { stdout, stderr, exitCode };
    },
    readFile: async (path) => toText(await readWhole(box, path)),
    writeFiles: (files) =>
      inTurn(box, async () => {
        for (const { path, content } of files) await replaceFile(box, path, toBytes(content));
      }),
  };
}
