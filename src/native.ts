// The host's own shell. Nothing is isolated.
import { Link } from "./bridge";
import * as check from "./check";
import { BaseSandbox, COMMON_OPTIONS, DEFAULT_CALL_LIMITS, type Facts, seed } from "./sandbox";
import type { Sandbox } from "./types";

const names = check.listOf(check.string);

/** Gives "none", for no limit, if all variables are wanted. */
const inheritEnv: check.Check<string[] | "none"> = (value, name) =>
  value === true ? "none" : names(value === false ? [] : value, name);

const nativeOptions = check.options({ ...COMMON_OPTIONS, shell: check.string, inheritEnv });

export async function openNative(options: unknown): Promise<Sandbox> {
  const { cwd, env = [], files = [], limits, logger, shell, inheritEnv = [] } = nativeOptions(options, "options");
  const link = new Link(logger);
  const params = { cwd, env, shell, inheritEnv, logs: logger !== undefined };
  const found = await link.call<Pick<Facts, "cwd" | "shell">>("sandbox.openNative", params);
  const facts = { backend: "native", limits: { ...DEFAULT_CALL_LIMITS, ...limits }, ...found };
  return seed(new BaseSandbox(link, facts), files);
}
