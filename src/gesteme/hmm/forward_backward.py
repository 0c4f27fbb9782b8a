"""Sums over all paths.

Each forward probability is a mantissa with its own exponent of two. That has the range of logarithms, so a state a
million nats behind can still come back and win, at the cost of a few multiplications: no arc needs exp or log.
The backward pass then shares each frame's posterior among the arcs that led to it, which needs no special range.
"""

import math
from typing import NamedTuple

import numpy as np

from gesteme.hmm.checks import Floats, Indices
from gesteme.hmm.compiled import borrowing_kernel, inlined
from gesteme.hmm.graph import Graph
from gesteme.hmm.lane_math import LOG_2, log, split_exp
from gesteme.hmm.lanes import (
    LANES,
    Lanes,
    any_above,
    exponent_of,
    fill,
    if_above,
    largest,
    load,
    load_first,
    mantissa_of,
    scaled,
    store,
    store_first,
    to_boundary,
    total,
)

_FAR = 2.0**32  # Exponents are brought back to zero from here, long before they stop being exact.
_NO_MASS = 2.0**-200
_MARGINS = 3 * LANES  # One to align a workspace, and one at each end for the idle lanes of bands to read.
_NOTHING = np.empty((0, 0))


class Smoothed(NamedTuple):
    scores: Floats  # (sequences,)
    posteriors: Floats  # (frames, states)
    arc_counts: Floats  # (arcs,) expected uses of each arc, over all sequences


def sum_paths(graph: Graph, table: Floats, lengths: Indices, log_forward: Floats = _NOTHING) -> Floats:
    """Each sequence's score. `log_forward` is filled if given, with a row for each frame or for each last frame."""
    return _run_forward(graph, table, lengths, log_forward, keep=False)[0]


def smooth(graph: Graph, table: Floats, lengths: Indices) -> Smoothed:
    """Forward and backward. The posteriors take the place of `table`."""
    scores, rows = _run_forward(graph, table, lengths, _NOTHING, keep=True)
    outgoing = graph.outgoing
    counts = np.zeros(len(outgoing.others) * LANES)
    work = np.empty(3 * graph.log_ends.shape[1] + _MARGINS)
    _backward(*graph.incoming[:3], *outgoing[:3], graph.log_ends, lengths, rows, work, table, counts)
    return Smoothed(scores, table, counts[outgoing.slots])


def _run_forward(graph: Graph, table: Floats, lengths: Indices, logs: Floats, keep: bool) -> tuple[Floats, Floats]:
    # A row is a frame's mantissas and then its exponents. Without `keep`, two rows take turns.
    rows = np.empty((len(table) if keep else 2) * graph.log_ends.size + _MARGINS)
    scores = np.empty(len(lengths))
    _forward(*graph.incoming[:3], graph.log_ends, table, lengths, -1 if keep else 1, rows, scores, logs)
    return scores, rows


@inlined
def _arriving(
    first: int, last: int, others: Indices, weights: Floats, rows: Floats, row: int, width: int
) -> tuple[Lanes, Lanes]:
    """The probability that these bands carry from a row into their group of states."""
    top = fill(-np.inf)
    for band in range(first, last):
        exponent = load(rows, row + width + others[band]) + load(weights, (2 * band + 1) * LANES)
        top = if_above(exponent, top, exponent, top)
    mass = fill(0.0)
    for band in range(first, last):
        exponent = load(rows, row + width + others[band]) + load(weights, (2 * band + 1) * LANES)
        mass += scaled(load(rows, row + others[band]) * load(weights, 2 * band * LANES), exponent - top)
    return mass, top


@inlined
def _ending(log_ends: Floats, rows: Floats, row: int) -> tuple[float, float]:
    """The probability of ending after a row, as a mantissa and exponent. Each state's part replaces its mantissa."""
    width = log_ends.shape[1]
    top = -np.inf
    for state in range(0, width, LANES):
        highest = largest(load(rows, row + width + state) + split_exp(load(log_ends, width + state))[1])
        top = highest if highest > top else top
    mass = 0.0
    for state in range(0, width, LANES):
        mantissa, exponent = split_exp(load(log_ends, width + state))
        share = scaled(load(rows, row + state) * mantissa, load(rows, row + width + state) + exponent - top)
        store(rows, row + state, share)
        mass += total(share)
    return mass, top


