// Step 2: the list of recordings, beside the editor of the chosen one.

import { empty, fill, h, link, shortcuts } from "../parts/dom.js";
import { Editor } from "../parts/editor.js";
import { deleteRecording, restoreRecording } from "../parts/files.js";
import { colourOf, state, tag, watch } from "../parts/state.js";
import { counted, nameOf } from "../parts/words.js";

const MOST_LISTED = 1000;
const MOST_SWATCHES = 6;
let lastOpened = null;

export function labelStep(parameters, signal) {
  const search = h("input", { type: "search", placeholder: "Search", ariaLabel: "Search recordings", oninput: list });
  const [title, items, trash, work] = [h("h2"), h("ul.recordings"), h("details.trash"), h(".work")];
  let [current, listed, editing] = [undefined, [], new AbortController()];

  function list() {
    const words = search.value.toLowerCase().split(" ");
    listed = state.recordings.filter(({ file, labels }) => {
      const text = [file, ...(labels.length ? labels.map(([label]) => nameOf(label)) : ["unlabelled"])].join(" ");
      return words.every((word) => text.toLowerCase().includes(word));
    });
    const unlisted = listed.length - MOST_LISTED;
    fill(title, counted(listed.length, "recording"));
    fill(
      items,
      listed.slice(0, MOST_LISTED).map(item),
      unlisted > 0 && h("li.hint", {}, `${unlisted} more; search to find them`),
    );
    const deleted = ({ id, file }) =>
      h("li", {}, h("span.name", {}, file), h("button.quiet", { onclick: () => restoreRecording(id) }, "Restore"));
    fill(trash, h("summary", {}, "Recently deleted"), h("ul.list", {}, state.trash.map(deleted)));
    trash.hidden = !state.trash.length;
  }

  function item({ file, labels }) {
    const count = labels.reduce((sum, [, more]) => sum + more, 0);
    const swatches = labels.slice(0, MOST_SWATCHES).map(([label]) => h("i.swatch", { "--colour": colourOf(label) }));
    const named = labels.length === 1 && [tag(labels[0][0]), count > 1 && `× ${count}`];
    const summary = named || [...swatches, count ? counted(count, "segment") : "unlabelled"];
    const properties = {
      value: file,
      ariaCurrent: file === current,
      tabIndex: file === current ? 0 : -1,
      onclick: () => open(file),
    };
    return h("li", {}, h("button", properties, h("span.name", {}, file), h("span.hint", {}, summary)));
  }

  async function open(file, start = null) {
    editing.abort();
    editing = new AbortController();
    const until = AbortSignal.any([signal, editing.signal]);
    current = lastOpened = file;
    if (!file)
      return fill(
        work,
        empty("Nothing to label yet", "Record some takes, or add files.", link("#record", "Go to Record", ".primary")),
      );
    history.replaceState(null, "", `#label?${new URLSearchParams({ file })}`);
    for (const button of items.querySelectorAll("button"))
      Object.assign(button, { ariaCurrent: button.value === file, tabIndex: button.value === file ? 0 : -1 });
    work.ariaBusy = true;
    const view = await Editor.open(file, start, until).then(
      (editor) => editor.element,
      (error) =>
        empty(
          "This recording cannot be shown",
          error.message,
          h("button", { onclick: () => deleteRecording(file) }, "Delete recording"),
        ),
    );
    if (until.aborted) return;
    fill(work, view).ariaBusy = false;
    if (document.activeElement !== search) work.querySelector(".timeline")?.focus({ preventScroll: true });
    const button = items.querySelector("[aria-current=true]");
    if (button)
      items.scrollTop = Math.min(
        button.offsetTop,
        Math.max(items.scrollTop, button.offsetTop + button.offsetHeight - items.clientHeight),
      );
  }

  const place = () => listed.findIndex(({ file }) => file === current);
  const exists = (name) => state.recordings.some(({ file }) => file === name);
  const step = (direction) => () => listed[place() + direction] && open(listed[place() + direction].file);
  shortcuts({ ArrowUp: step(-1), ArrowDown: step(1) }, signal);
  watch(() => {
    const [before, first] = [place(), current === undefined];
    list();
    const wanted = first && [parameters.get("file"), lastOpened].find(exists);
    if (wanted) open(wanted, parameters.has("start") ? Number(parameters.get("start")) : null);
    else if (!exists(current))
      open((listed[Math.max(before, 0)] ?? listed.at(-1) ?? state.recordings[0])?.file ?? null);
  }, signal);
  const head = h(".row", {}, title, link("#train", "Next: train →", ".quiet.last"));
  return h(".labelling", {}, h("aside.card", {}, head, search, items, trash), work);
}
