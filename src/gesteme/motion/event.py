"""The answers that a model gives."""

from typing import NamedTuple

Label = str | int

BACKGROUND = "_background"
"""The label of examples that show movement to be ignored."""


class Prediction(NamedTuple):
    """What one clip shows. `label` is None for "none of these"."""

    label: Label | None
    confidence: float


class Event(NamedTuple):
    """One gesture, from `start` up to `end` seconds."""

    label: Label
    start: float
    end: float
    confidence: float = 1.0