@borrowing_kernel
def _forward(
    first: Indices,
    others: Indices,
    weights: Floats,
    log_ends: Floats,
    table: Floats,
    lengths: Indices,
    row_mask: int,
    rows: Floats,
    scores: Floats,
    logs: Floats,
) -> None:
    states, width = table.shape[1], log_ends.shape[1]
    origin = to_boundary(rows) + LANES
    frame, row = 0, origin
    for sequence in range(len(lengths)):
        shift = 0.0
        for step in range(lengths[sequence]):
            previous, row = row, origin + (frame & row_mask) * 2 * width
            tops = fill(-np.inf)
            for group in range(width // LANES):
                state = group * LANES
                if step:
                    mass, exponent = _arriving(first[group], first[group + 1], others, weights, rows, previous, width)
                else:
                    mass, exponent = split_exp(load(log_ends, state))
                density, density_exponent = split_exp(load_first(table, frame * states + state, states - state))
                mass *= density
                exponent = exponent + density_exponent + exponent_of(mass)
                store(rows, row + state, mantissa_of(mass))
                store(rows, row + width + state, exponent)
                tops = if_above(exponent, tops, exponent, tops)
            if any_above(tops, _FAR) or (not any_above(tops, -_FAR) and any_above(tops, -np.inf)):
                top = largest(tops)
                shift += top
                for state in range(row + width, row + 2 * width, LANES):
                    store(rows, state, load(rows, state) - top)
            if len(logs) == len(table) or (len(logs) and step == lengths[sequence] - 1):
                at = (frame if len(logs) == len(table) else sequence) * states
                for state in range(0, width, LANES):
                    value = log(load(rows, row + state)) + (load(rows, row + width + state) + shift) * LOG_2
                    store_first(logs, at + state, states - state, value)
            frame += 1
        ending, ending_exponent = _ending(log_ends, rows, row)
        scores[sequence] = math.log(ending) + (ending_exponent + shift) * LOG_2


@borrowing_kernel
def _backward(
    first_in: Indices,
    sources: Indices,
    weights_in: Floats,
    first_out: Indices,
    targets: Indices,
    weights_out: Floats,
    log_ends: Floats,
    lengths: Indices,
    rows: Floats,
    work: Floats,
    posteriors: Floats,
    counts: Floats,
) -> None:
    states, width = posteriors.shape[1], log_ends.shape[1]
    origin = to_boundary(rows) + LANES
    # For each state at the next frame: its posterior, and that divided by the forward probability that arrived.
    later = to_boundary(work) + LANES
    ratios, ratio_exponents = later + width, later + 2 * width
    last = -1
    for sequence in range(len(lengths)):
        last += lengths[sequence]
        row = origin + last * 2 * width
        ending = 0.0
        for state in range(0, width, LANES):
            ending += total(load(rows, row + state))
        for state in range(0, width, LANES):
            posterior = load(rows, row + state) / (ending if ending > 0 else 1.0)
            store(work, later + state, posterior)
            store_first(posteriors, last * states + state, states - state, posterior)
        for frame in range(last - 1, last - lengths[sequence], -1):
            row -= 2 * width
            for group in range(width // LANES):
                state = group * LANES
                posterior = load(work, later + state)
                exponent = fill(np.inf)
                if any_above(posterior, _NO_MASS):
                    mass, top = _arriving(first_in[group], first_in[group + 1], sources, weights_in, rows, row, width)
                    store(work, ratios + state, posterior * (1.0 / mass))
                    exponent = if_above(posterior, _NO_MASS, top, exponent)
                store(work, ratio_exponents + state, exponent)
            for group in range(width // LANES):
                state = group * LANES
                mass, exponent = load(rows, row + state), load(rows, row + width + state)
                posterior = fill(0.0)
                for band in range(first_out[group], first_out[group + 1]):
                    target, at = targets[band], band * LANES
                    flow = scaled(
                        mass * load(weights_out, 2 * at) * load(work, ratios + target),
                        exponent + load(weights_out, 2 * at + LANES) - load(work, ratio_exponents + target),
                    )
                    store(counts, at, load(counts, at) + flow)
                    posterior += flow
                store(work, later + state, posterior)
                store_first(posteriors, frame * states + state, states - state, posterior)
