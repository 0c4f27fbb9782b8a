"""What the recipes for video share, and the default recipe's way with it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage
from sklearn.utils.extmath import randomized_svd

from gesteme.arrays import Floats
from gesteme.features import Affine, Pipeline
from gesteme.features.crops import Crop
from gesteme.features.finders import (
    Finder,
    MovementFinder,
    SilhouetteFinder,
    backdrop_range,
    borders,
)
from gesteme.features.orientations import Orientations
from gesteme.features.piecewise import PiecewisePipeline
from gesteme.hmm import map_blocks
from gesteme.model import ClipLike
from gesteme.model.pixel_classifier import PixelClassifier, VideoSummarizer
from gesteme.model.pixel_intake import PixelIntake
from gesteme.motion.pictures import shrunk_to
from gesteme.motion.video import as_video, is_video
from gesteme.recipes.lesson import Lesson
from gesteme.recipes.ridge import fit_class_ridge

__all__ = [
    "FRAMINGS",
    "are_stills",
    "causal",
    "choose_finder",
    "fit_pixel_classifier",
    "fit_stream_features",
    "is_video",
    "pixel_intake",
]

FRAMINGS = ("auto", "silhouette", "movement", "none")
_LONGEST_SIDE = 160
_SAMPLE_CLIPS, _SAMPLE_FRAMES = 64, 2000
_MEMORY_SECONDS = 1.0
_RIDGE = 0.02
_LOOKS = 0.7  # the weight of how a clip looks, against how it moves


def pixel_intake(clips: Sequence[ClipLike], array_rate: float, rate: float = 15.0) -> PixelIntake:
    """An intake with the usual proportions of these clips, which keeps every n-th frame to come close to `rate`."""
    videos = [as_video(clips[row], array_rate) for row in range(0, len(clips), 1 + len(clips) // _SAMPLE_CLIPS)]
    size = Counter(video.size for video in videos).most_common(1)[0][0]
    usual = float(np.quantile([video.rate for video in videos], 0.5, method="lower"))
    return PixelIntake(usual / max(1, round(usual / rate)), *shrunk_to(size, (_LONGEST_SIDE,) * 2), array_rate)


def are_stills(lesson: Lesson) -> bool:
    return all(len(example) == 1 for example in lesson.examples)


def choose_finder(lesson: Lesson, framing: str = "auto", margin: float = 1.3) -> Finder:
    """A finder for whole clips: by silhouette if the examples show one thing on a plain backdrop, else by movement."""
    if framing == "auto":
        plain = np.mean([_shows_silhouette(frames[len(frames) // 2]) for frames in _sample(lesson)]) >= 0.8
        framing = "silhouette" if plain else "none" if are_stills(lesson) else "movement"
    return {"silhouette": SilhouetteFinder(None, margin), "movement": MovementFinder(None), "none": Finder()}[framing]


def causal(finder: Finder, rate: float) -> Finder:
    """The same finder with the last second as its memory, so that it can work live."""
    return replace(finder, memory=finder.memory or max(1, round(_MEMORY_SECONDS * rate)))


def fit_stream_features(lesson: Lesson, finder: Finder) -> Pipeline:
    """One short vector for each frame, from the last second alone."""
    describe = _description(causal(finder, lesson.intake.rate), size=48, cells=8)
    return PiecewisePipeline((*describe.steps, _fit_projection(lesson, describe, 48)))


def fit_pixel_classifier(lesson: Lesson) -> PixelClassifier:
    """Ridge regression on the directions in which edges face and move, in a box round the person."""
    finder = choose_finder(lesson)
    describe = _description(finder, size=64, cells=10)
    summarizer = VideoSummarizer(describe, _fit_projection(lesson, describe, 64))
    moves, looks = (np.stack(part) for part in zip(*map_blocks(summarizer, lesson.examples), strict=True))
    # The floor keeps the flicker of a vocabulary of still poses from being blown up into movement.
    gains = np.repeat([1 / max(_spread(moves), 1.0), _LOOKS / (_spread(looks) or 1)], [len(moves.T), len(looks.T)])
    ridge = fit_class_ridge(np.hstack([moves, looks]) * gains.astype(np.float32), lesson.targets, _RIDGE)
    ridge = Affine((ridge.matrix * gains[:, None]).astype(np.float32), ridge.offset)
    return PixelClassifier(fit_stream_features(lesson, finder), summarizer, ridge)


def _description(finder: Finder, size: int, cells: int) -> Pipeline:
    # Where the room is in the box too, still edges say less about the person.
    stillness = 0.3 if isinstance(finder, MovementFinder) else 0.5
    return Pipeline((Crop(finder, size, size), Orientations(cells, stillness)))


def _fit_projection(lesson: Lesson, describe: Pipeline, dimensions: int) -> Affine:
    """Onto the principal axes, with a mean variance of one along them."""
    sample = _sample(lesson, max(_SAMPLE_CLIPS, 4 * len(lesson.classes)))
    stride = 1 + sum(map(len, sample)) // _SAMPLE_FRAMES
    vectors = np.concatenate(map_blocks(lambda frames: describe(frames)[len(frames) // 2 % stride :: stride], sample))
    mean = vectors.mean(axis=0)
    _, lengths, axes = randomized_svd(vectors - mean, min(dimensions, len(vectors)), n_iter=2, random_state=lesson.seed)
    matrix = np.ascontiguousarray(axes.T / max(np.sqrt(np.mean(lengths**2) / len(vectors)), 0.01), np.float32)
    return Affine(matrix, -mean @ matrix)


def _sample(lesson: Lesson, count: int = _SAMPLE_CLIPS) -> list[Floats]:
    """Examples from every class in turn."""
    order = np.argsort(lesson.targets, kind="stable")
    return [lesson.examples[order[row]] for row in np.unique(np.linspace(0, len(order) - 1, count, dtype=int))]


def _shows_silhouette(frame: Floats) -> bool:
    """Whether most of the border has one shade, and nearly all that differs from it is in one piece."""
    darkest, lightest = backdrop_range(frame[None])[0]
    stands_out = (frame < darkest) | (frame > lightest)
    if borders(stands_out[None]).mean() > 0.2 or not 0 < stands_out.mean() < 0.5:
        return False
    pieces = ndimage.label(ndimage.binary_dilation(stands_out, iterations=2))[0]
    return bool(np.bincount(pieces[stands_out]).max() >= 0.9 * stands_out.sum())


def _spread(rows: Floats) -> float:
    return float(np.sqrt(rows.var(axis=0).sum()))
