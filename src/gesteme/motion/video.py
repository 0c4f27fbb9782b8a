"""Pictures over time. They stay in their file until they are asked for, one at a time."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Protocol, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.motion.excerpt import Clip, Excerpt
from gesteme.motion.pictures import Painter, Pixels, Size, as_frame, as_pixels, is_picture_shape, shrunk_to
from gesteme.motion.recording import DEFAULT_RATE, Recording

if TYPE_CHECKING:
    from av import VideoFrame


class FrameSource(Protocol):
    """Where a video's frames come from."""

    @property
    def times(self) -> Floats:
        """Of every frame, in seconds from the first."""

    @property
    def size(self) -> Size:
        """Of an upright frame with square pixels."""

    @property
    def token(self) -> str | None:
        """Equal only for sources with the same frames, so that work on them can be kept; None if they may change."""

    def decode(self, first: int, stop: int) -> Iterator[tuple["VideoFrame", float]]:
        """Frames `first` up to `stop`, with their times."""


class Video:
    """A stretch of a video, or a still image. Get one from `gesteme.load` or `Video.from_array`."""

    def __init__(self, frames: FrameSource, *, source: str = "") -> None:
        self.frames = frames
        self.source = source
        self.excerpt: Excerpt | None = None
        self.first, self.stop = 0, len(frames.times)
        # A recording of the frames' numbers keeps time, so that videos and skeletons are cut by one rule.
        self._clock = Recording(np.arange(self.stop)[:, None], frames.times, source=source)

    @classmethod
    def from_array(cls, frames: ArrayLike, times: ArrayLike | None = None, *, rate: float = DEFAULT_RATE) -> Self:
        """From `(frames, height, width[, 3])` grey or RGB values: integers up to 255, or fractions up to 1."""
        pixels = as_pixels(frames, leading=1)
        return cls(_ArrayFrames(pixels, Recording(np.zeros((len(pixels), 1)), times, rate=rate).times))

    def __len__(self) -> int:
        return self.stop - self.first

    def __repr__(self) -> str:
        return f"<Video of {self.size[1]}x{self.size[0]}, {len(self)} frames, {self.duration:.3g} s>"

    @property
    def size(self) -> Size:
        """Height and width, upright."""
        return self.frames.size

    @property
    def times(self) -> Floats:
        return self._clock.times

    @property
    def rate(self) -> float:
        """Frames a second, from the median interval."""
        return self._clock.rate

    @property
    def duration(self) -> float:
        """Seconds from the first frame to the end of the last."""
        return self._clock.duration

    def cut(self, start: float, end: float, excerpt: Excerpt | None = None) -> Self:
        """The frames with `start <= time < end`, in seconds from the first frame, on a clock that starts at zero."""
        part = object.__new__(type(self))
        part.frames, part.source, part.excerpt = self.frames, self.source, excerpt
        part._clock = self._clock.cut(start, end)
        part.first = int(part._clock.values[0, 0])
        part.stop = part.first + len(part._clock)
        return part

    def decode(self) -> Iterator[tuple["VideoFrame", float]]:
        """PyAV's frames and their times, for a reader that will convert only some of them."""
        origin = float(self.frames.times[self.first])
        return ((frame, time - origin) for frame, time in self.frames.decode(self.first, self.stop))

    def iter_frames(self, longest_side: int | None = None, *, grey: bool = False) -> Iterator[tuple[Pixels, float]]:
        """Each upright frame, as `(height, width, 3)` RGB or `(height, width)` grey, and its time in seconds."""
        size = shrunk_to(self.size, (longest_side, longest_side)) if longest_side else self.size
        paint = Painter(grey=grey)
        return ((paint(frame, size), time) for frame, time in self.decode())


class _ArrayFrames:
    token = None

    def __init__(self, pixels: Pixels, times: Floats) -> None:
        self._pixels = pixels
        self.times = times - times[0]
        self.size: Size = (pixels.shape[1], pixels.shape[2])

    def decode(self, first: int, stop: int) -> Iterator[tuple["VideoFrame", float]]:
        return ((as_frame(self._pixels[number]), float(self.times[number])) for number in range(first, stop))


def is_video(clip: Clip | ArrayLike) -> bool:
    """Whether this is a Video, or an array of pictures rather than of points or channels."""
    if isinstance(clip, Video | Recording):
        return isinstance(clip, Video)
    try:
        shape = np.shape(cast(ArrayLike, clip))
    except ValueError:
        return False
    return is_picture_shape(shape[1:])


def as_video(clip: Clip | ArrayLike, rate: float) -> Video:
    """A video as it is, or a `(frames, height, width[, 3])` array at `rate`."""
    if isinstance(clip, Video):
        return clip
    if isinstance(clip, Recording):
        raise clip.error("holds points or channels, but pictures are needed; give a video or an image")
    if isinstance(clip, str) or hasattr(clip, "__fspath__"):
        raise GestemeError(f"{clip}: a path is not a clip; read it with gesteme.load first")
    return Video.from_array(cast(ArrayLike, clip), rate=rate)
