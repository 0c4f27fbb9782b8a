"""A fitted model, as arrays. Nothing here needs scikit-learn."""

from gesteme.model.classifier import Classifier
from gesteme.model.intake import ClipLike, Intake, SignalIntake
from gesteme.model.model import Chooser, Model, load_model
from gesteme.model.stream import Stream, Update

__all__ = ["Chooser", "Classifier", "ClipLike", "Intake", "Model", "SignalIntake", "Stream", "Update", "load_model"]
