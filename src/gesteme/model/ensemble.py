"""The default classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gesteme.arrays import Floats
from gesteme.features import Affine
from gesteme.features.sketch import FRAMES
from gesteme.features.summary import Summarizer
from gesteme.hmm import Graph, final_scores
from gesteme.model.chains import chain
from gesteme.model.classifier import Classifier

CHAIN_STATES = 8
_CHAIN_WEIGHT = 0.03
_SHARPNESS = 14.0


@dataclass(frozen=True, eq=False)
class Ensemble(Classifier):
    """Adds two scores: a ridge regression on the clip's summary, and the best path through each class's chain."""

    summarizer: Summarizer
    ridge: Affine
    states: Affine
    """From a frame of a sketch to a log score for each state of each class. One covariance makes it linear."""

    def scores(self, clips: Sequence[Floats]) -> Floats:
        return self.summaries_and_scores(clips)[1]

    def summaries_and_scores(self, clips: Sequence[Floats]) -> tuple[Floats, Floats]:
        sketches = self.summarizer.sketches([self.features(clip) for clip in clips])
        summaries = self.summarizer.summaries(sketches)
        table = self.states(sketches.reshape(len(clips) * FRAMES, -1))
        paths = final_scores(self._chains, table, np.full(len(clips), FRAMES), best=True)
        chains = paths[:, CHAIN_STATES - 1 :: CHAIN_STATES] / FRAMES
        # A chain far behind the best is no more wrong than one a little behind: the Gaussians' tails mean little.
        behind = np.maximum(chains - chains.max(axis=1, keepdims=True), -2)
        return summaries, _SHARPNESS * (self.ridge(summaries) + _CHAIN_WEIGHT * behind)

    @cached_property
    def _chains(self) -> Graph:
        return Graph.union([chain(CHAIN_STATES, FRAMES)] * len(self.ridge.offset))
