// OPENAI_BASE_URL=… OPENAI_API_KEY=… MODEL=… node examples/ai-sdk.mjs
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, stepCountIs } from "ai";
import { createSandbox } from "sunaba";
import { toAiSdkTools } from "sunaba/ai-sdk";
import { createToolkit } from "sunaba/tools";
import { FILES, MODEL, QUESTION } from "./task.mjs";

const box = await createSandbox({ files: FILES });
const kit = await createToolkit(box, { images: false });
const service = createOpenAICompatible({
  name: "service",
  baseURL: process.env.OPENAI_BASE_URL,
  apiKey: process.env.OPENAI_API_KEY,
});

const { text } = await generateText({
  model: service(MODEL),
  system: kit.instructions,
  tools: toAiSdkTools(kit),
  stopWhen: stepCountIs(10),
  prompt: QUESTION,
});
console.log(text);
await box.close();
