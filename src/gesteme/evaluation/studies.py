"""The gym paper's experiments, on any data set: which features, how many states, and which joints."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from gesteme.errors import GestemeError
from gesteme.evaluation.classification import Evaluation
from gesteme.evaluation.comparison import compare
from gesteme.features.angles import ANGLES, JointAngles
from gesteme.motion import Dataset, Recording
from gesteme.motion.recording import DEFAULT_RATE
from gesteme.recipes import Lesson
from gesteme.recipes.angles import Angles
from gesteme.recipes.projections import PrincipalComponents, principal_components
from gesteme.recognizer import Recognizer

SUBSETS = {
    "all": tuple(ANGLES),
    "limbs only": (1, 2, 5, 6, 7, 10),
    "no wrists": (3, 4, 6, 7, 8, 9, 10),
    "no ankles": (1, 2, 3, 4, 5, 8, 9, 10),
    "no wrists or ankles": (3, 4, 8, 9, 10),
    "upper body": (1, 2, 3, 4, 5),
    "lower body": (6, 7, 8, 9, 10),
    "arms": (1, 2, 5),
    "legs": (6, 7, 10),
    "right side": (1, 3, 6, 8),
    "left side": (2, 4, 7, 9),
    "right arm": (1, 3),
    "left arm": (2, 4),
    "forearms and thighs": (5, 10),
}
"""Angles that remain when part of the body is not tracked."""


class Rate(NamedTuple):
    """The paper's measure: the mean and deviation of the recognition rate, over every class in every fold."""

    mean: float
    deviation: float

    @classmethod
    def of(cls, result: Evaluation) -> "Rate":
        cell = np.unique(result.folds * len(result.classes) + result.truth, return_inverse=True)[1]
        rates = np.bincount(cell, result.correct) / np.bincount(cell)
        return cls(float(rates.mean()), float(rates.std()))

    def __str__(self) -> str:
        return f"{100 * self.mean:.1f} ± {100 * self.deviation:.0f}"


class GridCell(NamedTuple):
    features: str
    pca: int | None
    states: int
    rate: Rate


class SubsetRow(NamedTuple):
    name: str
    angles: tuple[int, ...]
    joints: tuple[str, ...]
    rate: Rate


def angles_grid(
    data: Dataset,
    cv: Any = None,
    *,
    model: Recognizer | None = None,
    features: Sequence[str] = ("angles", "distances"),
    pca: Sequence[int | None] = (None, 3, 4, 5, 6, 7),
    states: Sequence[int] = (1, 2, 3, 4),
    **options: Any,
) -> list[GridCell]:
    """The angles recipe's rate for each combination. `model` gives its other settings; `options` go to `compare`."""
    cells = list(product(features, pca, states))
    settings = [dict(zip(("features", "pca", "states"), cell, strict=True)) for cell in cells]
    return [GridCell(*cell, rate) for cell, rate in zip(cells, _rates(model, settings, data, cv, options), strict=True)]


def subset_study(
    data: Dataset,
    cv: Any = None,
    *,
    model: Recognizer | None = None,
    subsets: Mapping[str, Sequence[int]] | None = None,
    **options: Any,
) -> list[SubsetRow]:
    """The rate of each named subset of angles, best first; by default, of those `SUBSETS` that the skeleton has."""
    if subsets is None:
        layouts = {clip.layout for clip in data if isinstance(clip, Recording)}
        subsets = {
            name: numbers
            for name, numbers in SUBSETS.items()
            if all(layout.has(*JointAngles(numbers).joints) for layout in layouts)
        } or SUBSETS  # With none, the first is tried, and its error names the missing joints.
    steps = {name: JointAngles(tuple(numbers)) for name, numbers in subsets.items()}
    rates = _rates(model, [{"subset": step.numbers} for step in steps.values()], data, cv, options)
    rows = [
        SubsetRow(name, step.numbers, step.joints, rate)
        for (name, step), rate in zip(steps.items(), rates, strict=True)
    ]
    return sorted(rows, key=lambda row: -row.rate.mean)


def fewest_joints(rows: Sequence[SubsetRow], tolerance: float = 0.02) -> SubsetRow:
    """The subset that needs the fewest joints, among those whose rate is within `tolerance` of the best."""
    enough = max(row.rate.mean for row in rows) - tolerance
    return min((row for row in rows if row.rate.mean >= enough), key=lambda row: (len(row.joints), -row.rate.mean))


def feature_components(data: Dataset, recipe: Angles | None = None) -> tuple[tuple[str, ...], PrincipalComponents]:
    """The names of a recipe's angles or distances, and the principal components of their z-scores in all examples."""
    recipe = recipe or Angles()
    lesson = Lesson.of(data, data.labels.tolist(), recipe.intake(data, DEFAULT_RATE))
    return recipe.measure().names, principal_components(np.nan_to_num(np.concatenate(recipe.z_scored(lesson)[1])))


def _rates(
    model: Recognizer | None, settings: list[dict[str, Any]], data: Dataset, cv: Any, options: dict[str, Any]
) -> list[Rate]:
    base = model or Recognizer("angles")
    if base.recipe != "angles" and not isinstance(base.recipe, Angles):
        raise GestemeError("this study is of the angles recipe; give it a Recognizer('angles')")
    names = [" ".join(f"{key}={value}" for key, value in setting.items()) for setting in settings]
    models = {
        name: clone(base).set_params(**{f"recipe__{key}": value for key, value in setting.items()})
        for name, setting in zip(names, settings, strict=True)
    }
    results = compare(models, data, cv, **options)
    return [Rate.of(results[name]) for name in names]
