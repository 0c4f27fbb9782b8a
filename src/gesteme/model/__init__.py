"""A fitted model, as arrays. Nothing here needs scikit-learn."""

# A model's file names its parts, and only imported classes can answer to those names.
# ruff: noqa: F401
from gesteme.features import block_dct, crops, history, motion_moments, network, orientations, piecewise, pose, sensors
from gesteme.model import pixel_classifier, pixel_intake, pseudo_models, tracked_intake
from gesteme.model.class_models import ClassModels
from gesteme.model.class_states import ClassStates
from gesteme.model.classifier import Classifier
from gesteme.model.intake import ClipLike, Intake, SignalIntake
from gesteme.model.model import Chooser, Model, load_model
from gesteme.model.stream import Stream, Update

__all__ = [
    "Chooser",
    "ClassModels",
    "ClassStates",
    "Classifier",
    "ClipLike",
    "Intake",
    "Model",
    "SignalIntake",
    "Stream",
    "Update",
    "load_model",
]
