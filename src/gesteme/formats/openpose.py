"""OpenPose's JSON: one file for each frame."""

import json
from pathlib import Path

import numpy as np

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.formats import trackers
from gesteme.formats.clock import assumed_rate
from gesteme.formats.files import check_size, library_reading, read_utf8
from gesteme.formats.frame_files import numbered_files
from gesteme.formats.options import ReadOptions
from gesteme.formats.people import follow
from gesteme.motion import Recording

_PARTS = ("pose", "hand_left", "hand_right", "face")


def read_openpose(path: Path, options: ReadOptions) -> Recording:
    """One person from a folder of frames, or from one frame: the body, and hands and face if they were tracked."""
    files, numbers = numbered_files(path, ".json") if path.is_dir() else ([path], np.zeros(1, dtype=int))
    found = [(frame, person) for file, frame in zip(files, numbers, strict=True) for person in _people(file, options)]
    axes = 3 if any((part, 3) in person for _, person in found for part in _PARTS) else 2
    counts = {part: {len(person[part, axes]) for _, person in found if (part, axes) in person} for part in _PARTS}
    if not any(counts.values()):
        raise GestemeError(f"{path}: nobody was seen in any frame; leave this recording out")
    if any(len(seen) > 1 for seen in counts.values()):
        raise GestemeError(f"{path}: its frames differ in their number of keypoints; track it again with one model")
    sizes = {part: min(seen) for part, seen in counts.items() if seen}
    check_size(path, len(found) * sum(sizes.values()) * 4)
    unseen = {part: np.zeros((size, axes + 1)) for part, size in sizes.items()}
    cells = np.array([np.vstack([person.get((part, axes), unseen[part]) for part in sizes]) for _, person in found])
    confidence = cells[..., -1:]
    bodies = np.where((confidence > 0) & (confidence >= (options.min_confidence or 0)), cells[..., :-1], np.nan)
    points = follow(path, options, bodies, np.array([frame for frame, _ in found]), int(numbers[-1]) + 1)
    names = [name for part, size in sizes.items() for name in _names(part, size)]
    return Recording(points, names=names, rate=assumed_rate(path, options), source=str(path))


def _people(file: Path, options: ReadOptions) -> list[dict[tuple[str, int], Floats]]:
    """Each person's `(points, axes + 1)` keypoints, by part and number of axes."""
    with library_reading(file, "OpenPose JSON"):
        return [
            {
                (part, axes): np.array(keypoints, dtype=float).reshape(-1, axes + 1)
                for part in _PARTS
                for axes, ending in ((2, ""), (2, "_2d"), (3, "_3d"))  # Before version 1.3, keys had no ending.
                if (keypoints := person.get(f"{part}_keypoints{ending}"))
            }
            for person in json.loads(read_utf8(file, options))["people"]
        ]


def _names(part: str, count: int) -> tuple[str, ...]:
    known = trackers.OPENPOSE.get(count, ()) if part == "pose" else trackers.hand(part.removeprefix("hand_"))
    if part != "face" and len(known) == count:
        return known
    return tuple(f"{part}_{number}" for number in range(count))
