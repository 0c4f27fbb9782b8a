"""Letting either side of the body count."""

from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Flags, Floats, Integers
from gesteme.storage import Storable


@dataclass(frozen=True, eq=False)
class Mirror(Storable):
    opposites: Integers
    """For each point, the one whose place it takes."""
    either_side: Flags
    """The classes that may be done on either side: all but those whose mirror image is another class."""

    def __call__(self, frames: Floats) -> Floats:
        return np.asarray(frames[:, self.opposites] * [-1.0, 1.0, 1.0])
