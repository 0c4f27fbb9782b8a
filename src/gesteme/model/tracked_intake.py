"""The door of a model that tracks video for itself."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.model.intake import MAX_CLIP_SECONDS, ClipLike, Intake, SignalIntake
from gesteme.motion.pictures import is_picture_shape
from gesteme.motion.resampling import Resampler
from gesteme.motion.video import Video, as_video, is_video


@dataclass(frozen=True, eq=False)
class TrackedIntake(Intake):
    """Video and live pictures pass through `tracker` on their way to `inner`. Landmarks go there directly."""

    inner: Intake
    tracker: str

    @property
    def shape(self) -> tuple[int, ...]:
        return self.inner.shape

    @property
    def signals(self) -> SignalIntake | None:
        return self.inner.signals

    def describe(self) -> dict[str, Any]:
        inner = self.inner.describe()
        return inner | {"kind": "video", "tracker": self.tracker, "landmarks": inner["kind"]}

    def resampler(self) -> Resampler:
        return self.inner.resampler()

    def pieces(self, clip: ClipLike) -> Iterator[tuple[Floats, Floats]]:
        if not is_video(clip):
            yield from self.inner.pieces(clip)
            return
        from gesteme.tracking.clips import track_in_pieces, tracked

        video = self._video(clip)
        for recording in [tracked(video, self.tracker)] if video.excerpt else track_in_pieces(video, self.tracker):
            yield from self.inner.pieces(recording)

    def frames(self, clip: ClipLike, longest: float = MAX_CLIP_SECONDS) -> Floats:
        if not is_video(clip):
            return self.inner.frames(clip, longest)
        from gesteme.tracking import tracked

        video = self._video(clip)
        if video.duration > longest:
            raise GestemeError(f"{video.source or 'a clip'}: lasts over {longest:g} s; find its gestures with spot")
        return self.inner.frames(tracked(video, self.tracker), longest)

    def door(self, names: Sequence[str] | None) -> Callable[[ArrayLike], Floats]:
        for_landmarks = self.inner.door(names)

        @cache
        def for_pictures() -> Callable[[ArrayLike], Floats]:
            from gesteme.tracking import open_tracker

            tracker = open_tracker(self.tracker)
            inner = self.inner.door(tracker.names)
            return lambda picture: inner(tracker(picture))

        def conform(frame: ArrayLike) -> Floats:
            is_picture = isinstance(frame, np.ndarray) and is_picture_shape(frame.shape)
            return (for_pictures() if is_picture else for_landmarks)(frame)

        return conform

    def _video(self, clip: ClipLike) -> Video:
        return as_video(clip, self.signals.array_rate if self.signals else self.rate)
