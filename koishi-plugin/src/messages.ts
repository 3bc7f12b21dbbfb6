import { type Context, h } from "koishi";
import { SunabaError } from "sunaba";
import { enUS } from "./locales/en-US";
import { zhCN } from "./locales/zh-CN";

export const LOCALES = { "zh-CN": zhCN, "en-US": enUS };

/** A message under `sunaba.` as plain text, in the operator's language unless `locales` says otherwise. */
export function translate(ctx: Context, key: string, params: unknown[] = [], locales: string[] = []): string {
  return h("", ctx.i18n.render(locales, [`sunaba.${key}`], params)).toString(true);
}

export function describeError(error: unknown): string {
  if (error instanceof SunabaError && error.type === "unsupported") return `${error.message}\n${error.hint}`;
  return error instanceof Error ? error.message : String(error);
}

/** For `Schema.i18n`: one part of each locale's config descriptions. */
export function descriptions<Part extends keyof typeof enUS.config>(part: Part) {
  return { "zh-CN": zhCN.config[part], "en-US": enUS.config[part] };
}
