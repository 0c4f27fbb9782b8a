"""Which gestures may be done on either side, because the user says so or because the examples show it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.errors import GestemeError
from gesteme.features.filling import FillFromOthers
from gesteme.features.summary import Summarizer
from gesteme.model import SignalIntake
from gesteme.model.mirror import Mirror
from gesteme.recipes.ensemble import PoseColumns, fit_summarizer
from gesteme.recipes.lesson import Lesson
from gesteme.recipes.repertoire import likeness
from gesteme.recipes.skeleton import fit_pose, opposite_points

# Two classes are each other's image if a mirror brings them this much closer, in squared distance.
_IMAGES = 0.5
# A class has no side if what a mirror would change in its examples is no more alike than this, as a correlation.
_SIDELESS = 0.13
_EXAMPLES = 3, 30


def on_one_side(lesson: Lesson) -> tuple[Lesson, Mirror]:
    """The lesson with each class's examples turned to its more common side, and the mirror to judge clips with."""
    intake = lesson.intake
    if not isinstance(intake, SignalIntake) or not intake.axes:
        raise GestemeError("mirror=True needs a skeleton, and cannot mirror sensor channels or pictures; leave it off")
    mirror = Mirror(opposite_points(intake.wanted), np.ones(len(lesson.classes), bool))
    count = len(lesson.examples)
    both = _summaries(
        lesson.examples + [mirror(example) for example in lesson.examples], np.tile(lesson.targets, 2), intake
    )
    even, odd = (both[:count] + both[count:]) / 2, (both[:count] - both[count:]) / 2
    members = [lesson.of_class(target) for target in range(len(lesson.classes))]
    sides = np.ones(count)
    for rows in members:
        leaning = np.linalg.eigh(odd[rows] @ odd[rows].T)[1][:, -1]
        sides[rows] = np.where(leaning * (np.sign(leaning).sum() or leaning[0]) < 0, -1, 1)

    # As they were recorded: a class that is done on both sides is nobody's image.
    centres, leanings = (np.stack([part[rows].mean(axis=0) for rows in members]) for part in (even, odd))
    apart = _squared_distances(centres, centres)
    direct, imaged = apart + _squared_distances(leanings, leanings), apart + _squared_distances(leanings, -leanings)
    np.fill_diagonal(imaged, np.inf)
    either_side = np.asarray(~(imaged < _IMAGES * direct).any(axis=1))
    turned = (sides < 0) & either_side[lesson.targets]
    examples = [mirror(example) if turn else example for example, turn in zip(lesson.examples, turned, strict=True)]
    return replace(lesson, examples=examples), replace(mirror, either_side=either_side)


def natural_mirror(lesson: Lesson, vectors: Sequence[Floats], summarizer: Summarizer) -> Mirror | None:
    """For the classes that have no side, such as a squat, whose images are as good as more examples."""
    if not summarizer.odd.any() or not isinstance(lesson.intake, SignalIntake):
        return None

    def sideless(rows: list[int]) -> bool:
        some = [vectors[row] for row in rows[:: 1 + len(rows) // _EXAMPLES[1]]]
        odd = summarizer.summaries(summarizer.sketches(some))[:, summarizer.mirror_signs < 0]
        return len(odd) >= _EXAMPLES[0] and likeness(odd) < _SIDELESS

    either_side = np.array([sideless(lesson.of_class(target)) for target in range(len(lesson.classes))])
    return Mirror(opposite_points(lesson.intake.wanted), either_side) if either_side.any() else None


def _summaries(clips: list[Floats], targets: Integers, intake: SignalIntake) -> Floats:
    sample = np.concatenate(clips[:: 1 + len(clips) // 200])[::3]
    pose = fit_pose(sample, intake.wanted, intake.rate, flat=intake.axes == 2)
    filling = FillFromOthers.fit(pose(sample))
    vectors = [filling(pose(clip)) for clip in clips]
    summarizer = fit_summarizer(vectors, targets, intake.rate, PoseColumns(len(pose.bones), None))
    return summarizer.summaries(summarizer.sketches(vectors))


def _squared_distances(first: Floats, second: Floats) -> Floats:
    distances: Floats = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    return distances
