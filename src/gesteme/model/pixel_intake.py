"""The door of a model that reads pictures."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.model.intake import ClipLike, Intake
from gesteme.motion.pictures import Painter, Pixels, Size, as_frame, as_pixels, fitted_to
from gesteme.motion.resampling import Resampler
from gesteme.motion.video import as_video
from gesteme.motion.video_cache import VideoCache

if TYPE_CHECKING:
    from av import VideoFrame

MAX_VIDEO_CLIP_SECONDS = 300.0
_MOST_BYTES = 2**32
_PIECE_FRAMES = 64
# A frame this share of a period early still counts as on time, so that jitter does not change which frames are kept.
_EARLY = 0.2
_SHRUNK: VideoCache[Floats] = VideoCache(2**29, lambda frames: frames.nbytes)


@dataclass(frozen=True, eq=False)
class PixelIntake(Intake):
    """Pictures leave it grey, `height` by `width`. They stay bytes, since whole training videos are held in memory."""

    height: int
    width: int
    array_rate: float

    def __post_init__(self) -> None:
        if not (0 < self.rate <= 1000 and 0 < self.height <= 1024 and 0 < self.width <= 1024):
            raise GestemeError(f"pictures cannot be read as {self.width}x{self.height} at {self.rate:g} a second")

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    def describe(self) -> dict[str, Any]:
        return {"kind": "video", "height": self.height, "width": self.width}

    def resampler(self) -> Resampler:
        return FramePicker(self.rate, self.height * self.width)

    def pieces(self, clip: ClipLike) -> Iterator[tuple[Floats, Floats]]:
        video, paint = as_video(clip, self.array_rate), Painter(grey=True)
        pictures: list[Any] = []
        times: list[float] = []
        origin, period = None, -1
        for frame, time in video.decode():
            origin = time if origin is None else origin
            # Frames that the picker would drop are not worth shrinking.
            if (due := int((time - origin) * self.rate + _EARLY)) > period:
                period = due
                pictures.append(self._shrink(paint, frame, video.size))
                times.append(time)
            if times and (time - times[0]) * self.rate >= _PIECE_FRAMES:
                yield np.stack(pictures), np.array(times)
                pictures, times = [], []
        if times:
            yield np.stack(pictures), np.array(times)

    def door(self, names: Sequence[str] | None) -> Callable[[ArrayLike], Floats]:
        if names is not None:
            raise GestemeError("this model reads pictures, which have no named columns; give it a camera or a video")
        paint = Painter(grey=True)

        def conform(frame: ArrayLike) -> Floats:
            pixels = as_pixels(frame)
            return np.asarray(self._shrink(paint, as_frame(pixels), (pixels.shape[0], pixels.shape[1]))[None])

        return conform

    def frames(self, clip: ClipLike, longest: float = MAX_VIDEO_CLIP_SECONDS) -> Floats:
        video = as_video(clip, self.array_rate)
        longest = min(longest, _MOST_BYTES // (self.rate * self.height * self.width))
        if video.duration > longest:
            remedy = "find its gestures with spot, or cut it into examples"
            raise GestemeError(f"{video.source or 'a clip'}: lasts over {longest:g} s; {remedy}")

        def shrunk() -> Floats:
            picker, kept = self.resampler(), bytearray()  # It grows in place, where joining arrays would take double.
            for piece in self.pieces(video):
                kept += picker.push(*piece).tobytes()
            frames: Floats = np.frombuffer(kept, np.uint8).reshape(-1, *self.shape)  # type: ignore[assignment]
            frames.flags.writeable = False
            return frames

        return _SHRUNK.get(video, (self.shape, self.rate), shrunk)

    def _shrink(self, paint: Painter, frame: "VideoFrame", size: Size) -> Pixels:
        """A picture of other proportions is not stretched: its edges are drawn out to fill the room."""
        fitted = fitted_to(size, self.shape)
        picture = paint(frame, fitted)
        spare = [room - used for room, used in zip(self.shape, fitted, strict=True)]
        return np.pad(picture, [(gap // 2, gap - gap // 2) for gap in spare], "edge") if any(spare) else picture


class FramePicker(Resampler):
    """Keeps the first frame of each period, since a mean of frames would blur what moves.

    A period without a frame gets a blend of the frames on either side. Input may come in pieces of any size.
    """

    def __init__(self, rate: float, width: int) -> None:
        self.rate = rate
        self.origin = np.nan
        self._period = -1
        self._latest = np.zeros(width, np.uint8)

    def push(self, values: Floats, times: Floats) -> Floats:
        if np.isnan(self.origin):
            self.origin = float(times[0])
        periods = ((times - self.origin) * self.rate + _EARLY).astype(int)
        first = self._period + 1
        done: Any = np.empty((max(0, periods[-1] - self._period), len(self._latest)), np.uint8)
        for frame, period in zip(values.reshape(len(values), -1), periods, strict=True):
            if period > self._period:
                for between in range(self._period + 1, period):
                    share = (between - self._period) / (period - self._period)
                    done[between - first] = np.rint((1 - share) * self._latest + share * frame)
                done[period - first] = self._latest[:] = frame
                self._period = int(period)
        return np.asarray(done)

    def finish(self) -> Floats:
        """No frame: each period was given as soon as it began."""
        return np.asarray(self._latest[None][:0])
