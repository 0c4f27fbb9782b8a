"""A whole clip as a fixed number of frames, whatever its speed and whatever stillness surrounds it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats
from gesteme.features.geometry import length
from gesteme.features.history import trailing_mean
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
        return np.stack([self._retimed(*self._prepared(_seen(clip))) for clip in clips])

    @abstractmethod
    def _prepared(self, vectors: Floats) -> tuple[Floats, Floats]:
        """The values to retime, and those whose movement sets the pace."""

    @abstractmethod
    def _blocks(self, retimed: Floats) -> list[Floats]: ...

    def _retimed(self, values: Floats, watched: Floats) -> Floats:
        window = max(1, round(_SMOOTHING_SECONDS * self.rate))
        padded = np.concatenate([watched[[0] * (window // 2)], watched, watched[[-1] * ((window - 1) // 2)]])
        smooth = trailing_mean(padded, window)[window - 1 :]
        margin = round(_MARGIN_SECONDS * self.rate)
        first, stop = max(0, _departure(smooth) - margin), len(smooth) - max(0, _departure(smooth[::-1]) - margin)
        if stop - first > 3:
            values, smooth = values[first:stop], smooth[first:stop]
        if len(values) == 1:
            return values.repeat(FRAMES, axis=0)
        steps = length(smooth[1:] - smooth[:-1])
        pace = np.concatenate([[0], np.cumsum(_BY_PATH * steps / (steps.mean() or 1) + 1 - _BY_PATH)])
        return resample(values, pace / pace[-1], FRAMES)[:FRAMES]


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
        values = np.concatenate([vectors[:, :-3], np.cumsum(vectors[:, -3:], axis=0)], axis=1)
        return values, values[:, 3 * self.bones :]

    def _blocks(self, retimed: Floats) -> list[Floats]:
        velocities = _slope(retimed[..., 3 * self.bones :]).reshape(len(retimed), FRAMES, -1, 3) / self.speed
        # Slow joints say as much as fast ones about which gesture it is.
        eased = velocities / np.sqrt(length(velocities)[..., None] + 0.3)
        return [retimed[..., : 3 * self.bones], eased.reshape(len(retimed), FRAMES, -1), _centred(retimed[..., -3:])]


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


def _departure(path: Floats) -> int:
    distances = length(path - path[0])
    return int(np.argmax(distances >= _STILL * distances.max()))


def _slope(values: Floats) -> Floats:
    return np.gradient(values, axis=-2) if values.shape[-2] > 1 else np.zeros_like(values)


def _centred(values: Floats) -> Floats:
    centred: Floats = values - values.mean(axis=1, keepdims=True)
    return centred
