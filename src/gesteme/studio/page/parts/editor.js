// Labelling one recording: what each button and key does to its segments.

import { get, post } from "./api.js";
import { h, shortcuts, toast, update } from "./dom.js";
import { deleteRecording } from "./files.js";
import { Player } from "./player.js";
import { Segments } from "./segments.js";
import { gestureNames, state, tag, watch } from "./state.js";
import { Timeline } from "./timeline.js";
import { BACKGROUND, clock, counted, labelOf, percent } from "./words.js";

const KEYS = [
  ["Space", "play or pause"],
  ["← →", "a frame; with Shift, a second"],
  ["I O", "start or end here"],
  ["N P", "next or previous segment"],
  ["1–9", "choose the gesture"],
  ["Enter", "accept a proposal"],
  ["Delete", "delete the segment"],
  ["Ctrl Z", "undo; with Shift, redo"],
  ["+ −", "zoom, or use the wheel"],
  ["↑ ↓", "another recording"],
];
const round = (seconds) => Math.round(seconds * 1000) / 1000;
// The gesture that a new segment gets, and names that were typed but label nothing yet.
let brush = null;
const typed = new Set();

export class Editor {
  #proposals = [];
  #mark = null;
  #clock = h("span.clock");
  #play = h("button.play", { onclick: () => this.#toggle() });
  #tools = h(".row.last");
  #chips = h(".chips", { role: "group", ariaLabel: "Gesture" });
  #detail = h(".row.detail", { ariaLive: "polite" });
  #name = h("input", { placeholder: "New gesture", ariaLabel: "New gesture", maxLength: 80 });

  #person = h("input.person", { placeholder: "optional", maxLength: 80, onchange: () => this.#setPerson() });

  static async open(file, start, signal) {
    const segments = new Segments(file);
    const [clip] = await Promise.all([get("clip", { file }), segments.load()]);
    return new Editor(file, clip, segments, start, signal);
  }

