// Step 3: train, and say how good the model is and what would make it better.

import { get, post } from "../parts/api.js";
import { empty, field, fill, h, link } from "../parts/dom.js";
import { confusionMatrix } from "../parts/matrix.js";
import { gestureNames, refresh, state, watch } from "../parts/state.js";
import { BACKGROUND, counted, percent } from "../parts/words.js";

const POLL_MILLISECONDS = 300;
const WEAK = 0.9;
const TRACKS = { body: "Body landmarks", hands: "Hand landmarks", "": "Pixels" };
const track = h(
  "select",
  {},
  ["", "body", "hands"].map((value) => h("option", { value }, TRACKS[value])),
);

export function trainStep(_, signal) {
  if (!gestureNames().length) {
    return empty(
      "Nothing to learn from yet",
      "Record or label a few examples of each gesture first.",
      link("#record", "Go to Record", ".primary"),
    );
  }
  const [facts, activity, results] = [h("p.hint"), h(".activity", { role: "status" }), h(".results")];
  const train = h("button.large", { onclick: start });
  const stop = h("button.large", { hidden: true, onclick: () => ((stop.disabled = true), post("stop")) }, "Stop");
  const next = link("#try", "Next: try it →", ".large");

  async function start() {
    train.disabled = true;
    await post("train", { track: track.value || null }).finally(follow);
  }

  async function follow() {
    let shown;
    while (!signal.aborted) {
      const { progress, error, notes } = await get("training");
      Object.assign(train, { hidden: Boolean(progress), disabled: false });
      Object.assign(stop, { hidden: !progress, disabled: progress && stop.disabled });
      if (!progress || progress.doing !== shown) {
        const [report] = await Promise.all([get("report"), refresh()]);
        const testing = progress?.doing.startsWith("Testing");
        fill(results, report && (!progress || testing) && outcome(report, testing, signal));
        const bar = h("progress", { ariaLabel: progress?.doing });
        fill(
          activity,
          progress
            ? [`${progress.doing}…`, bar]
            : [error && h("p.note.fault", {}, error), ...notes.map((note) => h("p.note", {}, note))],
        );
        shown = progress?.doing;
      }
      if (!progress) return;
      if (progress.total) activity.lastChild.value = progress.done / progress.total;
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
  }

  watch(() => {
    const examples = state.gestures.reduce((sum, [label, count]) => sum + (label === BACKGROUND ? 0 : count), 0);
    const people = state.people.length > 1 ? `, from ${state.people.length} people` : "";
    const stale = state.model?.stale ? " The labels have changed since the last training." : "";
    fill(facts, `${counted(examples, "example")} of ${counted(gestureNames().length, "gesture")}${people}.${stale}`);
    train.textContent = state.model ? "Train again" : "Train";
    const current = Boolean(state.model && !state.model.stale);
    train.classList.toggle("primary", !current);
    next.classList.toggle("primary", current);
    next.hidden = !state.model;
  }, signal);
  follow();
  const choice = state.source === "pixels" && !state.tracker_remedy && field("Learn from", track);
  const head = h(
    ".row",
    {},
    h("", {}, h("h1", {}, "Train a model"), facts),
    h(".row.last", {}, choice, train, stop, next),
  );
  return h(".training", {}, h("section.card", {}, head, activity), results);
}

function outcome({ test, advice, examples, seconds }, testing, signal) {
  const measured = test?.confusion;
  const untested = testing
    ? "The model is ready to try while it is being tested."
    : "The test did not finish. Train again to measure accuracy.";
  const score = h(
    "section.card",
    {},
    h("h2", {}, "Held-out accuracy"),
    measured && h("p.score", {}, percent(test.accuracy)),
    measured &&
      h(
        "p",
        {},
        `${test.correct.toLocaleString("en")} of ${counted(test.clips, "example")} named correctly. The 95% interval is ${test.interval.map(percent).join(" to ")}.`,
      ),
    h("p.hint", {}, test?.protocol ?? untested),
    measured && h("p.hint", {}, "This scores labelled clips. Missed and false gestures in live use show up under Try."),
    h("p.hint", {}, `The model learned from all ${counted(examples, "example")} in ${seconds.toFixed(1)} s.`),
  );
  const steps = h(
    "section.card",
    {},
    h("h2", {}, "What to do next"),
    h(
      "ul.advice",
      {},
      suggestions(test, advice).map((words) => h("li", {}, words)),
    ),
  );
  return [h("aside", {}, score, steps), measured && confusionMatrix(test, signal)];
}

/** A link to the clip that a piece of advice names, if the test got it wrong too. */
function lookLink(test, message) {
  const named = ({ file, start }) =>
    [`${file} at ${Number(start.toPrecision(6))} s`, `${file} is`].some((place) => message.includes(place));
  const clip = Object.values(test?.cells ?? {})
    .flat()
    .find(named);
  return clip && h("a", { href: `#label?${new URLSearchParams({ file: clip.file, start: clip.start })}` }, "Look");
}

function suggestions(test, advice) {
  const all = advice
    .filter(({ kind }) => kind !== "background")
    .map(({ kind, message }) => [message, ". ", kind === "mislabelled" && lookLink(test, message)]);
  const [weakest, share] = Object.entries(test?.per_class ?? {}).sort((one, other) => one[1] - other[1])[0] ?? [];
  const record = (label, words) => h("a", { href: `#record?${new URLSearchParams({ label })}` }, words);
  if (share < WEAK)
    all.unshift([
      record(weakest, `Record more of ${weakest}`),
      `: it was named correctly ${percent(share)} of the time.`,
    ]);
  if (!state.gestures.some(([label]) => label === BACKGROUND)) {
    all.push([h("a", { href: "#record" }, "Record other movement"), ", so that the model learns what to ignore."]);
  }
  return all.length ? all : ["Nothing stands out. Try it live, and record more of whatever it misses."];
}
