"""The strictest held-out test that the examples allow."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import PredefinedSplit

from gesteme.evaluation import evaluate
from gesteme.motion import BACKGROUND, Dataset
from gesteme.recipes.lesson import Progress
from gesteme.recognizer import Recognizer

_MOST_FOLDS = 5
_CLIPS_PER_CELL = 12
_SAME_PERSON = (
    "Other people may do worse: to measure that, name the person of every take, and record each gesture from two."
)


class Protocol(NamedTuple):
    cv: Any
    words: str


def choose_protocol(data: Dataset) -> Protocol:
    """`cv` is None if nothing can be tested, and `words` then says why."""
    gestures = data[data.labels != BACKGROUND]
    labels, files = gestures.labels.tolist(), [clip.source for clip in gestures]
    if len(set(labels)) < 2:
        return Protocol(None, "One gesture cannot be mistaken for another. Record a second to measure accuracy.")
    people = [] if gestures.subjects is None else gestures.subjects.tolist()
    if people and all(people) and _fewest(labels, people) > 1:
        fold_of = {person: number % _MOST_FOLDS for number, person in enumerate(sorted(set(people)))}
        words = (
            f"Each example was named by a model that had never seen its person ({len(set(fold_of.values()))} folds)."
        )
        # Background from nobody in particular is always taught.
        return Protocol(PredefinedSplit([fold_of.get(person, -1) for person in data.columns["subject"]]), words)
    if _fewest(labels, range(len(labels))) < 2:
        return Protocol(None, "A gesture with one example cannot be both taught and tested. Record more of it.")
    count = min(len(labels), _MOST_FOLDS)
    if len(set(files)) == len(files):
        return Protocol(count, f"Each take was named by a model that had not seen it ({count} folds). {_SAME_PERSON}")
    if _fewest(labels, files) > 1:
        return Protocol(
            "recording", f"Each example was named by a model that had not seen its recording. {_SAME_PERSON}"
        )
    words = f"Examples were shuffled into {count} folds, so their neighbours in the same recording were trained on."
    return Protocol(count, f"{words} That flatters the figure: make a second recording of each gesture.")


def held_out(data: Dataset, folder: Path, progress: Progress) -> dict[str, Any]:
    """The figures as plain data, with some of the clips behind each cell of the confusion matrix."""
    protocol = choose_protocol(data)
    if protocol.cv is None:
        return {"protocol": protocol.words}
    # The folds already know the people, and a splitter that has no use for them warns if it is given them.
    data = Dataset(data.clips, data.labels, {"file": data.columns["file"]})
    result = evaluate(Recognizer(), data, protocol.cv, progress=progress)
    cells: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    for clip, truth, found in zip(result.data, result.truth, result.scores.argmax(axis=1), strict=True):
        cell, excerpt = cells[f"{truth},{found}"], clip.excerpt
        if excerpt and (truth != found or len(cell) < _CLIPS_PER_CELL) and folder in Path(clip.source).parents:
            file = Path(clip.source).relative_to(folder).as_posix()
            cell.append({"file": file, "start": excerpt.start, "end": excerpt.end})
    return result.summary() | {"protocol": protocol.words, "correct": int(np.sum(result.correct)), "cells": cells}


def _fewest(labels: list[str], groups: Iterable[object]) -> int:
    """In how few groups some label occurs."""
    found = defaultdict(set)
    for label, group in zip(labels, groups, strict=True):
        found[label].add(group)
    return min(map(len, found.values()))
