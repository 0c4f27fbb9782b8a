"""Steps that look only backwards, and so add no delay to live input."""

from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.errors import GestemeError
from gesteme.features.step import Step
from gesteme.hmm import kernel


def trailing_mean(frames: Floats, count: int) -> Floats:
    """The mean of the last `count` frames, or of as many as there are."""
    sums = np.cumsum(frames, axis=0)
    sums[count:] = sums[count:] - sums[:-count]
    return sums / np.minimum(np.arange(1, len(frames) + 1), count)[:, None]


@dataclass(frozen=True, eq=False)
class Hold(Step):
    """A lost value keeps its last reading for up to `frames` frames."""

    frames: int

    @property
    def reach(self) -> tuple[int, int]:
        return self.frames, 0

    def __call__(self, frames: Floats) -> Floats:
        flat = frames.reshape(len(frames), -1)
        missing = np.isnan(flat)
        if not missing.any():
            return frames
        now = np.arange(len(flat))[:, None]
        seen = np.maximum.accumulate(np.where(missing, 0, now), axis=0)
        return np.take_along_axis(flat, np.where(now - seen <= self.frames, seen, now), axis=0).reshape(frames.shape)


@dataclass(frozen=True, eq=False)
class Changes(Step):
    """Adds the recent past to frames of `still` values, then values that move, then `moves` that add up to travel.

    Out come the still values, how far the others have come over each of `lags`, and how busy each has been. Large
    changes count by their square root, so that the manner of a movement outweighs its vigour. Missing is zero.
    """

    still: int
    moves: int
    lags: tuple[int, ...]

    def __post_init__(self) -> None:
        if (
            min(self.still, self.moves) < 0
            or len(self.lags) < 2
            or not all(lag in range(1, 2**20) for lag in self.lags)
        ):
            raise GestemeError("changes need at least two lags, all positive")

    @property
    def reach(self) -> tuple[int, int]:
        return max(self.lags), 0

    def __call__(self, frames: Floats) -> Floats:
        return self.tail(frames, 0)

    def tail(self, frames: Floats, first: int) -> Floats:
        changing = frames.shape[1] - self.still
        if changing < self.moves:
            raise GestemeError(f"frames of {frames.shape[1]} values are too narrow for these changes")
        changes = np.empty((len(frames) - first, self.still + changing * (len(self.lags) + 1)), np.float32)
        sums = np.zeros((len(frames), 2, changing))
        _changes(np.require(frames, np.float64, ("C", "W")), self.still, self.moves, np.array(self.lags), sums, changes)
        return changes


@kernel
def _changes(frames: Floats, still: int, moves: int, lags: Integers, sums: Floats, changes: Floats) -> None:
    """`sums` takes each column's running sum of steps, and of their sizes."""
    changing = sums.shape[2]
    for t in range(1, len(frames)):
        for column in range(changing):
            step = frames[t, still + column] - (frames[t - 1, still + column] if column < changing - moves else 0.0)
            step = 0.0 if np.isnan(step) else step
            sums[t, 0, column] = sums[t - 1, 0, column] + step
            sums[t, 1, column] = sums[t - 1, 1, column] + abs(step)
    for row in range(len(changes)):
        t = row + len(frames) - len(changes)
        for column in range(still):
            changes[row, column] = 0.0 if np.isnan(frames[t, column]) else frames[t, column]
        for number in range(len(lags) + 1):
            busy = int(number == len(lags))
            then = max(0, t - int(lags[len(lags) // 2 if busy else number]))
            for column in range(changing):
                change = sums[t, busy, column] - sums[then, busy, column]
                changes[row, still + number * changing + column] = change / np.sqrt(abs(change) + 0.1)
