import { Runner } from "@openai/agents-core";
import { filesystem, Manifest, SandboxAgent, shell } from "@openai/agents-core/sandbox";
import { toOpenAiSandboxClient } from "sunaba/openai-agents";

export default async function run(box, model, prompt) {
  const defaultManifest = new Manifest({
    root: box.cwd,
    entries: { "NOTES.md": { type: "file", content: "Be brief.\n" } },
  });
  const agent = new SandboxAgent({ name: "worker", model, defaultManifest, capabilities: [shell(), filesystem()] });
  const sandbox = { client: toOpenAiSandboxClient(box) };
  return (await new Runner({ tracingDisabled: true }).run(agent, prompt, { sandbox })).finalOutput;
}
