"""The part of a picture that matters, at a fixed size. This is what makes position and size not matter."""

from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.features.finders import Finder, as_bytes
from gesteme.features.step import Step
from gesteme.hmm.compiled import kernel


@dataclass(frozen=True, eq=False)
class Crop(Step):
    """`(frames, 2, height, width)`: the finder's box from each frame, and the same box from the frame before."""

    finder: Finder
    height: int
    width: int

    def __post_init__(self) -> None:
        if not (2 < self.height <= 1024 and 2 < self.width <= 1024):
            raise GestemeError(f"a crop must be from 3 to 1024 pixels each way, not {self.width}x{self.height}")

    @property
    def reach(self) -> tuple[int, int]:
        return max(1, self.finder.reach[0]), self.finder.reach[1]

    @property
    def needs_whole_clip(self) -> str | None:
        return self.finder.needs_whole_clip

    def __call__(self, frames: Floats) -> Floats:
        return self.cut(frames, self.finder(frames))

    def tail(self, frames: Floats, first: int) -> Floats:
        start = max(first - 1, 0)
        return self.cut(frames[start:], self.finder(frames)[start:])[first - start :]

    def cut(self, frames: Floats, boxes: Floats) -> Floats:
        """The crops in these `(frames, 4)` boxes. Beyond the picture, its edge goes on."""
        if boxes.shape != (len(frames), 4) or not np.abs(boxes).max(initial=0) < 1e4:
            raise GestemeError("boxes must be (frames, 4) places and sizes in pixels")
        crops = np.empty((len(frames), 2, self.height, self.width), np.float32)
        _cut(as_bytes(frames), np.array(boxes, np.float64, order="C"), crops)
        return crops


@kernel
def _tents(centre: float, side: float, count: int, size: int) -> tuple[Floats, Floats]:
    """For `count` samples along a side: the first pixel that each draws on, and the weights from there on.

    A tent as wide as the spacing of the samples averages where they are sparse and interpolates where they are dense.
    """
    radius = max(side / count, 1.0)
    taps = min(int(np.ceil(2 * radius)), size)
    firsts, weights = np.empty(count, np.int64), np.empty((count, taps), np.float32)
    for sample in range(count):
        place = min(max(centre + (sample + 0.5 - count / 2) * side / count - 0.5, 0.0), size - 1.0)
        first, total = min(max(int(np.floor(place - radius)) + 1, 0), size - taps), 0.0
        for tap in range(taps):
            weights[sample, tap] = max(0.0, radius - abs(first + tap - place))
            total += weights[sample, tap]
        for tap in range(taps):
            weights[sample, tap] /= total
        firsts[sample] = first
    return firsts, weights  # type: ignore[return-value]


@kernel(fastmath=True)
def _cut(frames: Floats, boxes: Floats, crops: Floats) -> None:
    height, width = crops.shape[2:]
    row, turned = np.empty(frames.shape[2], np.float32), np.empty((frames.shape[2], height), np.float32)
    column = np.empty(height, np.float32)
    for frame in range(len(frames)):
        tops, down = _tents(boxes[frame, 0], boxes[frame, 2], height, frames.shape[1])
        lefts, across = _tents(boxes[frame, 1], boxes[frame, 3], width, frames.shape[2])
        for lag in range(2):
            if lag and (frame == 0 or (boxes[frame] == boxes[frame - 1]).all()):
                crops[frame, 1] = crops[max(frame - 1, 0), 0]
                continue
            # Both passes run along contiguous memory, so the picture is turned between them.
            for y in range(height):
                row[:] = 0
                for tap in range(down.shape[1]):
                    source, weight = frames[frame - lag, tops[y] + tap], down[y, tap]
                    for x in range(len(row)):
                        row[x] += weight * np.float32(source[x])
                for x in range(len(row)):
                    turned[x, y] = row[x]
            for x in range(width):
                column[:] = 0
                for tap in range(across.shape[1]):
                    line, weight = turned[lefts[x] + tap], across[x, tap]
                    for y in range(height):
                        column[y] += weight * line[y]
                for y in range(height):
                    crops[frame, lag, y, x] = column[y]
