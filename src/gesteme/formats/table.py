"""Tables of frames: CSV, other delimited text, and workbooks."""

from dataclasses import dataclass, replace
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import polars as pl

from gesteme.arrays import Flags, Floats, Integers
from gesteme.errors import GestemeError
from gesteme.formats.cells import Table
from gesteme.formats.clock import assumed_rate, read_times, to_seconds
from gesteme.formats.escaping import unescape
from gesteme.formats.files import assume, check_size, shown
from gesteme.formats.header import Columns
from gesteme.formats.headerless import STILL_HANDS
from gesteme.formats.long import gather
from gesteme.formats.opening import open_table
from gesteme.formats.options import ReadOptions
from gesteme.formats.points import name_points
from gesteme.motion import Event, Recording

_KEYS = ("label", "subject", "take", "person", "part", "point")


@dataclass(frozen=True)
class Take:
    """A recording, with the runs of its label column and who performed it, if the table says."""

    recording: Recording
    events: tuple[Event, ...] = ()
    subject: str | None = None


def read_table(path: Path, options: ReadOptions) -> Recording:
    """The one recording in a table."""
    first, *others = read_takes(path, options)
    if others:
        raise GestemeError(f"{path}: holds {1 + len(others)} recordings; give it as a data set, or split it")
    return first.recording


def read_takes(path: Path, options: ReadOptions, *, split_stills: bool = False) -> list[Take]:
    """The recordings in a table: a new one starts with each subject, or where time restarts with a new label or take.

    With `split_stills`, a table of separate poses gives one for each row.
    """
    table, columns = open_table(path, options)
    _drop_empty_rows(table, keep_inner=columns.purposes.keys().isdisjoint({"time", "frame"}))
    values, keys, unit = _contents(table, columns)
    table.problems.raise_any()
    if split_stills and list(table.names) == STILL_HANDS and table.heading.names is None:
        stills = (Recording(pose[None], names=columns.names, source=str(path)) for pose in values)
        return [Take(r, (Event(label, 0, r.duration),)) for r, label in zip(stills, keys["label"], strict=True)]
    _settle_keys(keys, has_points=values.ndim == 3)
    breaks = _changes(keys["subject"]) if "subject" in keys else np.zeros(len(table) - 1, dtype=bool)
    for marker, clock in product(keys.keys() & {"label", "take"}, keys.keys() & {"time", "frame"}):
        breaks |= _changes(keys[marker]) & (np.diff(keys[clock]) < 0)
    return [
        _take(table, replace(columns, time_unit=unit), values[a:b], {k: v[a:b] for k, v in keys.items()}, a)
        for a, b in pairwise([0, *np.flatnonzero(breaks) + 1, len(table)])
    ]


def _drop_empty_rows(table: Table, *, keep_inner: bool) -> None:
    filled = ~table.empty_rows()
    if not filled.any():
        raise GestemeError(f"{table.path}: all its cells are empty; export it again")
    inner = np.logical_or.accumulate(filled[::-1])[::-1]
    if keep_inner and (inner != filled).any():
        assume(table.path, "rows of empty cells were taken to be lost frames; delete them if they are not")
    table.keep(inner if keep_inner else filled)


def _contents(table: Table, columns: Columns) -> tuple[Floats, dict[str, np.ndarray], str | None]:
    """The frame in each row, the row's time, label and other keys, and the unit of time if it is known."""
    cells = table.numbers(columns.used)
    values = cells.reshape(-1, *columns.shape) if table.heading.literal else columns.frames(cells, table.options)
    keys = {key: np.array(table.text(at), dtype=object) for key, at in columns.purposes.items() if key in _KEYS}
    unit = columns.time_unit
    for key in ("time", "frame"):
        at = columns.purposes.get(key)
        if at is None or (key == "frame" and table.holds_text(at)):
            continue
        noted = table.problems.count
        times, on_clock = read_times(table, [at])
        keys[key], unit = times[:, 0], "clock" if on_clock and key == "time" else unit
        for row in np.flatnonzero(~np.isfinite(times)) if noted == table.problems.count else ():
            table.fault(row, f"there is no {key} under {shown(table.names[at])}; fill it in, or delete the row")
    return values, keys, unit


def _settle_keys(keys: dict[str, np.ndarray], *, has_points: bool) -> None:
    """Give each key the purpose that its values show, where its name could mean two things."""
    restless = {key for key, cells in keys.items() if 3 * _changes(cells).sum() > len(cells) + 3}
    if "take" in restless:  # A "sequence" or "sample id" that counts rows.
        del keys["take"]
    if "subject" in restless and has_points and "person" not in keys:  # A "user" who shares frames with another.
        keys["person"] = keys.pop("subject")
    elif {"person", "label"} <= keys.keys() and _changes(keys["person"]).sum() + 1 == len(set(keys["person"])):
        keys.setdefault("subject", keys.pop("person"))  # People who come one after another.
    if "time" in restless and "frame" in keys and "frame" not in restless:  # A "sample" that numbers whole gestures.
        keys.setdefault("take", keys.pop("frame"))


