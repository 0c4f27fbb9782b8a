"""Kernels for weighted moments of frames. They are taken about each state's own mean, which keeps their digits."""

import numpy as np

from gesteme.hmm.checks import Floats
from gesteme.hmm.compiled import borrowing_kernel
from gesteme.hmm.lane_math import aligned, whole_lanes
from gesteme.hmm.lanes import LANES, any_above, if_above, load, load_each, load_first, multiply_add, store, to_boundary

NEGLIGIBLE = 2.0**-64  # Most posteriors are far below this, and the work follows the few that are not.
_BATCH = 48  # Frames gathered before their outer products are added; they stay in the first-level cache.


def diagonal_moments(frames: Floats, weights: Floats, means: Floats) -> tuple[Floats, Floats, Floats]:
    """Three (states, dimensions) sums over the values that are not NaN: of weights, of gaps and of squared gaps."""
    states, dimensions = means.shape
    sums = aligned((states, whole_lanes(dimensions) // LANES, 3, LANES))
    _add_diagonal(frames, weights, means, sums)
    counts, first, second = sums.transpose(2, 0, 1, 3).reshape(3, states, -1)[:, :, :dimensions]
    return counts, first, second


def full_moments(frames: Floats, weights: Floats, means: Floats, shared: bool) -> tuple[Floats, Floats, Floats]:
    """Sums over complete frames: (states, 1) of weights, (states, d) of gaps, and of the gaps' outer products.

    The last is (states, d, d), or (1, d, d) if `shared`, and only its lower half is filled.
    """
    states, dimensions = means.shape
    width = whole_lanes(dimensions)
    counts, first = np.zeros((states, 1)), np.zeros((states, width))
    second = aligned((1 if shared else states, width, width))
    _add_full(frames, weights, means, np.empty(2 * _BATCH * width + LANES), counts, first, second)
    return counts, first[:, :dimensions], second[:, :dimensions, :dimensions]


@borrowing_kernel
def _add_diagonal(frames: Floats, weights: Floats, means: Floats, sums: Floats) -> None:
    states, dimensions = means.shape
    width = sums.shape[1] * LANES
    for frame in range(len(frames)):
        for group in range(0, states, LANES):
            if not any_above(load_first(weights, frame * states + group, states - group), NEGLIGIBLE):
                continue
            for state in range(group, group + LANES if group + LANES < states else states):
                weight = weights[frame, state]
                if weight > NEGLIGIBLE:
                    for column in range(0, dimensions, LANES):
                        value = load_first(frames, frame * dimensions + column, dimensions - column)
                        gap = value - load_first(means, state * dimensions + column, dimensions - column)
                        size = value * value  # Above -1 unless the value is NaN.
                        gap, at = if_above(size, -1.0, gap, 0.0), 3 * (state * width + column)
                        store(sums, at, load(sums, at) + if_above(size, -1.0, weight, 0.0))
                        store(sums, at + LANES, multiply_add(gap, weight, load(sums, at + LANES)))
                        store(sums, at + 2 * LANES, multiply_add(gap * weight, gap, load(sums, at + 2 * LANES)))


@borrowing_kernel
def _add_full(
    frames: Floats, weights: Floats, means: Floats, work: Floats, counts: Floats, first: Floats, second: Floats
) -> None:
    states, dimensions = means.shape
    width = first.shape[1]
    gaps = to_boundary(work)
    weighted = gaps + _BATCH * width
    for state in range(states):
        matrix = state * width * width if len(second) == states else 0
        frame, count = 0, 0.0
        while frame < len(frames):
            filled = 0
            while frame < len(frames) and filled < _BATCH * width:
                weight = weights[frame, state]
                if weight > NEGLIGIBLE:
                    count += weight
                    for column in range(0, dimensions, LANES):
                        value = load_first(frames, frame * dimensions + column, dimensions - column)
                        gap = value - load_first(means, state * dimensions + column, dimensions - column)
                        store(work, gaps + filled + column, gap)
                        store(work, weighted + filled + column, gap * weight)
                        at = state * width + column
                        store(first, at, multiply_add(gap, weight, load(first, at)))
                    filled += width
                frame += 1
            for row in range(0, dimensions if filled else 0, LANES):
                for column in range(0, row + 1, LANES):
                    at = matrix + row * width + column
                    s0, s1 = load(second, at), load(second, at + width)
                    s2, s3 = load(second, at + 2 * width), load(second, at + 3 * width)
                    s4, s5 = load(second, at + 4 * width), load(second, at + 5 * width)
                    s6, s7 = load(second, at + 6 * width), load(second, at + 7 * width)
                    for offset in range(0, filled, width):
                        gap = load(work, gaps + offset + column)
                        w0, w1, w2, w3, w4, w5, w6, w7 = load_each(work, weighted + offset + row)
                        s0, s1 = multiply_add(gap, w0, s0), multiply_add(gap, w1, s1)
                        s2, s3 = multiply_add(gap, w2, s2), multiply_add(gap, w3, s3)
                        s4, s5 = multiply_add(gap, w4, s4), multiply_add(gap, w5, s5)
                        s6, s7 = multiply_add(gap, w6, s6), multiply_add(gap, w7, s7)
                    for sums in (s0, s1, s2, s3, s4, s5, s6, s7):
                        store(second, at, sums)
                        at += width
        counts[state, 0] = count
