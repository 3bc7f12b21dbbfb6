// `sunaba mcp`: the toolkit over the Model Context Protocol, on stdio.
import { parseArgs } from "node:util";
import { invalid } from "../check";
import { messageOf } from "../errors";
import { openLocal } from "../local/open";
import { createToolkit } from "../tools";
import { serveMcp } from "../tools/adapters/mcp";
import { SANDBOX_FLAGS, SANDBOX_HELP, sandboxOptions } from "./options";

const FLAGS = {
  ...SANDBOX_FLAGS,
  skills: { type: "string", multiple: true },
  "no-jobs": { type: "boolean" },
  "no-images": { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const;

const HELP = `Usage: sunaba mcp [OPTION]...

Serves one sandbox to an MCP client on stdin and stdout, as the tools bash, read_file, write_file, edit_file and job.
Files that are not in a mount end with the server.

${SANDBOX_HELP}
  --skills DIR               add the skills in DIR
  --no-jobs                  leave out the job tool
  --no-images                describe images instead of showing them
  -h, --help                 show this text
`;

function parse(args: string[]) {
  try {
    return parseArgs({ args, options: FLAGS }).values;
  } catch (error) {
    throw invalid(messageOf(error), "See sunaba mcp --help.");
  }
}

export async function mcp(argv: string[], version: string): Promise<number> {
  const values = parse(argv);
  if (values.help) {
    process.stdout.write(HELP);
    return 0;
  }
  const box = await openLocal(sandboxOptions(values));
  try {
    const kit = await createToolkit(box, {
      skills: values.skills,
      jobs: !values["no-jobs"],
      images: !values["no-images"],
      logger: { warn: (message) => console.error(`sunaba: ${message}`) },
    });
    await serveMcp(kit, version, process.stdin, process.stdout);
    return 0;
  } finally {
    await box.close();
  }
}
