"""Truong and Zaharia's method: Laban features, a dictionary of key poses, and an HMM whose states are the classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.errors import GestemeError
from gesteme.features import Pipeline
from gesteme.features.assignment import Assignment
from gesteme.features.batches import each_clip
from gesteme.features.context import GaussianSmooth, z_scores
from gesteme.features.filling import FillFromOthers
from gesteme.features.geometry import body_height, ratio
from gesteme.features.laban import LABAN_NEEDS, LabanFeatures
from gesteme.features.measures import LABAN_SMOOTHING, usual_joints
from gesteme.hmm import HMM, baum_welch, data_variance, single_threaded_blas
from gesteme.model import ClipLike, Intake
from gesteme.model.class_states import ClassStates
from gesteme.motion.roles import BODY_ROLES
from gesteme.recipes.bodies import RATE, body_intake, measured_rows
from gesteme.recipes.class_states import Stretch, state_gaussians, stretches_of, supervised_start, with_background
from gesteme.recipes.key_poses import key_poses
from gesteme.recipes.lesson import Lesson
from gesteme.recipes.parameters import check_choice, check_count, check_number
from gesteme.recipes.recipe import Recipe

MAX_KEY_POSES = 400


@dataclass(eq=False, repr=False)
class Laban(Recipe):
    """Seventeen Laban features, softly assigned to key poses, with one Gaussian state for each class."""

    clusters: int = 10
    """Key poses found in each class, before merging."""
    size: int = 40
    """Key poses left after merging."""
    threshold: float | None = None
    """If given, key poses nearer than this are merged, whatever size that leaves."""
    assignment: str = "soft"
    """Or "hard"."""
    ranking: str = "likelihood"
    """Or "frames", as in the paper."""
    update: str = "transitions"
    """What Baum-Welch re-estimates; "all" adds the emissions, as in the paper."""
    iterations: int = 3
    stay: float = 0.99
    """The first guess at a state's chance of going on."""
    weight: float = 0.05
    """Scales log-likelihoods when frames are labelled; the paper's is 1."""
    ridge: float = 0.03
    """Added to the diagonal of each covariance, as a share of the mean variance."""
    background: bool = True
    """Learn one more state from unlabelled time and background clips."""
    smoothing: float = LABAN_SMOOTHING
    """In seconds."""
    standardize: bool = True
    relative: bool = True
    """Lengths are in body heights, not in the input's unit."""
    aligned: bool = False
    """Take tilt and derivatives from the aligned body too."""

    def intake(self, clips: Sequence[ClipLike], array_rate: float) -> Intake:
        check_count("clusters", self.clusters, 1, 100)
        check_count("size", self.size, 2, MAX_KEY_POSES)
        if self.threshold is not None:
            check_number("threshold", self.threshold, 0, 1e12)
        check_choice("assignment", self.assignment, "soft", "hard")
        check_choice("ranking", self.ranking, "likelihood", "frames")
        check_choice("update", self.update, "transitions", "all")
        check_count("iterations", self.iterations, 0, 1000)
        check_number("stay", self.stay, 0.01, 0.999999)
        check_number("weight", self.weight, 1e-4, 1)
        check_number("ridge", self.ridge, 1e-8, 100)
        check_number("smoothing", self.smoothing, 0, 1)
        for name in ("background", "standardize", "relative", "aligned"):
            check_choice(name, getattr(self, name), True, False)
        return body_intake("laban", clips, array_rate, BODY_ROLES, [r for r in BODY_ROLES if r not in LABAN_NEEDS])

    @single_threaded_blas()
    def fit_classifier(self, lesson: Lesson) -> ClassStates:
        bodies, lengths = np.concatenate(lesson.examples), [len(example) for example in lesson.examples]
        targets = np.repeat(lesson.targets, lengths)
        laban = LabanFeatures(RATE, self.relative, usual_joints(bodies), self.aligned)
        features = Pipeline((GaussianSmooth(self.smoothing * RATE), laban))
        frames = np.concatenate(each_clip(features, lesson.examples))
        rows = measured_rows(frames)
        if self.standardize:
            features = features.then(z_scores(frames[rows]))
            frames = features.steps[-1](frames)
        fill = FillFromOthers.fit(frames[rows])
        frames = fill(frames)

        keys = rows[self._key_rows(frames[rows], targets[rows], lesson.seed)]
        assign = Assignment(frames[keys], hard=self.assignment == "hard")
        features = features.then(fill, assign)
        hmm = self._fit_hmm(lesson, features, Stretch(assign(frames), targets), np.cumsum(lengths)[:-1])
        poses = ratio(bodies[keys] - bodies[keys, :1], body_height(bodies[keys], BODY_ROLES)[:, None, None])
        by_frames = self.ranking == "frames"
        return ClassStates(features, hmm, len(lesson.classes), by_frames, self.weight, poses, targets[keys])

    def _key_rows(self, frames: Floats, targets: Integers, seed: int) -> Integers:
        size, threshold = (self.size, np.inf) if self.threshold is None else (2, self.threshold)
        rows = key_poses(frames, targets, per_class=self.clusters, size=size, threshold=threshold, seed=seed).centres
        if len(rows) > MAX_KEY_POSES:
            raise GestemeError(f"threshold leaves {len(rows)} key poses, over the limit of {MAX_KEY_POSES}; raise it")
        return rows

    def _fit_hmm(self, lesson: Lesson, features: Pipeline, taught: Stretch, cuts: Integers) -> HMM:
        ridge = self.ridge * float(data_variance([taught.vectors]).mean())
        emission = state_gaussians(*taught, len(lesson.classes), ridge)
        stretches = list(map(Stretch, np.split(taught.vectors, cuts), np.split(taught.states, cuts)))
        if self.background:
            scenes = stretches_of(lesson, features, stretches)
            if extended := with_background(emission, stretches, scenes, ridge):
                emission, stretches = extended, scenes
        start = supervised_start(emission, stretches, self.stay)
        update = ["transitions", "emissions"] if self.update == "all" else ["transitions"]
        sequences = [stretch.vectors for stretch in stretches]
        return baum_welch(start, sequences, iterations=self.iterations, update=update, floor=self.ridge).model
