// OPENAI_BASE_URL=… OPENAI_API_KEY=… MODEL=… node examples/bash-tool.mjs
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, stepCountIs } from "ai";
import { createBashTool } from "bash-tool";
import { createSandbox } from "sunaba";
import { toBashToolSandbox } from "sunaba/bash-tool";
import { FILES, MODEL, QUESTION } from "./task.mjs";

const box = await createSandbox();
const { tools } = await createBashTool({ sandbox: toBashToolSandbox(box), destination: box.cwd, files: FILES });
const { OPENAI_BASE_URL: baseURL, OPENAI_API_KEY: apiKey } = process.env;
const model = createOpenAICompatible({ name: "service", baseURL, apiKey })(MODEL);

console.log((await generateText({ model, tools, stopWhen: stepCountIs(10), prompt: QUESTION })).text);
await box.close();
