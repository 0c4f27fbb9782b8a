"""Lengths, directions and angles of `(..., 3)` vectors. What cannot be measured is NaN."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.errors import GestemeError
from gesteme.hmm.compiled import kernel

# Typical lengths as shares of a person's height.
_SIDED_BONES = {("shoulder", "elbow"): 0.17, ("elbow", "wrist"): 0.15, ("hip", "knee"): 0.25, ("knee", "ankle"): 0.23}
_BONES = {
    ("hip_center", "shoulder_center"): 0.28,
    ("left_shoulder", "right_shoulder"): 0.2,
    **{(f"{side}_{a}", f"{side}_{b}"): share for (a, b), share in _SIDED_BONES.items() for side in ("left", "right")},
}


def dot(first: Floats, second: Floats) -> Floats:
    product: Floats = np.einsum("...i,...i->...", first, second)
    return product


def length(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))


def ratio(above: Floats, below: Floats) -> Floats:
    """`above / below`, which is missing where `below` is not positive."""
    return above / np.where(below > 0, below, np.nan)


def unit(vectors: Floats) -> Floats:
    return ratio(vectors, length(vectors)[..., None])


def angle_between(first: Floats, second: Floats) -> Floats:
    """In radians, from 0 to pi. Unlike an arc cosine, this form stays exact for a straight limb."""
    first, second = unit(first), unit(second)
    angles: Floats = 2 * np.arctan2(length(first - second), length(first + second))
    return angles


def body_height(frames: Floats, joints: tuple[str, ...]) -> Floats:
    """Each frame's estimate of the person's standing height, from the bones among `joints` that it shows."""
    return _heights(for_kernel(frames), *_bones_among(joints))


def for_kernel(frames: Floats) -> Floats:
    """One memory layout, so that a loop is compiled only once."""
    return np.require(frames, np.float64, ["C", "W"])


@kernel(inline="always")
def distance(points: Floats, first: int, second: int) -> float:
    """Between two rows of `(points, 3)` coordinates, for compiled loops."""
    total = 0.0
    for axis in range(3):
        total += (points[first, axis] - points[second, axis]) ** 2
    return math.sqrt(total)


def check_joints(frames: Floats, joints: Sequence[str]) -> None:
    """Refuse frames that cannot be the positions of these joints."""
    if frames.shape[1:] != (len(joints), 3):
        raise GestemeError(f"frames must be (frames, {len(joints)}, 3), not {frames.shape}: give {', '.join(joints)}")


@lru_cache(maxsize=64)
def _bones_among(joints: tuple[str, ...]) -> tuple[Integers, Floats]:
    bones = [bone for bone in _BONES if set(bone) <= set(joints)]
    ends = np.array([[joints.index(end) for end in bone] for bone in bones], dtype=np.int64).reshape(-1, 2)
    return ends, np.array([_BONES[bone] for bone in bones])


@kernel
def _heights(frames: Floats, ends: Integers, shares: Floats) -> Floats:
    heights = np.empty(len(frames))
    for frame in range(len(frames)):
        points, total, seen = frames[frame], 0.0, 0.0
        for bone in range(len(ends)):
            size = distance(points, ends[bone, 0], ends[bone, 1])
            if size > 0:
                total, seen = total + size, seen + shares[bone]
        heights[frame] = total / seen
    return heights
