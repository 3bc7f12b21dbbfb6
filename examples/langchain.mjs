// OPENAI_API_KEY=… MODEL=… node examples/langchain.mjs   (and OPENAI_BASE_URL for another service)
import { HumanMessage, SystemMessage } from "@langchain/core/messages";
import { DynamicStructuredTool } from "@langchain/core/tools";
import { ChatOpenAI } from "@langchain/openai";
import { createSandbox } from "sunaba";
import { toLangChainTools } from "sunaba/langchain";
import { createToolkit } from "sunaba/tools";
import { FILES, MODEL, QUESTION } from "./task.mjs";

const box = await createSandbox({ files: FILES });
const kit = await createToolkit(box, { images: false });
const tools = toLangChainTools(kit, DynamicStructuredTool);
const model = new ChatOpenAI({ model: MODEL }).bindTools(tools);
const messages = [new SystemMessage(kit.instructions), new HumanMessage(QUESTION)];

for (let step = 0; step < 10; step++) {
  const message = await model.invoke(messages);
  messages.push(message);
  if (message.tool_calls.length === 0) break;
  for (const call of message.tool_calls) messages.push(await tools.find(({ name }) => name === call.name).invoke(call));
}
console.log(messages.at(-1).text);
await box.close();
