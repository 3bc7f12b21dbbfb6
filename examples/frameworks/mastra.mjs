import { Agent } from "@mastra/core/agent";
import { Workspace } from "@mastra/core/workspace";
import { toMastraWorkspace } from "sunaba/mastra";

export default async function run(box, model, prompt) {
  const workspace = new Workspace(toMastraWorkspace(box));
  const agent = new Agent({ id: "worker", name: "worker", instructions: "Be brief.", model, workspace });
  return (await agent.generate(prompt, { maxSteps: 20 })).text;
}
