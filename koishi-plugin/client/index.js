// The console page. It needs no build: the console serves these files and rewrites their imports to its own copies.
import { icons } from "@koishijs/client";
import { h, inject, ref, resolveComponent } from "vue";
import { Audit } from "./audit.js";
import { button, bytes, failure, section, table, time, useOverview } from "./parts.js";
import { Workspace } from "./workspace.js";

function problemList({ problems, words }) {
  const items = problems.map((problem) => h("li", problem));
  return items.length > 0 && h("div", { class: "sunaba-problems" }, [h("strong", words.problems), h("ul", items)]);
}

function total({ key, used, cap, bytes: isBytes }, words) {
  const show = isBytes ? bytes : String;
  return h("div", { class: "total" }, [
    h("small", words.total[key]),
    h("span", [h("b", show(used)), cap && ` / ${show(cap)}`]),
    cap && h("progress", { value: used, max: cap, class: { full: used >= cap * 0.9 }, "aria-label": words.total[key] }),
  ]);
}

/** One that another part of the plugin describes. @param {import("../src/console/table").Table} source */
function addedTable({ title, columns, rows }, empty, locale) {
  const cell = (value, index) => (columns[index].kind === "time" ? time(value, locale) : (value ?? "–"));
  const labels = columns.map(({ label }) => [label]);
  const cells = rows.map((row) => row.map(cell));
  return section(title, table(labels, cells, empty));
}

const Page = {
  setup() {
    const { overview, error, refresh, locale } = useOverview();
    const chosenId = ref();

    function workspaceTable({ workspaces, words }, chosen) {
      const row = ({ id, name, state, size, quota, usedAt }) => [
        [
          button(name ?? id, () => (chosenId.value = id), { class: "link", "aria-pressed": id === chosen?.id }),
          name && h("small", id),
        ],
        h("span", { class: ["state", state] }, words.states[state]),
        quota ? `${bytes(size)} / ${bytes(quota)}` : bytes(size),
        time(usedAt, locale.value),
      ];
      const columns = [[words.workspace, "wide"], [words.state], [words.size, "number"], [words.used]];
      return section(
        words.workspaces,
        h("div", { class: "workspaces" }, [table(columns, workspaces.map(row), words.empty)]),
      );
    }

    function details(data) {
      const { workspaces, tables, words } = data;
      if (!workspaces) return [h("p", { class: "locked" }, words.locked)];
      const chosen = workspaces.find(({ id }) => id === chosenId.value);
      return [
        workspaceTable(data, chosen),
        chosen && h(Workspace, { key: chosen.id, workspace: chosen, words, onChanged: refresh }),
        tables.map((each) => addedTable(each, words.empty, locale.value)),
        h(Audit, { names: new Map(workspaces.map(({ id, name }) => [id, name])), words }),
      ];
    }

    function content(data) {
      const totals = data.totals.map((each) => total(each, data.words));
      return [problemList(data), h("div", { class: "totals" }, totals), ...details(data)];
    }

    return () =>
      h(resolveComponent("k-layout"), null, () =>
        h("div", { class: "sunaba" }, [failure(error.value), overview.value && content(overview.value)]),
      );
  },
};

const Problems = {
  setup() {
    const { overview } = useOverview();
    return () => overview.value && problemList(overview.value);
  },
};

/** Above the plugin's settings, where the operator has just pressed reload. */
const SettingsNotice = {
  setup() {
    const current = inject("manager.settings.current", undefined);
    return () => (current?.value?.name === "sunaba" && !current.value.disabled ? h(Problems) : null);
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
  ctx.slot({ type: "plugin-details", component: SettingsNotice, order: 0 });
};
