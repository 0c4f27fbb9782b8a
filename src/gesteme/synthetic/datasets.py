"""Labelled examples from several synthetic people."""

from collections.abc import Sequence

import numpy as np

from gesteme.motion import Dataset, Event, Excerpt, Recording
from gesteme.synthetic.acting import make_routine, perform
from gesteme.synthetic.moves import SIGNALS
from gesteme.synthetic.person import Person

# Data sets with different seeds share nobody.
_PEOPLE_PER_SEED = 1000


def make_dataset(
    people: int | Sequence[Person] = 6, takes: int = 3, signals: Sequence[str] = SIGNALS, seed: int = 0
) -> Dataset:
    """Trimmed clips: `takes` of each signal from each person, who is the clip's subject.

    A number of `people` stands for `Person(1000 * seed + 1)` and those that follow, so `Person(0)` is a stranger.
    """
    labelled = []
    for person in _cast(people, seed):
        for signal in signals:
            clips = [perform(signal, person, seed * takes + take) for take in range(takes)]
            labelled += [(person, clip, [Event(signal, 0.0, clip.duration)]) for clip in clips]
    return _dataset(labelled)


def make_continuous_dataset(
    people: int | Sequence[Person] = 6, takes: int = 3, signals: Sequence[str] = SIGNALS, seed: int = 0
) -> Dataset:
    """Like `make_dataset`, but cut from one shuffled routine per person, whose other movement is background."""
    labelled = []
    for person in _cast(people, seed):
        order = np.random.default_rng([person.seed, seed]).permutation(list(signals) * takes).tolist()
        labelled.append((person, *make_routine(order, person, seed)))
    return _dataset(labelled)


def _cast(people: int | Sequence[Person], seed: int) -> Sequence[Person]:
    if isinstance(people, Sequence):
        return people
    return [Person(_PEOPLE_PER_SEED * seed + number + 1) for number in range(people)]


def _dataset(labelled: list[tuple[Person, Recording, list[Event]]]) -> Dataset:
    clips, labels, subjects = [], [], []
    for person, whole, events in labelled:
        rows = tuple(events)
        for row in rows:
            clips.append(whole.cut(row.start, row.end, Excerpt(whole, row.start, row.end, rows, person.name)))
            labels.append(row.label)
            subjects.append(person.name)
    return Dataset(clips, labels, {"subject": subjects})
