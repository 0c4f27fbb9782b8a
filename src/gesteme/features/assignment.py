"""A frame described by where it lies among key poses."""

from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats
from gesteme.features.geometry import dot
from gesteme.features.step import Step


def squared_distances(frames: Floats, centres: Floats) -> Floats:
    """`(frames, centres)` squared Euclidean distances."""
    squares = frames @ (-2 * centres.T)
    squares += dot(frames, frames)[:, None]
    squares += dot(centres, centres)
    return np.maximum(squares, 0, out=squares)


@dataclass(frozen=True, eq=False)
class Assignment(Step):
    """A frame's distances to the `(poses, d)` centres, divided by their sum; or if `hard`, 1 for the nearest."""

    centres: Floats
    hard: bool = False

    def __call__(self, frames: Floats) -> Floats:
        squares = squared_distances(frames, self.centres)
        if self.hard:
            return np.where(np.isnan(squares), np.nan, np.eye(len(self.centres))[squares.argmin(axis=1)])
        # Keeps the sum positive, and the root from magnifying rounding, for a frame that is itself a key pose.
        squares += 1e-12
        distances = np.sqrt(squares, out=squares)
        distances /= np.einsum("ij->i", distances)[:, None]
        return distances
