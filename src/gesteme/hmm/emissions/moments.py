"""Kernels for weighted moments of frames. They are taken about each state's own mean, which keeps their digits."""

import numpy as np

from gesteme.hmm.checks import Floats
from gesteme.hmm.compiled import borrowing_kernel
from gesteme.hmm.lane_math import aligned, whole_lanes
from gesteme.hmm.lanes import (
    LANES,
    TILE,
    add_outer,
    any_above,
    if_above,
    load,
    load_each,
    load_first,
    load_rows,
    multiply_add,
    store,
    store_rows,
    to_boundary,
)

NEGLIGIBLE = 2.0**-64  # Most posteriors are far below this, and the work follows the few that are not.
_ROOM_FOR_TWO_SQUARES = TILE > LANES  # In registers. Two share their loads.
_STRETCH = 384  # Frames that all states read before the next are fetched from further away.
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
    for turn in range((len(frames) + _STRETCH - 1) // _STRETCH * states):
        stretch, state = divmod(turn, states)
        matrix = state * width * width if len(second) == states else 0
        frame, count = stretch * _STRETCH, 0.0
        stop = frame + _STRETCH if frame + _STRETCH < len(frames) else len(frames)
        while frame < stop:
            filled = 0
            while frame < stop and filled < _BATCH * width:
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
                column = 0
                while column <= row:
                    at = matrix + row * width + column
                    left = load_rows(second, at, width, LANES, LANES)
                    if _ROOM_FOR_TWO_SQUARES and column < row:
                        right = load_rows(second, at + LANES, width, LANES, LANES)
                        for offset in range(0, filled, width):
                            factors = load_each(work, weighted + offset + row)
                            left = add_outer(left, factors, load(work, gaps + offset + column))
                            right = add_outer(right, factors, load(work, gaps + offset + column + LANES))
                        store_rows(second, at + LANES, width, LANES, LANES, right)
                        column += LANES
                    else:
                        for offset in range(0, filled, width):
                            factors = load_each(work, weighted + offset + row)
                            left = add_outer(left, factors, load(work, gaps + offset + column))
                    store_rows(second, at, width, LANES, LANES, left)
                    column += LANES
        counts[state, 0] += count
