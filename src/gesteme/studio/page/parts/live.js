// The live view that recording and trying share: choose a source, start it, and see what the model will see.

import { field, fill, h, painter, toast } from "./dom.js";
import { CURVE_SECONDS, drawCurves, drawPicture, drawPoints, fitted } from "./draw.js";
import { Feed } from "./feed.js";
import { state } from "./state.js";

export const SOURCES = {
  body: ["Body", "Follows arms, legs and trunk. Only the landmarks are kept, never the picture."],
  hands: ["Hands", "Follows the fingers of one or two hands. Only the landmarks are kept, never the picture."],
  pixels: ["Video", "Keeps the video and learns from its pixels. It works best with a still camera and background."],
  osc: ["OSC", "For a sensor or another tracker on this computer. Send each frame's values to /gesteme/frame."],
};
// Kept from step to step, so that a source that was on comes on again.
const chosen = { source: null, port: 9000, camera: "", on: false };

export class LiveView {
  ready = false;
  overlay = h(".overlay");
  #feed;
  #figure;
  #recent = { times: [], frames: [] };
  #count = 0;
  #cover = h(".cover");
  #status = h(".status");
  #controls = h(".sources");
  #canvas = h("canvas", { role: "img", ariaLabel: "Live view" });
  #paint = painter(this.#canvas, (...view) => this.#draw(...view));

  /** `sources` come best first. `onchange()` hears when the source changes, starts or stops. */
  constructor({ sources, recognize = false, onreply, onchange }, signal) {
    Object.assign(this, { sources, recognize, onreply, onchange });
    const usable = sources.filter(isUsable);
    this.source = !recognize && usable.includes(chosen.source) ? chosen.source : (usable[0] ?? sources[0]);
    this.element = h(
      ".live",
      {},
      h(".stage", {}, this.#canvas, this.overlay, this.#status, this.#cover),
      this.#controls,
    );
    const meter = setInterval(() => this.#measure(), 1000);
    signal.addEventListener("abort", () => (clearInterval(meter), this.#feed?.close()));
    queueMicrotask(() => (chosen.on && chosen.source === this.source ? this.start() : this.#stop()));
  }

  send(message) {
    if (this.ready) this.#feed.send(message);
  }

  start() {
    this.#stop();
    Object.assign(chosen, { source: this.source, on: true });
    fill(this.#cover, h("p", {}, "Starting…"));
    this.#feed = new Feed({ source: this.source, port: chosen.port, recognize: this.recognize }, chosen.camera, {
      onready: (port) => this.#begin(port),
      onreply: (reply) => this.#take(reply),
      onfail: (message) => this.#stop(message),
    });
  }

  #begin(port) {
    this.ready = true;
    this.port = port;
    fill(this.#cover, port !== null && h("p", {}, `Waiting for OSC on UDP port ${port}…`));
    this.#showControls();
    this.onchange();
  }

  #stop(fault) {
    this.#feed?.close();
    this.ready = chosen.on = false;
    this.#feed = this.#figure = null;
    this.#recent = { times: [], frames: [] };
    const title = this.recognize ? "Perform a gesture, and see it named" : "Show it a gesture a few times";
    const action = fault ? "Try again" : this.source === "osc" ? "Listen for OSC" : "Turn on the camera";
    fill(
      this.#cover,
      fault
        ? h("p.fault", { role: "alert" }, fault)
        : [h("h2", {}, title), h("p", {}, "Nothing leaves this computer.")],
      h("button.primary.large", { onclick: () => this.start() }, action),
    );
    fill(this.#status);
    this.#paint();
    this.#showControls();
    this.onchange();
  }

  #choose(choice) {
    Object.assign(chosen, choice);
    this.source = choice.source ?? this.source;
    if (chosen.on) this.start();
    else this.#stop();
  }

  async #showControls() {
    const button = (source) => {
      const properties = { ariaPressed: source === this.source, disabled: !isUsable(source) };
      return h("button", { ...properties, onclick: () => this.#choose({ source }) }, SOURCES[source][0]);
    };
    const port = h("input.short", { type: "number", min: 0, max: 65535, value: chosen.port, required: true });
    port.onchange = () => port.reportValidity() && this.#choose({ port: port.valueAsNumber });
    const offered = Object.keys(SOURCES).filter((source) => this.sources.includes(source));
    const row = h(
      ".row",
      {},
      offered.length > 1 && h(".choice", { role: "group", ariaLabel: "Source" }, offered.map(button)),
      this.source === "osc" && field("Port", port),
      this.ready && h("button.quiet.last", { onclick: () => this.#stop() }, "Turn off"),
    );
    const remedy = !offered.every(isUsable) && `Body and hand ${state.tracker_remedy} and restart the studio.`;
    const hint = [!this.recognize && SOURCES[this.source][1], remedy];
    fill(this.#controls, row, h("p.hint", {}, hint.filter(Boolean).join(" ")));
    if (!this.#feed?.video) return;
    const cameras = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "videoinput");
    const options = cameras.map(({ deviceId: value, label }) =>
      h("option", { value, selected: value === chosen.camera }, label),
    );
    const onchange = (event) => this.#choose({ camera: event.target.value });
    if (cameras.length > 1) row.lastChild.before(h("select", { ariaLabel: "Camera", onchange }, options));
  }

  #take(reply) {
    const { times, frames } = this.#recent;
    if (reply.figure) this.#figure = { ...reply.figure, low: [], high: [] };
    times.push(...reply.times);
    frames.push(...reply.frames);
    while (Math.abs(times.at(-1) - times[0]) > CURVE_SECONDS) [times, frames].forEach((list) => list.shift());
    for (const frame of reply.frames) widen(this.#figure, frame);
    for (const note of reply.notes) toast(note[0].toUpperCase() + note.slice(1), { error: true });
    if (reply.count) fill(this.#cover);
    this.#count += reply.count;
    this.#paint();
    this.onreply(reply);
  }

  #measure() {
    const seen = this.source === "pixels" || this.#recent.frames.at(-1)?.some((value) => value !== null);
    const lost = this.source === "hands" ? "No hand in view" : "Nobody in view";
    if (this.ready) fill(this.#status, !this.#count ? "No frames" : seen ? `${this.#count} frames a second` : lost);
    this.#count = 0;
  }

  #draw(context, width, height) {
    const { times, frames } = this.#recent;
    const [video, figure, frame] = [this.#feed?.video, this.#figure, frames.at(-1)];
    if (video) {
      context.transform(-1, 0, 0, 1, width, 0); // People expect a mirror. What is recorded is not mirrored.
      const place = drawPicture(context, width, height, video, video.videoWidth, video.videoHeight);
      if (frame) drawPoints(context, figure, frame, place, this.source === "hands" ? 3 : 5, 1);
    } else if (frame && figure.kind === "points") {
      drawPoints(context, figure, frame, fitted(figure, width, height), 6);
    } else if (frame) {
      drawCurves(context, width, height, figure, times, frames, times.at(-1) - CURVE_SECONDS);
    }
  }
}

const isUsable = (source) => !state.tracker_remedy || !["body", "hands"].includes(source);

function widen({ low, high }, frame) {
  frame.forEach((value, at) => {
    if (value === null) return;
    low[at] = Math.min(low[at] ?? value, value);
    high[at] = Math.max(high[at] ?? value, value);
  });
}
