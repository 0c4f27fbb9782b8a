// Shows the step that the address names. A step is a function of its parameters and a signal that it is over.

import { empty, h, report } from "./parts/dom.js";
import { refresh, state, watch } from "./parts/state.js";
import { labelStep } from "./steps/label.js";
import { recordStep } from "./steps/record.js";
import { trainStep } from "./steps/train.js";
import { tryStep } from "./steps/try.js";

const STEPS = { record: recordStep, label: labelStep, train: trainStep, try: tryStep };
const main = document.querySelector("main");
let visit = new AbortController();

async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [asked, query] = location.hash.slice(1).split("?");
  const name = Object.hasOwn(STEPS, asked) ? asked : "record";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "step" : null;
  try {
    await refresh();
    if (!signal.aborted) main.replaceChildren(STEPS[name](new URLSearchParams(query), signal));
  } catch (error) {
    const retry = h("button.primary", { onclick: show }, "Try again");
    if (!signal.aborted) main.replaceChildren(empty("The folder cannot be shown", error.message, retry));
  }
}

watch(() => {
  document.title = `${state.name} · gesteme studio`;
  Object.assign(document.getElementById("folder"), { textContent: state.name, title: state.folder });
});
addEventListener("hashchange", show);
addEventListener("focus", () => refresh().catch(report)); // Another tab or program may have changed the folder.
addEventListener("unhandledrejection", (event) => report(event.reason));
// A file dropped beside its target would replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
show();
