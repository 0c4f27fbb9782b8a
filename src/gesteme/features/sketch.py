"""A whole clip as a fixed number of frames, whatever its speed and whatever stillness surrounds it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats
from gesteme.features.geometry import length
from gesteme.hmm import kernel
from gesteme.motion.resampling import resample
from gesteme.storage import Storable

FRAMES = 32
_SMOOTHING_SECONDS = 0.2
_MARGIN_SECONDS = 0.1
# A clip begins once it has left its first pose by this share of its widest excursion, and ends likewise.
_STILL = 0.05
# This share of a sketch's frames is spent by the path travelled, and the rest by the clock.
_BY_PATH = 0.3


@dataclass(frozen=True, eq=False)
class Sketcher(Storable, ABC):
    """Makes blocks of `(clips, FRAMES, columns)`, each of which tells something else about the clips."""

    rate: float

    def __call__(self, clips: Sequence[Floats]) -> list[Floats]:
        return self._blocks(self._stacked(clips))

    def _stacked(self, clips: Sequence[Floats]) -> Floats:
        return np.array([self._retimed(*self._prepared(_seen(clip))) for clip in clips])

    @abstractmethod
    def _prepared(self, vectors: Floats) -> tuple[Floats, Floats]:
        """The values to retime, and those whose movement sets the pace."""

    @abstractmethod
    def _blocks(self, retimed: Floats) -> list[Floats]: ...

    def _retimed(self, values: Floats, watched: Floats) -> Floats:
        window = max(1, round(_SMOOTHING_SECONDS * self.rate))
        smooth, pace = np.zeros(watched.shape), np.zeros(len(watched))
        _smooth(np.array(watched, np.float64, order="C"), window, smooth)
        first, stop = _pace(smooth, round(_MARGIN_SECONDS * self.rate), pace)
        if stop - first == 1:
            return values.repeat(FRAMES, axis=0)
        return resample(values[first:stop], pace[first:stop], FRAMES)[:FRAMES]


@dataclass(frozen=True, eq=False)
class PoseSketcher(Sketcher):
    """For the output of `NormalPose`: the bones' directions, each point's velocity, and the root's path."""

    bones: int
    speed: float
    """A usual move of a point between two frames of a sketch."""

    def velocities(self, clips: Sequence[Floats]) -> Floats:
        """The points' moves between the frames of these clips' sketches."""
        return _slope(self._stacked(clips)[..., 3 * self.bones :])

    def _prepared(self, vectors: Floats) -> tuple[Floats, Floats]:
        values = vectors.copy()
        values[:, -3:] = vectors[:, -3:].cumsum(axis=0)
        return values, values[:, 3 * self.bones :]

    def _blocks(self, retimed: Floats) -> list[Floats]:
        velocities = _slope(retimed[..., 3 * self.bones :]) / self.speed
        _ease(velocities.reshape(-1, 3))
        return [retimed[..., : 3 * self.bones], velocities, _centred(retimed[..., -3:])]


@dataclass(frozen=True, eq=False)
class ChannelSketcher(Sketcher):
    """For any standardised vectors: their values, slopes, shapes, integrals and liveliness."""

    def _prepared(self, vectors: Floats) -> tuple[Floats, Floats]:
        integrals = np.cumsum(vectors - vectors.mean(axis=0), axis=0) / self.rate
        return np.concatenate([vectors, integrals, np.sqrt(np.abs(_slope(vectors)))], axis=1), vectors

    def _blocks(self, retimed: Floats) -> list[Floats]:
        values, integrals, liveliness = np.split(retimed, 3, axis=2)
        slopes = _slope(values)
        eased = slopes / (length(slopes)[..., None] + 0.01) ** 0.35
        shapes = _centred(values) / (values.std(axis=1, keepdims=True) + 0.1)
        return [values, eased, shapes, integrals, liveliness]


