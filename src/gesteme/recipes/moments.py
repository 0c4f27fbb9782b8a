"""The crane paper's baseline: moments of the difference image, and a one-dimensional HMM for each class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gesteme.errors import GestemeError
from gesteme.features import Pipeline
from gesteme.features.context import z_scores
from gesteme.features.crops import Crop
from gesteme.features.motion_moments import MotionMoments
from gesteme.features.piecewise import PiecewisePipeline
from gesteme.model import ClipLike, Intake
from gesteme.model.class_models import ClassModels
from gesteme.recipes.class_models import fit_class_models
from gesteme.recipes.lesson import Lesson
from gesteme.recipes.parameters import check_choice, check_count, check_number
from gesteme.recipes.pixels import FRAMINGS, are_stills, causal, choose_finder, pixel_intake
from gesteme.recipes.recipe import Recipe

_SIZE = 48
_MARGIN = 1.4


@dataclass(eq=False, repr=False)
class Moments(Recipe):
    """Seven values for each frame: the centre of motion, its spread, its shift, and its intensity."""

    states: int = 8
    components: int = 1
    """Gaussians in each state."""
    covariance: str = "full"
    """Or "diagonal"."""
    floor: float = 0.1
    """The lowest variance, as a share of the data's."""
    iterations: int = 6
    framing: str = "auto"
    """Measure from the "silhouette" or the "movement", or in the whole picture with "none"."""

    def intake(self, clips: Sequence[ClipLike], array_rate: float) -> Intake:
        check_count("states", self.states, 1, 64)
        check_count("components", self.components, 1, 64)
        check_choice("covariance", self.covariance, "full", "diagonal")
        check_number("floor", self.floor, 1e-12, 10)
        check_count("iterations", self.iterations, 0, 1000)
        check_choice("framing", self.framing, *FRAMINGS)
        return pixel_intake(clips, array_rate)

    def fit_classifier(self, lesson: Lesson) -> ClassModels:
        if are_stills(lesson):
            raise GestemeError("moments sees only movement, and these are still images; use auto or pseudo3d")
        finder = causal(choose_finder(lesson, self.framing, _MARGIN), lesson.intake.rate)
        measure = Pipeline((Crop(finder, _SIZE, _SIZE), MotionMoments()))
        measured = [measure(example) for example in lesson.examples]
        scale = z_scores(np.concatenate(measured))
        return fit_class_models(
            lesson,
            PiecewisePipeline((*measure.steps, scale)),
            [scale(vectors) for vectors in measured],
            states=self.states,
            floor=self.floor,
            end=True,
            topology="left-right",
            covariance=self.covariance,
            components=self.components,
            iterations=self.iterations,
        )
