// Step 4: see the model work live, and take it away.

import { post } from "../parts/api.js";
import { empty, field, fill, h, link, toast } from "../parts/dom.js";
import { LiveView } from "../parts/live.js";
import { colourOf, state, tag } from "../parts/state.js";
import { percent } from "../parts/words.js";

const VERDICT_MILLISECONDS = 2000;

export function tryStep(_, signal) {
  const { model } = state;
  if (!model)
    return empty("No model to try yet", "Training takes a few seconds.", link("#train", "Go to Train", ".primary"));
  const counters = new Map(model.classes.map((label) => [label, h("b.count", {}, 0)]));
  const announcer = h("p.hint", { role: "status" }, "Each gesture is counted when it ends.");
  const sensitivity = h("input", { type: "range", min: 0, max: 1, step: 0.05, value: 0.5, onchange: tune });
  const live = new LiveView({ sources: model.sources, recognize: true, onreply, onchange: tune }, signal);
  const saving = saveCard(() => sensitivity.valueAsNumber);
  let [latest, until] = [null, 0];

  function tune() {
    fill(live.overlay);
    live.send({ sensitivity: sensitivity.valueAsNumber });
    saving.update();
  }

  function onreply({ events, under_way: underWay, count }) {
    for (const event of events) {
      const counter = counters.get(event.label);
      if (!counter) continue; // Another tab has trained a new model.
      counter.textContent++;
      counter.parentNode.animate({ background: [`${colourOf(event.label)}66`, "transparent"] }, 1200);
      fill(announcer, `Last: ${event.label}, with ${percent(event.confidence)} confidence.`);
      [latest, until] = [event, performance.now() + VERDICT_MILLISECONDS];
    }
    const recent = performance.now() < until;
    if (!count && !events.length && recent) return;
    // A finished gesture is shown for a moment, even if the next has begun.
    const fresh = recent && (!underWay?.label || until - performance.now() > VERDICT_MILLISECONDS / 2);
    if (fresh)
      fill(live.overlay, verdict(`✓ ${latest.label}`, latest.label, `${percent(latest.confidence)} confidence`, 1));
    else if (underWay?.label)
      fill(live.overlay, verdict(underWay.label, underWay.label, "under way", underWay.progress));
    else if (count || !recent) fill(live.overlay);
  }

  const reset = () => counters.forEach((counter) => fill(counter, 0));
  const counts = h(
    "section.card",
    {},
    h(".row", {}, h("h2", {}, "Counts"), h("button.quiet.last", { onclick: reset }, "Reset")),
    model.stale &&
      h("p.note", {}, "The labels have changed. ", h("a", { href: "#train" }, "Train again"), " to use them."),
    h(
      "ul.list.counters",
      {},
      [...counters].map(([label, counter]) => h("li", {}, h("span.name", {}, tag(label)), counter)),
    ),
    announcer,
    field("Sensitivity: further right accepts more", sensitivity),
  );
  return h(".beside", {}, live.element, h("aside", {}, counts, saving));
}

const verdict = (words, label, detail, share) =>
  h(
    ".cue",
    { "--colour": colourOf(label) },
    h(".banner", {}, h("b", {}, words), h("span", {}, detail), h(".bar", { "--share": share })),
  );

function saveCard(sensitivity) {
  const name = h("input", { required: true, value: state.name, ariaLabel: "Model name" });
  const usage = h(".usage");
  let saved = null;

  async function save(replace) {
    try {
      saved = await post("save", { name: name.value, replace });
    } catch (error) {
      if (!error.conflict) throw error;
      return toast(error.message, { action: "Replace", run: () => save(true) });
    }
    card.update();
    usage.scrollIntoView({ block: "nearest" });
  }

  const onsubmit = (event) => (event.preventDefault(), save(false));
  const card = h(
    "form.card",
    { onsubmit },
    h("h2", {}, "Use it elsewhere"),
    h(".row.saving", {}, name, h("button.primary", {}, "Save model")),
    usage,
  );
  card.update = () => {
    if (!saved) return;
    const tuned = sensitivity() !== 0.5;
    const python = [
      "import gesteme",
      "",
      `path = ${JSON.stringify(saved.path)}`,
      "model = gesteme.load_model(path)",
      `stream = model.stream(${tuned ? `sensitivity=${sensitivity()}` : ""})`,
      "for frame, time in your_frames:",
      "    update = stream.push(frame, time)",
      "    for event in update.events:",
      "        print(event.label)",
    ];
    const command = saved.command + (tuned ? ` --sensitivity ${sensitivity()}` : "");
    fill(
      usage,
      h("p.hint", {}, `Saved as ${saved.path}`),
      snippet("Command", command),
      snippet("Python", python.join("\n")),
    );
  };
  return card;
}

function snippet(title, code) {
  const onclick = () => navigator.clipboard.writeText(code).then(() => toast("Copied"));
  return h(
    "",
    {},
    h(".row", {}, h("b", {}, title), h("button.quiet.last", { type: "button", onclick }, "Copy")),
    h("pre", { tabIndex: 0 }, code),
  );
}
