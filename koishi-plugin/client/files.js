// A workspace's files: a list, a preview and downloads.
import { h, ref } from "vue";
import { button, bytes, failure, fill, table, time, useActions, usePolling } from "./parts.js";

export const Files = {
  props: ["id", "words"],
  setup(props, { expose }) {
    const { act, error, locale } = useActions();
    const listing = useActions();
    const folders = ref([]);
    const contents = ref({ entries: [], more: 0 });
    const shown = ref();
    const request = (...names) => ({ id: props.id, path: [...folders.value, ...names].join("/") });

    async function refresh() {
      const asked = folders.value;
      const answer = await listing.act("list", request());
      if (asked === folders.value) contents.value = answer ?? { entries: [], more: 0 };
    }
    usePolling(refresh);
    expose({ refresh });

    function enter(names) {
      [folders.value, shown.value, error.value] = [names, undefined, ""];
      contents.value = { entries: [], more: 0 };
      return refresh();
    }

    async function preview(name) {
      const answer = await act("preview", request(name));
      shown.value = answer && { name, ...answer };
    }

    async function download(name) {
      const file = request(name);
      const parts = [];
      for (let more = true; more; ) {
        const answer = await act("download", { ...file, part: parts.length });
        if (!answer) return;
        parts.push(Uint8Array.from(atob(answer.data), (character) => character.charCodeAt(0)));
        more = answer.more;
      }
      const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    }

    function row({ name, folder, size, time: modified }) {
      const open = () => (folder ? enter([...folders.value, name]) : preview(name));
      return [
        button(folder ? `${name}/` : name, open, { class: "link" }),
        folder || size === undefined ? "–" : bytes(size),
        time(modified, locale.value),
        folder ? "" : button(props.words.download, () => download(name)),
      ];
    }

    function figure({ name, image, text, note }) {
      return h("figure", [
        h("figcaption", name),
        image && h("img", { src: image, alt: name }),
        text !== undefined && h("pre", text),
        note && h("p", props.words.note[note]),
      ]);
    }

    return () => {
      const { words } = props;
      const { entries, more } = contents.value;
      const crumbs = [words.files, ...folders.value].map((name, depth) =>
        button(name, () => enter(folders.value.slice(0, depth)), { class: "link" }),
      );
      const columns = [[words.name, "wide"], [words.size, "number"], [words.modified], ["", "buttons"]];
      return h("div", { class: "files" }, [
        h("div", [
          h("nav", crumbs),
          failure(listing.error.value || error.value),
          table(columns, entries.map(row), words.empty),
          more > 0 && h("p", fill(words.more, more)),
        ]),
        shown.value && figure(shown.value),
      ]);
    };
  },
};
