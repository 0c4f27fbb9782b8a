"""The default classifier for video."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gesteme.arrays import Floats
from gesteme.features import Affine, Pipeline
from gesteme.hmm import map_blocks
from gesteme.model.classifier import Classifier
from gesteme.storage import Storable

_STRETCHES = (1, 2, 4)
_FLOOR = 0.1
_SHARPNESS = 12.0


@dataclass(frozen=True, eq=False)
class VideoSummarizer(Storable):
    """A whole clip as two vectors: how it moves, and how it looks at its beginning, middle and end."""

    describe: Pipeline
    """From the frames of a whole clip to a long vector each."""
    projection: Affine
    """Onto the few directions in which those vectors vary most."""

    def __call__(self, frames: Floats) -> tuple[Floats, Floats]:
        vectors = self.describe(frames)
        return _log_covariance(self.projection(vectors)), _means_over_time(vectors)


@dataclass(frozen=True, eq=False)
class PixelClassifier(Classifier):
    """Ridge regression on a clip's summary. `features` serve rejection and spotting only."""

    summarizer: VideoSummarizer
    ridge: Affine

    def scores(self, clips: Sequence[Floats]) -> Floats:
        rows = map_blocks(lambda frames: self.ridge(np.concatenate(self.summarizer(frames))[None])[0], clips)
        return _SHARPNESS * np.array(rows, np.float64).reshape(len(clips), len(self.ridge.offset))


def _log_covariance(vectors: Floats) -> Floats:
    """The matrix logarithm keeps which movements go together, and nearly forgets how large and how long they are."""
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    values, axes = np.linalg.eigh(centred.T @ centred / len(vectors))
    logarithm = (axes * np.log1p(values.clip(0) / _FLOOR)) @ axes.T
    return np.asarray(logarithm[np.triu_indices(len(values))], np.float32)


def _means_over_time(vectors: Floats) -> Floats:
    """Over the whole, its halves and its quarters, which overlap. These hold still poses, and the order of things."""
    clock, means = (np.arange(len(vectors)) + 0.5) / len(vectors), []
    for count in _STRETCHES:
        weights = (1 - np.abs(clock * count - np.arange(count)[:, None] - 0.5)).clip(1e-6)
        means.append((weights / weights.sum(axis=1, keepdims=True) / np.sqrt(count)).astype(np.float32) @ vectors)
    return np.concatenate(means).ravel()
