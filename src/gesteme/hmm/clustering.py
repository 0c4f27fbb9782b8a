"""Seeded k-means, to start states and mixture components apart."""

import math

import numpy as np
from numpy.typing import ArrayLike

from gesteme.errors import GestemeError
from gesteme.hmm import checks
from gesteme.hmm.checks import Floats, Indices
from gesteme.hmm.emissions.base import one_hot
from gesteme.hmm.emissions.distances import by_lanes, diagonal_scores
from gesteme.hmm.emissions.moments import diagonal_moments

_ROUNDS = 15
_SETTLED = 0.002  # The share of points that may still be changing cluster.


def kmeans(points: ArrayLike, clusters: int, seed: int | np.random.Generator | None = 0) -> Indices:
    """A cluster for each of (points, d) finite values: greedy k-means++, then a few of Lloyd's rounds.

    With fewer distinct points than clusters, some clusters stay empty.
    """
    points, clusters = checks.frames_of("points", points, None), checks.count("clusters", clusters)
    if not len(points) or not np.abs(points).max() < checks.LARGEST_VALUE:
        raise GestemeError("points: is empty, or holds NaN or infinity; give finite numbers")
    centres = _spread_centres(points, clusters, np.random.default_rng(seed))
    labels = _nearness(points, centres).argmax(axis=1)
    for _ in range(_ROUNDS):
        counts, gaps, _ = diagonal_moments(points, one_hot(labels, clusters), centres)
        centres += gaps / np.maximum(counts, 1)
        before, labels = labels, _nearness(points, centres).argmax(axis=1)
        if np.mean(before != labels) <= _SETTLED:
            break
    return labels


def _spread_centres(points: Floats, clusters: int, random: np.random.Generator) -> Floats:
    chosen = [int(random.integers(len(points)))]
    nearest = _nearness(points, points[chosen])[:, 0]
    for _ in range(1, clusters):
        reach = np.cumsum(-nearest)
        candidates = np.searchsorted(reach, random.random(4 + int(math.log(clusters))) * reach[-1])
        outcomes = np.maximum(_nearness(points, points[candidates]), nearest[:, None])
        # Candidates that are equally good but for rounding go by their order, so that units cannot matter.
        totals = outcomes.sum(axis=0)
        best = np.argmax(totals >= totals.max() * (1 + 1e-9))
        chosen.append(candidates[best])
        nearest = outcomes[:, best]
    return points[chosen]


def _nearness(points: Floats, centres: Floats) -> Floats:
    """(points, centres) minus half the squared distances."""
    table = np.empty((len(points), len(centres)))
    diagonal_scores(points, by_lanes(centres), np.empty((0, 0, 0)), by_lanes(np.zeros((len(centres), 1))), table)
    return table
