"""How sure a model is of a label, and when it says "none of these"."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.errors import GestemeError
from gesteme.features import Affine
from gesteme.features.geometry import length
from gesteme.features.summary import Summarizer
from gesteme.storage import Storable

_UNFINISHED_COST = 2.0
_UNFINISHED_SLACK = 0.45


@dataclass(frozen=True, eq=False)
class Gate(Storable):
    """A ridge regression on clips' summaries, taught with counterexamples and calibrated on held-out clips."""

    summarizer: Summarizer | None
    """None if the classifier's own summaries serve."""
    ridge: Affine
    usual: Floats
    """Each class's median held-out score."""
    shortest: Floats
    """For each class, a number of frames that none of its clips comes near to."""
    widest: float
    """A length that no taught clip's summary reaches."""
    threshold: float
    slope: float
    intercept: float

    @cached_property
    def _mean_usual(self) -> float:
        return float(self.usual.mean())

    def scores(self, summaries: Floats) -> Floats:
        """For each clip, a score for each class, then one for being unfinished."""
        # A regression means nothing far beyond what it was taught.
        beyond = np.maximum(length(summaries) / self.widest, 1)
        return np.asarray(self.ridge(summaries) * (1 / beyond[:, None]) ** 8)

    def evidence(self, scores: Floats, labels: Integers, frames: Integers | float = np.inf) -> Floats:
        """For each clip's label, from its `scores` and the number of its frames that showed anything."""
        own = scores[np.arange(len(labels)), labels]
        alone = own / np.sqrt((scores[:, :-1] ** 2).sum(axis=1) + 0.05)
        unfinished = _UNFINISHED_COST * np.maximum(scores[:, -1] - _UNFINISHED_SLACK, 0)
        strength = own - 0.5 * (self.usual[labels] - self._mean_usual) + 0.5 * alone - unfinished
        return np.asarray(np.where(frames >= self.shortest[labels], strength, np.minimum(strength, 0)))

    def best(self, scores: Floats) -> tuple[Integers, Floats]:
        """The gate's own choice of labels, and the evidence for them."""
        labels = scores[:, :-1].argmax(axis=1)
        return labels, self.evidence(scores, labels)

    def confidence(self, evidence: Floats) -> Floats:
        """The chance that the label is right."""
        return np.asarray(0.5 + 0.5 * np.tanh(0.5 * (self.slope * evidence + self.intercept)))


def strictness(sensitivity: float) -> float:
    """What thresholds are multiplied by."""
    if not (isinstance(sensitivity, int | float | np.number) and 0 <= sensitivity <= 1):
        raise GestemeError(f"sensitivity must be from 0 to 1, not {sensitivity!r}")
    return 2 * (1 - float(sensitivity))