  constructor(file, clip, segments, start, signal) {
    const player = new Player(file, clip, signal);
    const timeline = new Timeline(clip, {
      onseek: (time) => (player.pause(), player.seek(time)),
      onselect: (item) => this.#show(item),
      onspan: (item, from, to) => this.#change(item, { start: round(from), end: round(to) }),
    });
    Object.assign(this, { file, clip, segments, player, timeline });
    player.onchange = () => this.#showTime();
    segments.onchange = (changed) => this.#show(changed ?? timeline.selected);
    get("activity", { file }).then((activity) => Object.assign(timeline, { activity }).paint());
    this.#name.onkeydown = ({ key }) => key === "Enter" && this.#addName();
    this.element = h(
      ".editor",
      {},
      h(".stage", {}, player.canvas, h(".status", {}, file)),
      h(
        ".card",
        {},
        h(".row", {}, this.#play, this.#clock, this.#tools),
        timeline.canvas,
        h(".row", {}, this.#detail, h("label.field.last", {}, h("span", {}, "Person"), this.#person)),
        this.#chips,
      ),
      h("details.keys", {}, h("summary", {}, "Keyboard shortcuts"), h("dl", {}, KEYS.map(explained))),
    );
    shortcuts(this.#keys(), signal);
    watch(() => this.#show(timeline.selected), signal);
    addEventListener("focus", () => segments.load(), { signal });
    const asked = start !== null && timeline.boxes.find((box) => Math.abs(box.start - start) < 1e-3);
    this.#show(asked?.item ?? null);
    player.seek(start ?? 0);
  }

  get #labels() {
    return [...new Set([...gestureNames(), ...typed, BACKGROUND])];
  }

  #keys() {
    const { player, timeline, segments, clip } = this;
    const step = (seconds) => () => (player.pause(), player.seek(player.time + seconds));
    const digits = [..."123456789"].map((digit) => [digit, () => this.#pick(this.#labels[digit - 1])]);
    const remove = () => this.#remove();
    return {
      ...Object.fromEntries(digits),
      " ": () => this.#toggle(),
      ArrowLeft: step(-1 / clip.rate),
      ArrowRight: step(1 / clip.rate),
      "Shift+ArrowLeft": step(-1),
      "Shift+ArrowRight": step(1),
      i: () => this.#setEdge("start"),
      o: () => this.#setEdge("end"),
      n: () => this.#jump(1),
      p: () => this.#jump(-1),
      Enter: () => timeline.selected?.proposed && (this.#change(timeline.selected, {}), this.#jump(1)),
      Delete: remove,
      Backspace: remove,
      Escape: () => ((this.#mark = null), this.#show(null), timeline.canvas.focus()),
      "Ctrl+z": () => segments.undo(),
      "Ctrl+Shift+z": () => segments.redo(),
      "Ctrl+y": () => segments.redo(),
      "+": () => timeline.zoom(0.5),
      "=": () => timeline.zoom(0.5),
      "-": () => timeline.zoom(2),
    };
  }

  #toggle() {
    if (this.player.playing) return this.player.pause();
    if (this.player.time >= this.clip.duration) this.player.seek(0);
    this.player.play();
  }

  #jump(direction) {
    const { boxes, selected } = this.timeline;
    const at = boxes.findIndex(({ item }) => item === selected);
    const beyond = ({ start }) => direction * (start - this.player.time) >= 0;
    const box = at >= 0 ? boxes[at + direction] : direction > 0 ? boxes.find(beyond) : boxes.findLast(beyond);
    if (!box) return;
    this.#show(box.item);
    this.player.seek(box.start);
    this.player.play(Math.min(box.end, this.clip.duration));
  }

  /** Moves an edge of the selected segment to the playhead. With none selected, the two edges make a new one. */
  #setEdge(edge) {
    const [item, time] = [this.timeline.selected, round(this.player.time)];
    if (!item && edge === "start") return ((this.#mark = time), this.#show(null));
    const span = item ? { start: item.start ?? 0, end: item.end ?? round(this.clip.duration) } : { start: this.#mark };
    span[edge] = time;
    if (span.start === null || span.end - span.start < this.timeline.shortest) {
      return toast(
        "A segment must end after it starts. For a new one, press Esc, then I at its start and O at its end.",
      );
    }
    this.#mark = null;
    this.#change(item, span);
    if (!item) this.#show(null);
  }

  /** Alters a segment, or makes one if `item` is null or a proposal. */
  #change(item, fields) {
    const { label, start, end } = { label: brush, ...item, ...fields };
    if (!label) return (toast("First name the gesture that the segment shows."), this.#name.focus());
    const before = item?.proposed ? null : item;
    this.#proposals = this.#proposals.filter((proposal) => proposal !== item);
    this.segments.edit([{ before, after: { ...before, file: this.file, label, start, end } }]);
  }

  #remove() {
    const item = this.timeline.selected;
    this.#proposals = this.#proposals.filter((proposal) => proposal !== item);
    if (item && !item.proposed) this.segments.edit([{ before: item }]);
    this.#show(null);
  }

  #pick(label) {
    brush = label ?? brush;
    if (label && this.timeline.selected) this.#change(this.timeline.selected, { label });
    else this.#show(this.timeline.selected);
  }

  #addName() {
    const label = labelOf(this.#name.value);
    if (!label) return;
    typed.add(label);
    this.#name.value = "";
    this.timeline.canvas.focus();
    this.#pick(label);
  }

  #setPerson() {
    const subject = this.#person.value.trim();
    this.segments.edit(this.segments.rows.map((before) => ({ before, after: { ...before, subject } })));
    this.#show(null);
    this.timeline.canvas.focus();
  }

  async #propose(button) {
    Object.assign(button, { disabled: true, textContent: "Looking…" });
    try {
      const events = await post("propose", { file: this.file });
      const isKnown = ({ label, start, end }) =>
        this.timeline.boxes.some(
          (box) => !box.item.proposed && box.item.label === label && box.start < end && start < box.end,
        );
      const within = (event) => ({
        start: round(Math.max(0, event.start)),
        end: round(Math.min(event.end, this.clip.duration)),
      });
      this.#proposals = events
        .filter((event) => !isKnown(event))
        .map((event) => ({ ...event, ...within(event), proposed: true }));
      if (!this.#proposals.length) toast(`The model finds ${events.length ? "nothing new" : "no gesture"} here.`);
    } finally {
      this.#show(this.#proposals[0] ?? null);
      if (this.#proposals.length) this.player.seek(this.#proposals[0].start);
      this.timeline.canvas.focus();
    }
  }

  #acceptAll() {
    const changes = this.#proposals.map(({ label, start, end }) => ({ after: { file: this.file, label, start, end } }));
    this.#proposals = [];
    this.segments.edit(changes);
  }

  #showTime() {
    const { time, playing } = this.player;
    this.#play.textContent = playing ? "Pause" : "Play";
    this.#clock.textContent = `${clock(time)} / ${clock(this.clip.duration)}`;
    this.timeline.follow(time);
  }

  #show(wanted) {
    const { segments, timeline } = this;
    const items = [...segments.rows, ...this.#proposals];
    const item = (timeline.selected = items.includes(wanted) ? wanted : null);
    timeline.show(items);
    const people = new Set(segments.rows.map(({ subject }) => subject ?? segments.rows[0].subject ?? ""));
    this.#person.parentNode.hidden = people.size !== 1;
    if (document.activeElement !== this.#person) this.#person.value = [...people][0] ?? "";
    if (!this.#labels.includes(brush)) brush = this.#labels.length > 1 ? this.#labels[0] : null;
    const button = (text, run, enabled = true) =>
      h("button", { onclick: (e) => run(e.target), disabled: !enabled }, text);
    update(
      this.#tools,
      h("span.hint", {}, segments.saved ? "Saved" : "Saving…"),
      button("Undo", () => segments.undo(), segments.history.done.length),
      button("Redo", () => segments.redo(), segments.history.undone.length),
      state.model && button("Propose labels", (pressed) => this.#propose(pressed)),
      this.#proposals.length > 0 && button(`Accept all ${this.#proposals.length}`, () => this.#acceptAll()),
      button("Delete recording", () => deleteRecording(this.file)),
    );
    update(
      this.#detail,
      item && tag(item.label),
      h("span.hint", {}, this.#described(item)),
      item?.proposed && button("Accept", () => this.#change(timeline.selected, {})),
      item && button(item.proposed ? "Dismiss" : "Delete segment", () => this.#remove()),
    );
    const chip = (label, at) => {
      const properties = { ariaPressed: label === (item?.label ?? brush), onclick: () => this.#pick(label) };
      return h("button.chip", properties, tag(label), at < 9 && h("kbd", {}, at + 1));
    };
    update(this.#chips, this.#labels.map(chip), this.#name);
  }

  #described(item) {
    if (!item && this.#mark !== null) return `Starts at ${clock(this.#mark)}. Press O where it ends.`;
    if (!item)
      return `${counted(this.segments.rows.length, "segment")}. Drag across a gesture to add one, or drag an edge to trim.`;
    const span = item.start === null ? "the whole recording" : `${clock(item.start)} to ${clock(item.end)}`;
    return item.proposed ? `proposed for ${span}, with ${percent(item.confidence)} confidence` : span;
  }
}

const explained = ([keys, effect]) =>
  h(
    "div",
    {},
    h(
      "dt",
      {},
      keys.split(" ").map((key) => h("kbd", {}, key)),
    ),
    h("dd", {}, effect),
  );
