"""Teach a computer gestures from a few examples, then recognise them in files or live."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gesteme import features, hmm, recipes, synthetic, tracking
    from gesteme.errors import GestemeError, GestemeWarning
    from gesteme.evaluation import evaluate
    from gesteme.formats import load, load_dataset
    from gesteme.model import Model, load_model
    from gesteme.motion import Dataset, Event, Prediction, Recording
    from gesteme.motion.video import Video
    from gesteme.recognizer import Recognizer

__all__ = [
    "Dataset",
    "Event",
    "GestemeError",
    "GestemeWarning",
    "Model",
    "Prediction",
    "Recognizer",
    "Recording",
    "Video",
    "evaluate",
    "features",
    "hmm",
    "load",
    "load_dataset",
    "load_model",
    "recipes",
    "synthetic",
    "tracking",
]

# Names are imported on first use, so that running a model never pays for scikit-learn.
_HOMES = {
    "errors": ("GestemeError", "GestemeWarning"),
    "evaluation": ("evaluate",),
    "formats": ("load", "load_dataset"),
    "model": ("Model", "load_model"),
    "motion": ("Dataset", "Event", "Prediction", "Recording"),
    "motion.video": ("Video",),
    "recognizer": ("Recognizer",),
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'gesteme' has no attribute {name!r}")
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"gesteme.{home}"), name)
    return import_module(f"gesteme.{name}")


def __dir__() -> list[str]:
    return __all__
