"""One hidden Markov model for each class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats
from gesteme.hmm import HMM
from gesteme.model.classifier import Classifier


@dataclass(frozen=True, eq=False)
class ClassModels(Classifier):
    """Scores a clip by the forward algorithm. Scores are per frame, since neighbouring frames say much the same."""

    hmms: tuple[HMM, ...]

    def scores(self, clips: Sequence[Floats]) -> Floats:
        fewest = max(hmm.states if hmm.end is not None else 1 for hmm in self.hmms)
        sequences = [lengthened(self.features(clip), fewest) for clip in clips]
        return np.stack([hmm.score(sequences) / [len(frames) for frames in sequences] for hmm in self.hmms], axis=1)


def lengthened(frames: Floats, fewest: int) -> Floats:
    """A clip slowed down, if need be, until it has enough frames to reach the end of a chain."""
    return frames if len(frames) >= fewest else frames[np.arange(fewest) * len(frames) // fewest]
