// Runs one example with a scripted model: node run.mjs ai-sdk|harness|openai-agents|mastra|deepagents|pi|just-bash
import { createSandbox } from "sunaba";
import { SCRIPTED } from "./scripted.mjs";

const name = process.argv[2] ?? "ai-sdk";
const { default: run } = await import(`./${name}.mjs`);
const box = await createSandbox();
const steps = [
  ["write", `${box.cwd}/fruit.txt`, "pear\napple\n"],
  ["bash", "sort fruit.txt"],
];
console.log(await run(box, SCRIPTED[name](steps), "Sort the fruit."));
await box.close();
