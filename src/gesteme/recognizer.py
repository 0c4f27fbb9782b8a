"""The scikit-learn estimator."""

import threading
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_is_fitted

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.model import Chooser, Classifier, ClipLike, Intake, Model, Stream
from gesteme.model.clips import checked_clips
from gesteme.model.judge import Judge
from gesteme.model.tracked_intake import TrackedIntake
from gesteme.motion import BACKGROUND, Event, Label, Prediction
from gesteme.motion.recording import DEFAULT_RATE
from gesteme.recipes import Lesson, Recipe, recipe_named
from gesteme.recipes.advice import Advice
from gesteme.recipes.lesson import Progress
from gesteme.recipes.listening import fit_listening
from gesteme.recipes.sides import on_one_side
from gesteme.recipes.tracked import track_clips
from gesteme.storage import PathLike

_finishing = threading.RLock()


class Recognizer(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns gestures from labelled clips: Recordings, Videos, or frames-first arrays.

    `rate` is the frames a second of arrays: by default that of the training recordings, or 30 if they are arrays too.
    `recipe` is a name (auto, laban, gestemes, angles, pseudo3d, moments) or an object from `gesteme.recipes`.
    With `mirror`, a gesture counts on either side. With `track` ("body" or "hands"), video becomes landmarks.

    `fit` learns the forced choice. Rejection and spotting take a few seconds more, which cross-validation has no use
    for, so they are learned from the same clips on first need: by `recognize`, `spot`, `stream`, `save` or `model_`.
    """

    def __init__(
        self,
        recipe: str | Recipe = "auto",
        *,
        rate: float | None = None,
        mirror: bool = False,
        track: str | None = None,
        seed: int = 0,
    ) -> None:
        self.recipe = recipe
        self.rate = rate
        self.mirror = mirror
        self.track = track
        self.seed = seed

    def set_params(self, **parameters: Any) -> Self:
        recipe = parameters.get("recipe", self.recipe)
        if isinstance(recipe, str) and any(name.startswith("recipe__") for name in parameters):
            parameters["recipe"] = recipe_named(recipe)
        super().set_params(**parameters)
        return self

    def fit(self, X: Iterable[ClipLike], y: ArrayLike | None = None, *, progress: Progress | None = None) -> Self:
        """Learn from a Dataset, or from clips and their labels, which are strings or integers."""
        recipe = self._checked_recipe()
        clips = list(checked_clips(X))
        labels = _labels_of(X, y, len(clips))
        rate = float(self.rate or _usual_rate(clips))
        if self.track:
            clips = track_clips(clips, self.track, rate, progress)
        lesson = Lesson.of(clips, labels, recipe.intake(clips, rate), int(self.seed), progress)
        lesson, mirror = on_one_side(lesson) if self.mirror else (lesson, None)
        intake = TrackedIntake(lesson.intake.rate, lesson.intake, self.track) if self.track else lesson.intake
        self._chooser = Chooser(lesson.classes, intake, Judge(recipe.fit_classifier(lesson), mirror))
        self._unfinished: tuple[Recipe, Lesson] | None = recipe, lesson
        self.classes_ = self._chooser.classes_
        return self

    @property
    def model_(self) -> Model:
        """The whole fitted model, which needs no scikit-learn."""
        check_is_fitted(self)
        with _finishing:
            if self._unfinished:
                recipe, lesson = self._unfinished
                gate, spotter, self._advice = fit_listening(lesson, self._chooser.judge)
                settings = {**recipe.get_params(), "mirror": self._chooser.judge.mirror is not None}
                examples = tuple(np.bincount(lesson.targets).tolist())
                self._chooser = Model(
                    lesson.classes,
                    self._chooser.intake,
                    self._chooser.judge,
                    gate,
                    spotter,
                    recipe.name,
                    settings,
                    examples,
                )
                self._unfinished = None
        assert isinstance(self._chooser, Model)
        return self._chooser

    @property
    def advice_(self) -> list[Advice]:
        """Examples that look mislabelled, classes that are hard to tell apart, and what to record next."""
        return self._advice if self.model_ else []

    @property
    def classifier_(self) -> Classifier:
        """The recipe's fitted parts."""
        return self._fitted.classifier

    @property
    def intake_(self) -> Intake:
        """What turns clips into the frames that `classifier_` takes."""
        return self._fitted.intake

    def scores(self, X: Iterable[ClipLike]) -> Floats:
        """`(clips, classes)` log scores."""
        return self._fitted.scores(X)

    def predict(self, X: Iterable[ClipLike]) -> NDArray[Any]:
        """The best class for each clip, however poor."""
        return self._fitted.predict(X)

    def predict_proba(self, X: Iterable[ClipLike]) -> Floats:
        """`(clips, classes)` probabilities, given that each clip is one of the classes."""
        return self._fitted.predict_proba(X)

    def score(self, X: Iterable[ClipLike], y: ArrayLike | None = None, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy of the forced choice, leaving out clips labelled as background."""
        predicted = self.predict(X).tolist()
        labels = _labels_of(X, y, len(predicted))
        weights = np.array([label != BACKGROUND for label in labels]) * (1 if sample_weight is None else sample_weight)
        return float(
            np.average([guess == label for guess, label in zip(predicted, labels, strict=True)], weights=weights)
        )

    def recognize(
        self, clips: Iterable[ClipLike], *, sensitivity: float = 0.5, force: bool = False
    ) -> list[Prediction]:
        """See `Model.recognize`."""
        return self.model_.recognize(clips, sensitivity=sensitivity, force=force)

    def spot(self, recording: ClipLike, *, sensitivity: float = 0.5) -> list[Event]:
        """See `Model.spot`."""
        return self.model_.spot(recording, sensitivity=sensitivity)

    def stream(self, names: Sequence[str] | None = None, *, sensitivity: float = 0.5) -> Stream:
        """See `Model.stream`."""
        return self.model_.stream(names, sensitivity=sensitivity)

    def save(self, path: PathLike) -> None:
        """Write a file for `gesteme.load_model`."""
        self.model_.save(path)

    def __getstate__(self) -> Any:
        if self.__sklearn_is_fitted__():
            _ = self.model_  # Otherwise a pickle would carry the training clips.
        return super().__getstate__()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_chooser")

    @property
    def _fitted(self) -> Chooser:
        check_is_fitted(self)
        return self._chooser

    def _checked_recipe(self) -> Recipe:
        if self.rate is not None and not (isinstance(self.rate, int | float | np.number) and 0 < self.rate < np.inf):
            raise GestemeError(f"rate must be a positive number of frames a second, not {self.rate!r}")
        if not (isinstance(self.seed, int | np.integer) and self.seed >= 0):
            raise GestemeError(f"seed must be a whole number from 0, not {self.seed!r}")
        if self.mirror not in (True, False):
            raise GestemeError(f"mirror must be true or false, not {self.mirror!r}")
        recipe: Recipe = clone(self.recipe) if isinstance(self.recipe, Recipe) else recipe_named(self.recipe)
        return recipe


def _usual_rate(clips: Sequence[Any]) -> float:
    rates = [getattr(clip, "rate", DEFAULT_RATE) for clip in clips[:: 1 + len(clips) // 50]]
    return float(f"{np.median(rates):.4g}")


def _labels_of(clips: Any, labels: Any, count: int) -> list[Label]:
    if labels is None and not hasattr(clips, "labels"):
        raise GestemeError("there are no labels; pass a Dataset, or clips and a label for each")
    given = np.asarray(clips.labels if labels is None else labels, dtype=object)
    if given.shape != (count,) or not count:
        raise GestemeError(f"there are {count} clips and labels of shape {given.shape}; give each clip one label")
    plain = [label.item() if isinstance(label, np.generic) else label for label in given]
    plain = [int(label) if isinstance(label, float) and label.is_integer() else label for label in plain]
    for row, label in enumerate(plain):
        if not isinstance(label, str | int):
            raise GestemeError(f"label {row + 1} is {label!r}; labels must be strings or integers")
    if len({isinstance(label, str) for label in plain if label != BACKGROUND}) > 1:
        raise GestemeError("some labels are strings and some are integers; use one kind")
    return plain
