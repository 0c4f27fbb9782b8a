"""How well gestures were found in continuous recordings."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from gesteme.evaluation.folds import natural_protocol, rows_by_recording, whole_recording_folds
from gesteme.evaluation.running import run_folds
from gesteme.motion import BACKGROUND, Dataset, Event, Label
from gesteme.recipes.lesson import Progress
from gesteme.recognizer import Recognizer

LEAST_OVERLAP = 0.25


class Timeline(NamedTuple):
    """What one recording holds, and what was found in it."""

    source: str
    duration: float
    truth: list[Event]
    found: list[Event]


def overlap(first: Event, second: Event) -> float:
    """Intersection over union."""
    shared = min(first.end, second.end) - max(first.start, second.start)
    return shared / (max(first.end, second.end) - min(first.start, second.start)) if shared > 0 else 0.0


def match_events(truth: Sequence[Event], found: Sequence[Event]) -> list[tuple[Event, Event]]:
    """Pairs of a true and a found event with the same label, best overlap first. No event is in two pairs."""
    starts, ends = np.array([[event.start, event.end] for event in found]).reshape(-1, 2).T
    pairs = [
        (-share, row, column)
        for row, event in enumerate(truth)
        for column in np.flatnonzero((starts < event.end) & (ends > event.start)).tolist()
        if found[column].label == event.label and (share := overlap(event, found[column])) >= LEAST_OVERLAP
    ]
    matched: dict[int, int] = {}
    taken = set()
    for _, row, column in sorted(pairs):
        if row not in matched and column not in taken:
            matched[row] = column
            taken.add(column)
    return [(truth[row], found[column]) for row, column in sorted(matched.items())]


@dataclass(frozen=True, eq=False)
class SpottingEvaluation:
    """Events found in held-out recordings, beside the true ones."""

    protocol: str
    timelines: list[Timeline]
    seconds: float = 0.0

    @cached_property
    def matches(self) -> list[tuple[Event, Event]]:
        return [pair for line in self.timelines for pair in match_events(line.truth, line.found)]

    @property
    def precision(self) -> float:
        return len(self.matches) / max(1, sum(len(line.found) for line in self.timelines))

    @property
    def recall(self) -> float:
        return len(self.matches) / max(1, sum(len(line.truth) for line in self.timelines))

    @property
    def f1(self) -> float:
        return 2 * len(self.matches) / max(1, sum(len(line.truth) + len(line.found) for line in self.timelines))

    @property
    def per_class(self) -> dict[Label, dict[str, float]]:
        true = Counter(event.label for line in self.timelines for event in line.truth)
        found = Counter(event.label for line in self.timelines for event in line.found)
        matched = Counter(event.label for event, _ in self.matches)
        return {
            label: {
                "true": true[label],
                "found": found[label],
                "matched": matched[label],
                "f1": 2 * matched[label] / (true[label] + found[label]),
            }
            for label in sorted(true | found, key=str)
        }

    def counted_within(self, slack: int, *, strays: bool = False) -> float:
        """The share of recordings in which each gesture that they hold was counted to within `slack`.

        With `strays`, the gestures that they do not hold must be counted right too.
        """
        errors = []
        for line in self.timelines:
            true, found = Counter(event.label for event in line.truth), Counter(event.label for event in line.found)
            errors.append(
                max(
                    (abs(true[label] - found[label]) for label in (true | found if strays else true)),
                    default=len(line.found),
                )
            )
        return float(np.mean(np.array(errors) <= slack))

    def summary(self) -> dict[str, Any]:
        """The figures as plain data. Errors of start and end are medians of absolute seconds."""
        errors = [[abs(found.start - true.start), abs(found.end - true.end)] for true, found in self.matches]
        start_error, end_error = np.median(errors, axis=0).tolist() if errors else (None, None)
        return {
            "protocol": self.protocol,
            "recordings": len(self.timelines),
            "f1": self.f1,
            "precision": self.precision,
            "recall": self.recall,
            "counted_exactly": self.counted_within(0),
            "counted_within_one": self.counted_within(1),
            "counted_exactly_without_strays": self.counted_within(0, strays=True),
            "start_error": start_error,
            "end_error": end_error,
            "per_class": self.per_class,
            "seconds": self.seconds,
        }

    def __repr__(self) -> str:
        return f"<SpottingEvaluation: F1 {self.f1:.3f} in {len(self.timelines)} recordings, {self.protocol}>"


def evaluate_spotting(
    model: Recognizer,
    data: Dataset,
    cv: Any = None,
    *,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> SpottingEvaluation:
    """Like `evaluate`, but find the events in the whole recordings that the test clips were cut from."""
    began = time.perf_counter()
    protocol, folds = whole_recording_folds(data, cv or natural_protocol(data), seed)
    timelines = sorted(chain(*run_folds(_timelines, model, data, folds, jobs, progress)), key=lambda line: line.source)
    return SpottingEvaluation(protocol, timelines, time.perf_counter() - began)


def _timelines(model: Recognizer, test: Dataset) -> list[Timeline]:
    return [
        Timeline(whole.source, whole.duration, [row for row in rows if row.label != BACKGROUND], model.spot(whole))
        for whole, rows in rows_by_recording(test).items()
    ]
