"""The seventeen Laban features of Truong and Zaharia (EURASIP Journal on Image and Video Processing 2017:52)."""

from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats
from gesteme.features.context import derivative
from gesteme.features.geometry import angle_between, body_height, check_joints, dot, length, ratio, unit
from gesteme.features.step import Step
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
_HANDS, _SHOULDERS = [_LEFT_HAND, _RIGHT_HAND], [_LEFT_SHOULDER, _RIGHT_SHOULDER]
_X, _Y, _Z = range(3)


def align_to_body(frames: Floats) -> Floats:
    """Turn each `(20, 3)` body about its hip centre, so that x is its forward, y its up and z its right."""
    check_joints(frames, BODY_ROLES)
    hips = frames[:, [_HIP]]
    return (_body_axes(frames - hips) + hips.T).T


def _body_axes(centred: Floats) -> Floats:
    """The paper's three rotations, as `(3, joints, frames)`."""
    body = centred.T.copy()

    def turn(start: int, end: int, *, off: int, onto: int) -> None:
        """Rotate in the plane of two axes until the line between two joints has nothing of the first."""
        line = body[:, end] - body[:, start]
        angle = np.arctan2(line[off], line[onto])
        sine, cosine = np.sin(angle), np.cos(angle)
        body[off], body[onto] = cosine * body[off] - sine * body[onto], sine * body[off] + cosine * body[onto]

    turn(_LEFT_SHOULDER, _RIGHT_SHOULDER, off=_X, onto=_Z)
    turn(_HIP, _NECK, off=_X, onto=_Y)
    turn(_LEFT_SHOULDER, _RIGHT_SHOULDER, off=_Y, onto=_Z)
    return body


@dataclass(frozen=True, eq=False)
class LabanFeatures(Step):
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
        check_joints(frames, self.joints)
        centred = frames - frames[:, [_HIP]]
        body = _body_axes(centred)
        moving = body.T + frames[:, [_HIP]] if self.literal else frames
        velocity = derivative(moving[:, [_HIP, *_HANDS]], self.rate)
        acceleration = derivative(velocity, self.rate)
        outline = body[:, [self.joints.index(joint) for joint in self.outline]]
        hands, trunk = centred[:, _HANDS], unit(centred[:, [_NECK]])
        off_trunk = length(hands - dot(hands, trunk)[..., None] * trunk)

        features = np.zeros((len(frames), len(self.names)))
        features[:, 0] = body[_X, _HEAD]
        features[:, 2:4] = length(derivative(acceleration[:, 1:], self.rate))
        features[:, 4:7] = velocity[..., _Y]
        features[:, 7:10] = acceleration[..., _Y]
        features[:, 10] = length(hands).mean(axis=1)
        features[:, 11:14] = np.ptp(outline, axis=1).T
        features[:, 15:17] = length(hands - centred[:, _SHOULDERS])
        if self.relative:
            features = ratio(features, body_height(frames, self.joints)[:, None])
        features[:, 1] = angle_between(moving[:, _HEAD] - moving[:, _HIP], np.array([0.0, 1.0, 0.0]))
        features[:, 14] = ratio(off_trunk[:, 0], off_trunk.sum(axis=1))
        return features
