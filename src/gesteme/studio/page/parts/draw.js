// Painting one moment: a picture, a stick figure or curves.

import { PALETTE } from "./state.js";

const SIDES = { left: "#5fb3ff", right: "#ffa45c" };
export const CURVE_SECONDS = 6;

/** Fits a picture into the canvas, and gives the place of a tracker's point in it. */
export function drawPicture(context, width, height, picture, across, down) {
  const scale = Math.min(width / across, height / down);
  const [left, top] = [(width - across * scale) / 2, (height - down * scale) / 2];
  context.drawImage(picture, left, top, across * scale, down * scale);
  return (x, y) => [left + x * down * scale, top + (1 - y) * down * scale];
}

/** The place of a point, such that all of a figure's `low` to `high` is in view. */
export function fitted({ low, high }, width, height) {
  const along = (values, axis) => values.filter((value, at) => at % 2 === axis && value !== null);
  const [[left, right], [bottom, top]] = [0, 1].map((axis) => [
    Math.min(...along(low, axis)),
    Math.max(...along(high, axis)),
  ]);
  const scale = 0.84 * Math.min(width / (right - left || 1), height / (top - bottom || 1));
  return (x, y) => [width / 2 + (x - (left + right) / 2) * scale, height / 2 - (y - (bottom + top) / 2) * scale];
}

export function drawPoints(context, { names, bones }, frame, place, thickness, head = 2.8) {
  const seen = (at) => frame[2 * at] !== null && frame[2 * at + 1] !== null;
  const points = names.map((_, at) => seen(at) && place(frame[2 * at], frame[2 * at + 1]));
  const colour = (at) => SIDES[names[at].split("_")[0]] ?? "#dfe5f0";
  context.lineCap = "round";
  context.lineWidth = thickness;
  for (const [from, to] of bones.filter((bone) => bone.every(seen))) {
    context.strokeStyle = colour(to);
    context.beginPath();
    context.moveTo(...points[from]);
    context.lineTo(...points[to]);
    context.stroke();
  }
  points.forEach((point, at) => {
    if (!point) return;
    context.fillStyle = colour(at);
    context.beginPath();
    context.arc(...point, thickness * (names[at] === "head" ? head : 0.85), 0, 2 * Math.PI);
    context.fill();
  });
}

/** A lane for each channel, over the `CURVE_SECONDS` from `start`. */
export function drawCurves(context, width, height, { names, low, high }, times, frames, start) {
  const margin = height > 240 ? 40 : 8; // A large stage has a caption in its corner.
  const lane = (height - margin - 8) / names.length;
  names.forEach((name, channel) => {
    const [top, range] = [margin + channel * lane, high[channel] - low[channel] || 1];
    context.strokeStyle = PALETTE[channel % PALETTE.length];
    context.lineWidth = 1.5;
    context.beginPath();
    frames.forEach((frame, at) => {
      if (frame[channel] === null) return;
      const x = ((times[at] - start) / CURVE_SECONDS) * width;
      const y = top + lane * (0.9 - (0.8 * (frame[channel] - low[channel])) / range);
      context[frames[at - 1]?.[channel] === null ? "moveTo" : "lineTo"](x, y);
    });
    context.stroke();
    context.fillStyle = "#dfe5f0";
    context.fillText(name, 10, top + 12);
  });
}
