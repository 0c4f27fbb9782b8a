"""The recursions as pure functions of a graph and a table.

A table is (frames, states) log scores. It holds sequences one after another, with `lengths` frames each; without
`lengths` it is one sequence. A sequence with no legal path scores minus infinity.
"""

import numpy as np
from numpy.typing import ArrayLike

from gesteme.errors import GestemeError
from gesteme.hmm import checks
from gesteme.hmm.best_path import best_paths
from gesteme.hmm.checks import Floats, Indices
from gesteme.hmm.forward_backward import smooth, sum_paths
from gesteme.hmm.graph import Graph


def forward(graph: Graph, table: ArrayLike, lengths: ArrayLike | None = None) -> Floats:
    """(sequences,) the log of the sum over all paths."""
    return sum_paths(graph, *_checked(graph, table, lengths))


def viterbi(graph: Graph, table: ArrayLike, lengths: ArrayLike | None = None) -> tuple[Indices, Floats]:
    """(frames,) the states of the best paths, -1 where there is none, and (sequences,) their scores."""
    return best_paths(graph, *_checked(graph, table, lengths))[:2]


def posteriors(graph: Graph, table: ArrayLike, lengths: ArrayLike | None = None) -> tuple[Floats, Floats]:
    """(frames, states) each state's probability given its whole sequence, and (sequences,) the forward scores.

    A sequence with no legal path gets zeros.
    """
    table, lengths = _checked(graph, table, lengths)
    smoothed = smooth(graph, table.copy(), lengths)
    return smoothed.posteriors, smoothed.scores


def final_scores(graph: Graph, table: ArrayLike, lengths: ArrayLike | None = None, best: bool = False) -> Floats:
    """(sequences, states) the score of all paths that end in each state, or of the `best` one, with its end weight.

    Each is exact however far it lies below the others, so a union of graphs scores them all in one pass.
    """
    table, lengths = _checked(graph, table, lengths)
    if best:
        return best_paths(graph, table, lengths)[2]
    finals = np.empty((len(lengths), graph.states))
    sum_paths(graph, table, lengths, finals)
    return finals + graph.log_end


def log_forward(graph: Graph, table: ArrayLike, lengths: ArrayLike | None = None) -> Floats:
    """(frames, states) log alpha: the score of all paths up to and including each cell."""
    table, lengths = _checked(graph, table, lengths)
    logs = np.empty_like(table)
    sum_paths(graph, table, lengths, logs)
    return logs


def log_backward(graph: Graph, table: ArrayLike, lengths: ArrayLike | None = None) -> Floats:
    """(frames, states) log beta: the score of all ways to finish after each cell, with the end weight."""
    table, lengths = _checked(graph, table, lengths)
    backwards = graph.reversed()
    from_here = log_forward(backwards, table[::-1], lengths[::-1])[::-1]
    logs = np.empty_like(table)
    logs[:-1] = backwards.advance(from_here[1:])
    logs[np.cumsum(lengths) - 1] = graph.log_end
    return logs


def _checked(graph: Graph, table: ArrayLike, lengths: ArrayLike | None) -> tuple[Floats, Indices]:
    table = checks.logarithms("table", checks.frames_of("table", table, graph.states))
    lengths = checks.indices("lengths", [len(table)] if lengths is None else lengths, 1, max(len(table), 1))
    if lengths.sum() != len(table):
        raise GestemeError(f"lengths: add up to {lengths.sum()}, but the table has {len(table)} rows; make them agree")
    return table, lengths
