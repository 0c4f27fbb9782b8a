"""What every recipe provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from sklearn.base import BaseEstimator

from gesteme.model import Classifier, ClipLike, Intake, SignalIntake
from gesteme.model.intake import as_recording
from gesteme.motion.axes import up_axis
from gesteme.recipes.lesson import Lesson


class Recipe(BaseEstimator, ABC):  # type: ignore[misc]
    """A method and its parameters, which the constructor stores unchanged as scikit-learn requires."""

    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    @abstractmethod
    def intake(self, clips: Sequence[ClipLike], array_rate: float) -> Intake:
        """Decide what to read from clips like these, and at what rate. Parameters are checked here."""

    @abstractmethod
    def fit_classifier(self, lesson: Lesson) -> Classifier:
        """Learn to name trimmed clips."""


def signal_intake(
    clips: Sequence[ClipLike], array_rate: float, rate: float, wanted: Sequence[str], optional: Sequence[str] = ()
) -> SignalIntake:
    """An intake that reads the `wanted` roles or names from clips with the columns and axes of these."""
    sample = [as_recording(clips[row], array_rate) for row in np.unique(np.linspace(0, len(clips) - 1, 64, dtype=int))]
    first = sample[0]
    up = up_axis(*(recording for recording in sample if set(recording.names) == set(first.names)))
    axes = first.values.shape[2] if first.has_points else 0
    return SignalIntake(rate, first.names, axes, tuple(wanted), tuple(optional), up, array_rate)
