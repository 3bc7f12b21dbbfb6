// The audit log, newest first.
import { h, ref } from "vue";
import { failure, fill, section, table, time, useActions, usePolling } from "./parts.js";

const TYPING_PAUSE_MS = 250;

export const Audit = {
  props: ["names", "words"],
  setup(props) {
    const { act, error, locale } = useActions();
    const query = ref("");
    const entries = ref([]);
    let typing;

    async function refresh() {
      const asked = query.value;
      const answer = await act("audit", { query: asked });
      if (asked === query.value) entries.value = answer ?? [];
    }
    usePolling(refresh);

    function onInput(event) {
      query.value = event.target.value;
      clearTimeout(typing);
      typing = setTimeout(refresh, TYPING_PAUSE_MS);
    }

    function row({ time: at, who, via, where, action, detail, outcome, exitCode, error }) {
      const { words, names } = props;
      const ending = fill(words.outcomes[outcome] ?? outcome, exitCode);
      return [
        time(at, locale.value),
        h("span", [who ?? "–", h("small", words.vias[via] ?? via)]),
        names.get(where) ?? where,
        words.actions[action] ?? action,
        h("span", [h("code", detail), error && h("small", error)]),
        h("span", { class: outcome === "ok" ? "success" : "failure" }, ending),
      ];
    }

    return () => {
      const { words } = props;
      const { time, who, workspace, action, detail, outcome, search } = words;
      const columns = [[time], [who, "name"], [workspace, "name"], [action], [detail, "wide"], [outcome]];
      return section(
        words.audit,
        h("input", { type: "search", value: query.value, placeholder: search, "aria-label": search, onInput }),
        failure(error.value),
        h("div", { class: "audit" }, [table(columns, entries.value.map(row), words.empty)]),
      );
    };
  },
};
