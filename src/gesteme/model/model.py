"""A fitted model and its file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gesteme import storage
from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.model.classifier import Classifier
from gesteme.model.clips import checked_clips
from gesteme.model.gate import Gate, strictness
from gesteme.model.intake import ClipLike, Intake
from gesteme.model.judge import Judge
from gesteme.model.spotter import Spotter
from gesteme.model.stream import Stream
from gesteme.motion import Event, Label, Prediction

_BATCH_CLIPS = 512


@dataclass(frozen=True, eq=False)
class Chooser(storage.Storable):
    """The part of a model that must choose one of its classes."""

    classes: tuple[Label, ...]
    intake: Intake
    judge: Judge

    @property
    def classes_(self) -> NDArray[Any]:
        return np.array(self.classes, dtype=None if len(set(map(type, self.classes))) == 1 else object)

    @property
    def classifier(self) -> Classifier:
        return self.judge.classifier

    def scores(self, clips: Iterable[ClipLike]) -> Floats:
        """`(clips, classes)` log scores."""
        scores = []
        for batch in self._batches(clips):
            scores.append(self.judge.scores(batch))
        return np.concatenate(scores, dtype=float) if scores else np.empty((0, len(self.classes)))

    def predict_proba(self, clips: Iterable[ClipLike]) -> Floats:
        """`(clips, classes)` probabilities, given that each clip is one of the classes."""
        scores = self.scores(clips)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def predict(self, clips: Iterable[ClipLike]) -> NDArray[Any]:
        """The best class for each clip, however poor."""
        return np.asarray(self.classes_[self.scores(clips).argmax(axis=1)])

    def _batches(self, clips: Iterable[ClipLike]) -> Iterator[list[Floats]]:
        remaining = iter(checked_clips(clips))
        while batch := list(islice(remaining, _BATCH_CLIPS)):
            yield [self.intake.frames(clip) for clip in batch]


@dataclass(frozen=True, eq=False)
class Model(Chooser):
    """Everything that was learned. It never changes, so threads may share it."""

    gate: Gate
    spotter: Spotter | None
    """None if a setting needs whole clips."""
    recipe: str
    settings: dict[str, Any]
    examples: tuple[int, ...]
    """How many clips taught each class."""

    def __post_init__(self) -> None:
        counts = {len(self.classes), len(self.examples), len(self.gate.usual), len(self.gate.shortest)}
        if len(counts | {len(self.spotter.durations) if self.spotter else len(self.classes)}) > 1:
            raise GestemeError("its parts disagree about the number of classes")

    def recognize(
        self, clips: Iterable[ClipLike], *, sensitivity: float = 0.5, force: bool = False
    ) -> list[Prediction]:
        """Each clip's label, or None for "none of these", with the chance that its best class is right.

        A `sensitivity` above 0.5 accepts more, and below it refuses more. With `force` nothing is refused.
        """
        threshold = -np.inf if force else self.gate.threshold * strictness(sensitivity)
        predictions = []
        for batch in self._batches(clips):
            labels, evidence = self.judge.verdicts(batch, self.gate)
            for label, strength, confidence in zip(labels, evidence, self.gate.confidence(evidence), strict=True):
                predictions.append(Prediction(self.classes[label] if strength > threshold else None, float(confidence)))
        return predictions

    def spot(self, recording: ClipLike, *, sensitivity: float = 0.5) -> list[Event]:
        """The gestures in a recording of any length, in seconds from its first frame."""
        return self.stream(sensitivity=sensitivity).play(recording)

    def stream(self, names: Sequence[str] | None = None, *, sensitivity: float = 0.5) -> Stream:
        """Start recognising live frames, whose columns are the training data's unless `names` says otherwise."""
        return Stream(self, names, sensitivity)

    def describe(self) -> dict[str, Any]:
        """What the model knows and expects, as plain data."""
        return {
            "recipe": self.recipe,
            "settings": self.settings,
            "input": self.intake.describe(),
            "rate": self.intake.rate,
            "spots": self.spotter is not None,
            "examples": dict(zip(self.classes, self.examples, strict=True)),
        }

    def save(self, path: storage.PathLike) -> None:
        """Write the model atomically, as plain data."""
        storage.save(path, self)


def load_model(path: storage.PathLike) -> Model:
    """Open a saved model."""
    model = storage.load(path, Model)
    try:
        _try_out(model)
    except Exception as error:  # Parts that do not fit together fail in any of numpy's ways.
        raise GestemeError(f"{path}: is damaged, for its parts do not fit ({error}); copy or train it again") from error
    return model


def _try_out(model: Model) -> None:
    """Run a few frames through every part, which finds any array of the wrong shape."""
    if signals := model.intake.signals:
        signals.door(None)(np.full((len(signals.names), signals.axes or 1), np.nan))
    frames = (
        np.random.default_rng(0)
        .uniform(0, 255, (3, *model.intake.shape))
        .astype(model.intake.resampler().finish().dtype)
    )
    evidence = model.judge.verdicts([frames], model.gate).evidence
    if model.judge.scores([frames]).shape != (1, len(model.classes)) or np.isnan(model.gate.confidence(evidence)).any():
        raise ValueError("they give no score for each class")
    if model.spotter:
        model.spotter.scoring(model.classifier.features(frames)).take(model.spotter.columns, axis=1)
