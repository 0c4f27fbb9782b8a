"""Frames in, frames out. Each step is written once and serves files and live input alike."""

from gesteme.features.angles import JointAngles, SpineDistances
from gesteme.features.assignment import Assignment
from gesteme.features.context import GaussianSmooth, StackPoses, WithVelocity
from gesteme.features.filling import FillFromOthers
from gesteme.features.laban import LABAN_QUALITIES, LabanFeatures, align_to_body
from gesteme.features.limbs import LimbDirections
from gesteme.features.linear import Affine, Standardize
from gesteme.features.measures import joint_angles, laban_features, spine_distances
from gesteme.features.repetitions import angle_ranges
from gesteme.features.step import Pipeline, Step

__all__ = [
    "LABAN_QUALITIES",
    "Affine",
    "Assignment",
    "FillFromOthers",
    "GaussianSmooth",
    "JointAngles",
    "LabanFeatures",
    "LimbDirections",
    "Pipeline",
    "SpineDistances",
    "StackPoses",
    "Standardize",
    "Step",
    "WithVelocity",
    "align_to_body",
    "angle_ranges",
    "joint_angles",
    "laban_features",
    "spine_distances",
]
