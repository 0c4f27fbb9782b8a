"""The ten joint angles and twelve distances of Hachaj and Ogiela's gym paper."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.errors import GestemeError
from gesteme.features.geometry import angle_between, body_height, check_joints, length, ratio
from gesteme.features.step import Step
from gesteme.motion.roles import BODY_ROLES


class Angle(NamedTuple):
    """The angle between two lines, each given as the joints that it runs from and to."""

    name: str
    first: tuple[str, str]
    second: tuple[str, str]

    @property
    def joints(self) -> tuple[str, ...]:
        return self.first + self.second


def _both_sides(name: str, first: str, second: str) -> list[Angle]:
    def line(ends: str, side: str) -> tuple[str, str]:
        start, end = (joint if joint.endswith("center") else f"{side}_{joint}" for joint in ends.split())
        return start, end

    return [Angle(f"{side}_{name}", line(first, side), line(second, side)) for side in ("right", "left")]


ANGLES = dict(
    enumerate(
        [
            *_both_sides("elbow", "elbow shoulder", "elbow wrist"),
            *_both_sides("shoulder", "shoulder shoulder_center", "shoulder elbow"),
            Angle("between_forearms", ("right_elbow", "right_wrist"), ("left_elbow", "left_wrist")),
            *_both_sides("knee", "knee hip", "knee ankle"),
            *_both_sides("hip", "hip_center shoulder_center", "hip knee"),
            Angle("between_thighs", ("right_hip", "right_knee"), ("left_hip", "left_knee")),
        ],
        start=1,
    )
)
"""The angles, by the paper's numbers."""


@dataclass(frozen=True, eq=False)
class JointAngles(Step):
    """From the positions of `joints` to the angles with these `numbers`, in radians."""

    numbers: tuple[int, ...] = tuple(ANGLES)

    def __post_init__(self) -> None:
        if not self.numbers or not set(self.numbers) <= set(ANGLES) or len(set(self.numbers)) < len(self.numbers):
            raise GestemeError(f"angles are numbered 1 to 10, and each is used once; {self.numbers} cannot be used")

    @cached_property
    def joints(self) -> tuple[str, ...]:
        """Only those that these angles need."""
        return tuple(role for role in BODY_ROLES if any(role in ANGLES[number].joints for number in self.numbers))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(ANGLES[number].name for number in self.numbers)

    @cached_property
    def _ends(self) -> Integers:
        return np.array([[self.joints.index(joint) for joint in ANGLES[number].joints] for number in self.numbers]).T

    def __call__(self, frames: Floats) -> Floats:
        check_joints(frames, self.joints)
        lines = frames[:, self._ends[1::2]] - frames[:, self._ends[::2]]
        return angle_between(lines[:, 0], lines[:, 1])


_MEASURED = tuple(
    f"{side}_{joint}" for joint in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle") for side in ("right", "left")
)


@dataclass(frozen=True, eq=False)
class SpineDistances(Step):
    """From `joints` to the distance of each from the spine: in body heights if `relative`, else in their unit."""

    relative: bool = True

    joints = ("spine", *_MEASURED)
    names = tuple(f"spine_to_{joint}" for joint in _MEASURED)

    def __call__(self, frames: Floats) -> Floats:
        check_joints(frames, self.joints)
        distances = length(frames[:, 1:] - frames[:, :1])
        return ratio(distances, body_height(frames, self.joints)[:, None]) if self.relative else distances
