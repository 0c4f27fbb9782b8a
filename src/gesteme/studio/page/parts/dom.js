// Making elements. Strings always become text, never markup.

const TOAST_MILLISECONDS = 9000;

/** `h("button.primary", { onclick }, "Save")`. Keys that start with `--` are CSS variables. */
export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("--")) element.style.setProperty(key, value);
    else if (key === "list") element.setAttribute(key, value);
    else element[key] = value;
  }
  return fill(element, ...children);
}

/** Replaces the children, leaving out those that are false or null. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter((child) => child || child === 0));
  return element;
}

/** Like `fill`, but a child that looks the same stays, and so keeps its focus or a click that has begun on it. */
export function update(element, ...children) {
  const old = [...element.children];
  const wanted = children
    .flat()
    .filter(Boolean)
    .map((child) => old.find((kept) => kept.isEqualNode(child)) ?? child);
  for (const child of old) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, at) => element.children[at] === child || element.insertBefore(child, element.children[at]));
}

export const field = (name, input) => h("label.field", {}, h("span", {}, name), input);

export const empty = (title, text, ...actions) =>
  h(".empty", {}, h("h2", {}, title), h("p", {}, text), h(".row", {}, actions));

export const link = (href, text, style = "") => h(`a.button${style}`, { href }, text);

/** A message in the corner, perhaps with one `action` such as undo. An error stays until it is dismissed. */
export function toast(text, { action, run, error = false } = {}) {
  const toasts = document.getElementById("toasts");
  const close = () => element.remove();
  const element = h(
    error ? ".toast.error" : ".toast",
    {},
    h("span", {}, text),
    action && h("button", { onclick: () => (close(), run()) }, action),
    h("button", { onclick: close, ariaLabel: "Dismiss" }, "×"),
  );
  const kept = [...toasts.children].filter((other) => other.firstChild.textContent !== text);
  fill(toasts, kept.slice(-2), element);
  if (!error) setTimeout(close, TOAST_MILLISECONDS);
}

export const report = (error) => toast(error?.message ?? String(error), { error: true });

/** Runs `keys[key]` for a key such as "n", "Shift+ArrowLeft" or "Ctrl+z", unless it is meant for a control. */
export function shortcuts(keys, signal) {
  const press = (event) => {
    const typing = event.target.matches("input, select") && event.key !== "Escape";
    const pressing =
      event.target.matches(":is(button, a, summary):focus-visible") && [" ", "Enter"].includes(event.key);
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const control = event.ctrlKey || event.metaKey ? "Ctrl+" : "";
    const run = (event.shiftKey && keys[`${control}Shift+${key}`]) || keys[control + key];
    if (!run || typing || pressing || event.altKey) return;
    event.preventDefault();
    run();
  };
  addEventListener("keydown", press, { signal });
}

/** Calls `draw(context, width, height)` in CSS pixels, at most once a frame: on `paint()`, and when resized. */
export function painter(canvas, draw) {
  let waiting = false;
  const now = () => {
    waiting = false;
    const { clientWidth: width, clientHeight: height } = canvas;
    const [across, down] = [width, height].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    const context = canvas.getContext("2d");
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `12px ${getComputedStyle(document.body).fontFamily}`;
    if (width && height) draw(context, width, height);
  };
  const paint = () => {
    if (!waiting) requestAnimationFrame(now);
    waiting = true;
  };
  new ResizeObserver(paint).observe(canvas);
  return paint;
}
