// A Koishi app in this process. Koishi's ES module build does not load, hence `require`.
import { createRequire } from "node:module";
import { folder } from "../../../tests/support/fixtures.mjs";

export const require = createRequire(import.meta.url);
export const { Context, Logger, Service, h } = require("koishi");
export const plugin = require("../..");

/** All that Koishi has logged. */
export const logs = [];
Logger.targets.splice(0, Infinity, { colors: false, print: (text) => logs.push(text) });

export const ADMIN = "3";
export const GUEST = "1";

/** `say` sends plain text as the admin, and gives the replies as one string. */
export async function startApp(
  t,
  config = {},
  { database = true, locale = "en-US", files, before, koishi, scope } = {},
) {
  const app = new Context({ i18n: { locales: [locale] }, ...koishi });
  const mock = app.plugin(require("@koishijs/plugin-mock").default);
  // Registered before the folder's own hook, so that the app stops first.
  t.after(async () => {
    mock.dispose();
    await app.stop();
  });
  app.baseDir = folder(t, files);
  if (database) app.plugin(require("@koishijs/plugin-database-memory").default);
  app.plugin(require("@koishijs/plugin-http").default);
  await before?.(app);
  const fork = (scope?.(app) ?? app).plugin(plugin, { ...config, limits: { callsPerMinute: 0, ...config.limits } });
  await app.start();
  if (database) for (const id of [ADMIN, GUEST]) await app.mock.initUser(id, Number(id));
  const send = async (markup, { user = ADMIN, channel } = {}) =>
    (await app.mock.client(user, channel).receive(markup)).join("\n");
  return { app, fork, send, say: (text, from) => send(h.escape(text), from) };
}

export async function until(condition) {
  for (let tries = 0; !(await condition()); tries++) {
    if (tries > 6000) throw new Error(`it never became true: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}
