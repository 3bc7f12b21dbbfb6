import type { Context } from "koishi";
import { createSandbox } from "sunaba";
import * as chatluna from "./chatluna";
import * as cloud from "./cloud";
import * as commands from "./commands";
import type { Config } from "./config";
import * as consolePage from "./console";
import * as ishiki from "./ishiki";
import { describeError, LOCALES, translate } from "./messages";
import { Sunaba } from "./service";

export { Config } from "./config";
export type { Channel, Sunaba } from "./service";
export type { Computer } from "./workspace";

export const name = "sunaba";

export const usage = `${LOCALES["zh-CN"].usage}\n\n${LOCALES["en-US"].usage}`;

/** Each is a plugin of its own, which runs while the services that it injects do. */
const PARTS = [commands, cloud, chatluna, ishiki, consolePage];

export function apply(ctx: Context, config: Config): void {
  for (const [locale, { commands, sunaba }] of Object.entries(LOCALES)) ctx.i18n.define(locale, { commands, sunaba });
  const logger = ctx.logger(name);
  logger.level = config.logLevel;

  ctx.plugin(Sunaba, config);
  for (const part of PARTS) ctx.plugin(part, config);

  // The addon loads on first use. Try it now, so that the operator hears of a missing one before a user does.
  ctx.on("ready", async () => {
    try {
      await (await createSandbox()).close();
    } catch (error) {
      logger.error("%s", translate(ctx, "no-addon", [describeError(error)]));
    }
  });
}
