"""A sparse graph of states with log weights, and its arcs regrouped for vector arithmetic."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gesteme.errors import GestemeError
from gesteme.hmm import checks
from gesteme.hmm.checks import Floats, Indices, frozen
from gesteme.hmm.lane_math import LOG_2, aligned, whole_lanes
from gesteme.hmm.lanes import LANES
from gesteme.storage import Storable


class Bands(NamedTuple):
    """Arcs in bands: a band joins a group of `LANES` neighbouring states to as many neighbours, lane to lane.

    A chain needs two bands for each group, and no graph needs more bands than it has arcs.
    """

    first: Indices  # (groups + 1,) each group's first band
    others: Indices  # (bands,) the state at the far end of the first lane
    weights: Floats  # (bands, 2, LANES) mantissas and exponents; a lane with no arc weighs zero
    slots: Indices  # (arcs,) each arc's band * LANES + lane


class Graph(Storable):
    """States joined by weighted arcs. A path's score is the sum of its start, arc and end weights and table cells.

    Weights are logarithms that need not be normalised, and -inf forbids. Without `log_end` a path may end anywhere.
    Arcs are kept sorted by target, then source: those into state `s` are `first_arc[s]:first_arc[s + 1]`.
    """

    def __init__(
        self,
        log_start: ArrayLike,
        sources: ArrayLike,
        targets: ArrayLike,
        log_weights: ArrayLike,
        log_end: ArrayLike | None = None,
    ) -> None:
        self.log_start = checks.logarithms("log_start", checks.shaped("log_start", log_start, ("states",)))
        self.states = len(self.log_start)
        log_end = np.zeros(self.states) if log_end is None else log_end
        self.log_end = checks.logarithms("log_end", checks.shaped("log_end", log_end, (self.states,)))
        sources, targets, order = sorted_arcs(sources, targets, self.states)
        log_weights = checks.logarithms("log_weights", checks.shaped("log_weights", log_weights, order.shape))
        self.sources, self.targets, self.log_weights = sources, targets, frozen(log_weights[order])
        self.first_arc = frozen(np.searchsorted(targets, np.arange(self.states + 1)))

    def __repr__(self) -> str:
        return f"Graph({self.states} states, {len(self.sources)} arcs)"

    def stored_fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("log_start", "sources", "targets", "log_weights", "log_end")}

    @classmethod
    def union(cls, graphs: Iterable["Graph"]) -> "Graph":
        """The graphs side by side, unconnected, with their states numbered in order."""
        graphs = list(graphs)
        if not graphs:
            raise GestemeError("graphs: is empty; give at least one graph")
        offsets = np.cumsum([0] + [graph.states for graph in graphs[:-1]])
        return cls(
            np.concatenate([graph.log_start for graph in graphs]),
            np.concatenate([graph.sources + offset for graph, offset in zip(graphs, offsets, strict=True)]),
            np.concatenate([graph.targets + offset for graph, offset in zip(graphs, offsets, strict=True)]),
            np.concatenate([graph.log_weights for graph in graphs]),
            np.concatenate([graph.log_end for graph in graphs]),
        )

    def reversed(self) -> "Graph":
        """The graph whose paths are this one's, walked backwards."""
        return Graph(self.log_end, self.targets, self.sources, self.log_weights, self.log_start)

    def advance(self, log_scores: Floats) -> Floats:
        """Carry (..., states) log scores along every arc, and sum what arrives at each state."""
        arrived = np.full(log_scores.shape, -np.inf)
        entered = np.flatnonzero(np.diff(self.first_arc))
        if len(entered):
            moved = log_scores[..., self.sources] + self.log_weights
            arrived[..., entered] = np.logaddexp.reduceat(moved, self.first_arc[entered], axis=-1)
        return arrived

    @cached_property
    def incoming(self) -> Bands:
        return self._bands(self.targets, self.sources)

    @cached_property
    def outgoing(self) -> Bands:
        return self._bands(self.sources, self.targets)

    @cached_property
    def log_ends(self) -> Floats:
        """(2, states in whole lanes) the start and end weights, padded with states that no path visits."""
        padded = np.full((2, whole_lanes(self.states)), -np.inf)
        padded[:, : self.states] = self.log_start, self.log_end
        return padded

    def _bands(self, near: Indices, far: Indices) -> Bands:
        groups, lanes = np.divmod(near, LANES)
        # Parallel arcs cannot share a lane, so each repeat goes to a band of its own.
        pairs = self.targets * self.states + self.sources
        repeats = np.arange(len(pairs)) - np.searchsorted(pairs, pairs)
        span, depth = self.states + LANES, repeats.max(initial=0) + 1
        arc_keys = (groups * span + far - lanes + LANES) * depth + repeats
        keys, bands = np.unique(arc_keys, return_inverse=True)
        band_groups, others = np.divmod(keys // depth, span)
        weights = aligned((len(keys), 2, LANES))
        weights[:, 1] = -np.inf
        exponents = np.rint(self.log_weights / LOG_2)
        rest = self.log_weights - np.where(exponents > -np.inf, exponents, 0) * LOG_2
        weights[bands, 0, lanes], weights[bands, 1, lanes] = np.exp(rest.clip(-1, 1)), exponents
        first = np.searchsorted(band_groups, np.arange(whole_lanes(self.states) // LANES + 1))
        return Bands(first, others - LANES, weights, bands * LANES + lanes)


def sorted_arcs(sources: ArrayLike, targets: ArrayLike, states: int) -> tuple[Indices, Indices, Indices]:
    """Checked sources and targets, sorted by target and then source, and the order that sorted them."""
    sources = checks.indices("sources", sources, 0, states - 1)
    targets = checks.indices("targets", targets, 0, states - 1)
    if len(sources) != len(targets):
        raise GestemeError(f"there are {len(sources)} sources and {len(targets)} targets; give one of each per arc")
    order = np.lexsort((sources, targets))
    return frozen(sources[order]), frozen(targets[order]), order
