"""Steps that look at neighbouring frames. Beyond either end of a clip, its end frame is taken to go on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gesteme.arrays import Floats
from gesteme.features.geometry import ratio
from gesteme.features.linear import Standardize
from gesteme.features.step import Step
from gesteme.hmm.compiled import kernel


def derivative(frames: Floats, rate: float) -> Floats:
    """Change per second by central differences, which reach one frame each way."""
    padded = np.concatenate([frames[:1], frames, frames[-1:]])
    return (padded[2:] - padded[:-2]) * (rate / 2)


@dataclass(frozen=True, eq=False)
class GaussianSmooth(Step):
    """A Gaussian mean over time, with a deviation of `sigma` frames. Gaps neither spread nor close."""

    sigma: float

    @property
    def reach(self) -> tuple[int, int]:
        return (round(3 * self.sigma),) * 2

    @cached_property
    def _weights(self) -> Floats:
        radius = self.reach[0]
        weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / (self.sigma or 1)) ** 2)
        return np.asarray(weights / weights.sum())

    def __call__(self, frames: Floats) -> Floats:
        flat = np.require(frames.reshape(len(frames), -1), np.float64, "CW")
        missing = np.isnan(flat)
        if not missing.any():
            return _correlate(flat, self._weights).reshape(frames.shape)
        mean = ratio(_correlate(np.where(missing, 0, flat), self._weights), _correlate(1.0 - missing, self._weights))
        return np.where(missing, np.nan, mean).reshape(frames.shape)


@dataclass(frozen=True, eq=False)
class StackPoses(Step):
    """The `count` frames around each frame, end to end and earliest first."""

    count: int

    @property
    def reach(self) -> tuple[int, int]:
        return self.count // 2, (self.count - 1) // 2

    def __call__(self, frames: Floats) -> Floats:
        behind, ahead = self.reach
        rows = np.arange(len(frames))[:, None] + np.arange(-behind, ahead + 1)
        return frames.take(rows, axis=0, mode="clip").reshape(len(frames), -1)


@dataclass(frozen=True, eq=False)
class WithVelocity(Step):
    """Each frame, followed by its change per second."""

    rate: float

    @property
    def reach(self) -> tuple[int, int]:
        return 1, 1

    def __call__(self, frames: Floats) -> Floats:
        flat = frames.reshape(len(frames), -1)
        return np.concatenate([flat, derivative(flat, self.rate)], axis=1)


@dataclass(frozen=True, eq=False)
class ClipZScores(Step):
    """Z-scores against the clip's own mean and deviation."""

    @property
    def needs_whole_clip(self) -> str:
        return "zscores=clip"

    def __call__(self, frames: Floats) -> Floats:
        return z_scores(frames)(frames)


def z_scores(frames: Floats) -> Standardize:
    """Z-scores of features that have no unit, ignoring those that vary only by rounding."""
    fitted = Standardize.fit(frames)
    return Standardize(fitted.mean, np.where(fitted.spread > 1e-7, fitted.spread, np.inf))


@kernel
def _correlate(frames: Floats, weights: Floats) -> Floats:
    result = np.zeros_like(frames)
    for frame in range(len(frames)):
        for tap in range(len(weights)):
            source = min(max(frame + tap - len(weights) // 2, 0), len(frames) - 1)
            for column in range(frames.shape[1]):
                result[frame, column] += weights[tap] * frames[source, column]
    return result
