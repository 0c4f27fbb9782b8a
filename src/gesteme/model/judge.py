"""Naming whole clips. Files, spotted events and live events all get their label here, so they agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.hmm import map_blocks
from gesteme.model.classifier import Classifier
from gesteme.model.ensemble import Ensemble
from gesteme.model.gate import Gate
from gesteme.model.mirror import Mirror
from gesteme.storage import Storable

_BLOCK_CLIPS = 64


class Verdicts(NamedTuple):
    labels: Integers
    evidence: Floats


@dataclass(frozen=True, eq=False)
class Judge(Storable):
    """A classifier that may also look at each clip in a mirror."""

    classifier: Classifier
    mirror: Mirror | None

    def scores(self, clips: Sequence[Floats]) -> Floats:
        """`(clips, classes)` log scores of the intake's frames."""
        scores = self.classifier.scores(clips)
        if self.mirror is None:
            return scores
        mirrored = self.classifier.scores([self.mirror(clip) for clip in clips])
        return np.where(self.mirror.either_side, np.maximum(scores, mirrored), scores)

    def verdicts(self, clips: Sequence[Floats], gate: Gate) -> Verdicts:
        """Each clip's best class, and the gate's evidence for it."""

        def judge(first: int) -> Verdicts:
            block = clips[first : first + _BLOCK_CLIPS]
            scores, vouched = self._assess(block, gate)
            if self.mirror is not None:
                mirrored, other = self._assess([self.mirror(clip) for clip in block], gate)
                mirrored[:, ~self.mirror.either_side] = -np.inf
                turned = (mirrored.max(axis=1) > scores.max(axis=1))[:, None]
                scores, vouched = np.where(turned, mirrored, scores), np.where(turned, other, vouched)
            labels = scores.argmax(axis=1)
            seen = [(~np.isnan(clip).reshape(len(clip), -1).all(axis=1)).sum() for clip in block]
            return Verdicts(labels, gate.evidence(vouched, labels, np.array(seen)))

        return Verdicts(*map(np.concatenate, zip(*map_blocks(judge, range(0, len(clips), _BLOCK_CLIPS)), strict=True)))

    def _assess(self, clips: Sequence[Floats], gate: Gate) -> tuple[Floats, Floats]:
        """The classifier's scores and the gate's."""
        if gate.summarizer is None:
            assert isinstance(self.classifier, Ensemble)
            summaries, scores = self.classifier.summaries_and_scores(clips)
        else:
            sketches = gate.summarizer.sketches([self.classifier.features(clip) for clip in clips])
            summaries, scores = gate.summarizer.summaries(sketches), self.classifier.scores(clips)
        return scores, gate.scores(summaries)
