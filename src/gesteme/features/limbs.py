"""A pose as the directions of its limbs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.features.geometry import check_joints, unit
from gesteme.features.step import Step

ARMS = tuple(
    (f"{side}_{inner}", f"{side}_{outer}")
    for side in ("left", "right")
    for inner, outer in (("shoulder", "elbow"), ("elbow", "wrist"))
)
_SHOULDERS = ("left_shoulder", "right_shoulder")


@dataclass(frozen=True, eq=False)
class LimbDirections(Step):
    """From the positions of `joints` to a unit vector along each of `limbs`, which are pairs of joints.

    With `facing`, each frame is first turned about the vertical until the line of its shoulders runs along x.
    """

    limbs: tuple[tuple[str, str], ...] = ARMS
    facing: bool = False

    @cached_property
    def joints(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(joint for ends in (*self.limbs, _SHOULDERS * self.facing) for joint in ends))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{inner}_to_{outer}_{axis}" for inner, outer in self.limbs for axis in "xyz")

    @cached_property
    def _ends(self) -> Integers:
        return np.array([[self.joints.index(joint) for joint in ends] for ends in self.limbs]).T

    def __call__(self, frames: Floats) -> Floats:
        check_joints(frames, self.joints)
        directions = unit(frames[:, self._ends[1]] - frames[:, self._ends[0]])
        if self.facing:
            left, right = (frames[:, self.joints.index(joint)] for joint in _SHOULDERS)
            # Without both shoulders, the person is taken to face along z.
            across = np.nan_to_num(left - right)
            angle = np.arctan2(across[:, 2:], across[:, :1])
            x, z, sine, cosine = directions[..., 0], directions[..., 2], np.sin(angle), np.cos(angle)
            directions[..., 0], directions[..., 2] = cosine * x + sine * z, cosine * z - sine * x
        return directions.reshape(len(frames), -1)
