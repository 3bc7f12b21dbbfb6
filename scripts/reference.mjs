// Writes docs/commands.md from the registry. With --check, fails if that file is out of date.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fail, ROOT } from "./shared.mjs";

const require = createRequire(import.meta.url);
const { listCommands, openLocal } = require("../dist/local/open.js");

const box = await openLocal({ network: true, javascript: true, python: { bundled: false } });
const commands = await listCommands(box);
const builtins = (await box.exec("compgen -b")).stdout.trim().split("\n");
await box.close();

/** @param {string} text */
const escaped = (text) =>
  text.replace(/`[^`]*`|[<*_|\\]/g, (part) => (part.length > 1 ? part.replaceAll("|", "\\|") : `\\${part}`));
const rows = commands.map(
  ({ name, summary, differences }) =>
    `| \`${name}\` | ${escaped(summary)} | ${differences.map(escaped).join("<br>")} |`,
);
const text = `# Commands

Generated from the registry by \`npm run reference\`. \`COMMAND --help\` lists a command's options; an option that is not
there is an error. The specification is GNU's (bash 5.2, coreutils 9.1, grep 3.8, sed 4.9, findutils 4.9, gawk 5.2) and
jq 1.8, in the C.UTF-8 locale. node, js-exec, npm and npx need the option \`javascript\`, and python3 and pip \`python\`.
Without \`network\`, curl and wget reach only the sandbox's own loopback.

Shell builtins ([differences](shell.md)): ${builtins.map((name) => `\`${name}\``).join(" ")}

| Command | What it does | Known differences |
| --- | --- | --- |
${rows.join("\n")}
`;

const path = join(ROOT, "docs/commands.md");
if (!process.argv.includes("--check")) writeFileSync(path, text);
else if (readFileSync(path, "utf8") !== text) fail('docs/commands.md is out of date: run "npm run reference"');
