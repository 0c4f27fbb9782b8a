// Draws a Timeline. Only what is in view is drawn, so an hour costs little more than a minute.

import { colourOf } from "./state.js";
import { clock, nameOf } from "./words.js";

/** Where each row begins, in pixels from the top. */
export const ROWS = { activity: 22, segments: 62, overview: 112 };
const TICK_SECONDS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 21600];

export function paintTimeline(context, width, height, timeline) {
  const style = getComputedStyle(timeline.canvas);
  const [ink, muted, line, accent] = ["ink", "muted", "line", "accent"].map((name) =>
    style.getPropertyValue(`--${name}`),
  );
  const inks = { ink, muted, line, accent };
  context.textBaseline = "middle";
  paintRuler(context, width, timeline, inks);
  paintActivity(context, width, timeline, inks);
  const { boxes, draft } = timeline;
  for (const box of boxes) if (box.item !== draft?.item) paintBox(context, width, timeline, box, inks);
  if (draft) paintBox(context, width, timeline, draft, inks);
  paintOverview(context, width, height, timeline, inks);
  context.fillStyle = ink;
  context.fillRect(Math.min(timeline.x(timeline.time), width - 1) - 0.75, 0, 1.5, ROWS.overview);
}

function paintRuler(context, width, timeline, { muted, line }) {
  const step = TICK_SECONDS.find((seconds) => (seconds / timeline.length) * width > 70) ?? timeline.length;
  for (let tick = Math.floor(timeline.start / step); tick * step < timeline.start + timeline.length; tick++) {
    const x = Math.round(timeline.x(tick * step));
    context.fillStyle = line;
    context.fillRect(x, 4, 1, ROWS.overview - 8);
    context.fillStyle = muted;
    context.fillText(clock(tick * step, step < 1 ? 1 : 0), x + 5, 11);
  }
}

function paintActivity(context, width, { activity, start, length, duration }, { muted }) {
  if (!activity.length) return;
  const [floor, room] = [ROWS.segments - 4, ROWS.segments - ROWS.activity - 6];
  const place = (x) => ((start + (x / width) * length) / duration) * (activity.length - 1);
  context.beginPath();
  context.moveTo(0, floor);
  for (let x = 0; x <= width; x++) {
    const at = Math.min(Math.floor(place(x)), activity.length - 2);
    let level = activity[at] + (place(x) - at) * (activity[at + 1] - activity[at]);
    for (let bin = at + 1; bin < Math.min(place(x + 1), activity.length); bin++) level = Math.max(level, activity[bin]);
    context.lineTo(x, floor - 1 - (room * level) / 100);
  }
  context.lineTo(width, floor);
  context.fillStyle = muted;
  context.globalAlpha = 0.35;
  context.fill();
  context.globalAlpha = 1;
}

function paintBox(context, width, timeline, { item, start, end, lane }, { ink, accent }) {
  const [left, right] = [Math.max(timeline.x(start), -9), Math.min(timeline.x(end), width + 9)];
  if (right < 0 || left > width) return;
  const [top, tall] = [ROWS.segments + lane * timeline.laneHeight, timeline.laneHeight - 2];
  const [colour, solid] = [item ? colourOf(item.label) : accent, item && !item.proposed];
  const selected = item && item === timeline.selected;
  context.save();
  context.beginPath();
  context.roundRect(left, top, Math.max(1.5, right - left - 1), tall, 5);
  Object.assign(context, { fillStyle: colour, globalAlpha: solid ? 1 : 0.25 });
  context.fill();
  Object.assign(context, { strokeStyle: selected ? ink : colour, lineWidth: selected ? 2 : 1.5, globalAlpha: 1 });
  context.setLineDash(solid ? [] : [4, 3]);
  if (selected || !solid) context.stroke();
  if (item && right - left > 28) {
    context.clip();
    context.fillStyle = solid ? "#10151f" : ink;
    context.fillText(nameOf(item.label) + (solid ? "" : "?"), Math.max(left, 0) + 6, top + tall / 2 + 1);
  }
  context.restore();
}

function paintOverview(context, width, height, { boxes, start, length, duration }, { line, muted }) {
  if (length >= duration) return;
  const [scale, tall] = [width / duration, height - ROWS.overview];
  context.fillStyle = line;
  context.fillRect(0, ROWS.overview, width, tall);
  for (const box of boxes) {
    context.fillStyle = colourOf(box.item.label);
    context.fillRect(box.start * scale, ROWS.overview + 4, Math.max(0.5, (box.end - box.start) * scale), tall - 8);
  }
  Object.assign(context, { strokeStyle: muted, lineWidth: 2 });
  context.strokeRect(start * scale + 1, ROWS.overview + 1, Math.max(3, length * scale - 2), tall - 2);
}
