import { Link } from "../bridge";
import * as check from "../check";
import { BaseSandbox, COMMON_OPTIONS, DEFAULT_CALL_LIMITS } from "../sandbox";
import { toBytes, toText } from "../text";
import { Remote } from "./sandbox";

const SHARED = { ...COMMON_OPTIONS, lazy: check.boolean };
const sharedOptions = check.options(SHARED);

/** Checks the options and registers the sandbox. Nothing is sent yet. */
async function prepare(
  method: "remote.create" | "remote.connect",
  given: unknown,
): Promise<{ box: Remote; lazy?: boolean }> {
  const entries = Object.entries(check.object(given, "options"));
  const pick = (shared: boolean) =>
    Object.fromEntries(entries.filter(([key]) => Object.hasOwn(SHARED, key) === shared));
  const { backend = "", cwd, env = [], files, limits, logger, lazy } = sharedOptions(pick(true), "options");
  const encoded = files?.map(([path, data]) => [path, toText(toBytes(data), "base64")]);
  const options = {
    ...pick(false),
    backend,
    cwd,
    env: Object.fromEntries(env),
    files: encoded && Object.fromEntries(encoded),
  };
  const link = new Link(logger);
  await link.call(method, { options, logs: logger !== undefined });
  const kept = Object.keys(pick(false).keep ?? {});
  const facts = { backend, cwd: cwd || ".", limits: { ...DEFAULT_CALL_LIMITS, ...limits }, kept };
  return { box: new Remote(link, facts), lazy };
}

async function openRemote(options: unknown): Promise<Remote> {
  const { box, lazy } = await prepare("remote.create", options);
  if (!lazy) await box.start();
  return box;
}

export const REMOTE_OPENERS = {
  ssh: openRemote,
  e2b: openRemote,
  bailian: openRemote,
  delta: openRemote,
  merv: openRemote,
};

export async function connectSandbox(options: unknown): Promise<Remote> {
  const { box, lazy } = await prepare("remote.connect", options);
  if (lazy) return box;
  await box.start();
  // This finds its directory. A machine that is paused or out of reach can still be resumed or released, and the
  // first call that needs it will meet the same error.
  await BaseSandbox.internals(box)
    .link.call("machine.reach", {})
    .catch(() => undefined);
  return box;
}
