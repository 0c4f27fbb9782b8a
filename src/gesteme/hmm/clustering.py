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


def kmeans(points: ArrayLike, clusters: int, seed: int | np.random.Generator | None = 0, tries: int = 1) -> Indices:
    """A cluster for each of (points, d) finite values: greedy k-means++, then a few of Lloyd's rounds.

    The tightest of several `tries` is kept. With fewer distinct points than clusters, some stay empty.
    """
    points, clusters = checks.frames_of("points", points, None), checks.count("clusters", clusters)
    if not len(points) or not np.abs(points).max() < checks.LARGEST_VALUE:
        raise GestemeError("points: is empty, or holds NaN or infinity; give finite numbers")
    random = np.random.default_rng(seed)
    outcomes = [_settle(points, _spread_centres(points, clusters, random)) for _ in range(checks.count("tries", tries))]
    return outcomes[_first_best(np.array([nearness for _, nearness in outcomes]))][0]


def _settle(points: Floats, centres: Floats) -> tuple[Indices, float]:
    labels = _nearness(points, centres).argmax(axis=1)
    for _ in range(_ROUNDS):
        counts, gaps, _ = diagonal_moments(points, one_hot(labels, len(centres)), centres)
        centres += gaps / np.maximum(counts, 1)
        nearness = _nearness(points, centres)
        before, labels = labels, nearness.argmax(axis=1)
        if np.mean(before != labels) <= _SETTLED:
            break
    return labels, float(nearness[np.arange(len(points)), labels].sum())


def _first_best(nearness: Floats) -> int:
    """Choices that are equally good but for rounding go by their order, so that units cannot matter."""
    return int(np.argmax(nearness >= nearness.max() * (1 + 1e-9)))


def _spread_centres(points: Floats, clusters: int, random: np.random.Generator) -> Floats:
    chosen = [int(random.integers(len(points)))]
    nearest = _nearness(points, points[chosen])[:, 0]
    for _ in range(1, clusters):
        reach = np.cumsum(-nearest)
        candidates = np.searchsorted(reach, random.random(4 + int(math.log(clusters))) * reach[-1])
        outcomes = np.maximum(_nearness(points, points[candidates]), nearest[:, None])
        best = _first_best(outcomes.sum(axis=0))
        chosen.append(candidates[best])
        nearest = outcomes[:, best]
    return points[chosen]


def _nearness(points: Floats, centres: Floats) -> Floats:
    """(points, centres) minus half the squared distances."""
    table = np.empty((len(points), len(centres)))
    diagonal_scores(points, by_lanes(centres), np.empty((0, 0, 0)), by_lanes(np.zeros((len(centres), 1))), table)
    return table
