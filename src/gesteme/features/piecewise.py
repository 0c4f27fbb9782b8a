"""A pipeline for steps whose results in between are far larger than what goes in or comes out."""

from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats
from gesteme.features.step import Feed, Pipeline

_PIECE_FRAMES = 256


@dataclass(frozen=True, eq=False)
class PiecewisePipeline(Pipeline):
    """Takes a long recording a few frames at a time. Its steps look only back, and none needs a whole clip."""

    def __call__(self, frames: Floats) -> Floats:
        feed = Feed(self)
        return np.concatenate(
            [feed.push(frames[at : at + _PIECE_FRAMES]) for at in range(0, len(frames), _PIECE_FRAMES)]
        )
