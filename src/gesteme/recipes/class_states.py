"""Training one hidden Markov model whose states are the classes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.features import Pipeline
from gesteme.hmm import HMM, Gaussian, data_variance
from gesteme.recipes.lesson import NOTHING, WITHHELD, Lesson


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
    """Each state's mean and covariance, with `ridge` times the data's mean variance added to the diagonal."""
    fitted = Gaussian.from_labels(vectors, states, states=count, floor=ridge / 100)
    return Gaussian(
        fitted.means, fitted.covariances + ridge * data_variance([vectors]).mean() * np.eye(vectors.shape[1])
    )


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
