"""Videos, still images and folders of numbered images, through PyAV."""

import heapq
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.formats.files import assume, entries
from gesteme.formats.options import ReadOptions
from gesteme.formats.registry import IMAGES
from gesteme.motion.pictures import Size, quarter_turns
from gesteme.motion.recording import DEFAULT_RATE
from gesteme.motion.video import Video

if TYPE_CHECKING:
    from av import VideoFrame, VideoStream
    from av.container import InputContainer

MAX_PIXELS = 2**26
# FFmpeg would draw text as a terminal does, and follow a playlist to other files.
_NOT_VIDEO = ("tty", "concat", "hls", "dash")
_DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS)}
_OPTIONS = {"protocol_whitelist": "file", "pattern_type": "none", **_DECODER_OPTIONS}
# How much of the length that a file declares may be absent. Containers round it, or add the last frame's display time.
_SLACK_SECONDS, _SLACK_FRAMES = 0.1, 3
_REORDER_DEPTH = 4
_WORTH_THREADS = 1280 * 720  # Smaller frames decode faster than threads can hand them over.


def read_video(path: Path, options: ReadOptions) -> Video:
    """Open a video, an image or a folder of numbered images. Only the first frame is decoded."""
    frames = _ImageFolder(path, options.rate) if path.is_dir() else _VideoFile(path, options.rate)
    return Video(frames, source=str(path))


@contextmanager
def _opened(path: Path) -> Iterator[tuple["InputContainer", "VideoStream"]]:
    import av

    # PyAV 18 must be told to bear a title that is not UTF-8. Later versions do so untold, and refuse the argument.
    lenient: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
    try:
        with av.open(str(path.absolute()), "r", options=_OPTIONS, **lenient) as container:
            cover = av.stream.Disposition.attached_pic
            streams = [stream for stream in container.streams.video if not stream.disposition & cover]
            if not streams or streams[0].codec_context is None or container.format.name in _NOT_VIDEO:
                raise GestemeError(f"{path}: holds no pictures that can be decoded; give a video or an image")
            _limit_pixels(path, container, streams[0])
            yield container, streams[0]
    except av.FFmpegError as error:
        if isinstance(error, FileNotFoundError | PermissionError):
            raise GestemeError(f"{path}: cannot be opened ({error.strerror}); check the path") from error
        raise _damaged(path, str(error.strerror)) from error


def _limit_pixels(path: Path, container: "InputContainer", stream: "VideoStream") -> None:
    """The options given at opening bind only FFmpeg's probe, which leaves an image over the limit without a size."""
    decoder, limit = stream.codec_context, f"over the limit of {MAX_PIXELS:,} pixels"
    if decoder.width * decoder.height > MAX_PIXELS:
        raise GestemeError(f"{path}: its pictures of {decoder.width}x{decoder.height} are {limit}; shrink them")
    if not decoder.width and container.format.name.endswith(("_pipe", "image2")):
        raise GestemeError(f"{path}: not a video or an image, or damaged, or {limit}; copy it again, or shrink it")
    decoder.options = dict(_DECODER_OPTIONS)


def _damaged(path: Path, sign: str) -> GestemeError:
    return GestemeError(f"{path}: not a video or an image, or cut short or damaged ({sign}); copy or record it again")


def _first_frame(path: Path) -> tuple["VideoFrame", Size]:
    with _opened(path) as (container, stream):
        return _with_size(path, list(islice(container.decode(stream), 1)), stream)


def _with_size(path: Path, frames: list["VideoFrame"], stream: "VideoStream") -> tuple["VideoFrame", Size]:
    """The first of these frames, and its size when upright with square pixels."""
    if not frames:
        raise _damaged(path, "it has no frame")
    size = frames[0].height, max(1, round(frames[0].width * (stream.sample_aspect_ratio or 1)))
    return frames[0], size[::-1] if quarter_turns(frames[0]) % 2 else size


class _VideoFile:
    """Opening walks through the packets without decoding them, for the true times and to see that all are there."""

    def __init__(self, path: Path, rate: float | None) -> None:
        self._path = path.absolute()
        self.token = uuid.uuid4().hex
        with _opened(path) as (container, stream):
            stamps, self.size = _survey(path, container, stream)
            rate = rate or float(stream.guessed_rate or DEFAULT_RATE)
            self._tick = float(stream.time_base or 0)
        # A bare stream has no stamps: its frames can only be counted.
        self._stamps = None if np.isnan(stamps).any() else np.sort(stamps)
        self.times: Floats = (
            np.arange(len(stamps)) / rate if self._stamps is None else (self._stamps - self._stamps[0]) * self._tick
        )

    def decode(self, first: int, stop: int) -> Iterator[tuple["VideoFrame", float]]:
        found = False
        for frame, time in self._from(first, stop):
            found = True
            yield frame, time
        if not found:
            raise _damaged(self._path, f"no frame can be decoded at {self.times[first]:g} s")

    def _from(self, first: int, stop: int) -> Iterator[tuple["VideoFrame", float]]:
        with _opened(self._path) as (container, stream):
            if self.size[0] * self.size[1] >= _WORTH_THREADS:
                stream.codec_context.thread_type = "AUTO"
            if self._stamps is None:
                yield from zip(islice(container.decode(stream), first, stop), self.times[first:].tolist(), strict=False)
                return
            if first:
                _seek(container, stream, self._stamps, first)
            for frame, stamp in _in_order(container.decode(stream)):
                if stamp > self._stamps[stop - 1]:
                    return
                if stamp >= self._stamps[first]:
                    yield frame, float(stamp - self._stamps[0]) * self._tick


