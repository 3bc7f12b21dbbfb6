// What templates know of a sandbox. docs/tools.md lists these names for operators.
// @ts-expect-error The package has a CommonJS build, but its types say that it is only an ES module.
import { Template } from "@huggingface/jinja";
import { invalid } from "../check";
import { messageOf } from "../errors";
import { formatBytes } from "../format";
import { Local } from "../local/open";
import { bundledPackages } from "../local/python";
import { BaseSandbox } from "../sandbox";
import type { NetworkOptions } from "../types";

export const SKILLS_MOUNT = "/home/skills";

/** Empty where there is no limit, which a template reads as false. */
function sizeLimit(bytes = Infinity): string {
  return bytes >= Number.MAX_SAFE_INTEGER ? "" : formatBytes(bytes);
}

export function timeLimit(milliseconds = Infinity): string {
  return milliseconds === Infinity ? "" : `${milliseconds / 1000} s`;
}

// Headers and the proxy stay out: they hold secrets.
function describeNetwork({ allow = ["public"], methods }: Pick<NetworkOptions, "allow" | "methods">): string {
  const places = allow.map((entry) => (entry === "public" ? "any public address" : entry)).join(", ");
  return places && methods ? `${places} (methods: ${methods.join(", ")})` : places;
}

function localVariables(box: BaseSandbox) {
  const facts = box instanceof Local ? BaseSandbox.internals(box).facts : undefined;
  const { network, javascript, python } = facts?.settings ?? {};
  return {
    mounts: (facts?.mounts ?? [])
      .filter(({ target }) => !target.startsWith(`${SKILLS_MOUNT}/`))
      .map(({ target, mode, maxBytes }) => ({ target, mode, quota: sizeLimit(maxBytes) })),
    network: network ? describeNetwork(network) : "",
    javascript: javascript !== undefined,
    python: python !== undefined,
    pythonPackages: python !== undefined && bundledPackages(python) !== undefined,
    maxMemory: sizeLimit(facts?.limits.maxMemoryBytes),
    maxFileSystem: sizeLimit(facts?.limits.maxFileSystemBytes),
  };
}

/** Reads only what this process knows, so a lazy sandbox stays without a machine. */
export function sandboxVariables(box: BaseSandbox) {
  const { backend, cwd, limits, shell, kept = [] } = BaseSandbox.internals(box).facts;
  return {
    backend,
    local: backend === "local",
    native: backend === "native",
    remote: box.capabilities.remote,
    capabilities: { ...box.capabilities },
    kept,
    cwd: box.cwd === "." ? "the login directory" : box.cwd || cwd,
    shellPath: shell?.path ?? "bash",
    shellKind: shell?.kind ?? "posix",
    gitBashPaths: shell?.kind === "posix" && process.platform === "win32",
    timeout: timeLimit(limits.timeoutMs),
    maxOutput: sizeLimit(limits.maxOutputBytes),
    ...localVariables(box),
  };
}

export type Variables = ReturnType<typeof sandboxVariables> & {
  /** The name that the model sees, by the name without the prefix. */
  tools: Record<string, string>;
  /** The service that the cloud tools rent from, if there are any. */
  cloud: string;
  images: boolean;
  /** 0 if nothing is cut. */
  maxOutputChars: number;
  jobTimeout: string;
};

export function render(name: string, template: string, variables: object): string {
  try {
    return new Template(template).render({ ...variables }).trim();
  } catch (error) {
    throw invalid(`the template "${name}" failed: ${messageOf(error)}`, "It is Jinja: see docs/tools.md.");
  }
}
