// The console page. It needs no build: the console serves this file and rewrites the two imports to its own copies.
import { icons, send, useConfig } from "@koishijs/client";
import { h, onActivated, onDeactivated, onMounted, onUnmounted, ref, resolveComponent } from "vue";

const REFRESH_MS = 3000;
const UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

/** @typedef {import("../src/console/table").Table} Table */

/** @type {Record<import("../src/console/table").ColumnKind, (value: any, locale: string) => unknown>} */
const FORMATS = {
  text: (text) => text,
  code: (text) => h("code", text),
  bytes(bytes) {
    const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), UNITS.length - 1);
    return `${Number((bytes / 1024 ** power).toFixed(1))} ${UNITS[power]}`;
  },
  time: (time, locale) => new Date(time).toLocaleString(locale),
  duration: (ms) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`),
  exit: (code) => h("span", { class: code === 0 ? "success" : "failure" }, code),
};

/** @param {Table} table @param {string} empty @param {string} locale */
function section({ title, columns, rows }, empty, locale) {
  const head = columns.map(({ label, kind }) => h("th", { class: kind }, label));
  const body = rows.map((row) =>
    h(
      "tr",
      columns.map(({ kind }, index) =>
        h("td", { class: kind }, [row[index] == null ? "–" : FORMATS[kind](row[index], locale)]),
      ),
    ),
  );
  const content = rows.length > 0 ? h("table", [h("thead", h("tr", head)), h("tbody", body)]) : h("p", empty);
  return h("section", [h("h2", title), content]);
}

const Page = {
  setup() {
    const config = useConfig();
    const overview = ref({ tables: [], empty: "" });
    const failure = ref("");
    let timer;

    async function refresh() {
      try {
        overview.value = (await send("sunaba/overview", config.value.locale)) ?? overview.value;
        failure.value = "";
      } catch (error) {
        failure.value = String(error);
      }
    }
    function start() {
      if (timer) return;
      timer = setInterval(refresh, REFRESH_MS);
      refresh();
    }
    function stop() {
      timer = clearInterval(timer);
    }
    for (const hook of [onMounted, onActivated]) hook(start);
    for (const hook of [onUnmounted, onDeactivated]) hook(stop);

    return () =>
      h(resolveComponent("k-layout"), null, () =>
        h("div", { class: "sunaba" }, [
          failure.value && h("p", { class: "failure" }, failure.value),
          overview.value.tables.map((table) => section(table, overview.value.empty, config.value.locale)),
        ]),
      );
  },
};

const Icon = () =>
  h("svg", { class: "k-icon", viewBox: "0 0 24 24", fill: "none", stroke: "currentColor", "stroke-width": 1.8 }, [
    h("rect", { x: 1, y: 3, width: 22, height: 18, rx: 3 }),
    h("path", { d: "M6 9l4 3-4 3M12 16h6" }),
  ]);

export default (ctx) => {
  icons.register("activity:sunaba", Icon);
  ctx.page({ name: "Sunaba", path: "/sunaba", icon: "activity:sunaba", authority: 4, component: Page });
};
