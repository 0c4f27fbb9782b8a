"""Kernels for Gaussian log densities.

Each subtracts the mean before it multiplies. Expanding the square would give a plain matrix product, but would lose
every digit on data far from zero, and is no faster than keeping a block of sums in registers.
"""

import numpy as np

from gesteme.hmm.checks import Floats
from gesteme.hmm.compiled import borrowing_kernel, inlined
from gesteme.hmm.lane_math import aligned, whole_lanes
from gesteme.hmm.lanes import (
    LANES,
    TILE,
    any_above,
    fill,
    fill_tile,
    if_above,
    load,
    load_rows,
    load_tile,
    multiply_add,
    store,
    store_first,
    store_rows,
    to_boundary,
    transposed,
)

ROWS = 4  # Frames, or rows of a triangular matrix, whose sums are kept in registers together.
_ORDINARY = 1e150  # A squared distance beyond this, or NaN, calls for a closer look at the frame.


def by_lanes(values: Floats) -> Floats:
    """(states, dimensions) values as (groups, dimensions, LANES), with a state in each lane."""
    states, dimensions = values.shape
    padded = np.zeros((whole_lanes(states), dimensions))
    padded[:states] = values
    packed = aligned((len(padded) // LANES, dimensions, LANES))
    packed[:] = padded.reshape(-1, LANES, dimensions).transpose(0, 2, 1)
    return packed


@borrowing_kernel
def diagonal_scores(frames: Floats, means: Floats, precisions: Floats, peaks: Floats, table: Floats) -> bool:
    """Fill `table` with `peaks` less half the squared distances, and say whether all of them were ordinary.

    The parameters are laid out `by_lanes`. Empty `precisions` stand for ones, which halves the multiplications.
    """
    count, dimensions = frames.shape
    states, last = table.shape[1], count - 1
    checksum = fill(0.0)
    for first in range(0, count, ROWS):
        # Past the end, the last frame is simply done again.
        second, third = first + 1 if first < last else last, first + 2 if first + 1 < last else last
        fourth = first + 3 if first + 2 < last else last
        x0, x1, x2, x3 = frames[first], frames[second], frames[third], frames[fourth]
        for state in range(0, states, LANES):
            sum0 = sum1 = sum2 = sum3 = fill(0.0)
            for column in range(dimensions):
                at = state * dimensions + column * LANES
                mean = load(means, at)
                gap0, gap1, gap2, gap3 = x0[column] - mean, x1[column] - mean, x2[column] - mean, x3[column] - mean
                if len(precisions):
                    precision = load(precisions, at)
                    sum0, sum1 = multiply_add(gap0 * precision, gap0, sum0), multiply_add(gap1 * precision, gap1, sum1)
                    sum2, sum3 = multiply_add(gap2 * precision, gap2, sum2), multiply_add(gap3 * precision, gap3, sum3)
                else:
                    sum0, sum1 = multiply_add(gap0, gap0, sum0), multiply_add(gap1, gap1, sum1)
                    sum2, sum3 = multiply_add(gap2, gap2, sum2), multiply_add(gap3, gap3, sum3)
            checksum += (sum0 + sum1) + (sum2 + sum3)
            peak = load(peaks, state)
            store_first(table, first * states + state, states - state, multiply_add(sum0, -0.5, peak))
            store_first(table, second * states + state, states - state, multiply_add(sum1, -0.5, peak))
            store_first(table, third * states + state, states - state, multiply_add(sum2, -0.5, peak))
            store_first(table, fourth * states + state, states - state, multiply_add(sum3, -0.5, peak))
    return not any_above(if_above(_ORDINARY, checksum, 0.0, 1.0), 0.0)


@borrowing_kernel
def diagonal_scores_with_gaps(frames: Floats, means: Floats, precisions: Floats, peaks: Floats, table: Floats) -> None:
    """The same over the values that are not NaN, with `peaks` for each dimension."""
    count, dimensions = frames.shape
    states = table.shape[1]
    for frame in range(count):
        for state in range(0, states, LANES):
            score = fill(0.0)
            for column in range(dimensions):
                at = state * dimensions + column * LANES
                gap = frames[frame, column] - load(means, at)
                term = multiply_add(gap * load(precisions, at), gap * -0.5, load(peaks, at))
                score += if_above(gap * gap, -1.0, term, 0.0)
            store_first(table, frame * states + state, states - state, score)


@inlined
def _transpose(
    source: Floats, start: int, stride: int, rows: int, columns: int, target: Floats, place: int, spacing: int
) -> None:
    """Copy a matrix with rows `stride` apart from `start`, so that its columns are `spacing` apart from `place`."""
    for row in range(0, rows, LANES):
        for column in range(0, columns, LANES):
            square = transposed(load_rows(source, start + row * stride + column, stride, rows - row, columns - column))
            store_rows(target, place + column * spacing + row, spacing, columns - column, rows - row, square)


def tile_work(whiteners: Floats) -> Floats:
    """The workspace that `full_scores` needs."""
    return np.empty((3 * whiteners.shape[1] + len(whiteners)) * TILE + LANES)


@borrowing_kernel
def full_scores(
    frames: Floats, means: Floats, whiteners: Floats, peaks: Floats, work: Floats, table: Floats, whitened: Floats
) -> bool:
    """Fill `table` with `peaks - |whitener @ (frame - mean)|**2 / 2`, and say whether all of it was ordinary.

    `whiteners` are lower triangular, with zero rows and columns in front to make their size a multiple of `ROWS`.
    Unless it is empty, `whitened` gets the last state's products. A tile holds one frame in each lane.
    """
    count, dimensions = frames.shape
    states, size = len(means), whiteners.shape[1]
    padding = size - dimensions
    tile = to_boundary(work)
    gaps, products, scores = tile + size * TILE, tile + 2 * size * TILE, tile + 3 * size * TILE
    for column in range(padding):
        store(work, gaps + column * TILE, fill_tile(0.0))
    checksum = fill_tile(0.0)
    for first in range(0, count, TILE):
        lanes = TILE if first + TILE < count else count - first
        if lanes < TILE:
            for column in range(dimensions):
                store(work, tile + column * TILE, fill_tile(0.0))
        _transpose(frames, first * dimensions, dimensions, lanes, dimensions, work, tile, TILE)
        for state in range(states):
            for column in range(dimensions):
                store(
                    work, gaps + (padding + column) * TILE, load_tile(work, tile + column * TILE) - means[state, column]
                )
            squares = fill_tile(0.0)
            for row in range(0, size, ROWS):
                w0, w1 = whiteners[state, row], whiteners[state, row + 1]
                w2, w3 = whiteners[state, row + 2], whiteners[state, row + 3]
                sum0 = sum1 = sum2 = sum3 = fill_tile(0.0)
                for column in range(padding, row + 1):
                    gap, at = load_tile(work, gaps + column * TILE), np.uint64(column)
                    sum0, sum1 = multiply_add(gap, w0[at], sum0), multiply_add(gap, w1[at], sum1)
                    sum2, sum3 = multiply_add(gap, w2[at], sum2), multiply_add(gap, w3[at], sum3)
                # The corner of the triangle.
                gap = load_tile(work, gaps + (row + 1) * TILE)
                sum1, sum2 = multiply_add(gap, w1[row + 1], sum1), multiply_add(gap, w2[row + 1], sum2)
                sum3 = multiply_add(gap, w3[row + 1], sum3)
                gap = load_tile(work, gaps + (row + 2) * TILE)
                sum2, sum3 = multiply_add(gap, w2[row + 2], sum2), multiply_add(gap, w3[row + 2], sum3)
                sum3 = multiply_add(load_tile(work, gaps + (row + 3) * TILE), w3[row + 3], sum3)
                squares = multiply_add(sum1, sum1, multiply_add(sum0, sum0, squares))
                squares = multiply_add(sum3, sum3, multiply_add(sum2, sum2, squares))
                if len(whitened):
                    store(work, products + row * TILE, sum0)
                    store(work, products + (row + 1) * TILE, sum1)
                    store(work, products + (row + 2) * TILE, sum2)
                    store(work, products + (row + 3) * TILE, sum3)
            checksum += squares
            store(work, scores + state * TILE, multiply_add(squares, -0.5, peaks[state]))
        _transpose(work, scores, TILE, states, lanes, table, first * states, states)
        if len(whitened):
            _transpose(
                work, products + padding * TILE, TILE, dimensions, lanes, whitened, first * dimensions, dimensions
            )
    return not any_above(if_above(_ORDINARY, checksum, 0.0, 1.0), 0.0)
