"""Missing values under a full covariance.

A frame completed with its conditional mean is exactly as far from the mean as its observed part is under the marginal
distribution. So the ordinary kernels serve, with a correction that depends only on which values are missing.
"""

import math
from typing import NamedTuple

import numpy as np

from gesteme.hmm.checks import Floats, Indices
from gesteme.hmm.compiled import borrowing_kernel, inlined
from gesteme.hmm.emissions.cholesky import invert_root
from gesteme.hmm.lanes import LANES, fill, load_first, multiply_add, total

LOG_2_PI = math.log(2 * math.pi)


class Completed(NamedTuple):
    frames: Floats  # (frames, d) with conditional means in place of NaN
    corrections: Floats  # (frames,) the marginal log density less that of the completed frame
    uncertainty: Floats  # (d, d) the weighted sum of conditional covariances, in the lower half


def rows_by_pattern(frames: Floats) -> tuple[Indices, Indices]:
    """The rows that hold NaN, sorted so that those missing the same values are together, and where each run starts."""
    missing = np.isnan(frames)
    rows = np.flatnonzero(missing.any(axis=1))
    packed = np.packbits(missing[rows], axis=1)
    order = np.lexsort(packed.T)
    changes = np.ones(len(rows), bool)
    changes[1:] = np.diff(packed[order], axis=0).any(axis=1)
    return rows[order], np.flatnonzero(changes)


def complete(frames: Floats, mean: Floats, precision: Floats, weights: Floats | None = None) -> Completed:
    """Fill the gaps under one Gaussian. Neighbouring frames that miss the same values share most of the work."""
    size = len(mean)
    result = Completed(frames.copy(), np.empty(len(frames)), np.zeros((size, size) if weights is not None else (0, 0)))
    weights = np.zeros(len(frames)) if weights is None else weights
    _complete(
        *result, mean, precision, weights, np.empty(size, np.int64), np.empty((2, size, size)), np.empty((2, size))
    )
    return result


@borrowing_kernel
def _complete(
    frames: Floats,
    corrections: Floats,
    uncertainty: Floats,
    mean: Floats,
    precision: Floats,
    weights: Floats,
    missing: Indices,
    matrices: Floats,
    vectors: Floats,
) -> None:
    size = len(mean)
    block, root, gap, pull = matrices[0], matrices[1], vectors[0], vectors[1]
    start = 0
    while start < len(frames):
        count = 0
        for column in range(size):
            if math.isnan(frames[start, column]):
                missing[count] = column
                count += 1
        stop, same = start + 1, True
        while same and stop < len(frames):
            for column in range(size):
                same &= math.isnan(frames[stop, column]) == math.isnan(frames[start, column])
            stop += same
        # The conditional covariance is the inverse of the missing values' block of the precision: root.T @ root.
        for i in range(count):
            for j in range(i + 1):
                block[i, j] = precision[missing[i], missing[j]]
        correction = (count * LOG_2_PI - invert_root(block, count, root)) / 2
        weight = 0.0
        for index in range(start, stop):
            frame = frames[index]
            corrections[index] = correction
            weight += weights[index]
            for column in range(size):
                gap[column] = 0.0 if math.isnan(frame[column]) else frame[column] - mean[column]
            for i in range(count):
                frame[missing[i]] = mean[missing[i]]
                pull[i] = _dot(precision[missing[i]], gap, size)
            for i in range(count):
                step = _dot(root[i], pull, i + 1)
                for j in range(i + 1):
                    frame[missing[j]] -= root[i, j] * step
        for k in range(count if weight > 0 else 0):
            for i in range(k + 1):
                for j in range(i + 1):
                    uncertainty[missing[i], missing[j]] += weight * root[k, i] * root[k, j]
        start = stop


@inlined
def _dot(left: Floats, right: Floats, size: int) -> float:
    sums = fill(0.0)
    for at in range(0, size, LANES):
        sums = multiply_add(load_first(left, at, size - at), load_first(right, at, size - at), sums)
    return total(sums)  # type: ignore[no-any-return]
