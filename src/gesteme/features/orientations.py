"""Which way edges face and move, in a grid of cells."""

from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats
from gesteme.features.step import Step
from gesteme.hmm.compiled import kernel

DIRECTIONS = 8
# Grey levels at which an edge or a change counts half. Beyond them contrast hardly matters, so neither do clothes.
_CONTRAST = 10.0
_QUIET = 1e-3
_COSINES = np.cos(2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Orientations(Step):
    """From pairs of crops, a flattened `(2, cells down, DIRECTIONS, cells across)`: moving edges, then all edges.

    Directions start at "right" and turn towards "down". The first histogram has the way an edge moves across itself
    (normal flow), whichever of its sides is lighter. The second has the way to its lighter side.
    """

    cells: int
    stillness: float
    """The weight of the second histogram."""

    def __call__(self, frames: Floats) -> Floats:
        count, _, height, width = frames.shape
        rows = _sum_rows(np.require(frames, np.float32, ["C", "W"]), _pooling(self.cells, height))
        pooled = rows.reshape(count, -1, width) @ _pooling(self.cells, width).T
        histograms = np.sqrt(pooled + _QUIET).reshape(count, self.cells, 2, DIRECTIONS, self.cells)
        histograms[:, :, 1] *= self.stillness
        return np.asarray(histograms.swapaxes(1, 2).reshape(count, -1))


def _pooling(cells: int, size: int) -> Floats:
    """`(cells, size)` overlapping tents, so that an edge passes gradually from one cell to the next."""
    weights = (1 - np.abs((np.arange(size) + 0.5) * cells / size - (np.arange(cells)[:, None] + 0.5))).clip(0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@kernel(fastmath=True)
def _sum_rows(crops: Floats, pooling: Floats) -> Floats:
    count, _, height, width = crops.shape
    sums = np.zeros((count, len(pooling), 2 * DIRECTIONS * width), np.float32)
    votes = np.zeros(2 * DIRECTIONS * width, np.float32)
    # For the moving edges and for all: a vector's two parts, and what its fourth power is to be multiplied by.
    right, down, gain = np.zeros((3, 2, height * width), np.float32)
    half, knee, tiny = np.float32(0.5), np.float32(_CONTRAST**2), np.float32(1e-6)
    for frame in range(count):
        now, before = crops[frame, 0].ravel(), crops[frame, 1].ravel()
        for at in range(width * (height - 2)):
            here = at + width
            x, y = half * (now[here + 1] - now[here - 1]), half * (now[here + width] - now[at])
            square = x * x + y * y + tiny
            right[1, here], down[1, here], gain[1, here] = x, y, np.float32(1) / (square * (square + knee))
            change = now[here] - before[here]
            way = half if change < 0 else -half
            x = way * (x + half * (before[here + 1] - before[here - 1]))
            y = way * (y + half * (before[here + width] - before[at]))
            square = x * x + y * y + tiny
            right[0, here], down[0, here] = x, y
            gain[0, here] = change * change / ((change * change + knee) * square * (square + np.float32(1)))
        for row in range(1, height - 1):
            for kind in range(2):
                inner = slice(row * width, (row + 1) * width)
                _vote(right[kind, inner], down[kind, inner], gain[kind, inner], votes[kind * DIRECTIONS * width :])
            for cell in range(len(pooling)):
                weight, total = pooling[cell, row], sums[frame, cell]
                if weight:
                    for at in range(len(votes)):
                        total[at] += weight * votes[at]
    return sums


@kernel(fastmath=True, inline="always")
def _vote(right: Floats, down: Floats, gain: Floats, votes: Floats) -> None:
    """Share a row of vectors among the directions, as the fourth power of the cosine. Its two ends have no say."""
    width = len(right)
    gain[0] = gain[-1] = 0
    for direction in range(DIRECTIONS):
        cos, sin = _COSINES[direction], _COSINES[direction - DIRECTIONS // 4]
        out = votes[direction * width : (direction + 1) * width]
        for x in range(width):
            along = max(cos * right[x] + sin * down[x], np.float32(0))
            out[x] = (along * along) * (along * along) * gain[x]
