"""Recordings in the form that the page draws: stick figures, curves and pictures, a few seconds at a time."""

from typing import Any

import numpy as np

from gesteme.arrays import Floats
from gesteme.motion import Recording
from gesteme.motion.axes import up_axis, upright
from gesteme.motion.video import Video
from gesteme.studio.pictures import as_jpeg

_MOST_CURVES = 12
_MOST_POINTS = 200
_MOST_FRAMES_A_SECOND = 60
_PICTURE_SIDE = 480
_ACTIVITY_RATE, _MOST_ACTIVITY_BINS = 15, 60_000
_LONGEST_VIDEO_WITH_ACTIVITY = 120.0
_SAMPLE_FRAMES = 2000


class Figure:
    """How to draw frames like those of `sample`: as points that bones join, or as a curve for each channel."""

    def __init__(self, sample: Recording) -> None:
        self._layout, self._up = sample.layout, up_axis(sample)
        self._limbs = sample.layout.limbs if sample.has_points else ()
        joints = list(dict.fromkeys(role for limb in self._limbs for role in limb))
        self._names = joints or list(sample.names[: _MOST_POINTS if sample.has_points else _MOST_CURVES])
        self._has_points = sample.has_points

    def describe(self) -> dict[str, Any]:
        bones = [[self._names.index(end) for end in limb] for limb in self._limbs]
        return {"kind": "points" if self._has_points else "curves", "names": self._names, "bones": bones}

    def flat(self, values: Floats) -> Floats:
        """`(frames, names, 2)` with y up, or `(frames, names, 1)` for channels."""
        if not self._has_points:
            return values[:, : len(self._names), None]
        points = self._layout.pick(values, self._names) if self._limbs else values[:, : len(self._names)]
        return upright(points, self._up)[..., :2]

    def frames(self, values: Floats) -> list[Any]:
        return _plain(self.flat(values).reshape(len(values), -1))


def describe(clip: Recording | Video) -> dict[str, Any]:
    """For points and curves, `low` and `high` bound each coordinate of each name, but for stray values."""
    facts = {"duration": clip.duration, "rate": clip.rate}
    if isinstance(clip, Video):
        return facts | {"figure": {"kind": "pictures"}}
    figure = Figure(clip)
    sample = np.sort(figure.flat(clip.values[:: 1 + len(clip) // _SAMPLE_FRAMES]), axis=0)  # NaN sorts last.
    last = np.maximum((~np.isnan(sample)).sum(axis=0, keepdims=True) - 1, 0)
    low, high = (_plain(np.take_along_axis(sample, at, 0).ravel()) for at in (last // 200, last - last // 200))
    return facts | {"figure": figure.describe() | {"low": low, "high": high}}


def frames_between(clip: Recording | Video, start: float, end: float) -> dict[str, Any]:
    """The `times` and `frames` from `start` up to `end`, thinned to what a screen can show."""
    first, stop = np.searchsorted(clip.times, [start, end])
    if first >= stop:
        return {"times": [], "frames": []}
    step = max(1, round(clip.rate / _MOST_FRAMES_A_SECOND))
    if isinstance(clip, Recording):
        picked = slice(first, stop, step)
        return {"times": clip.times[picked].tolist(), "frames": Figure(clip).frames(clip.values[picked])}
    pictures = enumerate(clip.cut(clip.times[first], end).iter_frames(_PICTURE_SIDE))
    kept = [(float(clip.times[first]) + time, as_jpeg(picture)) for at, (picture, time) in pictures if not at % step]
    return {"times": [time for time, _ in kept], "frames": [picture for _, picture in kept]}


def activity(clip: Recording | Video) -> list[int]:
    """How much moves, from 0 to 100, in equal steps from start to end. Nothing for a video too long to decode now."""
    if len(clip) < 2 or (isinstance(clip, Video) and clip.duration > _LONGEST_VIDEO_WITH_ACTIVITY):
        return []
    count = int(np.clip(clip.duration * min(_ACTIVITY_RATE, clip.rate), 2, _MOST_ACTIVITY_BINS))
    if isinstance(clip, Video):
        pictures, times = zip(*clip.iter_frames(32, grey=True), strict=True)
        clip = Recording(np.reshape(pictures, (len(pictures), -1)), times)
    picked = np.searchsorted(clip.times, np.linspace(0, clip.times[-1], count + 1)).clip(max=len(clip) - 1)
    steps = np.nan_to_num(np.abs(np.diff(clip.values[picked].reshape(count + 1, -1), axis=0))).sum(axis=1)
    steps = np.convolve(np.pad(steps, 1, "edge"), [1, 2, 1], "valid")
    low, high = np.percentile(steps, [2, 99])
    return list(np.rint(100 * ((steps - low) / ((high - low) or 1)).clip(0, 1)).astype(int).tolist())


def _plain(values: Floats) -> list[Any]:
    """JSON has no NaN."""
    return list(np.where(np.isnan(values), np.array(None), values).tolist())
