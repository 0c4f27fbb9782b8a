"""Training one hidden Markov model whose states are the classes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gesteme.arrays import Flags, Floats, Integers
from gesteme.features import Pipeline
from gesteme.hmm import HMM, Gaussian
from gesteme.recipes.lesson import NOTHING, WITHHELD, Lesson

_LEAST_BACKGROUND_FRAMES = 30


class Stretch(NamedTuple):
    """Consecutive feature vectors, and the state of each."""

    vectors: Floats
    states: Integers


def stretches_of(lesson: Lesson, features: Pipeline, examples: Sequence[Stretch]) -> list[Stretch]:
    """The lesson's scenes, cut where gestures are withheld. Background is the state after the last class."""
    stretches = []
    for scene in lesson.scenes:
        if len(scene.spans) == 1 and scene.frames is lesson.examples[scene.spans[0].example]:
            stretches.append(examples[scene.spans[0].example])
            continue
        states = np.where(scene.targets == NOTHING, len(lesson.classes), scene.targets)
        edges = np.flatnonzero(np.diff(states != WITHHELD, prepend=False, append=False)).reshape(-1, 2)
        stretches += [Stretch(features(scene.frames[first:stop]), states[first:stop]) for first, stop in edges]
    return stretches


def state_gaussians(vectors: Floats, states: Integers, count: int, ridge: float) -> Gaussian:
    """Each state's mean and covariance, with the variance `ridge` added to the diagonal."""
    fitted = Gaussian.from_labels(vectors, states, states=count)
    return Gaussian(fitted.means, fitted.covariances + ridge * np.eye(vectors.shape[1]))


def supervised_start(emission: Gaussian, stretches: Sequence[Stretch], stay: float) -> HMM:
    """Each state goes on with probability `stay`. The rest is shared by the counts of its moves, plus one each."""
    count = emission.states
    moves = np.ones((count, count))
    for _, states in stretches:
        changes = np.flatnonzero(states[1:] != states[:-1])
        np.add.at(moves, (states[changes], states[changes + 1]), 1)
    np.fill_diagonal(moves, 0)
    leaving = moves / moves.sum(axis=1, keepdims=True) if count > 1 else np.ones((1, 1))
    return HMM(np.full(count, 1 / count), stay * np.eye(count) + (1 - stay) * leaving, emission)


def plain_matches(emission: Gaussian, examples: Sequence[Stretch], vectors: Floats) -> Flags:
    """Which of consecutive `vectors` look like repetitions that nobody labelled.

    They lie in a window, as long as a class's usual example, where that class leads every other state by half as
    much as it does in its median example.
    """
    lengths = np.array([len(states) for _, states in examples])
    targets = np.array([states[0] for _, states in examples])
    table = emission.score(np.concatenate([example.vectors for example in examples]))
    means = np.add.reduceat(table, np.cumsum(lengths) - lengths) / lengths[:, None]
    totals = np.cumsum(np.pad(emission.score(vectors), ((1, 0), (0, 0))), axis=0).T.copy()
    cover = np.zeros(len(vectors) + 1, int)
    for target in np.unique(targets):
        width = int(np.median(lengths[targets == target]))
        bar = max(float(np.median(_lead(means[targets == target].T, target))) / 2, 0)
        firsts = np.flatnonzero(_lead(totals[:, width:] - totals[:, :-width], target) > bar * width)
        cover[firsts] += 1
        cover[firsts + width] -= 1
    return np.cumsum(cover[:-1]) > 0


def _lead(scores: Floats, state: int) -> Floats:
    """How far one row of `(states, n)` scores is above the best of the others."""
    return np.asarray(scores[state] - np.delete(scores, state, axis=0).max(axis=0))


def with_background(
    classes: Gaussian, examples: Sequence[Stretch], scenes: Sequence[Stretch], ridge: float
) -> Gaussian | None:
    """One more Gaussian, for the scenes' background less its plain matches; None if there is too little of that."""
    rest = np.concatenate(
        [vectors[(states == classes.states) & ~np.isnan(vectors[:, 0])] for vectors, states in scenes]
    )

    def extended(background: Floats) -> Gaussian:
        own = state_gaussians(background, np.zeros(len(background), int), 1, ridge)
        return Gaussian(np.vstack([classes.means, own.means]), np.vstack([classes.covariances, own.covariances]))

    if len(rest) >= _LEAST_BACKGROUND_FRAMES:
        rest = rest[~plain_matches(extended(rest), examples, rest)]
    return extended(rest) if len(rest) >= _LEAST_BACKGROUND_FRAMES else None