def _changes(cells: np.ndarray) -> Flags:
    changed: Flags = cells[1:] != cells[:-1]
    return changed


def _take(table: Table, columns: Columns, values: Floats, keys: dict[str, np.ndarray], first_row: int) -> Take:
    path, options, names = table.path, table.options, columns.names
    clock = keys.get("frame", keys.get("time"))
    shares_frames = clock is not None and keys.keys() & {"frame", "person", "part"} and len(set(clock)) < len(clock)
    if values.ndim == 3 and ("point" in keys or shares_frames):
        if clock is None:
            raise GestemeError(f"{path}: has a row for each point, but no frame or time column; add one")
        rows, places, frames = _frames_of(path, clock, fill="frame" in keys and "point" in keys)
        owners = {key: keys[key].tolist() for key in keys.keys() & {"person", "part", "point"}}
        owned = pl.DataFrame({"frame": places[np.searchsorted(clock[rows], clock)], **owners})
        values, names = gather(path, options, values, names, owned, len(frames))
        stamps = np.interp(frames, clock[rows], keys["time"][rows]) if "time" in keys else frames
        lines: np.ndarray = np.interp(frames, clock[rows], table.lines[first_row + rows])
    else:
        rows = places = np.arange(len(values))
        stamps, lines = keys.get("time", keys.get("frame", rows)), table.lines[first_row:]
        if values.ndim == 3 and not table.heading.literal:
            names, assumptions = name_points(names, values, options)
            for assumption in assumptions:
                assume(path, assumption)
    recording = Recording(values, _seconds(table, columns, stamps, lines, "time" in keys), names, source=str(path))
    subject = keys["subject"][0] if "subject" in keys else None
    return Take(recording, _runs(recording, keys, rows, places) if "label" in keys else (), subject or None)


def _frames_of(path: Path, clock: Floats, *, fill: bool) -> tuple[Integers, Integers, Floats]:
    """The first row of each frame, that frame's place among all frames, and the clock of all, absent ones included."""
    present, rows = np.unique(clock, return_index=True)
    steps = np.diff(present)
    if not (fill and len(steps)) or (steps % steps.min()).any():
        return rows, np.arange(len(rows)), present
    if present[0] > steps.min():
        assume(path, "its frame numbers do not start at 0 or 1, and times count from the first that it holds")
    places = (present - present[0]) / steps.min()
    check_size(path, 8 * places[-1])
    return rows, places.astype(int), present[0] + np.arange(int(places[-1]) + 1) * steps.min()


def _seconds(table: Table, columns: Columns, stamps: Floats, lines: np.ndarray, is_time: bool) -> Floats:
    at = columns.purposes.get("time" if is_time else "frame")
    name = "" if at is None else table.names[at]
    steps = np.diff(stamps)
    for row in np.flatnonzero(steps < 0):
        fault = f"{shown(name or 'time')} goes back; sort the rows, or split the file here"
        table.problems.add(table.path, int(lines[row + 1]), fault)
    if 3 * (steps == 0).sum() > max(len(steps), 3) and not table.heading.literal:
        fault = (
            f"many rows share a value of {shown(name)}; give each sensor or person a file, "
            f"or if the clock is too coarse, use --read ignore={shown(name)} --read rate=N"
        )
        table.problems.add(table.path, int(lines[np.argmax(steps == 0) + 1]), fault)
    table.problems.raise_any()
    elapsed: Floats = stamps - stamps[0]
    if not is_time:
        return elapsed / assumed_rate(table.path, table.options)
    if columns.time_unit == "clock":
        return elapsed.round(9)
    return to_seconds(table.path, table.options, stamps, name, columns.time_unit)


def _runs(recording: Recording, keys: dict[str, np.ndarray], rows: Integers, places: Integers) -> tuple[Event, ...]:
    """Each stretch of frames with the same label and take. Frames with no label are background."""
    labels, edges = keys["label"][rows], np.append(recording.times, recording.duration)
    changed = _changes(labels) | _changes(keys.get("take", keys["label"])[rows])
    runs = pairwise([0, *np.flatnonzero(changed) + 1, len(rows)])
    events = (Event(unescape(labels[a]), float(edges[places[a]]), float(edges[places[b - 1] + 1])) for a, b in runs)
    return tuple(event for event in events if event.end > event.start and str(event.label).lower() not in ("", "nan"))
