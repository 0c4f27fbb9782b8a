"""The best path: one step of Viterbi's recursion, and whole sequences made of that step."""

import numpy as np
from numpy.typing import NDArray

from gesteme.hmm.checks import Floats, Indices
from gesteme.hmm.compiled import borrowing_kernel, kernel
from gesteme.hmm.graph import Graph


@kernel(_nrt=False, forceinline=True)
def viterbi_step(
    first_arc: Indices,
    sources: Indices,
    log_weights: Floats,
    previous: Floats,
    row: Floats,
    current: Floats,
    came_from: NDArray[np.integer],
) -> None:
    """Advance the best scores by one frame. Other kernels may call this; it checks nothing.

    The first three arguments are a `Graph`'s, and the rest have one entry for each state. `current`, which must not be
    `previous`, gets the best score over the arcs in, plus `row`. `came_from` gets that arc's source: the lowest of
    equals, or -1 if no path arrives.
    """
    arc = np.uint64(0)  # Unsigned indices spare numba's test for negative ones.
    for state in range(len(current)):
        best, origin = -np.inf, -1
        stop = np.uint64(first_arc[state + 1])
        while arc < stop:
            source = sources[arc]
            score = previous[np.uint64(source)] + log_weights[arc]
            origin = source if score > best else origin
            best = score if score > best else best
            arc += np.uint64(1)
        current[state] = best + row[state]
        came_from[state] = origin


def best_paths(graph: Graph, table: Floats, lengths: Indices) -> tuple[Indices, Floats, Floats]:
    """The states of all frames, each sequence's score, and (sequences, states) the best score that ends in each."""
    path, scores = np.empty(len(table), np.int64), np.empty(len(lengths))
    finals = np.empty((len(lengths), graph.states))
    came_from = np.empty((max(lengths.tolist(), default=0), graph.states), np.int32)
    arcs = graph.first_arc, graph.sources, graph.log_weights
    _viterbi(*arcs, graph.log_ends, table, lengths, np.empty((2, graph.states)), came_from, path, scores, finals)
    return path, scores, finals


@borrowing_kernel
def _viterbi(
    first_arc: Indices,
    sources: Indices,
    log_weights: Floats,
    log_ends: Floats,
    table: Floats,
    lengths: Indices,
    rows: Floats,
    came_from: NDArray[np.int32],
    path: Indices,
    scores: Floats,
    finals: Floats,
) -> None:
    start = 0
    for sequence in range(len(lengths)):
        length = lengths[sequence]
        previous, current = rows[0], rows[1]
        for state in range(len(current)):
            current[state] = log_ends[0, state] + table[start, state]
        for step in range(1, length):
            previous, current = current, previous
            viterbi_step(first_arc, sources, log_weights, previous, table[start + step], current, came_from[step])
        best, chosen = -np.inf, -1
        for state in range(len(current)):
            score = finals[sequence, state] = current[state] + log_ends[1, state]
            if score > best:
                best, chosen = score, state
        scores[sequence] = best
        for step in range(length - 1, -1, -1):
            path[start + step] = chosen
            if step and chosen >= 0:
                chosen = came_from[step, chosen]
        start += length
