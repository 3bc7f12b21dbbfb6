import type { Context } from "koishi";
import * as agents from "./agents";
import * as cloud from "./cloud";
import * as commands from "./commands";
import type { Config } from "./config";
import * as consolePage from "./console";
import * as expiry from "./expiry";
import * as ishiki from "./ishiki";
import { LOCALES } from "./messages";
import { Sunaba } from "./service";

export { Config } from "./config";
export type { Channel, Sunaba } from "./service";
export type { Computer } from "./workspace";

export const name = "sunaba";

export const usage = `${LOCALES["zh-CN"].usage}\n\n${LOCALES["en-US"].usage}`;

/** Each is a plugin of its own, which runs while the services that it injects do. */
const PARTS = [commands, cloud, agents, ishiki, consolePage, expiry];

export function apply(ctx: Context, config: Config): void {
  for (const [locale, { commands, sunaba }] of Object.entries(LOCALES)) ctx.i18n.define(locale, { commands, sunaba });
  ctx.logger(name).level = config.logLevel;

  ctx.plugin(Sunaba, config);
  for (const part of PARTS) ctx.plugin(part, config);

  // So that the operator hears of a missing addon or a wrong setting before a user does.
  ctx.inject(["sunaba"], (ctx) => ctx.on("ready", async () => void (await ctx.sunaba.recipes.problems())));
}
