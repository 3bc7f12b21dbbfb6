// What the page's sections share. All text goes into the page as Vue's text nodes, never as markup.
import { send, useConfig } from "@koishijs/client";
import { computed, h, onActivated, onDeactivated, onMounted, onUnmounted, ref } from "vue";

const REFRESH_MS = 3000;
const UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

function useLocale() {
  const config = useConfig();
  return computed(() => config.value.locale ?? navigator.language);
}

/** @param {number} count */
export function bytes(count) {
  const power = Math.min(Math.floor(Math.log2(count || 1) / 10), UNITS.length - 1);
  return `${Number((count / 1024 ** power).toFixed(1))} ${UNITS[power]}`;
}

/** @param {number | undefined} at @param {string} locale */
export function time(at, locale) {
  return at ? new Date(at).toLocaleString(locale, { dateStyle: "short", timeStyle: "medium", hour12: false }) : "–";
}

/** @param {string} message @param {unknown} value */
export const fill = (message, value) => message.replace("{0}", () => String(value));

/** @param {string} label @param {() => unknown} onClick @param {object} [more] */
export const button = (label, onClick, more) => h("button", { type: "button", onClick, ...more }, label);

/** @param {string | undefined} message */
export const failure = (message) => (message ? h("p", { class: "failure", role: "alert" }, message) : null);

/** @param {string} title @param {...unknown} content */
export const section = (title, ...content) => h("section", [h("h2", title), ...content]);

/**
 * On a narrow screen each row wraps, without the headings.
 * @param {[label: string, kind?: string][]} columns @param {unknown[][]} rows @param {string} empty
 */
export function table(columns, rows, empty) {
  if (rows.length === 0) return h("p", empty);
  const head = columns.map(([label, kind]) => h("th", { class: kind }, label));
  const cells = (row) => columns.map(([, kind], index) => h("td", { class: kind }, [row[index]].flat()));
  const body = rows.map((row) => h("tr", cells(row)));
  return h("table", [h("thead", h("tr", head)), h("tbody", body)]);
}

/** Runs `refresh` now and every few seconds, while the component is shown. @param {() => Promise<unknown>} refresh */
export function usePolling(refresh) {
  let timer;
  let asking = false;
  async function ask() {
    if (asking || document.hidden) return;
    asking = true;
    await refresh().finally(() => (asking = false));
  }
  function start() {
    if (timer) return;
    timer = setInterval(ask, REFRESH_MS);
    ask();
  }
  function stop() {
    timer = clearInterval(timer);
  }
  for (const hook of [onMounted, onActivated]) hook(start);
  for (const hook of [onUnmounted, onDeactivated]) hook(stop);
}

/** `act` asks the server to do something. If that fails it gives nothing, and `error` says why. */
export function useActions() {
  const locale = useLocale();
  const error = ref("");
  /** @param {string} action @param {object} request */
  async function act(action, request) {
    const reply = await Promise.resolve(send("sunaba/act", locale.value, action, request)).catch((cause) => ({
      error: String(cause),
    }));
    error.value = reply?.error ?? "";
    return reply?.value;
  }
  return { act, error, locale };
}

export function useOverview() {
  const locale = useLocale();
  const overview = ref();
  const error = ref("");
  async function refresh() {
    try {
      overview.value = (await send("sunaba/overview", locale.value)) ?? overview.value;
      error.value = "";
    } catch (cause) {
      overview.value = undefined;
      error.value = String(cause);
    }
  }
  usePolling(refresh);
  return { overview, error, refresh, locale };
}
