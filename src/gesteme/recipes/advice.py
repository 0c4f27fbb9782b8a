"""What the training data itself suggests doing next."""

from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from gesteme.motion import BACKGROUND
from gesteme.recipes.lesson import NOTHING, Lesson, people_in
from gesteme.recipes.rejection import HeldOut

_MOST_SUSPECTS = 10
_MUDDLED_SHARE = 0.25
_FEW_EXAMPLES = 3


class Advice(NamedTuple):
    kind: str
    """One of "mislabelled", "confused", "few", "people" and "background"."""
    message: str


def advise(lesson: Lesson, held_out: HeldOut) -> list[Advice]:
    """From how examples were judged while their person, or failing that their recording, was held out."""
    muddled = _muddled_pairs(lesson, held_out)
    advice = _suspects(lesson, held_out, muddled)
    for first, second in muddled:
        pair = f"{lesson.classes[first]!r} and {lesson.classes[second]!r}"
        advice.append(Advice("confused", f"{pair} are hard to tell apart; record more of them, or make them differ"))
    counts = np.bincount(lesson.targets)
    few = [repr(label) for label, count in zip(lesson.classes, counts, strict=True) if count < _FEW_EXAMPLES]
    if few:
        names = ", ".join(few[:5]) + (f" and {len(few) - 5} more" if len(few) > 5 else "")
        advice.append(Advice("few", f"{names}: under {_FEW_EXAMPLES} examples; more, by other people, will help"))
    if len(people_in(lesson.excerpts)) == 1:
        advice.append(Advice("people", "all examples are by one person; others will often be refused until they teach"))
    moving = any(len(example) > 1 for example in lesson.examples)
    if moving and not any((scene.targets == NOTHING).any() for scene in lesson.scenes):
        remedy = f"record a minute of other movement and label it {BACKGROUND}"
        advice.append(Advice("background", f"all examples are trimmed; for fewer false events in spotting, {remedy}"))
    return advice


def _muddled_pairs(lesson: Lesson, held_out: HeldOut) -> list[tuple[int, int]]:
    confusion = np.zeros((len(lesson.classes),) * 2)
    np.add.at(confusion, (lesson.targets[held_out.examples], held_out.scores.argmax(axis=1)), 1)
    swaps, counts = confusion + confusion.T, confusion.sum(axis=1)
    muddled = np.triu(swaps >= np.maximum(3, _MUDDLED_SHARE * (counts[:, None] + counts)), 1)
    return [(int(first), int(second)) for first, second in np.argwhere(muddled)]


def _suspects(lesson: Lesson, held_out: HeldOut, muddled: list[tuple[int, int]]) -> list[Advice]:
    """Examples that fit another class as well as its own examples do, and their own label hardly at all."""
    if not len(held_out.examples):
        return []
    targets, found = lesson.targets[held_out.examples], held_out.scores.argmax(axis=1)
    own, best = held_out.scores[np.arange(len(targets)), targets], held_out.scores.max(axis=1)
    usual = np.median(best)
    rows = [
        row
        for row in np.argsort(own - best)
        if best[row] > 0.7 * usual and own[row] < 0.3 * best[row]
        if tuple(sorted((targets[row], found[row]))) not in muddled
    ]
    advice = []
    for row in rows[:_MOST_SUSPECTS]:
        labelled, likely = lesson.classes[targets[row]], lesson.classes[found[row]]
        message = f"{_place(lesson, held_out.examples[row])} is labelled {labelled!r} but looks like {likely!r}"
        advice.append(Advice("mislabelled", message))
    return advice


def _place(lesson: Lesson, number: int) -> str:
    excerpt = lesson.excerpts[number]
    if excerpt is None or not excerpt.whole.source:
        return f"example {number + 1}"
    name = PurePath(*PurePath(excerpt.whole.source).parts[-2:])
    return f"{name} at {excerpt.start:g} s" if len(excerpt.rows) > 1 else str(name)
