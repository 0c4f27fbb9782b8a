"""A skeleton without its place, size and heading."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.errors import GestemeError
from gesteme.features.step import Step
from gesteme.hmm import kernel


@dataclass(frozen=True, eq=False)
class NormalPose(Step):
    """From `(frames, points, 3)`: each bone's direction, each point about the root, and the root's last move.

    Lengths are in mean bones, and x runs from the body's left to its right. Size and heading are means over the last
    `memory` frames, so that the tracker's jitter in them does not shake the whole pose.
    """

    bones: Integers
    """`(bones, 2)` points, parent first."""
    shares: Floats
    """Each bone's usual length over the mean bone's, which keeps the size steady when some are not seen."""
    roots: Integers
    """The root, then the points that stand in for it while it is not seen."""
    heights: Floats
    """How far each of `roots` usually is above the first."""
    crossbars: Integers
    """`(pairs, 2)` left and right points that give the heading. With none, the camera's axes are kept."""
    memory: int

    def __post_init__(self) -> None:
        indices = (self.bones, self.roots, self.crossbars)
        shapes = self.bones.shape, self.roots.shape, self.crossbars.shape[1:]
        if shapes != ((len(self.shares), 2), (len(self.heights),), (2,)) or not len(self.roots) or self.memory < 1:
            raise GestemeError("the parts of a pose do not fit together")
        if any(points.dtype.kind != "i" or (points < 0).any() for points in indices):
            raise GestemeError("the points of a pose must be indices")

    @cached_property
    def _highest(self) -> int:
        return max(int(points.max(initial=0)) for points in (self.bones, self.roots, self.crossbars))

    @property
    def reach(self) -> tuple[int, int]:
        return self.memory, 0

    def __call__(self, frames: Floats) -> Floats:
        if frames.ndim != 3 or frames.shape[2] != 3 or frames.shape[1] <= self._highest:
            raise GestemeError(f"this pose cannot be taken from frames of shape {frames.shape}")
        poses = np.empty((len(frames), len(self.bones) + frames.shape[1] + 1, 3))
        parts = self.bones, self.shares, self.roots, self.heights, self.crossbars, self.memory
        _normalise(np.require(frames, np.float64, ("C", "W")), *parts, np.zeros((len(frames) + 1, 4)), poses)
        return poses.reshape(len(frames), -1)


@kernel
def _normalise(
    frames: Floats,
    bones: Integers,
    shares: Floats,
    roots: Integers,
    heights: Floats,
    crossbars: Integers,
    memory: int,
    sums: Floats,
    poses: Floats,
) -> None:
    """`sums` takes running sums of bone lengths, of their shares, and of the x and z of the crossbars."""
    for t in range(len(frames)):
        points, pose = frames[t], poses[t]
        for column in range(4):
            sums[t + 1, column] = sums[t, column]
        for bone in range(len(bones)):
            for axis in range(3):
                pose[bone, axis] = points[bones[bone, 1], axis] - points[bones[bone, 0], axis]
            length = np.sqrt(pose[bone, 0] ** 2 + pose[bone, 1] ** 2 + pose[bone, 2] ** 2)
            if length > 0:
                sums[t + 1, 0] += length
                sums[t + 1, 1] += shares[bone]
            for axis in range(3):
                pose[bone, axis] /= length
        for bar in range(len(crossbars)):
            x = points[crossbars[bar, 1], 0] - points[crossbars[bar, 0], 0]
            z = points[crossbars[bar, 1], 2] - points[crossbars[bar, 0], 2]
            if not np.isnan(x + z):
                sums[t + 1, 2] += x
                sums[t + 1, 3] += z

        since = max(0, t + 1 - memory)
        size = (sums[t + 1, 0] - sums[since, 0]) / (sums[t + 1, 1] - sums[since, 1]) if len(bones) else 1.0
        cosine, sine = sums[t + 1, 2] - sums[since, 2], sums[t + 1, 3] - sums[since, 3]
        width = np.sqrt(cosine**2 + sine**2)
        cosine, sine = (cosine / width, sine / width) if width > 0 else (1.0, 0.0)

        choice = 0
        while choice + 1 < len(roots) and np.isnan(points[roots[choice], 0]):
            choice += 1
        root = roots[choice]
        for axis in range(3):
            lift = heights[choice] if axis == 1 else 0.0
            for point in range(len(points)):
                pose[len(bones) + point, axis] = (points[point, axis] - points[root, axis]) / size + lift
            pose[len(pose) - 1, axis] = (points[root, axis] - frames[max(t - 1, 0), root, axis]) / size
        for row in range(len(pose)):
            x, z = pose[row, 0], pose[row, 2]
            pose[row, 0], pose[row, 2] = cosine * x + sine * z, cosine * z - sine * x
