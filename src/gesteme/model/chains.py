"""The graphs of gestures: a chain of states for one, and a loop through background for all."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from gesteme.hmm import Graph

_SKIP = -3.0


def chain(states: int, frames: float) -> Graph:
    """A chain that is walked from end to end in about `frames` frames. It may skip a state, at a price."""
    stay = max(0.3, 1 - states / frames)
    weights = np.log(stay), np.log1p(-stay), np.log1p(-stay) + _SKIP
    arcs = [(state, state + step, weights[step]) for step in range(3) for state in range(states - step)]
    ends = np.where(np.eye(states, dtype=bool), 0.0, -np.inf)
    return _graph(ends[0], arcs, ends[-1])


def looped(chains: Sequence[Graph], penalty: float) -> Graph:
    """Background as state 0, then each chain followed by an exit state that lasts one frame.

    Every chain is entered from background, at `penalty`, and returns to it, so no order between classes is learned.
    """
    arcs, log_start, log_end = [(0, 0, 0.0)], [0.0], [0.0]
    for inner in chains:
        first, leaving = len(log_start), len(log_start) + inner.states
        arcs += zip((inner.sources + first).tolist(), (inner.targets + first).tolist(), inner.log_weights, strict=True)
        arcs += [(0, first, -penalty), (leaving - 1, leaving, 0.0), (leaving, 0, 0.0)]
        log_start += [-penalty, *[-np.inf] * inner.states]
        # A recording that stops on the last move of a gesture still holds that gesture.
        log_end += [*[-np.inf] * (inner.states - 2), _SKIP, 0.0, 0.0][-inner.states - 1 :]
    return _graph(log_start, arcs, log_end)


def _graph(log_start: ArrayLike, arcs: Sequence[tuple[int, int, float]], log_end: ArrayLike) -> Graph:
    sources, targets, log_weights = zip(*arcs, strict=True)
    return Graph(log_start, sources, targets, log_weights, log_end)
