// Numbers and labels as people read them.

export const BACKGROUND = "_background";

export const nameOf = (label) => (label === BACKGROUND ? "other movement" : label);

/** The label that a typed name stands for. */
export function labelOf(text) {
  const name = text.normalize("NFC").trim();
  return name === nameOf(BACKGROUND) ? BACKGROUND : name;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Never rounds up to a perfect score. */
export const percent = (share) => `${share < 1 ? Math.min(99, Math.round(100 * share)) : 100}%`;

export function clock(seconds, decimals = 2) {
  const rounded = Number(seconds.toFixed(decimals));
  return `${Math.floor(rounded / 60)}:${(rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0")}`;
}

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
