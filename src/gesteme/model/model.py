"""A fitted model and its file."""

import pkgutil
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gesteme import storage
from gesteme.arrays import Floats
from gesteme.model.classifier import Classifier
from gesteme.model.intake import ClipLike, Intake
from gesteme.motion import Label


@dataclass(frozen=True, eq=False)
class Model(storage.Storable):
    recipe: str
    settings: dict[str, Any]
    classes: tuple[Label, ...]
    intake: Intake
    classifier: Classifier

    @property
    def classes_(self) -> NDArray[Any]:
        return np.array(self.classes)

    def scores(self, clips: Iterable[ClipLike]) -> Floats:
        """`(clips, classes)` log scores."""
        return self.classifier.scores([self.intake.frames(clip) for clip in clips])

    def predict_proba(self, clips: Iterable[ClipLike]) -> Floats:
        scores = self.scores(clips)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def predict(self, clips: Iterable[ClipLike]) -> NDArray[Any]:
        return np.asarray(self.classes_[self.scores(clips).argmax(axis=1)])

    def save(self, path: storage.PathLike) -> None:
        storage.save(path, self)


def load_model(path: storage.PathLike) -> Model:
    """Open a saved model."""
    # A file names its parts, and only imported classes can answer to those names.
    for package in ("gesteme.features", "gesteme.model"):
        for module in pkgutil.iter_modules(import_module(package).__path__):
            import_module(f"{package}.{module.name}")
    return storage.load(path, Model)
