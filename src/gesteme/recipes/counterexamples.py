"""Clips that must get no label, made from the examples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.features import Step
from gesteme.recipes.lesson import Scene
from gesteme.recipes.repertoire import Repertoire

_MOST_BACKGROUND = 200
_NOISY_CLIPS = 40
_NOISY_FRAMES = 60


class Clips(NamedTuple):
    """The classifier's vectors, and the group that each clip is held out with."""

    vectors: list[Floats]
    groups: Integers


def halves(repertoire: Repertoire, numbers: Integers, rng: np.random.Generator) -> list[Floats]:
    """Gestures that were broken off, or now and then joined late."""
    parts = []
    for number in numbers.tolist():
        clip = repertoire.examples[number]
        count = max(1, round(len(clip) * rng.uniform(0.35, 0.55)))
        parts.append(clip[:count] if rng.random() < 0.6 else clip[-count:])
    return parts


def stills(repertoire: Repertoire, numbers: Integers, rng: np.random.Generator) -> list[Floats]:
    """An example's first pose, or any other, held with a tracker's jitter."""
    held = []
    for number in numbers.tolist():
        clip = repertoire.examples[number]
        still = clip[[int(rng.integers(len(clip))) * (rng.random() < 0.5)] * len(clip)]
        still[:, still.shape[1] - repertoire.moves :] = 0
        held.append(still + rng.standard_normal(clip.shape) * repertoire.jitter * rng.uniform(0, 2))
    return held


def noise(examples: Sequence[Floats], features: Step, rng: np.random.Generator) -> list[Floats]:
    """Random values in place of the intake's frames: all over the place, or shaking violently about a real frame."""
    clips = []
    for number in rng.integers(len(examples), size=_NOISY_CLIPS).tolist():
        frames = np.nan_to_num(examples[number][:_NOISY_FRAMES])
        centre = frames[0] if rng.random() < 0.5 else frames.mean()
        spread = frames.std() * rng.uniform(0.3, 1.5) if rng.random() < 0.5 else frames.std(axis=0) * rng.uniform(2, 6)
        values = centre + rng.standard_normal(frames.shape) * spread
        clips.append(np.nan_to_num(features(values.clip(0, 255).astype(np.uint8) if frames.itemsize == 1 else values)))
    return clips


def labelled_background(repertoire: Repertoire, scenes: Sequence[Scene], rng: np.random.Generator) -> Clips:
    """Clips that the user labelled as background, whole and in stretches as long as gestures."""
    given, lengths = [scene for scene in scenes if not scene.spans], np.concatenate(repertoire.lengths)
    count = min(_MOST_BACKGROUND, len(given) + 2 * sum(len(scene.frames) for scene in given) // int(lengths.mean()))
    chosen = [given[number % len(given)] for number in range(count)]
    clips = [scene.frames for scene in chosen]
    for number in range(len(given), count):
        size = min(rng.choice(lengths), len(clips[number]))
        clips[number] = clips[number][rng.integers(len(clips[number]) - size + 1) :][:size]
    return Clips(clips, np.array([scene.group for scene in chosen], int))
