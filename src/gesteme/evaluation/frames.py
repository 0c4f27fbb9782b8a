"""How well the laban recipe labels every frame of recordings that hold several gestures."""

import time
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gesteme.arrays import Floats, Integers
from gesteme.errors import GestemeError
from gesteme.evaluation.folds import rows_by_recording, whole_recording_folds
from gesteme.evaluation.running import run_folds
from gesteme.model.class_states import ClassStates
from gesteme.motion import BACKGROUND, Clip, Dataset, Event, Label
from gesteme.recipes.lesson import MAX_SCENE_SECONDS, Progress
from gesteme.recognizer import Recognizer


class LabelledFrames(NamedTuple):
    """One held-out recording. `truth` and `found` index the evaluation's classes."""

    source: str
    rate: float
    truth: Integers
    found: Integers
    gestures: tuple[tuple[int, slice], ...]
    """The class and the frames of each labelled gesture."""


@dataclass(frozen=True, eq=False)
class FrameEvaluation:
    """A label for every frame of held-out recordings. The last of `classes` is background."""

    protocol: str
    classes: tuple[Label, ...]
    recordings: list[LabelledFrames]
    seconds: float

    @property
    def confusion(self) -> Integers:
        """Counts of frames, with true classes down and found classes across."""
        counts = np.zeros((len(self.classes),) * 2, dtype=int)
        for recording in self.recordings:
            np.add.at(counts, (recording.truth, recording.found), 1)
        return counts

    @property
    def accuracy(self) -> float:
        """The share of all frames, background too, that got their own label."""
        return float(self.confusion.trace() / self.confusion.sum())

    @property
    def gesture_accuracy(self) -> float:
        """The same share among the frames of gestures."""
        counts = self.confusion[:-1]
        return float(counts.trace() / counts.sum())

    @property
    def ranks(self) -> Floats:
        """Where each gesture's class comes among the gesture classes, by how many of its frames they won.

        A tie takes the worse place, and a class that won no frame has none: its rank is infinite.
        """
        ranks = []
        for recording in self.recordings:
            for target, frames in recording.gestures:
                won = np.bincount(recording.found[frames], minlength=len(self.classes))[:-1]
                ranks.append((won >= won[target]).sum() if won[target] else np.inf)
        return np.array(ranks, dtype=float)

    @property
    def per_class(self) -> dict[Label, list[float]]:
        """RR(1), RR(2) and RR(3) of each class that was tested."""
        ranks = self.ranks
        targets = np.array([target for recording in self.recordings for target, _ in recording.gestures])
        return {
            self.classes[target]: [float((ranks[targets == target] == place).mean()) for place in (1, 2, 3)]
            for target in np.unique(targets)
        }

    def rate_at(self, place: int) -> float:
        """The paper's RR(place): the share of gestures whose class came exactly there."""
        return float((self.ranks == place).mean())

    def top(self, count: int) -> float:
        """The paper's cumulative rate: the share of gestures whose class is among the first `count`."""
        return float((self.ranks <= count).mean())

    def summary(self) -> dict[str, Any]:
        """The figures as plain data."""
        return {
            "protocol": self.protocol,
            "frames": int(self.confusion.sum()),
            "gestures": len(self.ranks),
            "accuracy": self.accuracy,
            "gesture_accuracy": self.gesture_accuracy,
            "rr": [self.rate_at(place) for place in (1, 2, 3)],
            "top": [self.top(count) for count in (1, 2, 3)],
            "per_class": self.per_class,
            "classes": list(self.classes),
            "confusion": self.confusion.tolist(),
            "seconds": self.seconds,
        }

    def __repr__(self) -> str:
        return f"<FrameEvaluation: {self.accuracy:.1%} of {self.confusion.sum()} frames, {self.protocol}>"


def label_frames(model: Recognizer, recording: Clip) -> NDArray[Any]:
    """A fitted laban recogniser's label for each thirtieth of a second of a recording; `_background` for none."""
    if not isinstance(model.classifier_, ClassStates):
        raise GestemeError("only the laban recipe labels every frame; choose it, or test this one on clips")
    states = model.classifier_.frame_labels(model.intake_.frames(recording, MAX_SCENE_SECONDS))
    return np.array([*model.classes_.tolist(), BACKGROUND], dtype=object)[states]


def evaluate_frames(
    model: Recognizer,
    data: Dataset,
    cv: Any = None,
    *,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> FrameEvaluation:
    """Like `evaluate`, but label the whole recordings that the test clips were cut from.

    A number of folds divides the recordings, not their rows; the default is five.
    """
    began = time.perf_counter()
    protocol, folds = whole_recording_folds(data, cv, seed)
    classes = (*sorted(set(data.labels.tolist()) - {BACKGROUND}), BACKGROUND)
    recordings = list(chain(*run_folds(partial(_label_recordings, classes), model, data, folds, jobs, progress)))
    if not any(recording.gestures for recording in recordings):
        raise GestemeError("no gesture is left to test on; label some held-out recordings")
    recordings.sort(key=lambda recording: recording.source)
    return FrameEvaluation(protocol, classes, recordings, time.perf_counter() - began)


def _label_recordings(classes: tuple[Label, ...], model: Recognizer, test: Dataset) -> list[LabelledFrames]:
    rate, number_of = model.intake_.rate, {label: number for number, label in enumerate(classes)}
    recordings = []
    for whole, rows in rows_by_recording(test).items():
        found = np.array([number_of[label] for label in label_frames(model, whole)])
        truth = np.full(len(found), number_of[BACKGROUND])
        gestures = tuple((number_of[row.label], _span(row, rate)) for row in rows if row.label != BACKGROUND)
        for target, frames in gestures:
            truth[frames] = target
        recordings.append(LabelledFrames(whole.source, rate, truth, found, gestures))
    return recordings


def _span(row: Event, rate: float) -> slice:
    first = max(round(row.start * rate), 0)
    return slice(first, max(round(row.end * rate), first + 1))
