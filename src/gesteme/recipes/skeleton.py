"""Working out how a set of points hangs together: its bones, its root and its two sides."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from gesteme.arrays import Floats, Integers
from gesteme.features.geometry import length
from gesteme.features.pose import NormalPose
from gesteme.motion import Layout, layout_of
from gesteme.motion.roles import BODY_CHAINS, HAND_CHAINS, plain_name

_MEMORY_SECONDS = 2.0
_MOST_EXTRA_POINTS = 32
_ROOTS = ("hip_center", "spine", "shoulder_center", "head", "wrist", "right_wrist", "left_wrist")
_CHAINED = {role for chain in BODY_CHAINS + HAND_CHAINS for role in chain}


def points_to_read(layout: Layout) -> tuple[list[str], list[str]]:
    """The joints that a model needs, and the further points that it uses where a recording has them."""
    if layout.kind == "points":
        return list(layout.names), []
    joints = list(dict.fromkeys(role for limb in layout.limbs for role in limb))
    used = {point for role in joints for point in layout.sources(role)}
    # A racket or a barbell matters; a mesh of the face would drown the body.
    extra = [name for point, name in enumerate(layout.names) if point not in used and name not in _CHAINED]
    return joints, extra if len(extra) <= _MOST_EXTRA_POINTS else []


def fit_pose(frames: Floats, names: tuple[str, ...], rate: float, flat: bool) -> NormalPose:
    """From a sample of `(frames, points, 3)`. `flat` points were recorded in 2-D, and so show no heading."""
    layout = layout_of(names)
    if layout.kind == "points":
        bones = _stiffest_tree(frames) if len(names) > 2 else np.empty((0, 2), int)
        roots = np.argsort(
            _mean(length(frames - _mean(frames.swapaxes(0, 1))[:, None])) + np.isnan(frames).mean(axis=(0, 2)) * 1e9
        )
    else:
        bones = np.array(layout.bones).reshape(-1, 2)
        roots = np.array([names.index(role) for role in _ROOTS if role in names] or [0])
    lengths = _mean(length(frames[:, bones[:, 1]] - frames[:, bones[:, 0]]))
    size = lengths[lengths > 0].mean() if lengths.any() else 1.0
    heights = _mean(frames[:, roots, 1] - frames[:, roots[:1], 1]) / size
    pairs = [(f"left_{joint}", f"right_{joint}") for joint in ("hip", "shoulder")]
    crossbars = [[names.index(end) for end in pair] for pair in pairs if set(pair) <= set(names) and not flat]
    shares = np.where(lengths > 0, lengths / size, 1.0)
    memory = max(1, round(_MEMORY_SECONDS * rate))
    return NormalPose(bones, shares, roots, heights, np.array(crossbars, int).reshape(-1, 2), memory)


def opposite_points(names: Sequence[str]) -> Integers:
    """For each point, the one whose place it takes in a mirror: its namesake on the other side, or itself."""
    plain = [plain_name(name) for name in names]
    other = {"left": "right", "right": "left"}
    swapped = [re.sub("(?<![a-z])(left|right)(?![a-z])", lambda side: other[side[0]], name) for name in plain]
    return np.array([plain.index(name) if name in plain else point for point, name in enumerate(swapped)])


def opposite_triples(pose: NormalPose, names: tuple[str, ...]) -> Integers | None:
    """The same for the triples that `pose` gives, if it is a body whose two sides are alike."""
    points, bones = opposite_points(names), pose.bones.tolist()
    mirrored = points[pose.bones].tolist()
    if layout_of(names).kind != "body" or sorted(mirrored) != sorted(bones):
        return None
    return np.array([*map(bones.index, mirrored), *(len(bones) + points), len(bones) + len(points)])


def _stiffest_tree(frames: Floats) -> Integers:
    """Points that stay close, and at the same distance, are taken to be joined by a bone."""
    frames = frames[:: 1 + frames.size * frames.shape[1] // 20_000_000]
    distances = length(frames[:, :, None] - frames[:, None])
    mean = _mean(distances)
    slack = mean + 3 * np.sqrt(_mean((distances - mean) ** 2))
    # The solver reads tiny weights as no arc at all, so they must not depend on the unit.
    return np.stack(minimum_spanning_tree(slack / (slack.max() or 1)).nonzero(), axis=1).astype(int)


def _mean(values: Floats) -> Floats:
    """Along the first axis, of what was seen; zero where nothing was."""
    mean: Floats = np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
    return mean
