"""One loop for Baum-Welch and Viterbi training, which differ only in how they share frames among states."""

import warnings
from collections.abc import Callable, Iterable, Set
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gesteme.errors import GestemeError, GestemeWarning
from gesteme.hmm import checks
from gesteme.hmm.best_path import best_paths
from gesteme.hmm.blocks import Block, Sequences, blocks_of
from gesteme.hmm.checks import Floats, Indices
from gesteme.hmm.counts import likeliest, likeliest_rows
from gesteme.hmm.emissions.base import Statistics, add, one_hot
from gesteme.hmm.forward_backward import Smoothed, smooth
from gesteme.hmm.graph import Graph
from gesteme.hmm.model import HMM
from gesteme.hmm.survey import DEFAULT_FLOOR, absolute_floor, survey
from gesteme.hmm.threads import stream_blocks
from gesteme.hmm.transitions import SparseTransitions

Assign = Callable[[Graph, Floats, Indices], Smoothed]
Map = Callable[[Callable[[Block], Any], Iterable[Block]], Iterable[Any]]

_EMISSION_PARTS = ("means", "covariances", "weights", "probabilities")
EVERYTHING = ("start", "transitions", "emissions")
_ROUNDING = 1e-9
_OUT_OF_DIGITS = "training stopped early: the data spans more digits than a float holds; remove extreme outliers"


class Fit(NamedTuple):
    model: HMM
    history: list[float]  # the objective of the model that each iteration began with
    converged: bool  # false if training stopped for any other reason


def baum_welch(
    hmm: HMM,
    sequences: Sequences,
    *,
    iterations: int = 20,
    tolerance: float = 1e-4,
    update: Iterable[str] = EVERYTHING,
    floor: ArrayLike = DEFAULT_FLOOR,
    map: Map = stream_blocks,
) -> Fit:
    """Raise the log-likelihood of `sequences`, starting from `hmm`, which is left unchanged.

    Args:
        sequences: (frames, d) arrays in a list, or in anything that loads them on demand and can be read again.
        tolerance: stop once an iteration gains less than this for each frame. With zero, all `iterations` run.
        update: any of "start", "transitions" (with `end`) and "emissions"; or of the emissions' "means",
            "covariances", "weights" and "probabilities".
        floor: the lowest variance in any direction, as a share of `data_variance`, or as (d,) variances.
        map: an ordered `map(function, blocks)` to do the work elsewhere. Its arguments and results can be pickled.
    """
    return _train(smooth, hmm, sequences, iterations, tolerance, update, floor, map)


def viterbi_training(
    hmm: HMM,
    sequences: Sequences,
    *,
    iterations: int = 20,
    tolerance: float = 1e-4,
    update: Iterable[str] = EVERYTHING,
    floor: ArrayLike = DEFAULT_FLOOR,
    map: Map = stream_blocks,
) -> Fit:
    """Segmental k-means: `baum_welch` with each frame given wholly to its state on the best path.

    The objective is the sum of the best paths' scores.
    """
    return _train(follow_best_paths, hmm, sequences, iterations, tolerance, update, floor, map)


def _train(
    assign: Assign,
    hmm: HMM,
    sequences: Sequences,
    iterations: int,
    tolerance: float,
    update: Iterable[str],
    floor: ArrayLike,
    map: Map,
) -> Fit:
    data = survey(sequences, hmm.emission.dimensions)
    floor = absolute_floor(floor, data.variance)
    return iterate(assign, hmm, sequences, iterations, data.least_gain(tolerance), update, floor, map)


def iterate(
    assign: Assign,
    hmm: HMM,
    sequences: Sequences,
    iterations: int,
    least_gain: float,
    update: Iterable[str],
    floor: Floats,
    map: Map,
) -> Fit:
    """The loop itself, once the floor and the tolerance are in the data's own units."""
    names = [update] if isinstance(update, str) else update
    parts = {checks.choice("update", name, EVERYTHING + _EMISSION_PARTS) for name in names}
    if "emissions" in parts:
        parts.update(_EMISSION_PARTS)
    # Each update is the best above the floor, which is sure to be a gain only from a model that is above it too.
    if "covariances" in parts and (emission := hmm.emission.floored(floor)) is not hmm.emission:
        hmm = HMM(hmm.start, hmm.arcs, emission, hmm.end)
    history: list[float] = []
    previous = hmm
    for _ in range(checks.count("iterations", iterations, 0)):
        expect = partial(_expect, assign, hmm, not parts.isdisjoint(_EMISSION_PARTS))
        score, *counts = reduce(add, map(expect, blocks_of(sequences, hmm.emission.block_frames)))
        if history and score < history[-1] - _ROUNDING * max(abs(score), counts[1].sum(), 1.0):
            converged = bool(history[-1] - score < least_gain)
            if not converged:
                warnings.warn(_OUT_OF_DIGITS, GestemeWarning, stacklevel=4)
            return Fit(previous, history, converged)
        history.append(float(score))
        if len(history) > 1 and least_gain > 0 and history[-1] - history[-2] < least_gain:
            return Fit(hmm, history, True)
        previous, hmm = hmm, _maximise(hmm, tuple(counts), floor, parts)
    return Fit(hmm, history, False)


def follow_best_paths(graph: Graph, table: Floats, lengths: Indices) -> Smoothed:
    path, scores, _ = best_paths(graph, table, lengths)
    moves = np.delete(path[1:] * graph.states + path[:-1], np.cumsum(lengths[:-1]) - 1)
    arcs = np.searchsorted(graph.targets * graph.states + graph.sources, moves)
    return Smoothed(scores, one_hot(path, graph.states), np.bincount(arcs, minlength=len(graph.sources)).astype(float))


def _expect(assign: Assign, hmm: HMM, emissions: bool, block: Block) -> Statistics:
    """One block's score, and its counts of starts, arcs and ends, and the emission's statistics."""

    def expect(frames: Floats, lengths: Indices) -> Statistics:
        table, accumulate = hmm.emission.expect(frames)
        scores, posteriors, arcs = assign(hmm.graph, table, lengths)
        score = scores.sum()
        if score == -np.inf:
            index = int(scores.argmin())
            raise GestemeError(
                f"sequence {block.first + index}: no path of the model can produce its {lengths[index]} frames; "
                "use fewer states, allow skips or more ends, or leave the sequence out"
            )
        stops = lengths.cumsum()
        starts, ends = posteriors[stops - lengths].sum(axis=0), posteriors[stops - 1].sum(axis=0)
        return score, starts, arcs, ends, accumulate(posteriors) if emissions else ()

    return block.apply(expect, hmm.emission.dimensions)


def _maximise(hmm: HMM, counts: Statistics, floor: Floats, parts: Set[str]) -> HMM:
    starts, moves, ends, statistics = counts
    start = likeliest_rows(starts, hmm.start) if "start" in parts else hmm.start
    arcs, end = hmm.arcs, hmm.end
    if "transitions" in parts:
        if end is not None and hmm.learns_end:  # Ending is one more way to leave a state.
            sources = np.concatenate([arcs.sources, np.arange(hmm.states)])
            ways = likeliest(np.concatenate([moves, ends]), np.concatenate([arcs.probabilities, end]), sources)
            probabilities, end = ways[: len(moves)], ways[len(moves) :]
        else:
            probabilities = likeliest(moves, arcs.probabilities, arcs.sources)
        arcs = SparseTransitions(hmm.states, arcs.sources, arcs.targets, probabilities)
    return HMM(start, arcs, hmm.emission.update(statistics, floor, parts) if statistics else hmm.emission, end)
