// OPENAI_API_KEY=… MODEL=… node examples/openai.mjs   (and OPENAI_BASE_URL for another service)
import OpenAI from "openai";
import { createSandbox } from "sunaba";
import { answerChat, toChatTools } from "sunaba/openai";
import { createToolkit } from "sunaba/tools";
import { FILES, MODEL, QUESTION } from "./task.mjs";

const box = await createSandbox({ files: FILES });
const kit = await createToolkit(box);
const client = new OpenAI();
const messages = [
  { role: "system", content: kit.instructions },
  { role: "user", content: QUESTION },
];

for (let step = 0; step < 10; step++) {
  const [{ message }] = (await client.chat.completions.create({ model: MODEL, messages, tools: toChatTools(kit) }))
    .choices;
  const answers = await answerChat(kit, message);
  messages.push(message, ...answers);
  if (answers.length === 0) break;
}
console.log(messages.at(-1).content);
await box.close();
