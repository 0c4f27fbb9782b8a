"""Hachaj and Ogiela's gym exercises: joint angles, z-scores, and a forward-only model for each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.features import Pipeline
from gesteme.features.angles import ANGLES, JointAngles, SpineDistances
from gesteme.features.batches import each_clip
from gesteme.features.context import ClipZScores, z_scores
from gesteme.features.filling import FillFromOthers
from gesteme.model import ClipLike, Intake
from gesteme.model.class_models import ClassModels
from gesteme.recipes.bodies import body_intake, measured_rows
from gesteme.recipes.class_models import fit_class_models
from gesteme.recipes.lesson import Lesson
from gesteme.recipes.parameters import as_tuple, check_choice, check_count, check_number
from gesteme.recipes.projections import principal_components
from gesteme.recipes.recipe import Recipe

_NUMBER_OF = {angle.name: number for number, angle in ANGLES.items()}


@dataclass(eq=False, repr=False)
class Angles(Recipe):
    """Ten joint angles or twelve distances, with one forward-only HMM of full covariances for each class."""

    features: str = "angles"
    """Or "distances"."""
    subset: Any = None
    """The angles to use, by number or name; all ten by default."""
    zscores: str = "training"
    """Over all training frames, or over each "clip"."""
    pca: int | None = None
    """How many principal components to keep; by default the features are used as they are."""
    states: int = 4
    components: int = 1
    """Gaussians in each state."""
    floor: float = 0.1
    """The lowest variance, as a share of the data's."""
    iterations: int = 5
    relative: bool = True
    """Distances are in body heights, not in the input's unit."""

    def measure(self) -> JointAngles | SpineDistances:
        """The step from joints to angles or distances."""
        check_choice("features", self.features, "angles", "distances")
        check_choice("relative", self.relative, True, False)
        if self.features == "angles":
            return JointAngles() if self.subset is None else JointAngles(angle_numbers(self.subset))
        if self.subset is not None:
            raise GestemeError("subset chooses among the angles; leave it out with features=distances")
        return SpineDistances(self.relative)

    def intake(self, clips: Sequence[ClipLike], array_rate: float) -> Intake:
        measure = self.measure()
        check_choice("zscores", self.zscores, "training", "clip")
        if self.pca is not None:
            check_count("pca", self.pca, 1, len(measure.names))
        check_count("states", self.states, 1, 64)
        check_count("components", self.components, 1, 64)
        check_number("floor", self.floor, 1e-12, 10)
        check_count("iterations", self.iterations, 0, 1000)
        return body_intake("angles", clips, array_rate, measure.joints)

    def z_scored(self, lesson: Lesson) -> tuple[Pipeline, list[Floats]]:
        """The steps up to the z-scores, and what they make of each example."""
        measure = self.measure()
        measured = each_clip(measure, lesson.examples)
        frames = np.concatenate(measured)
        scale = ClipZScores() if self.zscores == "clip" else z_scores(frames[measured_rows(frames)])
        return Pipeline((measure, scale)), each_clip(scale, measured)

    def fit_classifier(self, lesson: Lesson) -> ClassModels:
        features, vectors = self.z_scored(lesson)
        if self.pca is not None:
            frames = np.concatenate(vectors)
            fill = FillFromOthers.fit(frames)
            reduce = Pipeline((fill, principal_components(fill(frames[measured_rows(frames)])).projection(self.pca)))
            features, vectors = features.then(*reduce.steps), each_clip(reduce, vectors)
        return fit_class_models(
            lesson,
            features,
            vectors,
            states=self.states,
            floor=self.floor,
            topology="left-right",
            components=self.components,
            iterations=self.iterations,
        )


def angle_numbers(subset: object) -> tuple[int, ...]:
    """The paper's numbers for one or more angles, each given by its number or its name."""
    numbers: list[Any] = [
        _NUMBER_OF.get(angle, angle) if isinstance(angle, str) else angle for angle in as_tuple(subset)
    ]
    for number in numbers:
        if isinstance(number, str):
            raise GestemeError(f"subset: there is no angle {number!r}; use 1 to 10, or {', '.join(_NUMBER_OF)}")
        check_count("each angle in subset", number, 1, len(ANGLES))
    return tuple(map(int, numbers))
