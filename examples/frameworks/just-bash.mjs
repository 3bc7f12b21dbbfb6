// bash-tool takes a just-bash object. Without the option `sandbox`, a Bash opens an in-process one of its own.
import { generateText, stepCountIs } from "ai";
import { createBashTool } from "bash-tool";
import { Bash } from "sunaba/just-bash";

export default async function run(box, model, prompt) {
  const { tools } = await createBashTool({ sandbox: new Bash({ sandbox: box }), destination: box.cwd });
  return (await generateText({ model, prompt, tools, stopWhen: stepCountIs(20) })).text;
}
