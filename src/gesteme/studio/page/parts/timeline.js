// The timeline: where things are on it, and what dragging does. `timeline-paint.js` draws it.

import { h, painter } from "./dom.js";
import { ROWS, paintTimeline } from "./timeline-paint.js";
import { clamp } from "./words.js";

const FIRST_VIEW_SECONDS = 90;
const GRIP = 7;
const LEAST_DRAG = 4;
const MOST_LANES = 3;

export class Timeline {
  activity = [];
  selected = null;
  time = 0;
  /** The segment being dragged out or about: `{ item, start, end }`. */
  draft = null;
  #boxes = [];

  /** `handlers` has `onseek(time)`, `onselect(item)`, and `onspan(item, start, end)` whose item is null if new. */
  constructor({ duration, rate }, handlers) {
    Object.assign(this, { duration, handlers, start: 0, length: Math.min(duration, FIRST_VIEW_SECONDS) });
    this.shortest = Math.min(duration, Math.max(0.1, 2 / rate));
    this.canvas = h("canvas.timeline", { tabIndex: 0, role: "application", ariaLabel: "Timeline" });
    this.paint = painter(this.canvas, (...view) => paintTimeline(...view, this));
    this.canvas.onpointerdown = (event) => event.button || this.#drag(event);
    this.canvas.onpointermove = (event) => event.buttons || (this.canvas.style.cursor = this.#find(event).cursor);
    this.canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  get boxes() {
    return this.#boxes;
  }

  /** Lays out segments and proposals in order of time. Those that overlap get lanes of their own. */
  show(items) {
    const ends = [];
    this.#boxes = items.map((item) => ({ item, start: item.start ?? 0, end: item.end ?? this.duration }));
    for (const box of this.#boxes.sort((one, other) => one.start - other.start)) {
      const free = ends.findIndex((end) => end <= box.start + 1e-6);
      box.lane = free < 0 ? Math.min(ends.length, MOST_LANES - 1) : free;
      ends[box.lane] = box.end;
    }
    this.laneHeight = (ROWS.overview - ROWS.segments - 6) / Math.max(1, ends.length);
    this.paint();
  }

  x(time) {
    return ((time - this.start) / this.length) * this.canvas.clientWidth;
  }

  follow(time) {
    this.time = time;
    if (time < this.start || time > this.start + this.length) this.#look(time - 0.2 * this.length);
    this.paint();
  }

  zoom(factor, about = this.time) {
    const length = clamp(this.length * factor, Math.min(1, this.duration), this.duration);
    const start = about - ((about - this.start) * length) / this.length;
    this.length = length;
    this.#look(start);
  }

  #look(start) {
    this.start = clamp(start, 0, this.duration - this.length);
    this.paint();
  }

  #share({ clientX }) {
    const { left, width } = this.canvas.getBoundingClientRect();
    return clamp((clientX - left) / width, 0, 1);
  }

  #timeAt(event) {
    return this.start + this.#share(event) * this.length;
  }

  #wheel(event) {
    event.preventDefault();
    const sideways = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;
    if (Math.abs(sideways) >= Math.abs(event.deltaY)) this.#look(this.start + (sideways / 800) * this.length);
    else this.zoom(Math.exp(event.deltaY / 400), this.#timeAt(event));
  }

  #find({ offsetX: x, offsetY: y }) {
    if (y >= ROWS.overview) return { part: "overview", cursor: "pointer" };
    if (y < ROWS.activity) return { part: "ruler", cursor: "col-resize" };
    const lane = Math.floor((y - ROWS.segments) / this.laneHeight);
    const near = this.#boxes.filter((b) => b.lane === lane && x > this.x(b.start) - 3 && x < this.x(b.end) + 3);
    const box = near.find(({ item }) => item === this.selected) ?? near.at(-1);
    if (!box) return { part: "new", cursor: "crosshair" };
    const grip = Math.min(GRIP, (this.x(box.end) - this.x(box.start)) / 4);
    const part = x < this.x(box.start) + grip ? "start" : x > this.x(box.end) - grip ? "end" : "whole";
    return { part, box, cursor: part === "whole" ? "grab" : "ew-resize" };
  }

  #drag(down) {
    const { part, box } = this.#find(down);
    const [from, over] = [this.#timeAt(down), new AbortController()];
    const move = (event) => {
      const time = part === "overview" ? this.#share(event) * this.duration : this.#timeAt(event);
      if (part === "overview") this.#look(time - this.length / 2);
      if (!box && part !== "new") return this.handlers.onseek(time);
      if (!this.draft && Math.abs(event.clientX - down.clientX) < LEAST_DRAG) return this.handlers.onseek(from);
      const [start, end] = this.#dragged(part, box, from, time);
      this.draft = { item: box?.item ?? null, lane: box?.lane ?? 0, start, end };
      this.handlers.onseek(part === "whole" ? start : time);
    };
    const finish = ({ type }) => {
      const { draft } = this;
      over.abort();
      this.draft = null;
      const long = draft && draft.end - draft.start >= 0.99 * this.shortest;
      if (long && type === "pointerup") this.handlers.onspan(draft.item, draft.start, draft.end);
      this.paint();
    };
    if (box || part === "new") this.handlers.onselect(box?.item ?? null);
    this.canvas.setPointerCapture(down.pointerId);
    this.canvas.addEventListener("pointermove", move, over);
    for (const type of ["pointerup", "pointercancel"]) this.canvas.addEventListener(type, finish, over);
    move(down);
  }

  #dragged(part, box, from, time) {
    if (part === "new") return [Math.min(from, time), Math.max(from, time)];
    if (part === "start") return [clamp(time, 0, box.end - this.shortest), box.end];
    if (part === "end") return [box.start, Math.max(time, box.start + this.shortest)];
    const shift = clamp(time - from, -box.start, this.duration - box.end);
    return [box.start + shift, box.end + shift];
  }
}
