"""The paper's features: a window scans a picture, and the lowest DCT coefficients describe each block."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gesteme.arrays import Floats
from gesteme.features.step import Step

HIGHEST_ORDER = 4
"""Coefficients with u + v up to this are kept: a triangle of 15."""
_U, _V = np.nonzero(np.add.outer(*[np.arange(HIGHEST_ORDER + 1)] * 2) <= HIGHEST_ORDER)


@dataclass(frozen=True, eq=False)
class BlockDCT(Step):
    """From pairs of crops, `(frames, columns, blocks down a column, streams * 15)`.

    The first stream is the picture and the second, with `differences`, its change since the frame before.
    """

    window: int = 8
    step: int = 2
    differences: bool = True

    def __call__(self, frames: Floats) -> Floats:
        pictures = np.stack([frames[:, 0], frames[:, 0] - frames[:, 1]], axis=1) if self.differences else frames[:, :1]
        down, across = (_scan(size, self.window, self.step) for size in pictures.shape[2:])
        # The transform is separable, so two matrix products do all the blocks at once.
        every = down @ pictures @ across.T
        every = every.reshape(*pictures.shape[:2], HIGHEST_ORDER + 1, len(down) // (HIGHEST_ORDER + 1), -1)
        every = every.reshape(*every.shape[:4], HIGHEST_ORDER + 1, -1)
        kept = every[:, :, _U, :, _V].transpose(1, 4, 3, 2, 0)
        return np.asarray(kept.reshape(*kept.shape[:3], -1))

    def grid(self, height: int, width: int) -> tuple[int, int]:
        """How many columns of blocks a picture has, and how many blocks down each."""
        return (width - self.window) // self.step + 1, (height - self.window) // self.step + 1


@lru_cache(maxsize=16)
def _scan(size: int, window: int, step: int) -> Floats:
    """`(orders * positions, size)`: each orthonormal cosine, at each position of the window along a line."""
    orders, starts = np.arange(HIGHEST_ORDER + 1)[:, None], range(0, size - window + 1, step)
    cosines = np.cos(np.pi * orders * (np.arange(window) + 0.5) / window) * np.sqrt(np.where(orders, 2, 1) / window)
    placed = np.zeros((len(orders), len(starts), size), np.float32)
    for position, start in enumerate(starts):
        placed[:, position, start : start + window] = cosines
    return placed.reshape(-1, size)
