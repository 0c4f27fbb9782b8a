"""A step applied to many short clips at once, which spares numpy's cost for each call."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from gesteme.arrays import Floats
from gesteme.features.step import Pipeline, Step
from gesteme.hmm import map_blocks

_BLOCK_FRAMES = 2048


class HoldsEnds(Step):
    """A step that acts as though a clip's first and last frames went on for ever."""


def each_clip(step: Step, clips: Sequence[Floats]) -> list[Floats]:
    """`[step(clip) for clip in clips]`, sooner."""
    block_of = np.cumsum([len(clip) for clip in clips]) // _BLOCK_FRAMES
    edges = [*np.flatnonzero(np.diff(block_of, prepend=-1)), len(clips)]
    return list(chain(*map_blocks(lambda edge: _together(step, list(clips[slice(*edge)])), pairwise(edges))))


def _together(step: Step, clips: list[Floats]) -> list[Floats]:
    if isinstance(step, Pipeline):
        for inner in step.steps:
            clips = _together(inner, clips)
        return clips
    behind, ahead = step.reach
    if len(clips) == 1 or step.needs_whole_clip or ((behind or ahead) and not isinstance(step, HoldsEnds)):
        return [step(clip) for clip in clips]
    joined = step(
        np.concatenate([part for clip in clips for part in (*[clip[:1]] * behind, clip, *[clip[-1:]] * ahead)])
    )
    stops = np.cumsum([behind + len(clip) + ahead for clip in clips]) - ahead
    return [joined[stop - len(clip) : stop] for clip, stop in zip(clips, stops.tolist(), strict=True)]
