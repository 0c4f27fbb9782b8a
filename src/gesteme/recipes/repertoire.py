"""The examples as the classifier's vectors, and what they show of each class's habits."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.stats import linregress

from gesteme.arrays import Flags, Floats, Integers
from gesteme.features.geometry import length
from gesteme.features.history import trailing_mean

_HELD_POSE, _HELD_CHANNELS = 0.2, 0.1
_ALIKE = 0.35
_SAMPLE = 60
_LEAST_DEVIATION = 0.25
_USUAL_JITTER = 0.03


@dataclass(frozen=True, eq=False)
class Repertoire:
    examples: list[Floats]
    targets: Integers
    groups: Integers
    people: bool
    """Whether the groups are people."""
    rate: float
    bones: int | None
    """If the vectors are those of `NormalPose`, how many bones they start with."""

    @property
    def classes(self) -> int:
        return int(self.targets.max()) + 1

    @property
    def moves(self) -> int:
        """How many of the last columns are steps rather than places."""
        return 0 if self.bones is None else 3

    @cached_property
    def lengths(self) -> list[Integers]:
        """For each class, its examples' numbers of frames."""
        lengths = np.array([len(example) for example in self.examples])
        return [lengths[self.targets == target] for target in range(self.classes)]

    @cached_property
    def durations(self) -> Floats:
        """`(classes, 2)` the mean and deviation of the logarithm of those lengths, wider where examples are few."""
        logs = map(np.log, self.lengths)
        return np.array([[each.mean(), each.std() + _LEAST_DEVIATION + 0.3 / len(each)] for each in logs])

    @cached_property
    def sample(self) -> Floats:
        """The frames of some hundreds of examples."""
        return np.concatenate(self._some)

    @cached_property
    def jitter(self) -> Floats:
        """Each column's noise from frame to frame."""
        wobble = np.concatenate([np.abs(np.diff(clip, 2, axis=0)) for clip in self._some])
        return np.percentile(wobble, 30, axis=0) if len(wobble) else _USUAL_JITTER * self.sample.std(axis=0)

    def with_stills_held(self, rng: np.random.Generator) -> "Repertoire":
        """With each example that is a single frame held for a second or two, as a person would show it."""

        def held(still: Floats) -> Floats:
            frames = still[[0] * max(2, round(rng.uniform(0.6, 2.5) * self.rate))]
            return frames + rng.standard_normal(frames.shape) * self.jitter * rng.uniform(0, 3)

        return replace(self, examples=[held(clip) if len(clip) == 1 else clip for clip in self.examples])

    @cached_property
    def _some(self) -> list[Floats]:
        return [self.examples[row] for row in np.random.default_rng(0).permutation(len(self.examples))[:400]]

    @cached_property
    def held(self) -> Flags:
        """Which classes are poses held still."""
        ranges = [np.median([length(path.std(axis=0)) for path in paths]) for paths in self._paths]
        # Poses are in bones, and so have a scale even when all the examples are of one pose.
        usual = max(float(length(self._path(self.sample, travel=False).std(axis=0))), 1.0 if self.bones else 0.0)
        return np.asarray(np.array(ranges) < (_HELD_POSE if self.bones else _HELD_CHANNELS) * usual)

    @cached_property
    def open_ended(self) -> Flags:
        """Which classes go on for as long as the performer likes: held poses, and movements such as waving.

        A longer example of these holds more movement, where a longer example of any other class is merely slower;
        and since their numbers of cycles differ, they do not line up when brought to one length.
        """
        return np.asarray(self.held | [_grows_with_time(paths) and not _line_up(paths) for paths in self._paths])

    @cached_property
    def _paths(self) -> list[list[Floats]]:
        members = (np.flatnonzero(self.targets == target) for target in range(self.classes))
        return [[self._path(self.examples[row]) for row in rows[:: 1 + len(rows) // _SAMPLE]] for rows in members]

    def _path(self, vectors: Floats, travel: bool = True) -> Floats:
        places, steps = np.split(vectors, [vectors.shape[1] - self.moves], axis=1)
        path = np.concatenate([places, np.cumsum(steps, axis=0) * travel], axis=1)
        return trailing_mean(path, max(1, round(0.15 * self.rate)))


def _grows_with_time(paths: list[Floats]) -> bool:
    durations = np.log([len(path) for path in paths])
    distances = np.array([length(np.diff(path, axis=0)).sum() for path in paths])
    if len(paths) < 6 or durations.std() < 0.2 or not distances.all():
        return False
    line = linregress(durations, np.log(distances))
    return bool(line.slope - line.stderr > 0.7)


def likeness(shapes: Floats) -> float:
    """The mean product of two of these, over the mean square of one: 1 if all are the same, and 0 if unrelated."""
    return float(((shapes.sum(axis=0) ** 2).sum() / ((shapes**2).sum() or 1) - 1) / (len(shapes) - 1))


def _line_up(paths: list[Floats]) -> bool:
    """Whether the paths are alike when brought to one length."""
    shapes = np.array([path[np.linspace(0, len(path) - 1, 16).astype(int)] for path in paths])
    return likeness(shapes - shapes.mean(axis=1, keepdims=True)) >= _ALIKE
