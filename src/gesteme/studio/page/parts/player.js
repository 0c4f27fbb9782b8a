// Plays a recording of any length, fetching a few seconds at a time.

import { get } from "./api.js";
import { h, painter, report } from "./dom.js";
import { CURVE_SECONDS, drawCurves, drawPicture, drawPoints, fitted } from "./draw.js";
import { clamp } from "./words.js";

const CHUNK_SECONDS = { pictures: 1, points: 10, curves: 10 };
const KEPT_CHUNKS = 30;
const MOST_REQUESTS = 2;

export class Player {
  time = 0;
  playing = false;
  /** Called whenever the time changes, or playing starts or stops. */
  onchange = () => {};
  #chunks = new Map();
  #requests = 0;
  #picture = {};
  #turn = 0;

  /** `clip` is the server's description of `file`. */
  constructor(file, clip, signal) {
    Object.assign(this, { file, clip, signal, span: CHUNK_SECONDS[clip.figure.kind] });
    this.canvas = h("canvas", { role: "img", ariaLabel: `Playback of ${file}` });
    this.paint = painter(this.canvas, (...view) => this.#draw(...view));
  }

  seek(time) {
    this.time = clamp(time, 0, this.clip.duration);
    this.paint();
    this.onchange();
  }

  pause() {
    this.playing = false;
    this.onchange();
  }

  /** Plays up to `end`; or, given `loopFrom`, again and again from there. */
  play(end = this.clip.duration, loopFrom = null) {
    const turn = ++this.#turn;
    let before;
    const tick = (now) => {
      if (!this.playing || turn !== this.#turn || this.signal.aborted) return;
      const next = this.time + (this.#chunk(this.time) && before ? (now - before) / 1000 : 0);
      before = now;
      this.playing = next < end || loopFrom !== null;
      this.seek(next < end ? next : (loopFrom ?? end));
      requestAnimationFrame(tick);
    };
    this.playing = true;
    requestAnimationFrame(tick);
  }

  /** The frames round a time if they are here. If not they are sent for, unless scrubbing has outrun the server. */
  #chunk(time) {
    const number = Math.floor(clamp(time, 0, this.clip.duration - 1e-6) / this.span);
    if (!this.#chunks.has(number) && this.#requests < MOST_REQUESTS) this.#fetch(number);
    return this.#chunks.get(number);
  }

  async #fetch(number) {
    this.#requests++;
    this.#chunks.set(number, null);
    const query = { file: this.file, start: number * this.span, seconds: this.span };
    const chunk = await get("frames", query).catch((error) => (report(error), { times: [], frames: [] }));
    this.#chunks.set(number, chunk);
    if (this.#chunks.size > KEPT_CHUNKS) this.#chunks.delete(this.#chunks.keys().next().value);
    this.#requests--;
    this.paint();
  }

  #draw(context, width, height) {
    const { figure } = this.clip;
    const chunk = this.#chunk(this.time);
    const frame =
      chunk?.frames[
        Math.max(
          0,
          chunk.times.findLastIndex((time) => time <= this.time + 1e-3),
        )
      ];
    if (this.playing) this.#chunk(this.time + this.span);
    if (figure.kind === "pictures") {
      if (frame && frame !== this.#picture.frame && !this.#picture.decoding) this.#decode(frame);
      const { bitmap } = this.#picture;
      if (bitmap) drawPicture(context, width, height, bitmap, bitmap.width, bitmap.height);
    } else if (figure.kind === "points") {
      const thickness = clamp(height / 70, 2, 6);
      if (frame) drawPoints(context, figure, frame, fitted(figure, width, height), thickness);
    } else {
      const start = this.time - CURVE_SECONDS / 2;
      const chunks = [...new Set([this.#chunk(start), this.#chunk(start + CURVE_SECONDS)])].filter(Boolean);
      const [times, frames] = ["times", "frames"].map((part) => chunks.flatMap((each) => each[part]));
      drawCurves(context, width, height, figure, times, frames, start);
      context.fillRect(width / 2, 0, 1, height);
    }
  }

  async #decode(frame) {
    this.#picture.decoding = true;
    const bytes = Uint8Array.from(atob(frame), (letter) => letter.charCodeAt(0));
    const bitmap = await createImageBitmap(new Blob([bytes]));
    this.#picture.bitmap?.close();
    this.#picture = { frame, bitmap };
    this.paint();
  }
}
