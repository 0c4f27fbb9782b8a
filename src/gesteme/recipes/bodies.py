"""What the recipes for skeletons share."""

from collections.abc import Sequence

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.errors import GestemeError
from gesteme.model import ClipLike, SignalIntake
from gesteme.model.clips import as_recording
from gesteme.recipes.recipe import signal_intake

RATE = 30.0
"""The papers' frame rate."""


def body_intake(
    recipe: str, clips: Sequence[ClipLike], array_rate: float, joints: Sequence[str], optional: Sequence[str] = ()
) -> SignalIntake:
    """An intake of these joints, for clips that have points."""
    first = as_recording(clips[0], array_rate)
    if not first.has_points:
        raise first.error(f"holds channels, but the {recipe} recipe needs a skeleton's joints; use the auto recipe")
    return signal_intake(clips, array_rate, RATE, joints, optional)


def measured_rows(frames: Floats) -> Integers:
    """The numbers of the feature vectors that have any value. There must be some."""
    rows = np.flatnonzero(~np.isnan(frames).all(axis=1))
    if not len(rows):
        raise GestemeError("no frame shows the joints that are needed, each in its own place; check the tracking")
    return rows
