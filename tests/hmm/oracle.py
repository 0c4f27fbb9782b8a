"""Slow, plain answers to compare the engine with. Nothing here uses its arithmetic."""

import itertools
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from gesteme.hmm import HMM, Categorical, Gaussian, GaussianMixture, Streams

KINDS = ["diagonal", "full", "tied", "diagonal mixture", "full mixture", "tied mixture", "categorical", "streams"]


def log(values):
    with np.errstate(divide="ignore"):
        return np.log(values)


def random_emission(kind, states, random, size=3):
    if kind == "categorical":
        return Categorical(random.dirichlet(np.ones(5), states))
    if kind == "streams":
        parts = [random_emission(part, states, random, 2) for part in ("full", "categorical", "diagonal mixture")]
        return Streams(parts, weights=[0.5, 2.0, 1.0])
    shape = (states, 2) if "mixture" in kind else (states,)
    means = random.normal(size=(*shape, size)) * 2
    roots = random.normal(size=(*(() if "tied" in kind else shape), size, size))
    covariances = (
        random.uniform(0.5, 2, means.shape) if "diagonal" in kind else roots @ roots.mT / size + np.eye(size) / 4
    )
    if "mixture" in kind:
        return GaussianMixture(random.dirichlet([4, 4], states), means, covariances)
    return (Gaussian.tied if kind == "tied" else Gaussian)(means, covariances)


def random_hmm(emission, random, end=None, density=0.6):
    """A model with forbidden starts and moves. `end` is None, "learnt" or "fixed"."""
    states = emission.states

    def sparse(rows, columns):
        values = random.uniform(0.1, 1, (rows, columns)) * (random.random((rows, columns)) < density)
        values[np.arange(rows), random.integers(states, size=rows)] += 0.3
        return values / values.sum(axis=1, keepdims=True)

    start, transitions, ends = sparse(1, states)[0], sparse(states, states), sparse(1, states)[0] * 0.9
    if end == "learnt":
        transitions *= 1 - ends[:, None]
    return HMM(start, transitions, emission, ends if end else None)


def with_gaps(frames, random, share=0.25):
    return np.where(random.random(frames.shape) < share, np.nan, frames)


def gaussian_density(frame, mean, covariance):
    seen = ~np.isnan(frame)
    covariance = (np.diag(covariance) if covariance.ndim == 1 else covariance)[np.ix_(seen, seen)]
    gap = (frame - mean)[seen]
    return -(gap @ np.linalg.solve(covariance, gap) + np.linalg.slogdet(2 * np.pi * covariance)[1]) / 2


def density(emission, state, frame):
    if isinstance(emission, Streams):
        parts = zip(emission.emissions, emission.weights, emission.columns, strict=True)
        return sum(weight * density(part, state, frame[start:stop]) for part, weight, (start, stop) in parts)
    if isinstance(emission, Categorical):
        return 0.0 if np.isnan(frame[0]) else log(emission.probabilities[state, int(frame[0])])
    if isinstance(emission, Gaussian):
        return gaussian_density(frame, emission.means[state], emission.covariances[state])
    shared = emission.covariances.ndim == 2
    components = [
        gaussian_density(frame, mean, emission.covariances if shared else emission.covariances[state, component])
        for component, mean in enumerate(emission.means[state])
    ]
    return np.logaddexp.reduce(components + log(emission.weights[state]))


def table_of(emission, frames):
    return np.array([[density(emission, state, frame) for state in range(emission.states)] for frame in frames])


class Enumerated(NamedTuple):
    score: float
    best_score: float
    best_path: np.ndarray
    posteriors: np.ndarray
    moves: np.ndarray


def enumerate_paths(hmm, frames):
    table, steps = table_of(hmm.emission, frames), np.arange(len(frames))
    paths = np.array(list(itertools.product(range(hmm.states), repeat=len(frames))))
    scores = log(hmm.start)[paths[:, 0]] + log(hmm.transitions)[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    scores += table[steps, paths].sum(axis=1) + (0 if hmm.end is None else log(hmm.end)[paths[:, -1]])
    posteriors, moves = np.zeros(table.shape), np.zeros((hmm.states, hmm.states))
    if scores.max() == -np.inf:
        return Enumerated(-np.inf, -np.inf, np.full(len(frames), -1), posteriors, moves)
    for path, weight in zip(paths, np.exp(scores - logsumexp(scores)), strict=True):
        posteriors[steps, path] += weight
        np.add.at(moves, (path[:-1], path[1:]), weight)
    return Enumerated(logsumexp(scores), scores.max(), paths[scores.argmax()], posteriors, moves)


def log_recursions(graph, table, combine=np.logaddexp):
    """Log alpha and beta, one arc at a time."""
    alpha, beta = np.full(table.shape, -np.inf), np.full(table.shape, -np.inf)
    alpha[0], beta[-1] = graph.log_start + table[0], graph.log_end
    for frame in range(1, len(table)):
        combine.at(alpha[frame], graph.targets, alpha[frame - 1, graph.sources] + graph.log_weights)
        alpha[frame] += table[frame]
        combine.at(beta[-frame - 1], graph.sources, (beta[-frame] + table[-frame])[graph.targets] + graph.log_weights)
    return alpha, beta


def arrays_of(stored):
    """Every array in a model, to compare two of them."""
    if hasattr(stored, "stored_fields"):
        stored = tuple(stored.stored_fields().values())
    if isinstance(stored, tuple):
        return [array for item in stored for array in arrays_of(item)]
    return [stored] if isinstance(stored, np.ndarray) else []


def same(left, right):
    return all(np.array_equal(a, b) for a, b in zip(arrays_of(left), arrays_of(right), strict=True))
