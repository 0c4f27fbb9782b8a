"""Random paths through a graph."""

import math

import numpy as np

from gesteme.errors import GestemeError
from gesteme.hmm.checks import Floats, Indices
from gesteme.hmm.compiled import borrowing_kernel
from gesteme.hmm.graph import Graph
from gesteme.hmm.tables import log_forward


def sample_path(graph: Graph, frames: int, must_end: bool, random: np.random.Generator) -> Indices:
    """A path of this length, drawn in proportion to its weight. Unless it `must_end`, the weights are normalised."""
    backwards = graph.reversed()
    # For each frame and state, the weight of all ways to finish from there.
    onwards = np.zeros((1, graph.states))
    if must_end:
        onwards = log_forward(backwards, np.zeros((frames, graph.states)))[::-1].copy()
    first = graph.log_start + onwards[0]
    if first.max() == -np.inf:
        raise GestemeError(f"no path of {frames} frames leads from a start to an end; ask for another length")
    path = np.empty(frames, np.int64)
    path[0] = np.argmax(first + random.gumbel(size=graph.states))
    _walk(backwards.first_arc, backwards.sources, backwards.log_weights, onwards, random.random(frames), path)
    return path


@borrowing_kernel
def _walk(
    first_arc: Indices, targets: Indices, log_weights: Floats, onwards: Floats, chances: Floats, path: Indices
) -> None:
    for frame in range(1, len(path)):
        ahead = onwards[frame % len(onwards)]
        first, stop = first_arc[path[frame - 1]], first_arc[path[frame - 1] + 1]
        top, mass = -np.inf, 0.0
        for arc in range(first, stop):
            top = max(top, log_weights[arc] + ahead[targets[arc]])
        for arc in range(first, stop):
            mass += math.exp(log_weights[arc] + ahead[targets[arc]] - top)
        mass *= chances[frame]
        for arc in range(first, stop):
            weight = math.exp(log_weights[arc] + ahead[targets[arc]] - top)
            if weight > 0 and mass >= 0:
                path[frame] = targets[arc]
                mass -= weight
