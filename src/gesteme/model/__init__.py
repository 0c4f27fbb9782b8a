"""A fitted model, as arrays. Nothing here needs scikit-learn."""

from gesteme.model.classifier import Classifier
from gesteme.model.intake import ClipLike, Intake, SignalIntake
from gesteme.model.model import Model, load_model

__all__ = ["Classifier", "ClipLike", "Intake", "Model", "SignalIntake", "load_model"]
