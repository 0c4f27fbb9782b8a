"""What every recipe provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from sklearn.base import BaseEstimator

from gesteme.model import Classifier, ClipLike, Intake, SignalIntake
from gesteme.model.clips import as_recording
from gesteme.motion import Recording
from gesteme.motion.axes import ever_upright, up_axis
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
    recordings = [as_recording(clip, array_rate) for clip in clips]
    fullest = fullest_of(recordings)
    alike = [each for each in recordings if each.names == fullest.names or set(each.names) == set(fullest.names)]
    up = up_axis(*alike[:: 1 + len(alike) // 64])
    always_upright = fullest.kind == "body" and all(ever_upright(recording, up) for recording in alike)
    axes = fullest.values.shape[2] if fullest.has_points else 0
    return SignalIntake(rate, fullest.names, axes, tuple(wanted), tuple(optional), up, array_rate, always_upright)


def fullest_of(recordings: Sequence[Recording]) -> Recording:
    """The first with the most columns. The others must have them too, so that nothing is dropped unsaid."""
    return max(recordings, key=lambda recording: len(recording.names))
