import { type Context, h, type Session } from "koishi";
import { SunabaError } from "sunaba";
import { enUS } from "./locales/en-US";
import { zhCN } from "./locales/zh-CN";

export const LOCALES = { "zh-CN": zhCN, "en-US": enUS };

/** Gives a message under `sunaba.` as plain text, in someone's language. */
export type Voice = (key: string, ...params: unknown[]) => string;

const plain = (elements: h[]): string => h("", elements).toString(true);

/** The operator's language. */
export function voiceOf(ctx: Context): Voice {
  return (key, ...params) => plain(ctx.i18n.render([], [`sunaba.${key}`], params));
}

/** The language of a user, or of the channel. */
export function voiceFor(session: Session): Voice {
  return (key, ...params) => plain(session.i18n(`sunaba.${key}`, params));
}

export const wordsIn = (locale: string) => LOCALES[locale.startsWith("zh") ? "zh-CN" : "en-US"].sunaba;

/** For a browser or a model. Koishi would answer only in the languages that the bot is set to speak. */
export function voiceIn(locale: string): Voice {
  return (key, ...params) => {
    const message = key.split(".").reduce((part, name) => Object(part)[name], wordsIn(locale) as unknown);
    return String(message ?? key).replace(/\{(\d)\}/g, (_, index) => String(params[index]));
  };
}

function worded(say: Voice, key: string, params: unknown[]): string {
  return say(key, ...params.map((param) => (param instanceof Error ? explain(param, say) : param)));
}

/** An error that is put into its reader's language when it is shown. Its `message` is English, for models. */
export class Complaint extends Error {
  readonly params: unknown[];

  /** A parameter may be another error. */
  constructor(
    readonly key: string,
    ...params: unknown[]
  ) {
    super(worded(voiceIn("en-US"), key, params));
    this.params = params;
  }
}

export function describeError(error: unknown): string {
  if (error instanceof SunabaError && error.type === "unsupported") return `${error.message}\n${error.hint}`;
  return error instanceof Error ? error.message : String(error);
}

export function explain(error: unknown, say: Voice): string {
  if (error instanceof Complaint) return worded(say, error.key, error.params);
  const { code } = Object(error);
  if (Object.hasOwn(enUS.sunaba.errno, code)) return say(`errno.${code}`);
  if (error instanceof SunabaError && /\bclosed\b/.test(error.message)) return say("stopped.aborted");
  return describeError(error);
}

/** As `explain`, for a reader who may not learn the host's paths: all that a complaint quotes is left out. */
export function explainVaguely(error: unknown, say: Voice): string {
  if (!(error instanceof Complaint)) return "…";
  return say(error.key, ...error.params.map((param) => explainVaguely(param, say)));
}

/** For `catch`: names the file that a failure is about. */
export function about(path: string): (error: unknown) => never {
  return (error) => {
    throw new Complaint("about", path, error);
  };
}

/** For `Schema.i18n`: one part of each locale's config descriptions. */
export function descriptions<Part extends keyof typeof enUS.config>(part: Part) {
  return { "zh-CN": zhCN.config[part], "en-US": enUS.config[part] };
}
