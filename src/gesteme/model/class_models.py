"""One hidden Markov model for each class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats
from gesteme.features.batches import each_clip
from gesteme.hmm import HMM, forward, map_blocks
from gesteme.model.classifier import Classifier


@dataclass(frozen=True, eq=False)
class ClassModels(Classifier):
    """Scores a clip by the forward algorithm. Scores are per frame, since neighbouring frames say much the same."""

    hmms: tuple[HMM, ...]

    def scores(self, clips: Sequence[Floats]) -> Floats:
        fewest = max(hmm.states if hmm.end is not None else 1 for hmm in self.hmms)
        sequences = [lengthened(vectors, fewest) for vectors in each_clip(self.features, clips)]
        if not sequences:
            return np.empty((0, len(self.hmms)))
        frames, lengths = np.concatenate(sequences), np.array([len(vectors) for vectors in sequences])
        totals = map_blocks(lambda hmm: forward(hmm.graph, hmm.emission.score(frames), lengths), self.hmms)
        return np.asarray(np.transpose(totals) / lengths[:, None])


def lengthened(frames: Floats, fewest: int) -> Floats:
    """A clip slowed down, if need be, until it has enough frames to reach the end of a chain."""
    return frames if len(frames) >= fewest else frames[np.arange(fewest) * len(frames) // fewest]
