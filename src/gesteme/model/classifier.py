"""The part of a model that names a trimmed clip."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from gesteme.arrays import Floats
from gesteme.features import Pipeline
from gesteme.storage import Storable


@dataclass(frozen=True, eq=False)
class Classifier(Storable, ABC):
    """Scores clips against classes.

    `features` turns the intake's frames into one vector each. Rejection and spotting are learned on those vectors,
    so they depend on no more of the input than the classifier does.
    """

    features: Pipeline

    @abstractmethod
    def scores(self, clips: Sequence[Floats]) -> Floats:
        """`(clips, classes)` log scores of the intake's frames. They are finite, and their softmax is a probability."""
