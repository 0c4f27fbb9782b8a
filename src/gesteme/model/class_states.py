"""One hidden Markov model whose states are the classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats, Integers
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
    key_poses: Floats
    """`(poses, 20, 3)` the real frames in the dictionary, about their hip centres and in body heights."""
    key_pose_classes: Integers

    def frame_labels(self, frames: Floats) -> Integers:
        """The state of each of the intake's frames, on the best path. A frame that shows nobody is background."""
        vectors = self.features(frames)
        states = self.hmm.decode([vectors])[0].states
        return np.where(np.isnan(vectors).all(axis=1), self.classes, states)

    def scores(self, clips: Sequence[Floats]) -> Floats:
        return np.array([self._score(self.features(clip)) for clip in clips]).reshape(len(clips), self.classes)

    def _score(self, vectors: Floats) -> Floats:
        table = self.hmm.emission.score(vectors)
        likelihoods: Floats = table[:, : self.classes].mean(axis=0)
        if not self.by_frames:
            return likelihoods
        table[:, self.classes :] = -np.inf  # A trimmed clip is known to be a gesture.
        won = np.bincount(viterbi(self.hmm.graph, table)[0], minlength=self.classes)
        # Less than one frame more for being likely breaks ties, such as between classes that won nothing.
        return np.log(won + 0.5 / (1 + likelihoods.max() - likelihoods))
