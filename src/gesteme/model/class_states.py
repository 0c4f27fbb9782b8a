"""One hidden Markov model whose states are the classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.features.batches import each_clip
from gesteme.hmm import HMM, viterbi
from gesteme.model.classifier import Classifier


@dataclass(frozen=True, eq=False)
class ClassStates(Classifier):
    """The states of `hmm` are the `classes` in order, then background if there is one.

    A clip's classes are ranked by their mean log-likelihood, or if `by_frames` by the frames that Viterbi gives them.
    """

    hmm: HMM
    classes: int
    by_frames: bool
    weight: float
    """What a frame's log-likelihood counts for in `frame_labels`. Frames are not independent: at 1, labels flicker."""
    key_poses: Floats
    """`(poses, 20, 3)` the real frames in the dictionary, about their hip centres and in body heights."""
    key_pose_classes: Integers

    def frame_labels(self, frames: Floats) -> Integers:
        """The state of each of the intake's frames, on the best path. A frame that shows nobody is background."""
        vectors = self.features(frames)
        states = viterbi(self.hmm.graph, self.weight * self.hmm.emission.score(vectors))[0]
        return np.where(np.isnan(vectors).all(axis=1), self.classes, states)

    def scores(self, clips: Sequence[Floats]) -> Floats:
        if not len(clips):
            return np.empty((0, self.classes))
        lengths = np.array([len(clip) for clip in clips])
        firsts = np.cumsum(lengths) - lengths
        table = self.hmm.emission.score(np.concatenate(each_clip(self.features, clips)))
        likelihoods: Floats = np.add.reduceat(table[:, : self.classes], firsts) / lengths[:, None]
        if not self.by_frames:
            return likelihoods
        table[:, self.classes :] = -np.inf  # A trimmed clip is known to be a gesture.
        won = np.add.reduceat(np.eye(self.classes)[viterbi(self.hmm.graph, table, lengths)[0]], firsts)
        # Less than one frame more for being likely breaks ties, such as between classes that won nothing.
        return np.asarray(np.log(won + 0.5 / (1 + likelihoods.max(axis=1, keepdims=True) - likelihoods)))
