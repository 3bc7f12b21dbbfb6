import { Agent } from "@earendil-works/pi-agent-core";
import * as pi from "@earendil-works/pi-coding-agent";
import { toPiOperations } from "sunaba/pi";

export default async function run(box, { model, streamFn }, prompt) {
  const operations = toPiOperations(box);
  const makers = [
    pi.createBashTool,
    pi.createReadTool,
    pi.createWriteTool,
    pi.createEditTool,
    pi.createLsTool,
    pi.createFindTool,
  ];
  const tools = makers.map((make) => make(box.cwd, { operations }));
  const agent = new Agent({ initialState: { systemPrompt: "Be brief.", model, tools }, streamFn });
  await agent.prompt(prompt);
  return agent.state.messages.at(-1).content[0].text;
}