def _survey(path: Path, container: "InputContainer", stream: "VideoStream") -> tuple[Floats, Size]:
    """When each frame is shown, in ticks or as NaN, and the frames' size. A file that is cut short is refused."""
    first: list[VideoFrame] = []
    stamps, ends, torn = [], [0] * len(container.streams), False
    for packet in container.demux():  # It ends with an empty packet for each stream, which flushes the decoder.
        if packet.stream is stream and not first:
            first = stream.decode(packet)
        if packet.size and packet.stream_index < len(ends):
            stamp, torn = packet.dts if packet.pts is None else packet.pts, packet.is_corrupt
            ends[packet.stream_index] = max(ends[packet.stream_index], (stamp or 0) + (packet.duration or 0))
            if packet.stream_index == stream.index and not packet.is_discard:
                stamps.append(np.nan if packet.pts is None else packet.pts)
    end = max(ticks * float(each.time_base or 0) for ticks, each in zip(ends, container.streams, strict=False))
    declared = (container.duration or 0) / 1e6
    if container.format.name == "avi":  # FFmpeg shortens an AVI's duration to what is there, but not its frame count.
        declared = stream.frames * float(stream.time_base or 0)
    if end and declared - end > _SLACK_SECONDS + _SLACK_FRAMES * end / max(1, len(stamps)):
        raise _damaged(path, f"it ends at {end:.3g} s of {declared:.3g} s")
    if torn or not stamps:
        raise _damaged(path, "its last frame is incomplete")
    return np.array(stamps, dtype=np.float64), _with_size(path, first, stream)[1]


def _seek(container: "InputContainer", stream: "VideoStream", stamps: Floats, wanted: int) -> None:
    """Go to a key frame that is not after frame `wanted`. A container without an index may land late: try earlier."""
    margin = _REORDER_DEPTH
    while margin < wanted:
        container.seek(int(stamps[wanted - margin]), stream=stream)
        key = next((packet for packet in container.demux(stream) if packet.is_keyframe), None)
        if key is not None and key.pts is not None and key.pts <= stamps[wanted]:
            container.seek(int(stamps[wanted - margin]), stream=stream)
            return
        margin *= 4
    if margin > _REORDER_DEPTH:
        container.seek(int(stamps[0] - (stamps[wanted] - stamps[0])), stream=stream)


def _in_order(frames: Iterator["VideoFrame"]) -> Iterator[tuple["VideoFrame", int]]:
    """Frames leave a decoder in order, but from an AVI with neighbours' stamps swapped: deal those out sorted."""
    waiting: deque[VideoFrame] = deque()
    stamps: list[int] = []
    latest = -(2**63)
    for frame in frames:
        waiting.append(frame)
        heapq.heappush(stamps, max(latest, latest if frame.pts is None else frame.pts))
        if len(waiting) > _REORDER_DEPTH:
            latest = heapq.heappop(stamps)
            yield waiting.popleft(), latest
    yield from zip(waiting, sorted(stamps), strict=True)


class _ImageFolder:
    """Images in the order of the numbers in their names, so that 10.png follows 9.png."""

    def __init__(self, folder: Path, rate: float | None) -> None:
        self._paths = [path.absolute() for path in entries(folder) if path.suffix.lower() in IMAGES]
        if not self._paths:
            raise GestemeError(f"{folder}: holds no images; give a folder of numbered PNG or JPEG files")
        if rate is None and len(self._paths) > 1:
            assume(folder, f"its images are taken to be {DEFAULT_RATE:g} a second; if not, give --read rate=")
        self.token = uuid.uuid4().hex
        self.size = _first_frame(self._paths[0])[1]
        self.times: Floats = np.arange(len(self._paths)) / (rate or DEFAULT_RATE)

    def decode(self, first: int, stop: int) -> Iterator[tuple["VideoFrame", float]]:
        for path, time in zip(self._paths[first:stop], self.times[first:stop].tolist(), strict=True):
            frame, size = _first_frame(path)
            if size != self.size:
                raise GestemeError(f"{path}: differs in size from {self._paths[0].name}; keep one video in a folder")
            yield frame, time
