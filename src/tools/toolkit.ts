import { observe } from "../callbacks";
import * as check from "../check";
import { messageOf } from "../errors";
import { BaseSandbox, COMMON_OPTIONS } from "../sandbox";
import type { Sandbox } from "../types";
import { BUILTIN_TOOLS } from "./builtin";
import type { Setup } from "./builtin/setup";
import { Fleet } from "./cloud/fleet";
import { explain } from "./failure";
import { Capacity } from "./hosting/capacity";
import { checkInput } from "./input";
import { SECTIONS } from "./instructions";
import { JobKeeper } from "./jobs";
import { OutputClipper } from "./output";
import { Scratch } from "./scratch";
import { bundledSkills } from "./skills/bundled";
import { discoverSkills } from "./skills/discover";
import { installSkills } from "./skills/install";
import type { CallOptions, Fields, Tool, ToolDefinition, Toolkit, ToolkitOptions, ToolResult } from "./types";
import { render, sandboxVariables, timeLimit, type Variables } from "./variables";

const DEFAULT_MAX_OUTPUT_CHARS = 16_000;
/** What every model API takes. */
const TOOL_NAME = /^[\w-]{1,64}$/;
/** The tools that work in this process. The others mostly wait, and hold no place in a `Capacity`. */
const WORKING_TOOLS = ["bash", "read_file", "write_file", "edit_file"];

const sandbox = check.satisfying<BaseSandbox>("what createSandbox gave", (value) => value instanceof BaseSandbox);
const definition = check.satisfying<ToolDefinition>("an object with description, inputSchema and run", (value) => {
  const { description, inputSchema, run } = Object(value);
  return typeof description === "string" && inputSchema?.type === "object" && typeof run === "function";
});
const jobOptions = check.switchOr(check.options({ timeoutMs: check.positive, maxRunning: check.limit }));
const toolkitOptions = check.options({
  skills: check.listOf(check.string),
  bundledSkills: check.boolean,
  jobs: jobOptions,
  maxTimeoutMs: check.positive,
  capacity: check.satisfying<Capacity>("a Capacity", (value) => value instanceof Capacity),
  images: check.boolean,
  maxOutputChars: check.satisfying<number>(
    "a whole number from 100 up, or Infinity",
    (value) => value === Infinity || (Number.isSafeInteger(value) && Number(value) >= 100),
  ),
  prefix: check.string,
  cloud: check.satisfying<Fleet>("what createCloud gave", (value) => value instanceof Fleet),
  tools: check.entriesOf(definition),
  templates: check.entriesOf(check.string),
  onCall: check.callable<NonNullable<ToolkitOptions["onCall"]>>,
  onJobEnd: check.callable<NonNullable<ToolkitOptions["onJobEnd"]>>,
  logger: COMMON_OPTIONS.logger,
});

interface Binding extends Pick<ToolkitOptions, "onCall" | "capacity"> {
  box: Sandbox;
  variables: Variables;
}

function bindTool(name: string, tool: ToolDefinition, template: string, binding: Binding): Tool {
  const { box, variables, onCall, capacity } = binding;
  const { inputSchema, outputSchema, readOnly = false } = tool;
  return {
    description: render(name, template, variables),
    inputSchema,
    outputSchema,
    readOnly,
    async execute(input, options = {}) {
      const { signal, caller } = options;
      const started = performance.now();
      let outcome: { output: Fields } | { error: Error };
      try {
        signal?.throwIfAborted();
        const checked = checkInput(tool, input) as never;
        const run = async () => (await tool.run(checked, { ...options, box })) as Fields;
        outcome = { output: await (capacity && WORKING_TOOLS.includes(name) ? capacity.run(box, run, signal) : run()) };
      } catch (thrown) {
        outcome = { error: explain(thrown, variables) };
      }
      const durationMs = performance.now() - started;
      observe("onCall", () =>
        onCall?.({ name, input, ...(caller !== undefined && { caller }), ...outcome, durationMs }),
      );
      if ("error" in outcome) throw outcome.error;
      return outcome.output;
    },
    present: (output) => tool.present?.(output) ?? { text: JSON.stringify(output ?? null), isError: false },
  };
}

function parseInput(json: string): unknown {
  try {
    return JSON.parse(json || "{}");
  } catch (error) {
    throw check.invalid(`the input is not JSON (${messageOf(error)}). Send it again as one JSON object`);
  }
}

