"""Gestemes, from MIT's Vision Interface Group: stacked poses, projected so that units of gesture stand apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.errors import GestemeError
from gesteme.features import Pipeline, Step
from gesteme.features.batches import each_clip
from gesteme.features.context import StackPoses, WithVelocity
from gesteme.features.filling import FillFromOthers
from gesteme.features.limbs import LimbDirections
from gesteme.hmm import GaussianMixture, single_threaded_blas, train
from gesteme.model import ClipLike, Intake
from gesteme.model.class_models import ClassModels
from gesteme.model.clips import as_recording
from gesteme.recipes.bodies import RATE, body_intake, measured_rows
from gesteme.recipes.class_models import fit_class_models
from gesteme.recipes.lesson import Lesson
from gesteme.recipes.parameters import as_tuple, check_choice, check_count, check_number
from gesteme.recipes.projections import linear_discriminants, principal_components
from gesteme.recipes.recipe import Recipe

CHAINS = {
    "arms": ("left_shoulder:left_elbow:left_wrist", "right_shoulder:right_elbow:right_wrist"),
    "legs": ("left_hip:left_knee:left_ankle", "right_hip:right_knee:right_ankle"),
    "trunk": ("hip_center:shoulder_center:head",),
}
MAX_STACKED_VALUES = 1024
MIXTURE_FLOOR = 1e-3
MIXTURE_ITERATIONS = 5
MOST_STACKS = 50_000


@dataclass(eq=False, repr=False)
class Gestemes(Recipe):
    """Stacked limb directions, LDA on the labels that a Gaussian mixture gives them, and an HMM for each class."""

    limbs: Any = "arms"
    """Any of "arms", "legs" and "trunk", or chains of joints such as "left_wrist:left_hand"."""
    features: str = "lda"
    """Or a control: "pca" of the same stack, plain "poses", or poses and their "velocity"."""
    stack: int = 9
    gestemes: int = 32
    outputs: int = 24
    states: int = 5
    covariance: str = "full"
    """Or "diagonal", for the classes' models."""
    floor: float = 0.3
    """The lowest variance of the classes' models, as a share of the data's."""
    iterations: int = 10
    facing: bool = True
    """Directions are relative to the way the shoulders face, not to the camera. 2-D input is never turned."""

    def pose(self, *, flat: bool = False) -> LimbDirections:
        """The step from joints to the directions of limbs."""
        check_choice("facing", self.facing, True, False)
        chains = [chain.split(":") for part in map(str, as_tuple(self.limbs)) for chain in CHAINS.get(part, [part])]
        if not chains or any(len(set(chain)) < max(len(chain), 2) or not all(chain) for chain in chains):
            raise GestemeError(f"limbs must be arms, legs, trunk or joints like left_hip:left_knee, not {self.limbs!r}")
        limbs = dict.fromkeys(limb for chain in chains for limb in pairwise(chain))
        return LimbDirections(tuple(limbs), self.facing and not flat)

    def intake(self, clips: Sequence[ClipLike], array_rate: float) -> Intake:
        pose = self.pose(flat=as_recording(clips[0], array_rate).values.shape[2:] == (2,))
        check_choice("features", self.features, "lda", "pca", "poses", "velocity")
        check_count("stack", self.stack, 1, max(MAX_STACKED_VALUES // len(pose.names), 1))
        check_count("gestemes", self.gestemes, 2, 256)
        check_count("outputs", self.outputs, 1, 256)
        check_count("states", self.states, 1, 64)
        check_choice("covariance", self.covariance, "full", "diagonal")
        check_number("floor", self.floor, 1e-12, 10)
        check_count("iterations", self.iterations, 0, 1000)
        only_for_facing = set(pose.joints) - {joint for limb in pose.limbs for joint in limb}
        return body_intake("gestemes", clips, array_rate, pose.joints, sorted(only_for_facing))

    @single_threaded_blas()
    def fit_classifier(self, lesson: Lesson) -> ClassModels:
        pose = self.pose(flat=lesson.intake.describe()["axes"] == 2)
        vectors = each_clip(pose, lesson.examples)
        steps = self._fit_steps(vectors, lesson.seed)
        return fit_class_models(
            lesson,
            Pipeline((pose, *steps)),
            each_clip(Pipeline(steps), vectors),
            states=self.states,
            floor=self.floor,
            topology="left-right",
            covariance=self.covariance,
            iterations=self.iterations,
        )

    def _fit_steps(self, poses: list[Floats], seed: int) -> tuple[Step, ...]:
        frames = np.concatenate(poses)
        fill = FillFromOthers.fit(frames[measured_rows(frames)])
        if self.features in ("poses", "velocity"):
            return () if self.features == "poses" else (WithVelocity(RATE),)
        stack = StackPoses(self.stack)
        stacked = np.concatenate(each_clip(Pipeline((fill, stack)), poses))[:: 1 + len(frames) // MOST_STACKS]
        stacked[np.isnan(stacked).any(axis=1)] = np.nan
        stacked = stacked[measured_rows(stacked)]
        if self.features == "pca":
            return fill, stack, principal_components(stacked).projection(self.outputs)
        return fill, stack, linear_discriminants(stacked, gesteme_labels(stacked, self.gestemes, seed), self.outputs)


def gesteme_labels(stacked: Floats, count: int, seed: int = 0) -> Integers:
    """Fit a mixture of `count` full-covariance Gaussians by EM, and give each frame's likeliest component."""
    fit = train([stacked], 1, components=count, floor=MIXTURE_FLOOR, iterations=MIXTURE_ITERATIONS, seed=seed)
    assert isinstance(fit.model.emission, GaussianMixture)
    return np.asarray(fit.model.emission.component_scores(stacked)[:, 0].argmax(axis=1))
