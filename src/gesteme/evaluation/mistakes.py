"""Which examples show best why a model fails."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from gesteme.evaluation.classification import Evaluation

_PER_CONFUSION = 2


class Mistake(NamedTuple):
    """Rows of the evaluation's data: a wrongly named clip, and a typical clip of each class concerned, if any."""

    row: int
    like_found: int | None
    like_truth: int | None
    place: int | None
    """Where the true class came, from 1; None if its fold was never taught that class."""


def worst_mistakes(result: Evaluation, count: int = 8) -> list[Mistake]:
    """The clips whose true class lost by most, with no more than two of any one confusion, by different people."""
    scores, truth, correct = result.scores, result.truth, result.correct
    found, own = scores.argmax(axis=1), scores[np.arange(len(scores)), truth]
    rivals = np.where(np.arange(len(result.classes)) == truth[:, None], -np.inf, scores)
    margins = own - rivals.max(axis=1)

    def typical(target: int) -> int | None:
        rows = np.flatnonzero(correct & (truth == target))
        return int(rows[np.argsort(margins[rows])[len(rows) // 2]]) if len(rows) else None

    subjects = result.data.subjects
    people = subjects if subjects is not None and len(set(subjects)) > 1 else np.arange(len(scores))
    shown: defaultdict[tuple[int, int], set[object]] = defaultdict(set)
    mistakes: list[Mistake] = []
    for row in np.argsort(margins, kind="stable"):
        alike = shown[truth[row], found[row]]
        if not correct[row] and people[row] not in alike and len(alike) < _PER_CONFUSION and len(mistakes) < count:
            alike.add(people[row])
            place = int((scores[row] >= own[row]).sum()) if np.isfinite(own[row]) else None
            mistakes.append(Mistake(int(row), typical(found[row]), typical(truth[row]), place))
    return mistakes
