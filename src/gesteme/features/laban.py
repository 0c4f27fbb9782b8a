"""The seventeen Laban features of Truong and Zaharia (EURASIP Journal on Image and Video Processing 2017:52)."""

import math
from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.features.batches import HoldsEnds
from gesteme.features.context import derivatives
from gesteme.features.geometry import body_height, check_joints, distance, for_kernel, length
from gesteme.hmm.compiled import kernel
from gesteme.motion.roles import BODY_ROLES

LABAN_QUALITIES = {
    "Space": ("head_forward", "tilt"),
    "Effort: Flow": ("left_hand_jerk", "right_hand_jerk"),
    "Effort: Weight": tuple(
        f"{joint}_vertical_{change}"
        for change in ("velocity", "acceleration")
        for joint in ("hip", "left_hand", "right_hand")
    ),
    "Shape: Shape flow": ("contraction",),
    "Shape: Shaping": ("depth", "height", "width"),
    "Body": ("dissymmetry", "left_reach", "right_reach"),
}
"""The features' names, in order, by the quality that each describes."""

LABAN_NEEDS = ("hip_center", "shoulder_center", "head", "left_shoulder", "right_shoulder", "left_hand", "right_hand")
"""The joints that the features cannot do without. The rest of the body adds only to the amplitudes."""

_HIP, _NECK, _HEAD, _LEFT_SHOULDER, _RIGHT_SHOULDER, _LEFT_HAND, _RIGHT_HAND = map(BODY_ROLES.index, LABAN_NEEDS)
_X, _Y, _Z = range(3)


def align_to_body(frames: Floats) -> Floats:
    """Turn each `(20, 3)` body about its hip centre, so that x is its forward, y its up and z its right."""
    check_joints(frames, BODY_ROLES)
    return _aligned(for_kernel(frames))


@dataclass(frozen=True, eq=False)
class LabanFeatures(HoldsEnds):
    """From the twenty joints of `BODY_ROLES` at `rate` to the features in `names`.

    Lengths are in body heights if `relative`, else in the input's unit. The amplitudes span the joints in `outline`,
    and are missing where one of those is. Tilt and derivatives come from the joints as recorded, unless `literal`
    takes them from the aligned body too.
    """

    rate: float
    relative: bool = True
    outline: tuple[str, ...] = BODY_ROLES
    literal: bool = False

    joints = BODY_ROLES
    names = tuple(name for names in LABAN_QUALITIES.values() for name in names)

    @property
    def reach(self) -> tuple[int, int]:
        return 3, 3

    def __call__(self, frames: Floats) -> Floats:
        frames, aligned = for_kernel(frames), align_to_body(frames)
        moving = aligned if self.literal else frames
        velocity, acceleration, jerk = derivatives(moving.take([_HIP, _LEFT_HAND, _RIGHT_HAND], axis=1), self.rate, 3)
        features = np.empty((len(frames), len(self.names)))
        features[:, 2:4] = length(jerk[:, 1:])
        features[:, 4:7] = velocity[..., _Y]
        features[:, 7:10] = acceleration[..., _Y]
        _postures(frames, aligned, moving, np.array([self.joints.index(joint) for joint in self.outline]), features)
        if self.relative:
            heights = body_height(frames, self.joints)[:, None]
            features /= np.where(_UNITLESS, heights / heights, heights)  # A body of no size has no features at all.
        return features


_UNITLESS = np.isin(LabanFeatures.names, ("tilt", "dissymmetry"))


@kernel
def _aligned(frames: Floats) -> Floats:
    """The paper's five steps. The two translations are folded into each rotation, which is about the hip centre."""
    aligned = frames.copy()
    for body in aligned:
        _turn(body, _LEFT_SHOULDER, _RIGHT_SHOULDER, _X, _Z)
        _turn(body, _HIP, _NECK, _X, _Y)
        _turn(body, _LEFT_SHOULDER, _RIGHT_SHOULDER, _Y, _Z)
    return aligned


@kernel(inline="always")
def _turn(body: Floats, start: int, end: int, off: int, onto: int) -> None:
    """Rotate in the plane of the axes `off` and `onto`, until the line between two joints has nothing of `off`."""
    sine, cosine = body[end, off] - body[start, off], body[end, onto] - body[start, onto]
    size = math.sqrt(sine**2 + cosine**2)
    if size != 0:
        sine, cosine, hip_off, hip_onto = sine / size, cosine / size, body[_HIP, off], body[_HIP, onto]
        for joint in range(len(body)):
            across, along = body[joint, off] - hip_off, body[joint, onto] - hip_onto
            body[joint, off] = hip_off + cosine * across - sine * along
            body[joint, onto] = hip_onto + sine * across + cosine * along


@kernel
def _postures(frames: Floats, aligned: Floats, leaning: Floats, outline: Integers, features: Floats) -> None:
    """Fill in the features of single frames. Distances come from `frames`, and so survive a failed alignment."""
    for frame in range(len(aligned)):
        body, turned, row = frames[frame], aligned[frame], features[frame]
        row[0] = turned[_HEAD, _X] - turned[_HIP, _X]
        head, hip = leaning[frame, _HEAD], leaning[frame, _HIP]
        row[1] = math.atan2(math.sqrt((head[_X] - hip[_X]) ** 2 + (head[_Z] - hip[_Z]) ** 2), head[_Y] - hip[_Y])
        row[10] = (distance(body, _HIP, _LEFT_HAND) + distance(body, _HIP, _RIGHT_HAND)) / 2
        for axis in range(3):
            low, high, total = np.inf, -np.inf, 0.0
            for joint in outline:
                value = turned[joint, axis]
                low, high, total = min(low, value), max(high, value), total + value
            row[11 + axis] = np.nan if math.isnan(total) else high - low
        left, right = _off_trunk(body, _LEFT_HAND), _off_trunk(body, _RIGHT_HAND)
        row[14] = left / (left + right)
        row[15], row[16] = distance(body, _LEFT_SHOULDER, _LEFT_HAND), distance(body, _RIGHT_SHOULDER, _RIGHT_HAND)


@kernel(inline="always")
def _off_trunk(body: Floats, joint: int) -> float:
    """The distance from the line through the hip centre and the shoulder centre."""
    along = 0.0
    for axis in range(3):
        along += (body[joint, axis] - body[_HIP, axis]) * (body[_NECK, axis] - body[_HIP, axis])
    return math.sqrt(abs(distance(body, _HIP, joint) ** 2 - (along / distance(body, _HIP, _NECK)) ** 2))
