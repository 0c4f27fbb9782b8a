"""What the columns of a table mean, from their names alone."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.formats.files import listed, shown
from gesteme.formats.options import ReadOptions
from gesteme.formats.points import drop_unseen, name_points
from gesteme.formats.vocabulary import (
    axis_of,
    confidence_of,
    is_sensor,
    may_be_channel,
    purposes_of,
    stem_key,
    time_unit_of,
)
from gesteme.motion import layout_of


@dataclass(frozen=True)
class Columns:
    """How the cells of a row become a frame. Columns are counted from 0."""

    names: tuple[str, ...]
    """The points or channels."""
    shape: tuple[int, ...]
    """Of one frame: `(points, 2 or 3)` or `(channels,)`."""
    order: tuple[int, ...]
    """The column of each value of a flattened frame."""
    confidences: dict[int, int] = field(default_factory=dict)
    """For each point that has one, the column that says how well it was seen."""
    purposes: dict[str, int] = field(default_factory=dict)
    """The column, if any, of "time", "frame", "label", "subject", "take", "person", "point" and "part"."""
    time_unit: str | None = None
    """A key of `SECONDS_PER`, or "frames", if the time column's name gives one."""
    assumptions: tuple[str, ...] = ()

    @property
    def time(self) -> int | None:
        """The column of times."""
        return self.purposes.get("time")

    @property
    def used(self) -> tuple[int, ...]:
        """The columns that `frames` takes: the values, then the confidences."""
        return (*self.order, *self.confidences.values())

    def frames(self, cells: Floats, options: ReadOptions) -> Floats:
        """From the `(rows, len(used))` numbers in the used columns, frames with NaN for points that were not seen."""
        values = cells[:, : len(self.order)].reshape(len(cells), *self.shape)
        if len(self.shape) == 1:
            return values
        confidence = None
        if self.confidences:
            confidence = np.full(values.shape[:2], np.nan)
            confidence[:, list(self.confidences)] = cells[:, len(self.order) :]
        return drop_unseen(values, self.names, confidence, options)


def understand_header(header: Sequence[str], options: ReadOptions | None = None) -> Columns:
    """Sort column names into time, other bookkeeping, and points or channels. An empty name is a column to skip."""
    return _understand(tuple(name.strip() for name in header), options or ReadOptions())


@lru_cache(maxsize=64)
def _understand(header: tuple[str, ...], options: ReadOptions) -> Columns:
    wanted = {at: name for at, name in enumerate(header) if name and not options.ignores(name)}
    axes = axis_of(wanted)
    ignored = {at for at, (stem, _) in axes.items() if options.ignores(stem)}
    purposes, bookkeeping = purposes_of({at: name for at, name in wanted.items() if at not in axes})
    features = {at: name for at, name in wanted.items() if at not in bookkeeping | ignored}
    for name, count in Counter(features.values()).most_common(1):
        if count > 1:
            raise GestemeError(f"{count} columns are named {shown(name)}; give each a name of its own")
    triples: dict[str, dict[str, int]] = {}
    for at, (stem, axis) in axes.items():
        triples.setdefault(stem_key(stem), {}).setdefault(axis, at)
    scores = {at: key for at, name in features.items() if at not in axes and (key := confidence_of(name)) in triples}
    features = {
        at: name for at, name in features.items() if at not in scores and confidence_of(name, alone=True) is None
    }
    triples = {key: triple for key, triple in triples.items() if features.keys() >= set(triple.values())}

    is_long = "point" in purposes and triples.get("", {}).keys() >= {"x", "y"}
    if not is_long:
        purposes.pop("point", None)
    points = {"": triples[""]} if is_long else _points_among(triples, features, axes, options)
    unit = time_unit_of(header[purposes["time"]]) if "time" in purposes else None
    if not points:
        sensors = {at for at in bookkeeping if may_be_channel(header[at]) and at != purposes.get("time")}
        purposes = {purpose: at for purpose, at in purposes.items() if at not in sensors}
        order = _with_axes_sorted(sorted({*features, *sensors}), triples)
        if not order:
            raise GestemeError("no column holds measurements; check the header, and any --read ignore=")
        return Columns(tuple(header[at] for at in order), (len(order),), order, {}, purposes, unit)

    stems = tuple(axes[min(triple.values())][0] or "point" for triple in points.values())
    spanned = "xyz" if any("z" in triple for triple in points.values()) else "xy"
    for stem, triple in zip(stems, points.values(), strict=True):
        for axis in sorted(set(spanned) - triple.keys()):
            raise GestemeError(f"the point {shown(stem)} has no {axis} column; add it, or use --read ignore={stem}")
    order = tuple(triple[axis] for triple in points.values() for axis in spanned)
    column_of = {key: at for at, key in reversed(scores.items())}
    confidences = {point: column_of[key] for point, key in enumerate(points) if key in column_of}
    names, assumptions = name_points(stems, None, options)
    if others := [features[at] for at in sorted(features.keys() - set(order))]:
        assumptions += (f"left out what is not a point: {listed(others)}; --read kind=channels keeps every column",)
    return Columns(names, (len(names), len(spanned)), order, confidences, purposes, unit, assumptions)


def _points_among(
    triples: dict[str, dict[str, int]], features: dict[int, str], axes: dict[int, tuple[str, str]], options: ReadOptions
) -> dict[str, dict[str, int]]:
    """The groups of x, y and z columns that are places; none if the table is better read as channels."""
    groups = {key: triple for key, triple in triples.items() if len(triple) > 1}
    if options.kind:
        if options.kind == "points" and not groups:
            raise GestemeError("no columns are named like wrist_x and wrist_y; rename them, or drop --read kind=points")
        return groups if options.kind == "points" else {}
    # A lone x, y, z is more often an accelerometer than a place, and a_x, g_x, m_x are an inertial unit.
    if groups.keys() <= {"a", "g", "m", "w", "q"} or (list(groups) == [""] and "z" in groups[""]):
        return {}
    points = {key: triple for key, triple in groups.items() if not is_sensor(features[min(triple.values())])}
    layout = layout_of(tuple(axes[min(triple.values())][0] for triple in points.values()))
    columns = sum(map(len, points.values()))
    return points if layout.kind != "points" or columns >= 0.75 * len(features) else {}


def _with_axes_sorted(columns: list[int], triples: dict[str, dict[str, int]]) -> tuple[int, ...]:
    """The columns in their order, but x before y before z within each sensor."""
    swaps = {
        place: triple[axis]
        for triple in triples.values()
        for place, axis in zip(sorted(triple.values()), sorted(triple), strict=True)
    }
    return tuple(swaps.get(at, at) for at in columns)


def literal_columns(header: Sequence[str], kind: str) -> Columns:
    """The columns of a table that starts with the literal mark."""
    names, order = tuple(header[1:]), tuple(range(1, len(header)))
    if kind == "channels" and names:
        return Columns(names, (len(names),), order, purposes={"time": 0}, time_unit="s")
    axes = "xyz" if names[2:3] and names[2].endswith("_z") else "xy"
    points = tuple(re.sub("_x$", "", name) for name in names[:: len(axes)])
    if kind != "points" or not names or names != tuple(f"{point}_{axis}" for point in points for axis in axes):
        raise GestemeError("the columns do not fit the first line; delete that line, to have them read by their names")
    return Columns(points, (len(points), len(axes)), order, purposes={"time": 0}, time_unit="s")
