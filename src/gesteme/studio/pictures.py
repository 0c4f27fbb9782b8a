"""Pictures travel to and from the page as JPEG in base 64."""

import base64
import io
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image

from gesteme.errors import GestemeError
from gesteme.motion.pictures import Pixels, as_frame
from gesteme.storage import replacing

MAX_SIDE = 1920
_TICK = Fraction(1, 1000)


def as_jpeg(picture: Pixels) -> str:
    data = io.BytesIO()
    Image.fromarray(picture).save(data, "JPEG", quality=80)
    return base64.b64encode(data.getvalue()).decode()


def from_jpeg(text: str) -> Pixels:
    try:
        image = Image.open(io.BytesIO(base64.b64decode(text)), formats=["JPEG"])
        if max(image.size) > MAX_SIDE:
            raise ValueError(f"over {MAX_SIDE} pixels on a side")
        return np.asarray(image.convert("RGB"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise GestemeError(f"the camera's picture is not a JPEG of up to {MAX_SIDE} pixels; restart it") from error


def write_video(path: Path, jpegs: Sequence[str], times: Sequence[float]) -> None:
    """H.264 in which each picture keeps its own time, since a webcam slows down in dim light."""
    import av

    with replacing(path) as file, av.open(file, "w", format="mp4") as container:
        stream = container.add_stream("h264", 30, {"crf": "20", "preset": "veryfast", "tune": "zerolatency"})
        encoder = stream.codec_context
        encoder.height, encoder.width = (side - side % 2 for side in from_jpeg(jpegs[0]).shape[:2])
        stream.time_base = encoder.time_base = _TICK
        latest = -1
        for jpeg, time in zip(jpegs, times, strict=True):
            frame = as_frame(from_jpeg(jpeg))
            frame.pts = latest = max(latest + 1, round((time - times[0]) / _TICK))
            frame.time_base = _TICK
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