@dataclass(frozen=True, eq=False)
class StillSketcher(Sketcher):
    """For a vocabulary of held poses, in which a velocity is only the tracker's jitter: the values, well averaged."""

    bones: int | None
    """As in `PoseSketcher`, or None for any other vectors."""

    def _prepared(self, vectors: Floats) -> tuple[Floats, Floats]:
        values = vectors if self.bones is None else vectors[:, :-3]
        return values, 0 * values[:, :1]

    def _blocks(self, retimed: Floats) -> list[Floats]:
        quarters = retimed.reshape(len(retimed), 4, FRAMES // 4, -1).mean(axis=2)
        return [quarters.repeat(FRAMES // 4, axis=1)]


def _seen(vectors: Floats) -> Floats:
    missing = np.isnan(vectors)
    if not missing.any():
        return vectors
    seen = ~missing.all(axis=1)
    return np.nan_to_num(vectors[seen] if seen.any() else vectors[:1])


@kernel
def _smooth(path: Floats, window: int, smooth: Floats) -> None:
    """`smooth`, given as zeros, takes the centred moving mean of the path with its ends held."""
    last, behind = len(path) - 1, window // 2
    for offset in range(window):
        for column in range(path.shape[1]):
            smooth[0, column] += path[min(max(offset - behind, 0), last), column] / window
    for t in range(1, len(path)):
        coming, going = min(t - behind + window - 1, last), max(t - behind - 1, 0)
        for column in range(path.shape[1]):
            smooth[t, column] = smooth[t - 1, column] + (path[coming, column] - path[going, column]) / window


@kernel
def _distance(path: Floats, one: int, other: int) -> float:
    total = 0.0
    for column in range(path.shape[1]):
        total += (path[one, column] - path[other, column]) ** 2
    return math.sqrt(total)


@kernel
def _still_frames(path: Floats, end: int, direction: int) -> int:
    """How long the path stays near the frame at one of its ends."""
    farthest = 0.0
    for t in range(len(path)):
        farthest = max(farthest, _distance(path, t, end))
    for count in range(len(path)):
        if _distance(path, end + direction * count, end) >= _STILL * farthest:
            return count
    return 0


@kernel
def _pace(path: Floats, margin: int, pace: Floats) -> tuple[int, int]:
    """The first and stop of the frames that move. `pace`, given as zeros, takes how far through them each is."""
    first = max(0, _still_frames(path, 0, 1) - margin)
    stop = len(path) - max(0, _still_frames(path, len(path) - 1, -1) - margin)
    if stop - first <= 3:
        first, stop = 0, len(path)
    for t in range(first + 1, stop):
        pace[t] = pace[t - 1] + _distance(path, t, t - 1)
    travelled = pace[stop - 1]
    for t in range(first + 1, stop):
        by_clock = (t - first) / (stop - 1 - first)
        pace[t] = by_clock + _BY_PATH * (pace[t] / travelled - by_clock) if travelled > 0 else by_clock
    return first, stop


@kernel
def _ease(velocities: Floats) -> None:
    """Slow joints say as much as fast ones about which gesture it is."""
    for row in range(len(velocities)):
        speed = math.sqrt(velocities[row, 0] ** 2 + velocities[row, 1] ** 2 + velocities[row, 2] ** 2)
        for axis in range(3):
            velocities[row, axis] /= math.sqrt(speed + 0.3)


def _slope(values: Floats) -> Floats:
    """As `np.gradient` along the frames, which takes several times as long on one clip."""
    slope = np.zeros(values.shape, values.dtype)
    if values.shape[-2] > 1:
        slope[..., 1:-1, :] = (values[..., 2:, :] - values[..., :-2, :]) / 2
        slope[..., 0, :] = values[..., 1, :] - values[..., 0, :]
        slope[..., -1, :] = values[..., -1, :] - values[..., -2, :]
    return slope


def _centred(values: Floats) -> Floats:
    centred: Floats = values - values.sum(axis=1, keepdims=True) / values.shape[1]
    return centred
