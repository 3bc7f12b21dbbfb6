// The `javascript` option, and the embedder's functions that scripts may call.
import type { JavaScriptParams } from "../../protocol";
import type { Link } from "../bridge";
import * as check from "../check";
import type { HostFunction } from "../types";

export const javascript = check.switchOr(
  check.options({
    bootstrap: check.string,
    registry: check.packageSource,
    functions: check.entriesOf(check.callable<HostFunction>),
  }),
);

type Settings = NonNullable<ReturnType<typeof javascript>>;

export function javascriptParams({ bootstrap, registry, functions = [] }: Settings): JavaScriptParams {
  return { bootstrap, registry, functions: functions.map(([name]) => name) };
}

export function serveFunctions(link: Link, functions: [string, HostFunction][]): void {
  const byName = new Map(functions);
  link.handle("function", async ({ name, json }, { signal }) => {
    const result = await byName.get(name)?.apply({ signal }, JSON.parse(json));
    return { value: JSON.stringify(result) ?? "" };
  });
}
