"""Where in a grey picture the person is. A box is the y and x of its centre, its height and its width, in pixels."""

from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats
from gesteme.features.step import Step
from gesteme.hmm.compiled import kernel

_BACKDROP_CONTRAST = 20, 45  # grey levels by which a person must differ from a clean backdrop, and from a noisy one
# A share of the silhouette is left out above and below, so that a raised hand or a speck does not change its height.
_HEAD_AND_FEET = (0.04, 0.98)
_CENTRE_ABOVE_FEET = 0.58  # in heights
# Quantiles of the movement, unlike its deviation, are not drawn off by a screen that flickers in a corner.
_BULK, _BULKS_ACROSS = (0.2, 0.8), 2.9
# Grey levels of change that count as movement: a codec's flicker, plus so many times the median change, which is noise.
_FLICKER, _TIMES_NOISE = 2.0, 5.0
_LEAST_MOVEMENT = 0.002  # as a share of the picture
_LEAST_SIDE = 0.25  # in heights of the picture


@dataclass(frozen=True, eq=False)
class Finder(Step):
    """`(frames, height, width)` to `(frames, 4)` boxes. This one takes the whole picture.

    A box follows from the `memory` latest frames, or with None from the whole clip.
    """

    memory: int | None = 1

    @property
    def reach(self) -> tuple[int, int]:
        return self.memory or 0, 0

    @property
    def needs_whole_clip(self) -> str | None:
        return "memory=None" if self.memory is None else None

    def __call__(self, frames: Floats) -> Floats:
        return np.tile(_whole_picture(frames), (len(frames), 1))


@dataclass(frozen=True, eq=False)
class SilhouetteFinder(Finder):
    """Follows what differs from a plain backdrop of any shade. The box is a square, `margin` times as large."""

    margin: float = 1.3

    def __call__(self, frames: Floats) -> Floats:
        down, across = _silhouette_profiles(as_bytes(frames), backdrop_range(frames))
        head, feet = (_quantile(down, share) for share in _HEAD_AND_FEET)
        heights = _running_median((feet - head) / 0.9, self.memory)
        widths = _running_median(_quantile(across, 0.95) - _quantile(across, 0.05), self.memory)
        sides = self.margin * np.maximum(heights, widths)
        boxes = np.stack([feet - _CENTRE_ABOVE_FEET * heights, _quantile(across, 0.5), sides, sides], axis=1)
        return np.where(np.isnan(boxes).any(axis=1, keepdims=True), _whole_picture(frames), boxes)


@dataclass(frozen=True, eq=False)
class MovementFinder(Finder):
    """A square round everything that has moved, for a fixed camera in any room; the whole picture if nothing has."""

    def __call__(self, frames: Floats) -> Floats:
        down, across = self._profiles(frames)
        moved = down.sum(axis=1)
        low, high = (2 * np.nan_to_num([_quantile(down, share), _quantile(across, share)]) for share in _BULK)
        sides = _BULKS_ACROSS * np.sqrt(np.mean((high - low) ** 2, axis=0))
        sides = sides.clip(_LEAST_SIDE * frames.shape[1], 1.5 * max(frames.shape[1:]))
        trust = (moved / (_LEAST_MOVEMENT * down.shape[1] * across.shape[1]) - 1).clip(0, 1)[:, None]
        boxes = trust * np.stack([*(low + high) / 2, sides, sides], axis=1) + (1 - trust) * _whole_picture(frames)
        return np.broadcast_to(boxes, (len(frames), 4))

    def _profiles(self, frames: Floats) -> tuple[Floats, Floats]:
        """How much of each row and column has moved within memory, at half size."""
        moved = _movement(as_bytes(frames))
        if self.memory is None:
            moved = moved.max(axis=0, keepdims=True)
        else:
            covered = 1
            while covered < self.memory:  # A running maximum, by doubling.
                lag = min(covered, self.memory - covered)
                moved[lag:] = np.maximum(moved[lag:], moved[:-lag])
                covered += lag
        return moved.sum(axis=2, dtype=np.int32) / 255, moved.sum(axis=1, dtype=np.int32) / 255


