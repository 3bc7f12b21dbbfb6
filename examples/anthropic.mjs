// ANTHROPIC_API_KEY=… MODEL=… node examples/anthropic.mjs
import Anthropic from "@anthropic-ai/sdk";
import { createSandbox } from "sunaba";
import { answerMessage, toAnthropicTools } from "sunaba/anthropic";
import { createToolkit } from "sunaba/tools";
import { FILES, MODEL, QUESTION } from "./task.mjs";

const box = await createSandbox({ files: FILES });
const kit = await createToolkit(box);
const client = new Anthropic();
const request = { model: MODEL, max_tokens: 2048, system: kit.instructions, tools: toAnthropicTools(kit) };
const messages = [{ role: "user", content: QUESTION }];

for (let step = 0; step < 10; step++) {
  const message = await client.messages.create({ ...request, messages });
  for (const block of message.content) if (block.type === "text") console.log(block.text);
  const answers = await answerMessage(kit, message);
  if (answers.length === 0) break;
  messages.push({ role: "assistant", content: message.content }, { role: "user", content: answers });
}
await box.close();
