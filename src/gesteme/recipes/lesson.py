"""Training data in the form that recipes learn from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.errors import GestemeError
from gesteme.model import ClipLike, Intake
from gesteme.motion import BACKGROUND, Excerpt, Label

NOTHING = -1
"""The target of background."""
WITHHELD = -2
"""The target of frames in a labelled row that is not among the training clips."""
MAX_SCENE_SECONDS = 86_400.0

Progress = Callable[[int, int], None]


class Span(NamedTuple):
    """Frames `first` up to `stop` of a scene show the class `target`, as does the lesson's example of that number."""

    first: int
    stop: int
    target: int
    example: int


class Scene(NamedTuple):
    """A whole recording. `targets` gives each frame a class, NOTHING or WITHHELD."""

    frames: Floats
    targets: Integers
    spans: tuple[Span, ...]
    group: int


@dataclass(frozen=True, eq=False)
class Lesson:
    """Examples as the intake's frames, with `targets` that index `classes`.

    Examples in one of `groups` share a person, or failing that a recording, and are held out together.
    """

    intake: Intake
    classes: tuple[Label, ...]
    examples: list[Floats]
    targets: Integers
    groups: Integers
    excerpts: list[Excerpt | None]
    background: list[tuple[Floats, int]]
    """The frames and group of each clip labelled as background."""
    seed: int

    @classmethod
    def of(
        cls,
        clips: Sequence[ClipLike],
        labels: Sequence[Label],
        intake: Intake,
        seed: int = 0,
        progress: Progress | None = None,
    ) -> "Lesson":
        taught = [row for row, label in enumerate(labels) if label != BACKGROUND]
        classes = tuple(sorted({labels[row] for row in taught}))
        if not classes:
            raise GestemeError(f"there is no example of any gesture; add clips with a label other than {BACKGROUND}")
        frames = []
        for row, clip in enumerate(clips):
            frames.append(intake.frames(clip))
            if np.isnan(frames[-1]).all():
                place = f"{getattr(clip, 'source', '') or 'clip'} (example {row + 1})"
                raise GestemeError(f"{place}: every value that is needed is missing; remove it or record it again")
            if progress:
                progress(row + 1, len(clips))
        excerpts: list[Excerpt | None] = [getattr(clip, "excerpt", None) for clip in clips]
        groups = _groups(excerpts)
        number_of = {label: number for number, label in enumerate(classes)}
        return cls(
            intake,
            classes,
            [frames[row] for row in taught],
            np.array([number_of[labels[row]] for row in taught]),
            groups[taught],
            [excerpts[row] for row in taught],
            [(frames[row], int(groups[row])) for row, label in enumerate(labels) if label == BACKGROUND],
            seed,
        )

    def of_class(self, target: int) -> list[int]:
        """The numbers of a class's examples."""
        return [int(number) for number in np.flatnonzero(self.targets == target)]

    @cached_property
    def scenes(self) -> list[Scene]:
        """Every example in its surroundings, and every background clip. A trimmed clip is a scene of its own."""
        together: dict[object, list[int]] = {}
        for number, excerpt in enumerate(self.excerpts):
            trimmed = excerpt is None or (excerpt.start <= 0 and excerpt.end >= excerpt.whole.duration - 1e-6)
            together.setdefault(number if trimmed or excerpt is None else excerpt.whole, []).append(number)
        scenes = [
            self._alone(key) if isinstance(key, int) else self._surrounded(numbers) for key, numbers in together.items()
        ]
        return scenes + [Scene(frames, np.full(len(frames), NOTHING), (), group) for frames, group in self.background]

    def _alone(self, number: int) -> Scene:
        frames, target = self.examples[number], int(self.targets[number])
        span = Span(0, len(frames), target, number)
        return Scene(frames, np.full(len(frames), target), (span,), int(self.groups[number]))

    def _surrounded(self, numbers: list[int]) -> Scene:
        excerpts = [excerpt for number in numbers if (excerpt := self.excerpts[number])]
        frames = self.intake.frames(excerpts[0].whole, MAX_SCENE_SECONDS)

        def bounds(start: float, end: float) -> tuple[int, int]:
            first = int(np.clip(round(start * self.intake.rate), 0, len(frames) - 1))
            return first, int(np.clip(round(end * self.intake.rate), first + 1, len(frames)))

        targets = np.full(len(frames), NOTHING)
        for row in excerpts[0].rows:
            if row.label != BACKGROUND:
                targets[slice(*bounds(row.start, row.end))] = WITHHELD
        spans = sorted(
            Span(*bounds(excerpt.start, excerpt.end), int(self.targets[number]), number)
            for number, excerpt in zip(numbers, excerpts, strict=True)
        )
        for span in spans:
            targets[span.first : span.stop] = span.target
        return Scene(frames, targets, tuple(spans), int(self.groups[numbers[0]]))


def people_in(excerpts: Sequence[Excerpt | None]) -> set[str]:
    return {excerpt.subject for excerpt in excerpts if excerpt and excerpt.subject}


def _groups(excerpts: Sequence[Excerpt | None]) -> Integers:
    """Number the people if there are several, else the recordings."""
    people = people_in(excerpts)
    numbers: dict[object, int] = {}
    keys = [
        (excerpt.subject if excerpt.subject and len(people) > 1 else excerpt.whole) if excerpt else row
        for row, excerpt in enumerate(excerpts)
    ]
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
