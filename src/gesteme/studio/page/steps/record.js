// Step 1: record takes on cue, or add files.

import { post } from "../parts/api.js";
import { field, fill, h, link, shortcuts } from "../parts/dom.js";
import { deleteRecording, dropZone } from "../parts/files.js";
import { LiveView, SOURCES } from "../parts/live.js";
import { gestureNames, refresh, state, tag, watch } from "../parts/state.js";
import { BACKGROUND, counted, labelOf, nameOf } from "../parts/words.js";

const ENOUGH_TAKES = 5;
// Kept from visit to visit.
const inputs = {
  label: h("input", { required: true, maxLength: 80, placeholder: "such as wave", list: "known-gestures" }),
  takes: h("input", { type: "number", required: true, min: 1, max: 50, value: ENOUGH_TAKES }),
  seconds: h("input", { type: "number", required: true, min: 0.5, max: 120, step: 0.5, value: 2 }),
  subject: h("input", { maxLength: 80, placeholder: "optional", list: "known-people" }),
};
let speaker;
const describe = () => ({ label: labelOf(inputs.label.value), subject: inputs.subject.value });

export function recordStep(parameters, signal) {
  let [recording, waiting, phase] = [null, null, null];
  const record = h("button.primary.large");
  const other = h(
    "button",
    { type: "button", onclick: () => begin({ label: BACKGROUND, takes: 1, seconds: 30 }) },
    "Record other movement",
  );
  const [warning, gestures, lists, latest] = [h("p.note"), h("section.card"), h(""), h(".row.latest")];
  const sources = [...new Set([state.source ?? "body", ...Object.keys(SOURCES)])];
  const live = new LiveView({ sources, onreply, onchange }, signal);
  const drop = dropZone(describe);

  function onchange() {
    const plan = waiting;
    waiting = null;
    if (plan && live.ready) return begin(plan);
    if (recording) setTimeout(refresh, 1500); // What was cut short may still be saved.
    show(null);
  }

  function begin(plan) {
    if (!live.ready) {
      live.start();
      waiting = plan;
      return;
    }
    // A whole body needs time to step back from the keyboard.
    const countdown = live.source === "body" ? 6 : 3;
    fill(latest);
    live.send({ record: { ...describe(), ...plan, countdown } });
    show(plan.label);
  }

  function onsubmit(event) {
    event.preventDefault();
    const { takes, seconds } = inputs;
    if (!describe().label) inputs.label.select();
    else begin({ label: describe().label, takes: takes.valueAsNumber, seconds: seconds.valueAsNumber });
  }

  function onreply({ cue, saved }) {
    if ((cue?.phase === "go") !== (phase === "go")) beep(phase === "go" ? 440 : 880);
    phase = cue?.phase;
    // A reply that was already on its way knows nothing of a recording that was just asked for.
    if (cue) fill(live.overlay, cueCard(cue, recording));
    else if (live.overlay.firstChild) show(null);
    if (!saved.length) return;
    const file = saved.at(-1);
    const discard = h(
      "button.quiet",
      { type: "button", onclick: () => (fill(latest), deleteRecording(file)) },
      "Discard",
    );
    fill(latest, h("span.hint", {}, `Saved ${file}`), discard);
    refresh();
  }

  function show(label) {
    recording = label;
    if (!label) fill(live.overlay);
    record.textContent = label ? "Stop (Esc)" : "Record";
    record.classList.toggle("danger", Boolean(label));
    other.disabled = Boolean(label);
    const differs = state.source && state.source !== live.source;
    fill(
      warning,
      differs && `The recordings so far suit the ${SOURCES[state.source][0]} source, and one model needs one kind.`,
    );
  }

  const stop = () => recording && live.send({ stop: true });
  record.onclick = (event) => recording && (event.preventDefault(), stop());
  inputs.label.oninput = drop.explain;
  inputs.label.value = parameters.get("label") ?? inputs.label.value;
  shortcuts({ Escape: stop, r: () => recording || form.requestSubmit() }, signal);
  watch(() => {
    const options = (values) => values.map((value) => h("option", { value }));
    fill(
      lists,
      h("datalist", { id: "known-gestures" }, options(gestureNames())),
      h("datalist", { id: "known-people" }, options(state.people)),
    );
    fill(
      gestures,
      gestureList((label) => ((inputs.label.value = label), inputs.label.focus(), drop.explain())),
      other,
    );
  }, signal);
  drop.explain();

  const form = h(
    "form.card",
    { onsubmit },
    field("Gesture", inputs.label),
    h(
      ".fields",
      {},
      field("Takes", inputs.takes),
      field("Seconds each", inputs.seconds),
      field("Person", inputs.subject),
    ),
    warning,
    record,
    latest,
    drop,
  );
  return h(".beside", {}, live.element, h("aside", {}, form, gestures, lists));
}

/** For performers who are too far away to read the screen. */
function beep(pitch) {
  speaker ??= new AudioContext();
  const [tone, volume] = [new OscillatorNode(speaker, { frequency: pitch }), new GainNode(speaker, { gain: 0.1 })];
  volume.gain.setTargetAtTime(0, speaker.currentTime + 0.05, 0.03);
  tone.connect(volume).connect(speaker.destination);
  tone.start();
  tone.stop(speaker.currentTime + 0.3);
}

function cueCard({ phase, left, take, takes, seconds }, label) {
  const count = takes > 1 && h("span", {}, `Take ${take} of ${takes}`);
  if (phase === "go") {
    const words = label === BACKGROUND ? "Move about, but make none of the gestures" : nameOf(label);
    return h(".cue.go", {}, h(".banner", {}, h("b", {}, words), count, h(".bar", { "--share": 1 - left / seconds })));
  }
  const last = phase === "rest" && take === takes;
  return h(
    ".cue",
    {},
    h(".banner", {}, h("b", {}, phase === "rest" ? "Rest" : "Get ready"), count),
    !last && h(".countdown", {}, Math.ceil(left)),
  );
}

function gestureList(choose) {
  const names = gestureNames();
  const row = ([label, count]) =>
    h(
      "li",
      {},
      h("button.quiet.name", { onclick: () => choose(nameOf(label)), title: "Record more of it" }, tag(label)),
      label !== BACKGROUND && h("button.quiet.rename", { onclick: () => rename(label) }, "Rename"),
      h("span.hint", {}, counted(count, "example")),
    );
  const few = state.gestures.find(([label, count]) => label !== BACKGROUND && count < ENOUGH_TAKES);
  const hints = [
    [!names.length, `Name a gesture and record ${ENOUGH_TAKES} takes of it. Start and end each take at rest.`],
    [few, `${ENOUGH_TAKES} or more takes of each gesture work best.`],
    [names.length === 1, "Now record a second gesture."],
    [names.length === state.gestures.length, "Half a minute of other movement teaches the model what to ignore."],
  ];
  const hint = hints.find(([applies]) => applies)?.[1];
  return [
    h(".row", {}, h("h2", {}, "Gestures"), names.length > 0 && link("#label", "Next: label →", ".quiet.last")),
    state.gestures.length > 0 && h("ul.list", {}, state.gestures.map(row)),
    hint && h("p.hint", {}, hint),
  ];
}

async function rename(old) {
  const name = labelOf(prompt("A new name for this gesture", old) ?? old);
  if (name === old) return;
  await post("rename", { old, new: name });
  await refresh();
}
