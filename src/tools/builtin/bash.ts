import type { ToolDefinition } from "../types";
import { type Setup, withStreams } from "./setup";

interface Output {
  stdout: string;
  stderr: string;
  exitCode: number;
}

export function bash({ output, ready }: Setup): ToolDefinition<{ command: string }, Output> {
  return {
    description:
      "{% if native %}Runs a script with {{ shellPath }} on the host computer, which is NOT isolated." +
      "{% elif remote %}Runs a bash script on the remote machine." +
      "{% else %}Runs a bash script in the isolated sandbox.{% endif %}" +
      " Gives its exit code, stdout and stderr. Each call starts a new shell in the working directory, with no input" +
      " and no terminal; only files last.{% if timeout %} It is stopped after {{ timeout }}.{% endif %}",
    inputSchema: {
      type: "object",
      properties: { command: { type: "string", description: "The script. It may have many lines." } },
      required: ["command"],
    },
    outputSchema: {
      type: "object",
      properties: {
        stdout: { type: "string", description: "Standard output." },
        stderr: { type: "string", description: "Standard error." },
        exitCode: { type: "number", description: "0 is success, and 124 a timeout." },
      },
      required: ["stdout", "stderr", "exitCode"],
    },
    async run({ command }, { box, signal }) {
      await ready();
      const { stdout, stderr, exitCode } = await box.exec(command, { signal, encoding: "buffer" });
      return { stdout: await output.clip(stdout, "stdout"), stderr: await output.clip(stderr, "stderr"), exitCode };
    },
    present: (result) => ({
      text: withStreams(`exit code: ${result.exitCode}`, result),
      isError: result.exitCode !== 0,
    }),
  };
}