async function call(tools: Toolkit["tools"], name: string, input: unknown, options?: CallOptions): Promise<ToolResult> {
  try {
    const tool = Object.hasOwn(tools, name) ? tools[name] : undefined;
    if (!tool) throw check.invalid(`there is no tool "${name}". The tools are: ${Object.keys(tools).join(", ")}`);
    return tool.present(await tool.execute(typeof input === "string" ? parseInput(input) : input, options));
  } catch (error) {
    return { text: `Error: ${messageOf(error)}`, isError: true };
  }
}

function defineTools(setup: Setup, own: [string, ToolDefinition][]): Map<string, ToolDefinition> {
  const builtin = Object.entries(BUILTIN_TOOLS).map(([name, create]) => [name, create(setup)] as const);
  return new Map([...builtin, ...own].flatMap(([name, tool]) => (tool ? [[name, tool]] : [])));
}

function checkNames(shown: string[], tools: string[], templates: string[]): void {
  const badTool = shown.find((name) => !TOOL_NAME.test(name));
  if (badTool !== undefined) throw check.invalid(`the tool name "${badTool}" must be 1 to 64 letters, digits, _ or -`);
  const known = new Set([...Object.keys(SECTIONS), ...Object.keys(BUILTIN_TOOLS), ...tools]);
  const badTemplate = templates.find((name) => !known.has(name));
  if (badTemplate === undefined) return;
  throw check.invalid(`options.templates has no template "${badTemplate}"`, `They are: ${[...known].join(", ")}.`);
}

/**
 * Makes the tools, instructions and skills for a sandbox of any backend.
 *
 * An in-process sandbox gets its skills mounted now. A remote one is not touched until a tool is called.
 */
export function createToolkit<const Prefix extends string = "">(
  box: Sandbox,
  options?: ToolkitOptions & { prefix?: Prefix },
): Promise<Toolkit<Prefix>>;
export async function createToolkit(box: Sandbox, options?: ToolkitOptions): Promise<Toolkit> {
  const base = sandbox(box, "the sandbox");
  const settings = toolkitOptions(options, "options");
  const {
    images = true,
    maxOutputChars = DEFAULT_MAX_OUTPUT_CHARS,
    prefix = "",
    cloud,
    capacity,
    logger,
    onCall,
  } = settings;
  const jobs = "jobs" in settings ? settings.jobs : {};
  const templates = new Map(settings.templates);
  const warn = (message: string) =>
    logger ? observe("the logger", () => logger.warn?.(message, {})) : process.emitWarning(`sunaba: ${message}`);

  const scratch = new Scratch(box);
  const output = new OutputClipper(scratch, maxOutputChars);
  const known = sandboxVariables(base);
  const setup: Setup = {
    box: base,
    images,
    jobs: jobs && new JobKeeper(base, jobs, capacity, settings.onJobEnd),
    maxTimeoutMs: settings.maxTimeoutMs ?? BaseSandbox.internals(base).facts.limits.timeoutMs,
    python: known.pythonPackages ? "packages" : known.python || !known.local ? "unknown" : "none",
    cloud,
    output,
    ready: () => installed.ready(),
  };
  const definitions = defineTools(setup, settings.tools ?? []);
  const names = Object.fromEntries([...definitions.keys()].map((name) => [name, prefix + name]));
  checkNames(Object.values(names), Object.keys(names), [...templates.keys()]);
  const variables: Variables = {
    ...known,
    tools: names,
    cloud: cloud?.service.backend ?? "",
    images,
    maxOutputChars: maxOutputChars === Infinity ? 0 : maxOutputChars,
    jobTimeout: timeLimit(jobs?.timeoutMs),
  };

  const bundled = settings.bundledSkills === false ? [] : await bundledSkills(base, variables);
  const found = await discoverSkills(settings.skills ?? [], warn);
  const installed = await installSkills(scratch, [...bundled, ...found], warn);
  const { skills } = installed;

  const tools: Toolkit["tools"] = {};
  for (const [name, tool] of definitions) {
    tools[prefix + name] = bindTool(name, tool, templates.get(name) ?? tool.description, {
      box,
      variables,
      onCall,
      capacity,
    });
  }
  const instructions = Object.entries(SECTIONS)
    .map(([name, template]) => render(name, templates.get(name) ?? template, { ...variables, skills }))
    .filter(Boolean)
    .join("\n\n");
  return { instructions, tools, skills, call: (name, input, callOptions) => call(tools, name, input, callOptions) };
}
