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
_TOGETHER = 4  # A frame must wait for the one before, so this many sequences take turns.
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
    work = np.empty(3 * _TOGETHER * graph.log_ends.shape[1] + _MARGINS)
    _backward(*graph.incoming[:3], *outgoing[:3], graph.log_ends, lengths, lengths.cumsum(), rows, work, table, counts)
    return Smoothed(scores, table, counts[outgoing.slots])


def _run_forward(graph: Graph, table: Floats, lengths: Indices, logs: Floats, keep: bool) -> tuple[Floats, Floats]:
    # A row is a frame's mantissas and then its exponents. Without `keep`, a sequence has just two.
    rows = np.empty((len(table) if keep else 2 * _TOGETHER) * graph.log_ends.size + _MARGINS)
    scores = np.zeros(len(lengths))
    _forward(*graph.incoming[:3], graph.log_ends, table, lengths, keep, rows, scores, logs)
    return scores, rows


@inlined
def _longest(lengths: Indices) -> int:
    longest = 0
    for index in range(len(lengths)):
        longest = lengths[index] if lengths[index] > longest else longest
    return longest


@inlined
def _arriving(
    first: Indices, others: Indices, weights: Floats, group: int, rows: Floats, row: int, width: int
) -> tuple[Lanes, Lanes]:
    """The probability that a group's bands carry into it from a row."""
    bands = range(first[group], first[group + 1])
    top = fill(-np.inf)
    for band in bands:
        exponent = load(rows, row + width + others[np.uint64(band)]) + load(weights, (2 * band + 1) * LANES)
        top = if_above(exponent, top, exponent, top)
    mass = fill(0.0)
    for band in bands:
        exponent = load(rows, row + width + others[np.uint64(band)]) + load(weights, (2 * band + 1) * LANES)
        mass += scaled(load(rows, row + others[np.uint64(band)]) * load(weights, 2 * band * LANES), exponent - top)
    return mass, top


@inlined
def _ending(log_ends: Floats, rows: Floats, row: int) -> tuple[float, float]:
    """The probability of ending after a row, as a mantissa and exponent. Posteriors replace the row's mantissas."""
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
    for state in range(0, width if mass > 0 else 0, LANES):
        store(rows, row + state, load(rows, row + state) / mass)
    return mass, top


@borrowing_kernel
def _forward(
    first: Indices,
    others: Indices,
    weights: Floats,
    log_ends: Floats,
    table: Floats,
    lengths: Indices,
    keep: bool,
    rows: Floats,
    scores: Floats,
    logs: Floats,
) -> None:
    states, width = table.shape[1], log_ends.shape[1]
    origin = to_boundary(rows) + LANES
    first_frame = 0
    for batch in range(0, len(lengths), _TOGETHER):
        members = lengths[batch : batch + _TOGETHER]
        for step in range(_longest(members)):
            next_start = first_frame
            for member in range(len(members)):
                sequence, length, frame = batch + member, members[member], next_start + step
                next_start += length
                if step >= length:
                    continue
                row = origin + (frame if keep else 2 * member + step % 2) * 2 * width
                previous = row + (-2 if keep or step % 2 else 2) * width
                tops = fill(-np.inf)
                for group in range(width // LANES):
                    state = group * LANES
                    if step:
                        mass, exponent = _arriving(first, others, weights, group, rows, previous, width)
                    else:
                        mass, exponent = split_exp(load(log_ends, state))
                    density, density_exponent = split_exp(load_first(table, frame * states + state, states - state))
                    mass *= density
                    exponent = exponent + density_exponent + exponent_of(mass)
                    store(rows, row + state, mantissa_of(mass))
                    store(rows, row + width + state, exponent)
                    tops = if_above(exponent, tops, exponent, tops)
                # Until the last frame, a sequence's score holds what has been taken off its exponents.
                if any_above(tops, _FAR) or (not any_above(tops, -_FAR) and any_above(tops, -np.inf)):
                    top = largest(tops)
                    scores[sequence] += top
                    for at in range(row + width, row + 2 * width, LANES):
                        store(rows, at, load(rows, at) - top)
                if len(logs) == len(table) or (len(logs) and step == length - 1):
                    at = (frame if len(logs) == len(table) else sequence) * states
                    for state in range(0, width, LANES):
                        exponent = load(rows, row + width + state) + scores[sequence]
                        store_first(logs, at + state, states - state, log(load(rows, row + state)) + exponent * LOG_2)
                if step == length - 1:
                    ending, ending_exponent = _ending(log_ends, rows, row)
                    scores[sequence] = math.log(ending) + (ending_exponent + scores[sequence]) * LOG_2
        first_frame = next_start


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
    stops: Indices,
    rows: Floats,
    work: Floats,
    posteriors: Floats,
    counts: Floats,
) -> None:
    states, width = posteriors.shape[1], log_ends.shape[1]
    origin = to_boundary(rows) + LANES
    for batch in range(0, len(lengths), _TOGETHER):
        members = lengths[batch : batch + _TOGETHER]
        for step in range(_longest(members)):
            for member in range(len(members)):
                if step >= members[member]:
                    continue
                frame = stops[batch + member] - 1 - step
                row = origin + frame * 2 * width
                # Posteriors; then, for the frame before to use, their ratios to the forward probability that arrived.
                shares = to_boundary(work) + LANES + 3 * member * width
                ratios, ratio_exponents = shares + width, shares + 2 * width
                for group in range(width // LANES):
                    state = group * LANES
                    mass, exponent = load(rows, row + state), load(rows, row + width + state)
                    posterior = fill(0.0) if step else mass
                    for band in range(first_out[group], first_out[group + 1] if step else 0):
                        target, at = targets[np.uint64(band)], band * LANES
                        flow = scaled(
                            mass * load(weights_out, 2 * at) * load(work, ratios + target),
                            exponent + load(weights_out, 2 * at + LANES) - load(work, ratio_exponents + target),
                        )
                        store(counts, at, load(counts, at) + flow)
                        posterior += flow
                    store(work, shares + state, posterior)
                    store_first(posteriors, frame * states + state, states - state, posterior)
                for group in range(width // LANES if step < members[member] - 1 else 0):
                    state = group * LANES
                    posterior, exponent = load(work, shares + state), fill(np.inf)
                    if any_above(posterior, _NO_MASS):
                        mass, top = _arriving(first_in, sources, weights_in, group, rows, row - 2 * width, width)
                        store(work, ratios + state, posterior * (1.0 / mass))
                        exponent = if_above(posterior, _NO_MASS, top, exponent)
                    store(work, ratio_exponents + state, exponent)
