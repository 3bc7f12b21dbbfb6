import * as check from "./check";
import { openLocal } from "./local/open";
import { openNative } from "./native";
import { REMOTE_OPENERS } from "./remote/open";
import type { Sandbox } from "./types";

const OPENERS = { local: openLocal, native: openNative, ...REMOTE_OPENERS } satisfies Record<
  string,
  (options: unknown) => Promise<Sandbox>
>;

const backendName = check.oneOf(...(Object.keys(OPENERS) as (keyof typeof OPENERS)[]));

export async function createSandbox(options: unknown = {}): Promise<Sandbox> {
  const { backend = "local" } = check.object(options, "options");
  return OPENERS[backendName(backend, "options.backend")](options);
}