def as_bytes(frames: Floats) -> Floats:
    """Grey levels in the one form for which the kernels are compiled."""
    view = np.ascontiguousarray(frames if frames.dtype.kind == "u" else np.rint(frames.clip(0, 255)), np.uint8).view()
    view.flags.writeable = False
    return view  # type: ignore[return-value]


def borders(frames: Floats) -> Floats:
    """`(frames, pixels)` from all round the edge."""
    return np.concatenate([frames[:, 0, ::2], frames[:, -1, ::2], frames[:, ::2, 0], frames[:, ::2, -1]], axis=1)


def backdrop_range(frames: Floats) -> Floats:
    """`(frames, 2)` the darkest and lightest levels that count as backdrop, from the usual one round the edge."""
    edge = np.sort(borders(frames).astype(np.int32), axis=1)
    usual, lighter = edge[:, edge.shape[1] // 2], edge[:, edge.shape[1] * 13 // 20]
    # The 65th percentile of noise is 0.39 deviations up, so this is about four of them.
    contrast = (10 * (lighter - usual)).clip(*_BACKDROP_CONTRAST)
    return np.stack([usual - contrast, usual + contrast], axis=1)


def _whole_picture(frames: Floats) -> Floats:
    height, width = frames.shape[1:]
    return np.array([height / 2, width / 2, height, width])


def _quantile(profiles: Floats, share: float) -> Floats:
    """Where each of `(frames, places)` histograms reaches this share of its total; NaN if it is empty."""
    totals = profiles.cumsum(axis=1)
    goal = share * np.where(totals[:, -1] > 0, totals[:, -1], np.nan)
    rows, places = np.arange(len(totals)), (totals < goal[:, None]).sum(axis=1)
    return np.asarray(places + 1 - (totals[rows, places] - goal) / profiles[rows, places])


def _running_median(values: Floats, memory: int | None) -> Floats:
    """Of the values within memory that are not NaN."""
    if memory is None:
        windows = values[None]
    else:
        padded = np.concatenate([np.full(memory - 1, np.nan), values])
        windows = np.lib.stride_tricks.sliding_window_view(padded, memory)
    middle = (~np.isnan(windows)).sum(axis=1) // 2
    return np.broadcast_to(np.sort(windows, axis=1)[np.arange(len(windows)), middle], values.shape)


@kernel
def _silhouette_profiles(frames: Floats, backdrops: Floats) -> tuple[Floats, Floats]:
    count, height, width = frames.shape
    down, across = np.zeros((count, height), np.int32), np.zeros((count, width), np.int32)
    for frame in range(count):
        low, high, columns = backdrops[frame, 0], backdrops[frame, 1], across[frame]
        for y in range(height):
            row, total = frames[frame, y], 0
            for x in range(width):
                stands_out = (row[x] < low) | (row[x] > high)
                columns[x] += stands_out
                total += stands_out
            down[frame, y] = total
    return down, across  # type: ignore[return-value]


@kernel(fastmath=True)
def _movement(frames: Floats) -> Floats:
    """At half size, from 0 to 255, how surely each place differs from the frame before."""
    height, width = frames.shape[1] // 2, frames.shape[2] // 2
    moved = np.zeros((len(frames), height * width), np.uint8)
    change, pair = np.empty(height * width, np.float32), np.empty(2 * width, np.float32)
    for frame in range(1, len(frames)):
        for y in range(height):
            now, below = frames[frame, 2 * y], frames[frame, 2 * y + 1]
            before, below_before = frames[frame - 1, 2 * y], frames[frame - 1, 2 * y + 1]
            for x in range(2 * width):
                pair[x] = (
                    np.float32(now[x]) + np.float32(below[x]) - np.float32(before[x]) - np.float32(below_before[x])
                )
            row = change[y * width : (y + 1) * width]
            for x in range(width):
                row[x] = abs(pair[2 * x] + pair[2 * x + 1]) * np.float32(0.25)
        least = np.float32(_FLICKER + _TIMES_NOISE * np.median(change[::17]))
        gain, out = np.float32(255 / (_FLICKER + least)), moved[frame]
        for place in range(len(change)):
            out[place] = np.int32(min(max((change[place] - least) * gain, np.float32(0)), np.float32(255)))
    return moved.reshape(len(frames), height, width)
