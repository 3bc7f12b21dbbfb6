// The AI SDK hands its tools the sandbox of the call.
import { generateText, stepCountIs, tool } from "ai";
import { toAiSdkSandbox } from "sunaba/ai-sdk";
import { z } from "zod";

const tools = {
  bash: tool({
    inputSchema: z.object({ command: z.string() }),
    execute: ({ command }, { experimental_sandbox: sandbox }) => sandbox.run({ command }),
  }),
  write: tool({
    inputSchema: z.object({ path: z.string(), content: z.string() }),
    execute: (file, { experimental_sandbox: sandbox }) => sandbox.writeTextFile(file),
  }),
  read: tool({
    inputSchema: z.object({ path: z.string() }),
    execute: async (file, { experimental_sandbox: sandbox }) => (await sandbox.readTextFile(file)) ?? "no such file",
  }),
};

export default async function run(box, model, prompt) {
  const { text } = await generateText({
    model,
    prompt,
    tools,
    experimental_sandbox: toAiSdkSandbox(box),
    stopWhen: stepCountIs(20),
  });
  return text;
}
