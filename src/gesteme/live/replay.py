"""Frames from a file, at the pace of their recording, and from a camera."""

import time
from collections.abc import Iterator
from typing import Protocol

from gesteme.errors import GestemeError
from gesteme.live.source import Source, TimedFrame
from gesteme.motion import Recording

# Pictures are large, and an old one is of no use.
_PICTURE_BACKLOG = 4


class Playable(Protocol):
    def iter_frames(self) -> Iterator[TimedFrame]: ...


class Replay(Source):
    """A recording or a video, `speed` times as fast as it was recorded. Frames keep their own times."""

    def __init__(self, clip: Recording | Playable, speed: float = 1.0) -> None:
        if not speed > 0:
            raise GestemeError(f"the speed must be above 0, not {speed}; give 1 for real time, or inf for no waiting")
        self._clip, self._speed = clip, speed
        if not isinstance(clip, Recording):
            self.backlog = _PICTURE_BACKLOG

    @property
    def names(self) -> tuple[str, ...] | None:
        return self._clip.names if isinstance(self._clip, Recording) else None

    def __iter__(self) -> Iterator[TimedFrame]:
        clip = self._clip
        frames = zip(clip.values, clip.times, strict=True) if isinstance(clip, Recording) else clip.iter_frames()
        origin = None
        for frame, seconds in frames:
            if origin is None:
                origin = time.monotonic() - seconds / self._speed
            # Each frame is due at its own time, so that oversleeping does not add up.
            time.sleep(max(0.0, origin + seconds / self._speed - time.monotonic()))
            yield frame, float(seconds)


class Camera(Source):
    """RGB pictures from one of this computer's cameras."""

    lossy = True
    backlog = _PICTURE_BACKLOG

    def __init__(self, index: int = 0) -> None:
        self._index = index

    def __iter__(self) -> Iterator[TimedFrame]:
        from gesteme.formats.camera import camera_frames

        return camera_frames(self._index)
