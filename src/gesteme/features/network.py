"""From a frame in its context to a score for each state of a hidden Markov model."""

from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats
from gesteme.features.linear import Affine
from gesteme.features.step import Step
from gesteme.hmm import Emission

# No single frame may rule a state out, or one glitch of the tracker would end a gesture.
WORST_SCORE = -8.0


def _below_best(scores: Floats) -> Floats:
    return np.asarray(np.maximum(scores - scores.max(axis=1, keepdims=True), WORST_SCORE))


@dataclass(frozen=True, eq=False)
class NetworkScores(Step):
    """A network with one rectified layer, whose outputs are log scores relative to the frame's best."""

    hidden: Affine
    output: Affine

    def __call__(self, frames: Floats) -> Floats:
        return _below_best(self.output(np.maximum(self.hidden(frames), 0)))


@dataclass(frozen=True, eq=False)
class EmissionScores(Step):
    """An emission's log densities times `weight`, relative to the frame's best."""

    emission: Emission
    weight: float

    def __call__(self, frames: Floats) -> Floats:
        return _below_best(self.weight * self.emission.score(frames))
