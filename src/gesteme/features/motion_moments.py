"""Where the difference between two frames lies, and how it is spread."""

from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats
from gesteme.features.step import Step

_NOISE = 4.0  # grey levels
# As if this much change lay in the middle of the crop, so that a still frame has a centre too.
_RESTING = 0.02


@dataclass(frozen=True, eq=False)
class MotionMoments(Step):
    """From pairs of crops, seven values: the change's centre, spread and shift, each in x and y, and its intensity.

    Lengths are in sides of the crop, from its middle.
    """

    @property
    def reach(self) -> tuple[int, int]:
        return 1, 0

    def __call__(self, frames: Floats) -> Floats:
        change = np.maximum(np.abs(frames[:, 0] - frames[:, 1]) - _NOISE, 0)
        centres, spreads = [], []
        for profile in (change.mean(axis=1, dtype=np.float64), change.mean(axis=2, dtype=np.float64)):
            places = (np.arange(profile.shape[1]) + 0.5) / profile.shape[1] - 0.5
            intensity = profile.mean(axis=1)
            centres.append((profile * places).mean(axis=1) / (intensity + _RESTING))
            spreads.append(
                np.sqrt((profile * (places - centres[-1][:, None]) ** 2).mean(axis=1) / (intensity + _RESTING))
            )
        shifts = [np.diff(centre, prepend=centre[0]) for centre in centres]
        return np.stack([*centres, *spreads, *shifts, np.sqrt(intensity)], axis=1)
