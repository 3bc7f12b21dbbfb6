// The chat models that get the channels' workspaces as tools.
import type { Context } from "koishi";
import type { Config } from "../config";
import { addChatLuna } from "./chatluna";
import { addYesImBot } from "./yesimbot";

export const name = "sunaba";
export const inject = ["sunaba"];

export function apply(ctx: Context, config: Config): void {
  if (config.chatluna.enabled) ctx.inject(["sunaba", "chatluna"], (ctx) => addChatLuna(ctx, config));
  if (config.yesimbot.enabled) addYesImBot(ctx, config);
}
