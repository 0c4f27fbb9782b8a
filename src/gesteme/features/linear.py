"""Fitted linear maps of each frame."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gesteme.arrays import Floats
from gesteme.features.step import Step


@dataclass(frozen=True, eq=False)
class Standardize(Step):
    """`(frame - mean) / spread`, flattened to a vector. Missing values stay missing."""

    mean: Floats
    spread: Floats

    @classmethod
    def fit(cls, frames: Floats) -> Self:
        """Z-scores of these frames. A column that never varies, or was never seen, is ignored from then on."""
        flat = frames.reshape(len(frames), -1)
        seen = np.maximum((~np.isnan(flat)).sum(axis=0), 1)
        mean = np.nansum(flat, axis=0) / seen
        spread = np.sqrt(np.nansum((flat - mean) ** 2, axis=0) / seen)
        return cls(mean, np.where(spread > 1e-9 * np.abs(mean), spread, np.inf))

    def __call__(self, frames: Floats) -> Floats:
        return (frames.reshape(len(frames), -1) - self.mean) / self.spread


@dataclass(frozen=True, eq=False)
class Affine(Step):
    """`frame @ matrix + offset`, in the matrix's precision."""

    matrix: Floats
    offset: Floats

    def __call__(self, frames: Floats) -> Floats:
        return frames.reshape(len(frames), -1).astype(self.matrix.dtype, copy=False) @ self.matrix + self.offset
