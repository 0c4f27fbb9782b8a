"""A whole clip as one vector, on which a linear model can tell gestures apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gesteme.arrays import Flags, Floats, Integers
from gesteme.features.linear import Affine
from gesteme.features.sketch import FRAMES, Sketcher
from gesteme.hmm import map_blocks
from gesteme.storage import Storable

BLOCK_CLIPS = 64
_CLOCK = np.linspace(-1, 1, FRAMES)
_WINDOWS = np.arange(FRAMES // 2) + np.array([0, FRAMES // 4, FRAMES // 2])[:, None]
_FLOOR = 0.03
# What changes sign in a mirror counts this much, so a class is still found when someone does it on the other side.
_SIDEDNESS = 0.5


@dataclass(frozen=True, eq=False)
class Summarizer(Storable):
    """Describes the first, middle and last half of a clip by the matrix logarithm of its frames' second moments.

    The logarithm keeps which values go together, and nearly forgets how large they are and in what order they come.
    """

    sketcher: Sketcher
    projection: Affine
    odd: Flags
    """Which of the projected values change sign in a mirror."""

    def sketches(self, clips: Sequence[Floats]) -> Floats:
        """`(clips, FRAMES, d)` from clips of one vector a frame."""

        def sketch(first: int) -> Floats:
            joined = np.concatenate(self.sketcher(clips[first : first + BLOCK_CLIPS]), axis=2)
            return self.projection(joined.reshape(-1, joined.shape[2])).reshape(len(joined), FRAMES, -1)

        return np.concatenate(map_blocks(sketch, range(0, len(clips), BLOCK_CLIPS)))

    def summaries(self, sketches: Floats) -> Floats:
        """`(clips, len(self.mirror_signs))`."""
        summaries = np.empty((len(sketches), len(self.mirror_signs)), np.float32)

        def summarize(first: int) -> None:
            block = slice(first, first + BLOCK_CLIPS)
            summaries[block] = self._logarithms(sketches[block])

        map_blocks(summarize, range(0, len(sketches), BLOCK_CLIPS))
        return summaries

    @cached_property
    def mirror_signs(self) -> Floats:
        """Multiplying a summary by these gives the summary of the clip's mirror image."""
        return np.tile(np.where(self._entries[2], -1, 1), len(_WINDOWS)).astype(np.float32)

    @cached_property
    def _entries(self) -> tuple[Integers, Floats, Flags]:
        """The flat indices of a triangle of the matrix, their weights, and which change sign in a mirror."""
        odd = np.concatenate([self.odd, [False, False]])
        rows, columns = np.triu_indices(len(odd))
        sided = odd[rows] != odd[columns]
        weights = np.where(rows == columns, 1, np.sqrt(2)) * np.where(sided, _SIDEDNESS, 1)
        return rows * len(odd) + columns, weights.astype(np.float32), sided

    def _logarithms(self, sketches: Floats) -> Floats:
        # A constant and a clock let the moments hold the mean and the trend as well.
        timed = np.ones((len(sketches), FRAMES, sketches.shape[2] + 2))
        timed[..., :-2], timed[..., -1] = sketches, _CLOCK
        frames = timed.take(_WINDOWS, axis=1) / _WINDOWS.shape[1] ** 0.5
        # The small frames-by-frames matrix has the same nonzero eigenvalues as the large one of moments.
        values, vectors = np.linalg.eigh(frames @ frames.swapaxes(2, 3))
        values = np.maximum(values, 1e-9)
        gains = np.sqrt(np.log1p(values / _FLOOR) / values)
        roots = (vectors.swapaxes(2, 3) @ frames * gains[..., None]).astype(np.float32)
        logarithms = (np.ascontiguousarray(roots.swapaxes(2, 3)) @ roots).reshape(len(frames), len(_WINDOWS), -1)
        entries, weights, _ = self._entries
        return np.asarray(logarithms.take(entries, axis=2) * weights).reshape(len(frames), -1)
