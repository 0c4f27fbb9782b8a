"""Steps that look at neighbouring frames. Beyond either end of a clip, its end frame is taken to go on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gesteme.arrays import Floats
from gesteme.features.batches import HoldsEnds
from gesteme.features.geometry import for_kernel, ratio
from gesteme.features.linear import Standardize
from gesteme.features.step import Step
from gesteme.hmm.compiled import kernel


def derivatives(frames: Floats, rate: float, orders: int) -> list[Floats]:
    """The first `orders` rates of change, by repeated central differences. Each reaches one frame further."""
    change = frames.take(np.arange(-orders, len(frames) + orders), axis=0, mode="clip")
    found: list[Floats] = []
    for spare in reversed(range(orders)):
        change = (change[2:] - change[:-2]) * (rate / 2)
        found.append(change[spare : spare + len(frames)])
    return found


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
        flat = for_kernel(frames.reshape(len(frames), -1))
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
class WithVelocity(HoldsEnds):
    """Each frame, followed by its change per second."""

    rate: float

    @property
    def reach(self) -> tuple[int, int]:
        return 1, 1

    def __call__(self, frames: Floats) -> Floats:
        flat = frames.reshape(len(frames), -1)
        return np.concatenate([flat, *derivatives(flat, self.rate, 1)], axis=1)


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
    result = np.zeros(frames.shape)
    for frame in range(len(frames)):
        total = result[frame]
        for tap in range(len(weights)):
            weight, source = weights[tap], frames[min(max(frame + tap - len(weights) // 2, 0), len(frames) - 1)]
            for column in range(len(total)):
                total[column] += weight * source[column]
    return result
