import { HarnessAgent } from "@ai-sdk/harness/agent";
import { toHarnessProvider } from "sunaba/ai-sdk";

export default async function run(box, harness, prompt) {
  const agent = new HarnessAgent({ harness, sandbox: toHarnessProvider(box) });
  const session = await agent.createSession();
  try {
    return (await agent.generate({ session, prompt })).text;
  } finally {
    await session.destroy();
  }
}
