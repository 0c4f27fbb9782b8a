"""One pass over the data for what training must know beforehand: its size and its scale."""

import math
from collections.abc import Iterator
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gesteme.errors import GestemeError
from gesteme.hmm import checks
from gesteme.hmm.blocks import Block, Sequences, block_frames, blocks_of
from gesteme.hmm.checks import Floats, Indices
from gesteme.hmm.emissions.moments import diagonal_moments
from gesteme.hmm.threads import stream_blocks

DEFAULT_FLOOR = 1e-6
_LOWEST_FLOOR = 1e-14  # Below this share of the variance lies only rounding error.
_ROUNDING = 1e-14
_SAMPLE_FRAMES = 512


class Survey(NamedTuple):
    frames: int
    variance: Floats  # (dimensions,)

    def least_gain(self, tolerance: float) -> float:
        """A tolerance for each frame, as one for all of them."""
        if not isinstance(tolerance, Real) or math.isnan(tolerance):
            raise GestemeError(f"tolerance={tolerance!r} cannot be used; give a number, or 0 to run every iteration")
        return float(tolerance) * self.frames


def data_variance(sequences: Sequences) -> Floats:
    """(dimensions,) the positive variances of which a floor is a share, ignoring NaN.

    So that a few wild values cannot set the floor, a variance is at most the squared range of the middle 90% of an even
    sample of frames. A constant dimension takes the median of the others.
    """
    return survey(sequences).variance


def survey(sequences: Sequences, dimensions: int | None = None) -> Survey:
    if isinstance(sequences, Iterator):
        raise GestemeError("sequences: an iterator can be read only once; pass a list or another sequence")
    if dimensions is None:
        for block in blocks_of(sequences, 1):
            dimensions = block.apply(lambda frames, _: frames.shape[1], None)
            break

    def measure(block: Block) -> tuple[Floats, Floats, Floats, Floats]:
        return block.apply(_measure, dimensions)

    frames, stride, samples = 0, 1, list[Floats]()
    count = mean = scatter = np.zeros(dimensions or 1)
    for values, added, its_mean, its_scatter in stream_blocks(
        measure, blocks_of(sequences, block_frames(len(mean), 0))
    ):
        share, gap = added / np.maximum(count + added, 1), its_mean - mean
        count, mean, scatter = count + added, mean + share * gap, scatter + its_scatter + count * share * gap**2
        while frames + len(values) > stride * _SAMPLE_FRAMES:
            stride, samples = stride * 2, [np.concatenate(samples)[::2]] if samples else []
        samples.append(values[-frames % stride :: stride].copy())
        frames += len(values)
    if not frames:
        raise GestemeError("sequences: is empty; give at least one (frames, dimensions) array")
    if not count.any():
        raise GestemeError("sequences: every value is missing; give frames with numbers in them")
    return Survey(frames, _usable(scatter / np.maximum(count, 1), mean, np.concatenate(samples)))


def absolute_floor(floor: ArrayLike, variance: Floats) -> Floats:
    """(dimensions,) the lowest variances, from one share of the data's or from one variance for each dimension."""
    share = np.ndim(floor) == 0
    values = checks.finite("floor", floor, () if share else variance.shape)
    if values.min() < 0:
        raise GestemeError("floor: is negative; give a share of the variance, or one variance for each dimension")
    return np.maximum(values * variance if share else values, _LOWEST_FLOOR * variance)


def _measure(frames: Floats, lengths: Indices) -> tuple[Floats, Floats, Floats, Floats]:
    origin = frames[:1].copy()  # Sums about a frame keep their digits when the data lies far from zero.
    if np.isnan(origin).any():
        origin[0] = np.nan_to_num(frames[np.isnan(frames).argmin(axis=0), np.arange(frames.shape[1])])
    count, first, second = (moment[0] for moment in diagonal_moments(frames, np.ones((len(frames), 1)), origin))
    if not (second + np.abs(origin)).max() < checks.LARGEST_VALUE:
        checks.refuse_infinite(frames)
    shift = first / np.maximum(count, 1)
    return frames, count, origin[0] + shift, np.maximum(second - shift * first, 0)


def _usable(variance: Floats, mean: Floats, sample: Floats) -> Floats:
    ordered = np.sort(sample.T, axis=1)  # NaN goes last.
    last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=1) - 1, 0)
    rows, tail = np.arange(len(ordered)), -(-last // 20)
    middle = ordered[rows, last - tail] - ordered[rows, tail]
    noise = _ROUNDING * np.abs(ordered[rows, last // 2])
    variance = np.where((middle > noise) & (last >= 10), np.minimum(variance, middle**2), variance)
    varies = variance > np.maximum((_ROUNDING * mean) ** 2, checks.LARGEST_VALUE**-2)
    if varies.all():
        return variance
    typical = np.median(variance[varies]) if varies.any() else np.mean(mean**2)
    return np.where(varies, variance, typical if typical > checks.LARGEST_VALUE**-2 else 1.0)
