// The confusion matrix, and the clips behind a cell.

import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { Player } from "./player.js";
import { tag } from "./state.js";
import { clock, counted } from "./words.js";

const CLIPS_AT_A_TIME = 4;

export function confusionMatrix({ classes, confusion, cells }, signal) {
  const clips = h(".clips");
  let viewing = new AbortController();

  function open(button, truth, found, first = 0) {
    viewing.abort();
    viewing = new AbortController();
    for (const other of table.querySelectorAll("button")) other.ariaPressed = other === button;
    const all = cells[`${truth},${found}`] ?? [];
    const [until, next] = [AbortSignal.any([signal, viewing.signal]), first + CLIPS_AT_A_TIME];
    const more = h(
      "button.last",
      { onclick: () => open(button, truth, found, next < all.length ? next : 0) },
      "Show others",
    );
    const outcome = truth === found ? ["named correctly"] : ["taken for", tag(classes[found])];
    fill(
      clips,
      h(
        ".row",
        {},
        tag(classes[truth]),
        outcome,
        h("span.hint", {}, counted(confusion[truth][found], "example")),
        all.length > CLIPS_AT_A_TIME && more,
      ),
      h(
        ".thumbnails",
        {},
        all.slice(first, next).map((clip) => thumbnail(clip, until)),
      ),
    );
    clips.scrollIntoView({ block: "nearest" });
  }

  function cell(count, truth, found) {
    if (!count) return h("td");
    const share = count / confusion[truth].reduce((sum, other) => sum + other);
    const title = `${classes[truth]} taken for ${classes[found]}: ${count}`;
    const properties = { title, ariaLabel: title, "--share": share, onclick: () => open(button, truth, found) };
    const button = h(truth === found ? "button.right" : "button.wrong", properties, count);
    return h("td", {}, button);
  }

  const head = classes.map((label) => h("th", { scope: "col" }, h("span", { title: label }, label)));
  const rows = confusion.map((counts, truth) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, tag(classes[truth])),
      counts.map((count, found) => cell(count, truth, found)),
    ),
  );
  const table = h(
    classes.length > 5 ? "table.matrix.many" : "table.matrix",
    { "--count": classes.length },
    h("tr", {}, h("td"), head),
    rows,
  );
  return h(
    "section.card",
    {},
    h("h2", {}, "What was taken for what"),
    h(
      "p.hint",
      {},
      "Rows are what was performed, and columns what the model answered. Choose a cell to watch its clips.",
    ),
    h(".scroll", {}, table),
    clips,
  );
}

function thumbnail({ file, start, end }, signal) {
  const stage = h(".stage");
  const show = (clip) => {
    const player = new Player(file, clip, signal);
    fill(stage, player.canvas);
    player.seek(start);
    player.play(Math.min(end, clip.duration), start);
  };
  get("clip", { file }).then(show, () => fill(stage, h(".cover", {}, "No longer there")));
  const href = `#label?${new URLSearchParams({ file, start })}`;
  return h(
    "a.thumbnail",
    { href, title: "Open it to correct its label" },
    stage,
    h("span", {}, `${file} at ${clock(start, 1)}`),
  );
}
