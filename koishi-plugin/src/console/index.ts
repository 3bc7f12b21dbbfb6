// The console page's server side. Counts are for whoever reaches the console; all else needs a login.
import { resolve } from "node:path";
import type { Client } from "@koishijs/plugin-console";
import type { Context } from "koishi";
import type { Actor } from "../audit";
import type { Config } from "../config";
import { Complaint, explain, voiceIn } from "../messages";
import { ACTIONS } from "./actions";
import { overview } from "./overview";

declare module "@koishijs/console" {
  interface Events {
    "sunaba/overview"(locale: string): Promise<object>;
    "sunaba/act"(locale: string, action: string, request: object): Promise<{ value: unknown } | { error: string }>;
  }
}

export const name = "sunaba";
export const inject = ["sunaba", "console"];

const AUTHORITY = 4;

export function apply(ctx: Context, config: Config): void {
  const folder = resolve(__dirname, "../../client");
  ctx.console.addEntry({ dev: resolve(folder, "index.js"), prod: folder });

  /** Nobody, unless the viewer may see files and commands. */
  function operator(client: Client): Actor | undefined {
    if (!ctx.get("auth")) return config.console.withoutLogin ? { via: "console" } : undefined;
    const { auth } = client as { auth?: { id: number; name?: string; authority: number; expiredAt: number } };
    if (!auth || auth.authority < AUTHORITY || auth.expiredAt <= Date.now()) return undefined;
    return { via: "console", who: `console:${auth.id} (${auth.name ?? ""})` };
  }

  ctx.console.addListener(
    "sunaba/overview",
    function (this: Client, locale) {
      return overview(ctx, config, String(locale), operator(this) !== undefined);
    },
    { authority: AUTHORITY },
  );

  ctx.console.addListener(
    "sunaba/act",
    async function (this: Client, locale, action, request) {
      const say = voiceIn(String(locale));
      try {
        const actor = operator(this);
        if (!actor) throw new Complaint("console.locked");
        if (!Object.hasOwn(ACTIONS, action)) throw new TypeError(`there is no action ${action}`);
        return { value: await ACTIONS[action as keyof typeof ACTIONS]({ ctx, config, actor, say }, Object(request)) };
      } catch (error) {
        return { error: explain(error, say) };
      }
    },
    { authority: AUTHORITY },
  );

  const { listeners } = ctx.console;
  ctx.on("dispose", () => {
    for (const event of ["sunaba/overview", "sunaba/act"]) delete listeners[event];
  });
}
