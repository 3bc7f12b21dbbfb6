// `sunaba mcp`: the toolkit over the Model Context Protocol, on stdio.
import { invalid } from "../check";
import { openLocal } from "../local/open";
import { type CloudOptions, createCloud, createToolkit } from "../tools";
import { serveMcp } from "../tools/adapters/mcp";
import { accessOf } from "./cloud/command";
import { parseFlags, SANDBOX_FLAGS, SANDBOX_HELP, sandboxOptions } from "./options";

const FLAGS = {
  ...SANDBOX_FLAGS,
  skills: { type: "string", multiple: true },
  cloud: { type: "string" },
  project: { type: "string" },
  "no-jobs": { type: "boolean" },
  "no-images": { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const;

const HELP = `Usage: sunaba mcp [OPTION]...

Serves one sandbox to an MCP client on stdin and stdout, as the tools bash, read_file, write_file, edit_file and job.
Files that are not in a mount end with the server.

${SANDBOX_HELP}
  --skills DIR               add the skills in DIR
  --cloud NAME               add the tools that rent machines at e2b, bailian, delta or merv, which costs money;
                             keys are as for sunaba cloud, and the machines are released when the server ends
  --project ID               Merv's project
  --no-jobs                  leave out the job tool
  --no-images                describe images instead of showing them
  -h, --help                 show this text
`;

const SEE_HELP = "See sunaba mcp --help.";

export async function mcp(argv: string[], version: string): Promise<number> {
  const { values } = parseFlags({ args: argv, options: FLAGS }, SEE_HELP);
  if (values.help) {
    process.stdout.write(HELP);
    return 0;
  }
  if (values.project && !values.cloud) throw invalid("--project needs --cloud", SEE_HELP);
  const access = values.cloud === undefined ? undefined : accessOf({ backend: values.cloud, project: values.project });
  const cloud = access && createCloud({ provider: access as CloudOptions["provider"] });
  const box = await openLocal(sandboxOptions(values));
  try {
    const kit = await createToolkit(box, {
      cloud,
      skills: values.skills,
      jobs: !values["no-jobs"],
      images: !values["no-images"],
      logger: { warn: (message) => console.error(`sunaba: ${message}`) },
    });
    await serveMcp(kit, version, process.stdin, process.stdout);
    return 0;
  } finally {
    await Promise.resolve(cloud?.close()).finally(() => box.close());
  }
}
