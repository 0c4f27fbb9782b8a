"""How well trimmed clips were named."""

import time
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest

from gesteme.arrays import Flags, Floats, Integers
from gesteme.errors import GestemeError
from gesteme.evaluation.folds import Fold, make_folds
from gesteme.evaluation.running import run_folds
from gesteme.motion import BACKGROUND, Dataset, Label
from gesteme.recipes.lesson import Progress
from gesteme.recognizer import Recognizer


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Held-out forced choices. Row `i` of each array belongs to `data[i]`, the clips that were tested."""

    protocol: str
    data: Dataset
    classes: tuple[Label, ...]
    scores: Floats
    """`(clips, classes)` log scores; minus infinity for a class that the clip's fold was never taught."""
    folds: Integers
    seconds: float

    @property
    def truth(self) -> Integers:
        return np.searchsorted(np.array(self.classes), self.data.labels)

    @property
    def predicted(self) -> NDArray[Any]:
        return np.asarray(np.array(self.classes)[self.scores.argmax(axis=1)])

    @property
    def correct(self) -> Flags:
        return np.asarray(self.scores.argmax(axis=1) == self.truth)

    @property
    def accuracy(self) -> float:
        return float(self.correct.mean())

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the accuracy."""
        low, high = binomtest(int(self.correct.sum()), len(self.data)).proportion_ci(method="wilson")
        return float(low), float(high)

    @property
    def confusion(self) -> Integers:
        """Counts, with true classes down and predicted classes across."""
        counts = np.zeros((len(self.classes),) * 2, dtype=int)
        np.add.at(counts, (self.truth, self.scores.argmax(axis=1)), 1)
        return counts

    @property
    def per_class(self) -> dict[Label, float]:
        return self._rates_by(self.data.labels)

    @property
    def per_subject(self) -> dict[Label, float]:
        return {} if self.data.subjects is None else self._rates_by(self.data.subjects)

    def top(self, count: int) -> float:
        """The share of clips whose true class is among the best `count`."""
        ranking = np.argsort(-self.scores, axis=1, kind="stable")[:, :count]
        taught = np.isfinite(self.scores[np.arange(len(self.data)), self.truth])
        return float(((ranking == self.truth[:, None]).any(axis=1) & taught).mean())

    def summary(self) -> dict[str, Any]:
        """The figures as plain data."""
        return {
            "protocol": self.protocol,
            "clips": len(self.data),
            "accuracy": self.accuracy,
            "interval": list(self.interval),
            "top": [self.top(count) for count in (1, 2, 3)],
            "per_class": self.per_class,
            "per_subject": self.per_subject,
            "classes": list(self.classes),
            "confusion": self.confusion.tolist(),
            "seconds": self.seconds,
        }

    def __repr__(self) -> str:
        return f"<Evaluation: {self.accuracy:.1%} of {len(self.data)} clips, {self.protocol}>"

    def _rates_by(self, keys: NDArray[Any]) -> dict[Label, float]:
        correct = self.correct
        return {key: float(correct[keys == key].mean()) for key in sorted(set(keys.tolist()), key=str)}


def evaluate(
    model: Recognizer,
    data: Dataset,
    cv: Any = None,
    *,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Fit a fresh copy of `model` on each fold's training clips, and name its test clips.

    `cv` is "subject", "recording", "split", a number of folds shuffled by `seed`, or a scikit-learn splitter.
    """
    began = time.perf_counter()
    protocol, folds = make_folds(data, cv, seed)
    gestures = np.array([label != BACKGROUND for label in data.labels.tolist()])
    folds = [Fold(train, test[gestures[test]]) for train, test in folds if gestures[test].any()]
    if not folds:
        raise GestemeError("no gesture is left to test on; label some held-out clips")
    classes = tuple(sorted(set(data.labels[gestures].tolist())))
    scores = run_folds(partial(_scores, classes), model, data, folds, jobs, progress)
    rows = np.concatenate([fold.test for fold in folds])
    order = np.argsort(rows, kind="stable")
    fold_of = np.repeat(np.arange(len(folds)), [len(fold.test) for fold in folds])
    seconds = time.perf_counter() - began
    return Evaluation(protocol, data[rows[order]], classes, np.concatenate(scores)[order], fold_of[order], seconds)


def _scores(classes: tuple[Label, ...], model: Recognizer, test: Dataset) -> Floats:
    scores = np.full((len(test), len(classes)), -np.inf)
    scores[:, [classes.index(label) for label in model.classes_.tolist()]] = model.scores(test)
    return scores
