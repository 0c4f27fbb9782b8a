"""What a worn sensor measures whichever way round it is worn."""

from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.features.geometry import dot, length
from gesteme.features.step import Step


@dataclass(frozen=True, eq=False)
class WithProducts(Step):
    """Adds to the channels the length of each x, y, z triple, and its dot and cross product with the next."""

    triples: Integers
    """`(triples, 3)` channels."""

    def __call__(self, frames: Floats) -> Floats:
        vectors = frames[:, self.triples]
        first, second = vectors[:, :-1], vectors[:, 1:]
        crossed = first[..., [1, 2, 0]] * second[..., [2, 0, 1]] - first[..., [2, 0, 1]] * second[..., [1, 2, 0]]
        products = length(vectors), dot(first, second), crossed.reshape(len(frames), -1)
        return np.concatenate([frames, *products], axis=1)
