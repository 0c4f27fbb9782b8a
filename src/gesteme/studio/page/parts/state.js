// What the server last said about the folder, and the colour of each gesture.

import { get } from "./api.js";
import { h } from "./dom.js";
import { BACKGROUND, nameOf } from "./words.js";

export const PALETTE = [
  ...["#5b9cf5", "#f5a04b", "#4cc38a", "#ee7aa8", "#a98bf2", "#e0c341"],
  ...["#45c4d6", "#f07a6a", "#9cc957", "#c99a72", "#8fa3f0", "#dd8be0"],
];

export const state = {};
const changes = new EventTarget();
const colours = new Map();
let latest = 0;
let shown = "";

export async function refresh() {
  const turn = ++latest;
  const facts = await get("state");
  const text = JSON.stringify(facts);
  if ((turn !== latest && shown) || text === shown) return;
  shown = text;
  Object.assign(state, facts);
  for (const [label] of state.gestures) colourOf(label);
  changes.dispatchEvent(new Event("change"));
}

/** Calls `show` now, if there is anything to show, and after each change until `signal`. */
export function watch(show, signal) {
  changes.addEventListener("change", () => show(), { signal });
  if (shown) show();
}

export const gestureNames = () => state.gestures.map(([label]) => label).filter((label) => label !== BACKGROUND);

export function colourOf(label) {
  if (label === BACKGROUND) return "#9aa3b2";
  if (!colours.has(label)) colours.set(label, PALETTE[colours.size % PALETTE.length]);
  return colours.get(label);
}

export const tag = (label) => h("span.tag", { "--colour": colourOf(label), title: nameOf(label) }, nameOf(label));
