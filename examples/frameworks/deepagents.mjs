import { createDeepAgent } from "deepagents";
import { toDeepAgentsBackend } from "sunaba/deepagents";

export default async function run(box, model, prompt) {
  const agent = createDeepAgent({ model, backend: await toDeepAgentsBackend(box) });
  const { messages } = await agent.invoke({ messages: [{ role: "user", content: prompt }] });
  return messages.at(-1).content;
}
