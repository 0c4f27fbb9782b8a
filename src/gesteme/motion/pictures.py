"""Single pictures: from arrays, from a decoder, and at another size."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gesteme.errors import GestemeError
from gesteme.hmm.compiled import kernel

if TYPE_CHECKING:
    from av import VideoFrame

Pixels = NDArray[np.uint8]
Size = tuple[int, int]
"""Height and width."""

_LUMA_FIRST = ("yuv420p", "yuv422p", "yuv444p", "nv12", "yuvj420p", "yuvj422p", "yuvj444p")
_FULL_RANGE = 2  # FFmpeg's AVCOL_RANGE_JPEG; otherwise black is 16 and white 235
# Below the least, bins of whole pixels would be too uneven. Beyond the most, their sums would not fit in 16 bits.
_LEAST_FACTOR, _MOST_FACTOR = 3, 128


class Painter:
    """Turns decoded frames into upright arrays of one size. It keeps its scaler, which is costly to set up."""

    def __init__(self, *, grey: bool) -> None:
        from av.video.reformatter import VideoReformatter

        self._format = "gray" if grey else "rgb24"
        self._scaler = VideoReformatter()

    def __call__(self, frame: "VideoFrame", size: Size) -> Pixels:
        turns = quarter_turns(frame)
        height, width = size[::-1] if turns % 2 else size
        picture: NDArray[Any]
        factor = min(frame.height // height, frame.width // width)
        if self._format == "gray" and frame.format.name in _LUMA_FIRST and _LEAST_FACTOR <= factor <= _MOST_FACTOR:
            picture = _shrunk_luma(frame, height, width)
        else:
            picture = self._scaler.reformat(
                frame, width, height, self._format, interpolation="AREA", threads=1
            ).to_ndarray()
        return np.ascontiguousarray(np.rot90(picture, turns) if turns else picture, dtype=np.uint8)


def is_picture_shape(shape: tuple[int, ...]) -> bool:
    """A frame of points has at most four values for each, and a picture has more pixels than that each way."""
    return len(shape) in (2, 3) and min(shape[:2]) > 4


def as_pixels(values: ArrayLike, leading: int = 0) -> Pixels:
    """Bytes from grey or RGB pictures that lie behind `leading` other axes. Alpha is dropped."""
    form = "(" + "frames, " * leading + "height, width[, 3])"
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise GestemeError(f"pictures must be a regular array of {form}; give them one size") from error
    if array.ndim == leading + 3 and array.shape[-1] in (1, 3, 4):
        array = array[..., 0] if array.shape[-1] == 1 else array[..., :3]
    elif array.ndim != leading + 2:
        raise GestemeError(f"pictures must be {form}, not {array.shape}")
    if array.dtype.kind not in "biuf" or not array.size or not is_picture_shape(array.shape[leading:]):
        raise GestemeError(f"pictures must be numbers of shape {form}, over 4 pixels each way, not {array.shape}")
    if array.dtype == np.uint8:
        return array
    if not 0 <= array.min() <= array.max() <= 255:
        raise GestemeError("pixels must lie from 0 to 255, or from 0 to 1, with none missing; scale them so")
    scale = 255.0 if array.dtype.kind in "bf" and array.max() <= 1 else 1.0
    return np.asarray(np.rint(array * scale), dtype=np.uint8)


def as_frame(pixels: Pixels) -> "VideoFrame":
    """One grey or RGB picture in PyAV's form."""
    from av import VideoFrame

    return VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "gray" if pixels.ndim == 2 else "rgb24")


def quarter_turns(frame: "VideoFrame") -> int:
    """How often to turn a frame anticlockwise: phones store the sensor's rows, and note how they were held."""
    return round(frame.rotation / 90) % 4


def fitted_to(size: Size, room: Size) -> Size:
    """The largest size of the same proportions that fits in `room`."""
    scale = min(room[0] / size[0], room[1] / size[1])
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def shrunk_to(size: Size, room: Size) -> Size:
    """Like `fitted_to`, but never larger than `size`."""
    return min(size, fitted_to(size, room))


def _shrunk_luma(frame: "VideoFrame", height: int, width: int) -> Pixels:
    """Averaging whole pixels is several times faster than FFmpeg's scaler, which would take as long as decoding."""
    plane: Any = frame.planes[0]
    luma = np.frombuffer(plane, np.uint8, plane.line_size * frame.height).reshape(frame.height, -1)
    black, white = (0, 255) if frame.color_range == _FULL_RANGE or "j" in frame.format.name else (16, 235)
    picture = np.empty((height, width), np.uint8)
    _average_bins(luma, frame.width, black, white, picture)
    return picture


@kernel(fastmath=True)
def _average_bins(luma: Pixels, used: int, black: int, white: int, picture: Pixels) -> None:
    height, width = picture.shape
    edges = ((2 * np.arange(width + 1) * used + width) // (2 * width)).astype(np.uint32)
    gains = (255 / (white - black) / (edges[1:] - edges[:-1])).astype(np.float32)
    offset = np.float32(0.5 - 255 * black / (white - black))
    sums, running, totals = np.empty(used, np.uint16), np.zeros(used + 1, np.int32), np.empty(width + 1, np.int32)
    for y in range(height):
        top, bottom = (2 * y * len(luma) + height) // (2 * height), (2 * (y + 1) * len(luma) + height) // (2 * height)
        sums[:] = 0
        for line in range(top, bottom):
            row = luma[line]
            for x in range(used):
                sums[x] += row[x]
        total = 0
        for x in range(used):
            total += sums[x]
            running[x + 1] = total
        for x in range(width + 1):
            totals[x] = running[edges[x]]
        out, share = picture[y], np.float32(1 / (bottom - top))
        for x in range(width):
            level = np.float32(totals[x + 1] - totals[x]) * gains[x] * share + offset
            out[x] = np.int32(min(max(level, np.float32(0)), np.float32(255)))
