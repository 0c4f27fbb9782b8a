"""Tables with several rows to a frame: one for each point, hand or person."""

from pathlib import Path

import numpy as np
import polars as pl

from gesteme.arrays import Floats, Integers
from gesteme.formats import trackers
from gesteme.formats.files import assume, check_size
from gesteme.formats.options import ReadOptions
from gesteme.formats.people import follow
from gesteme.formats.points import distinct, drop_unseen, name_points, side_of
from gesteme.motion.roles import HAND_ROLES, SIDES

_HAND_NUMBERS = {"0": "left", "1": "right"}


def gather(
    path: Path, options: ReadOptions, points: Floats, names: tuple[str, ...], keys: pl.DataFrame, length: int
) -> tuple[Floats, tuple[str, ...]]:
    """One person's `(length, points, axes)` and the points' names, from the `(rows, len(names), axes)` in each row.

    `keys` says of each row which "frame" it is in and, where the table does, which "person", "part" and "point".
    """
    keys = keys.with_columns(pl.lit("").alias(key) for key in ("part", "point") if key not in keys.columns)
    keys = keys.with_columns(pl.col("part", "point").str.replace(r"^(\d+)\.0+$", "$1"))
    keys = keys.with_columns(part=_steady_parts(path, keys))
    owner = ["frame", "person"] if "person" in keys.columns else ["frame"]
    # A point that comes twice in a frame belongs to a second body.
    keys = keys.with_columns(again=pl.int_range(pl.len()).over(*owner, "part", "point"))
    slots = keys.select("part", "point").unique(maintain_order=True)
    slots = slots.sort("part", pl.col("point").cast(pl.Float64, strict=False), maintain_order=True)
    owners = keys.select(*owner, "again").unique(maintain_order=True)
    check_size(path, max(len(owners), length) * len(slots) * points[0].size)

    bodies = np.full((len(owners), len(slots), *points.shape[1:]), np.nan)
    bodies[_places(keys, owners), _places(keys, slots)] = points
    bodies = bodies.reshape(len(owners), -1, points.shape[2])
    joined = distinct([_joined(part, point or name) for part, point in slots.rows() for name in names])
    joined, assumptions = name_points(joined, bodies, options)
    for assumption in assumptions:
        assume(path, assumption)
    ids = owners["person"].rank("dense").to_numpy() if "person" in owner else None
    bodies = drop_unseen(bodies, joined, None, options)
    return follow(path, options, bodies, owners["frame"].to_numpy(), length, ids), joined


def _places(keys: pl.DataFrame, among: pl.DataFrame) -> Integers:
    return keys.join(among.with_row_index("place"), among.columns, "left", maintain_order="left")["place"].to_numpy()


def _joined(part: str, point: str) -> str:
    if part in SIDES and point in HAND_ROLES:
        return trackers.hand(part)[HAND_ROLES.index(point)]
    return f"{part}_{point}" if part else point


def _steady_parts(path: Path, keys: pl.DataFrame) -> pl.Series:
    """The part column, with hands named "left" and "right", and empty if there is only one part."""
    spellings = keys["part"].unique().to_list()
    if set(spellings) == _HAND_NUMBERS.keys():
        assume(path, "hand 0 was taken to be the left, and hand 1 the right; if not, write Left and Right")
    parts = keys["part"].replace({part: side_of(part) or _HAND_NUMBERS.get(part, part) for part in spellings})
    frames = keys.with_columns(part=parts).select("frame", "part").unique()
    if set(parts.unique()) == set(SIDES) and frames["frame"].is_unique().all():
        rarer = min((frames["part"] == side).sum() for side in SIDES)
        if 4 * rarer <= len(frames):
            assume(path, "a hand that is now and then called by the other side was taken to be one hand")
            return pl.Series([""] * len(keys))
    return parts if parts.n_unique() > 1 else pl.Series([""] * len(keys))
