"""Column names for tables and arrays that have none."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gesteme.arrays import Floats
from gesteme.formats import trackers
from gesteme.formats.files import assume
from gesteme.formats.options import ReadOptions
from gesteme.motion.recording import numbered_names
from gesteme.motion.roles import HAND_ROLES

_XY, _XYZ = ("x", "y"), ("x", "y", "z")
_SCORED_IN_2D = (17, 18, 25, 133)  # COCO and OpenPose


def columns_of(points: Sequence[str], fields: Sequence[str] = _XYZ) -> list[str]:
    """A name for each field of each point. An empty field is a column to skip."""
    return [field and f"{point}_{field}" for point in points for field in fields]


STILL_HANDS = ["label", *columns_of(HAND_ROLES, _XY)]
"""The columns of Kazuhito Takahashi's hand-gesture project, in which every row is a pose of its own."""


def invent_header(path: Path, options: ReadOptions, cells: Floats, *, may_have_clock: bool) -> list[str]:
    """Names for the columns of `(rows, columns)` numbers, from their count and from how the numbers behave."""
    if np.isfinite(cells[:, 0]).any():
        cells = cells[np.isfinite(cells[:, 0])]
    first, width = cells[:, 0], cells.shape[1]
    is_whole, steps = bool((first == first.round()).all()), np.diff(first)
    rises = bool((steps >= 0).all() and 2 * (steps > 0).sum() >= len(steps))
    if options.kind != "channels":
        if width == 101 and is_whole and np.isin(cells[:, 4::4], (0, 1, 2)).all():
            return ["time (ticks)", *columns_of(trackers.KINECT_2, (*_XYZ, "state"))]
        if width == 81 and is_whole and rises and first[0] > 1e4:  # MSRC-12
            return ["time (us)", *columns_of(trackers.KINECT_1, (*_XYZ, ""))]
        if width == len(STILL_HANDS) and is_whole and not cells[:, 1:3].any():
            return STILL_HANDS
        if names := _tracker_columns(path, options, cells):
            return names
        if (rises or is_whole) and (names := _tracker_columns(path, options, cells[:, 1:])):
            return [_clock_name(path, first) if rises else "label", *names]
    if may_have_clock and rises and width > 1 and len(steps) > 1:
        step = np.median(steps)
        if (np.abs(steps - step) <= 0.25 * step).mean() >= 0.8:
            return [_clock_name(path, first), *numbered_names(width - 1)]
    return list(numbered_names(width))


def _clock_name(path: Path, first: Floats) -> str:
    name = "frame" if (first == first.round()).all() and first[-1] - first[0] < 8 * len(first) else "time"
    assume(path, f"its first column was taken to be the {name}; if it is not, add a header")
    return name


def ends_in_confidence(points: Floats) -> bool:
    """Whether the last of each point's `(frames, points, fields)` numbers is a confidence rather than a depth."""
    last = np.nan_to_num(points[..., -1])
    if points.shape[2] == 2 or last.min() < 0 or not last.any():
        return False
    in_pixels = np.nan_to_num(np.abs(points[..., :2])).max() > 30 * last.max() and last.max() < 10
    return bool(in_pixels or (last.max() <= 1.01 and (points.shape[2] == 4 or points.shape[1] in _SCORED_IN_2D)))


def _tracker_columns(path: Path, options: ReadOptions, cells: Floats) -> list[str] | None:
    width = cells.shape[1]
    if names := trackers.HOLISTIC.get(width):
        pose = len(trackers.MEDIAPIPE_POSE)
        return columns_of(names[:pose], (*_XYZ, "visibility")) + columns_of(names[pose:])
    for fields in ((*_XYZ, "confidence"), (*_XY, "confidence"), _XYZ, _XY):
        if width % len(fields) or not width:
            continue
        points = cells.reshape(len(cells), -1, len(fields))
        if "confidence" in fields and not ends_in_confidence(points):
            continue
        axes = len(fields) - ("confidence" in fields)
        if guess := trackers.guess_tracker(points.shape[1], points[..., :axes], check=True):
            assume(path, f"its {width} numbers a frame were taken to be {guess[0]}; if not, use --read kind=channels")
            return columns_of(guess[1], fields)
    return None
