"""What every tracker's points need: names for numbers, and NaN for what was not seen."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from gesteme.arrays import Floats
from gesteme.formats import trackers
from gesteme.formats.options import ReadOptions
from gesteme.motion.roles import HAND_ROLES, SIDES, plain_name

MIN_CONFIDENCE = 0.2
_HAND = len(HAND_ROLES)


def name_points(
    names: tuple[str, ...], points: Floats | None, options: ReadOptions
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Give numbered points, such as `0` or `left_hand_0`, the names of the tracker they fit; and what was assumed."""
    named, titles = list(names), []
    groups = {} if options.kind == "points" else _numbered_groups(names)
    hands = [prefix for prefix, members in groups.items() if len(members) == _HAND]
    for prefix, members in groups.items():
        guess = trackers.guess_tracker(len(members), None if points is None else points[:, members])
        if guess is None:
            continue
        title, joints = guess
        if prefix in hands and (side := side_of(prefix) or (SIDES[hands.index(prefix) % 2] if hands[1:] else None)):
            joints = trackers.hand(side)
        if set(joints).isdisjoint(named):
            titles.append(title)
            for member, joint in zip(members, joints, strict=True):
                named[member] = joint
    if not titles:
        return names, ()
    taken = " and ".join(dict.fromkeys(titles))
    return tuple(named), (f"its numbered points were taken to be {taken}; --read kind=points leaves them unnamed",)


def side_of(name: str) -> str | None:
    """The side, "left" or "right", in a name such as `Left`, `right_hand` or `lh`."""
    return next((side for side in SIDES if re.search(rf"{side}|(^|_){side[0]}h?(and)?(_|$)", plain_name(name))), None)


@lru_cache(maxsize=64)
def _numbered_groups(names: tuple[str, ...]) -> dict[str, list[int]]:
    """The points that share a prefix and count up from 0 or 1, in the order of their numbers."""
    numbered: dict[str, list[tuple[int, int]]] = {}
    for at, name in enumerate(names):
        if (match := re.fullmatch(r"(.*?)_?(\d{1,4})", plain_name(name))) and "marker" not in match[1]:
            numbered.setdefault(match[1], []).append((int(match[2]), at))
    return {
        prefix: [at for _, at in sorted(members)]
        for prefix, members in numbered.items()
        if min(members)[0] <= 1 and max(members)[0] - min(members)[0] == len(members) - 1
    }


def drop_unseen(points: Floats, names: tuple[str, ...], confidence: Floats | None, options: ReadOptions) -> Floats:
    """Make NaN, in place, the `(frames, points, axes)` that have low confidence or that a tracker filled with zeros."""
    if confidence is not None:
        floor = MIN_CONFIDENCE if options.min_confidence is None else options.min_confidence
        # MediaPipe writes a visibility of zero for every point of a hand or a face, however plain to see.
        unscored = ~(confidence > 0).any(axis=0)
        scored = ~unscored if unscored.all() or unscored.sum() >= _HAND else True
        points[((confidence < floor) | (confidence <= 0)) & scored] = np.nan
    if points.shape[1] > 2 and (zero := (points[..., 0] == 0) & (points[..., 1] == 0)).any():
        zero &= points[..., -1] == 0
        for part in _parts(names):
            points[np.ix_(zero[:, part].all(axis=1), part)] = np.nan
        # In pixels, the corner of the image stands for "not found", unless it is the origin in every frame.
        if points.shape[2] == 2 and len(names) >= len(trackers.COCO) and not (points < 0).any():
            points[zero & ~zero.all(axis=0)] = np.nan
    return points


@lru_cache(maxsize=64)
def _parts(names: tuple[str, ...]) -> list[list[int]]:
    """The points that are found or lost together: each hand, the face, and the rest."""
    kinds = [match[0] if (match := re.match(r"(left|right)_hand_|face_", name)) else "" for name in names]
    sizes = Counter(kinds)
    kinds = [kind if sizes[kind] >= _HAND else "" for kind in kinds]
    parts = ([at for at, other in enumerate(kinds) if other == kind] for kind in set(kinds))
    return [part for part in parts if len(part) > 2]


def distinct(names: Sequence[str]) -> tuple[str, ...]:
    """The names, with a number after each that is empty or was used before."""
    seen: dict[str, None] = {}
    for at, name in enumerate(names):
        while not name or name in seen:
            name += f"_{at}"
        seen[name] = None
    return tuple(seen)
