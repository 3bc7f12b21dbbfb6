// The chosen workspace: its jobs, its files, and a box to run a command.
import { h, ref } from "vue";
import { Files } from "./files.js";
import { button, failure, fill, table, time, useActions } from "./parts.js";

export const Workspace = {
  props: ["workspace", "words"],
  emits: ["changed"],
  setup(props, { emit }) {
    const { act, error, locale } = useActions();
    const files = ref();
    const command = ref("");
    const running = ref(false);
    const result = ref();

    async function change(action, request) {
      const answer = await act(action, { id: props.workspace.id, ...request });
      emit("changed");
      if (action !== "reset") files.value?.refresh();
      return answer;
    }

    async function run(event) {
      event.preventDefault();
      if (running.value || command.value.trim() === "") return;
      running.value = true;
      result.value = await change("run", { command: command.value });
      running.value = false;
    }

    function runner({ words }) {
      const field = {
        value: command.value,
        rows: 2,
        spellcheck: false,
        autocapitalize: "off",
        placeholder: "ls -l",
        "aria-label": words.command,
        onInput: (event) => (command.value = event.target.value),
        onKeydown: (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && run(event),
      };
      const { output, notes, failed } = result.value ?? {};
      return [
        h("h3", words.command),
        h("form", { onSubmit: run }, [h("textarea", field), h("button", { disabled: running.value }, words.run)]),
        output && h("pre", { class: "output" }, output),
        notes?.map((note) => h("p", { class: { failure: failed } }, note)),
      ];
    }

    function jobs({ workspace, words }) {
      const rows = workspace.jobs.map(({ label, startedAt }) => [
        label,
        time(startedAt, locale.value),
        button(words.cancel, () => change("cancel", { label })),
      ]);
      const columns = [[words.name, "wide"], [words.started], ["", "buttons"]];
      return rows.length > 0 && h("div", { class: "jobs" }, [h("h3", words.jobs), table(columns, rows, "")]);
    }

    return () => {
      const { workspace, words } = props;
      const title = workspace.name ?? workspace.id;
      const reset = () => confirm(fill(words["reset-confirm"], title)) && change("reset");
      return h("section", { class: "chosen" }, [
        h("header", [
          h("h2", title),
          !workspace.guest && button(words.stop, () => change("stop"), { disabled: workspace.state === "closed" }),
          !workspace.guest && button(words.reset, reset, { class: "danger" }),
        ]),
        failure(error.value),
        jobs(props),
        h(Files, { ref: files, id: workspace.id, words }),
        ...runner(props),
      ]);
    };
  },
};
