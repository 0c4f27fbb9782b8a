"""A camera on this computer, through PyAV."""

import re
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from gesteme.errors import GestemeError
from gesteme.motion.pictures import Painter, Pixels

if TYPE_CHECKING:
    from av.container import InputContainer

# Small frames come at the full rate over USB. A Mac opens a camera only in a mode that is named exactly.
_MODES: tuple[dict[str, str], ...] = ({"video_size": "640x480", "framerate": "30"}, {"framerate": "30"}, {})
_PATIENCE_SECONDS = 10.0


def camera_frames(index: int = 0) -> Iterator[tuple[Pixels, float]]:
    """`(height, width, 3)` RGB frames from camera number `index`, with seconds since the first, until closed."""
    import av

    paint, origin = Painter(grey=False), None
    with _open_camera(index) as camera:
        heard = time.monotonic()
        while time.monotonic() - heard < _PATIENCE_SECONDS:
            try:
                for frame in camera.decode(video=0):
                    taken = time.perf_counter() if frame.time is None else frame.time
                    origin = taken if origin is None else origin
                    yield paint(frame, (frame.height, frame.width)), taken - origin
                    heard = time.monotonic()
                return
            except av.error.BlockingIOError:  # A Mac says this whenever the next frame is not ready.
                time.sleep(0.005)
            except av.FFmpegError as error:
                raise GestemeError(f"camera {index}: stopped ({error.strerror}); plug it in and start again") from error
    raise GestemeError(f"camera {index}: sends no pictures; close other programs that use it")


def _open_camera(index: int) -> "InputContainer":
    import av

    if index < 0:
        raise GestemeError(f"camera {index}: cameras are numbered from 0")
    driver, device = _device(index, sys.platform)
    if driver not in av.formats_available:
        raise GestemeError(f"camera {index}: this build of PyAV lacks {driver}; install PyAV's own wheel")
    for mode in _MODES:
        try:
            return av.open(device, format=driver, options=dict(mode))
        except av.FFmpegError as error:
            cause = error.strerror
    raise GestemeError(f"camera {index}: cannot be opened ({cause}); check its number, and that programs may use it")


def _device(index: int, platform: str) -> tuple[str, str]:
    """FFmpeg's driver on this system, and its name for the camera."""
    if platform == "darwin":
        return "avfoundation", f"{index}:none"
    if platform != "win32":
        return "v4l2", f"/dev/video{index}"
    cameras = _directshow_cameras(_directshow_listing())
    if index >= len(cameras):
        raise GestemeError(f"camera {index}: Windows lists {len(cameras)} cameras, numbered from 0; check the number")
    return "dshow", f"video={cameras[index]}"


def _directshow_listing() -> str:
    """DirectShow opens cameras only by name, and tells their names only in FFmpeg's log."""
    import av

    level = av.logging.get_level()
    av.logging.set_level(av.logging.INFO)
    try:
        with av.logging.Capture() as log, suppress(av.FFmpegError, ValueError):
            av.open("dummy", format="dshow", options={"list_devices": "true"})
    finally:
        av.logging.set_level(level)
    return "".join(message for _, _, message in log)


def _directshow_cameras(listing: str) -> list[str]:
    """The alternative names, since these differ even between two cameras of one make."""
    return re.findall(r'"\s*\([^)"]*video[^)"]*\)\s*Alternative name "([^"]+)"', listing)
