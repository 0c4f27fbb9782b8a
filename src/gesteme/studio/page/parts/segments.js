// One recording's segments. An edit shows at once, is saved at once, and can be undone.

import { get, post } from "./api.js";
import { report } from "./dom.js";
import { refresh } from "./state.js";

const histories = new Map();
let saving = Promise.resolve();
let unsaved = 0;

const keyOf = ({ label, start, end }) => `${start} ${end} ${label}`;
const same = (one, other) => one.start === other.start && keyOf(one) === keyOf(other);
const reversed = (changes) => changes.map(({ before, after }) => ({ before: after, after: before })).reverse();

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

export class Segments {
  rows = [];
  /** Called with the segment that was added or altered, if any. */
  onchange = () => {};

  constructor(file) {
    this.file = file;
    if (!histories.has(file)) histories.set(file, { done: [], undone: [] });
    this.history = histories.get(file);
  }

  get saved() {
    return !unsaved;
  }

  async load() {
    const asked = saving;
    await asked;
    const rows = await get("segments", { file: this.file });
    if (saving !== asked) return this.load();
    // Known rows keep their identity, and so stay selected.
    const known = new Map(this.rows.map((row) => [keyOf(row), row]));
    this.rows = rows.map((row) => Object.assign(known.get(keyOf(row)) ?? {}, row));
    this.onchange();
  }

  /** Each change has a `before`, an `after` or both. */
  edit(changes) {
    const isThere = (after) =>
      this.rows.some((row) => same(row, after) && (after.subject ?? row.subject) === row.subject);
    const fresh = changes.filter(({ after }) => !after || !isThere(after));
    if (!fresh.length) return;
    this.history.done.push(fresh);
    this.history.undone = [];
    this.#apply(fresh);
  }

  undo() {
    this.#travel(this.history.done, this.history.undone);
  }

  redo() {
    this.#travel(this.history.undone, this.history.done);
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push(reversed(from.pop()));
    this.#apply(to.at(-1));
  }

  #apply(changes) {
    for (const { before, after } of changes) {
      const at = before ? this.rows.findIndex((row) => same(row, before)) : -1;
      if (at >= 0) this.rows.splice(at, 1);
      if (after) this.rows.push(after);
    }
    unsaved++;
    saving = saving.then(() => post("edit", { changes })).catch((error) => this.#refused(error, changes));
    saving.then(() => {
      if (--unsaved) return;
      this.onchange();
      Promise.all([this.load(), refresh()]).catch(report);
    });
    this.onchange(changes.at(-1).after);
  }

  #refused(error, changes) {
    report(error);
    for (const list of Object.values(this.history)) if (list.includes(changes)) list.splice(list.indexOf(changes), 1);
    // Take it off the screen even if the server cannot be asked what it has.
    this.rows = this.rows.filter((row) => !changes.some(({ after }) => after === row));
    this.rows.push(...changes.map(({ before }) => before).filter(Boolean));
    this.onchange();
  }
}
