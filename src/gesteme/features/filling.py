"""Best guesses for the features of joints that were not seen."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gesteme.arrays import Floats
from gesteme.features.step import Step

_RIDGE = 0.05


@dataclass(frozen=True, eq=False)
class FillFromOthers(Step):
    """Gives missing values their linear regression on the rest of their frame. An empty frame stays empty."""

    mean: Floats
    covariance: Floats

    @classmethod
    def fit(cls, frames: Floats) -> Self:
        missing = np.isnan(frames)
        mean = frames.sum(axis=0, where=~missing) / np.maximum(len(frames) - missing.sum(axis=0), 1)
        centred = frames - mean
        centred[missing] = 0
        covariance = centred.T @ centred / len(frames)
        return cls(mean, covariance + _RIDGE * (covariance.diagonal().mean() or 1) * np.eye(len(mean)))

    def __call__(self, frames: Floats) -> Floats:
        missing = np.isnan(frames)
        if not missing.any():
            return frames
        filled = frames.copy()
        rows = np.flatnonzero(missing.any(axis=1) & ~missing.all(axis=1))
        patterns, pattern_of = np.unique(missing[rows], axis=0, return_inverse=True)
        for number, lost in enumerate(patterns):
            alike, seen = rows[pattern_of.ravel() == number], ~lost
            slopes = np.linalg.solve(self.covariance[np.ix_(seen, seen)], self.covariance[np.ix_(seen, lost)])
            filled[np.ix_(alike, lost)] = self.mean[lost] + (frames[np.ix_(alike, seen)] - self.mean[seen]) @ slopes
        return filled
