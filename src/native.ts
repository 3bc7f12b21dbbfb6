// The host's own shell. Nothing is isolated.
import type { Inherited } from "../protocol";
import { Link } from "./bridge";
import * as check from "./check";
import { BaseSandbox, COMMON_OPTIONS, DEFAULT_CALL_LIMITS, seed } from "./sandbox";
import type { Sandbox } from "./types";

const names = check.listOf(check.string);

const inheritEnv: check.Check<Inherited> = (value, name) =>
  value === true ? "all" : { also: names(value === false ? [] : value, name) };

const nativeOptions = check.options({ ...COMMON_OPTIONS, shell: check.string, inheritEnv });

export async function openNative(options: unknown): Promise<Sandbox> {
  const { cwd, env = [], files = [], limits, logger, shell, inheritEnv } = nativeOptions(options, "options");
  const link = new Link(logger);
  const params = { cwd, env, shell, inheritEnv: inheritEnv ?? { also: [] }, logs: logger !== undefined };
  const found = await link.call("sandbox.openNative", params);
  const facts = { backend: "native", limits: { ...DEFAULT_CALL_LIMITS, ...limits }, ...found };
  return seed(new BaseSandbox(link, facts), files);
}
