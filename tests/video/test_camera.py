from contextlib import nullcontext
from fractions import Fraction
from types import SimpleNamespace

import av
import numpy as np
import pytest

from gesteme import GestemeError
from gesteme.formats import camera

LISTING = """"USB Camera" (video)
  Alternative name "@device_pnp_one"
"Microphone (USB video device)" (audio)
  Alternative name "@device_cm_two"
"USB Camera" (audio, video)
  Alternative name "@device_pnp_three"
"""


def test_each_system_names_its_camera(monkeypatch):
    monkeypatch.setattr(camera, "_directshow_listing", lambda: LISTING)
    assert camera._device(1, "linux") == ("v4l2", "/dev/video1")
    assert camera._device(1, "darwin") == ("avfoundation", "1:none")
    assert camera._device(1, "win32") == ("dshow", "video=@device_pnp_three")
    with pytest.raises(GestemeError, match="lists 2 cameras"):
        camera._device(2, "win32")


def test_a_camera_that_refuses_a_mode_stalls_and_is_unplugged(monkeypatch):
    stamps = [100, av.error.BlockingIOError(11, "again"), 101, 103, av.error.OSError(19, "No such device")]

    def decode(video):
        while isinstance(stamp := stamps.pop(0), int):
            frame = av.VideoFrame.from_ndarray(np.full((12, 16, 3), (200, 0, 0), np.uint8)).reformat(format="yuyv422")
            frame.pts, frame.time_base = stamp, Fraction(1, 10)
            yield frame
        raise stamp

    def open_device(device, format, options):
        if "video_size" in options:
            raise av.error.OSError(5, "no such mode")
        return nullcontext(SimpleNamespace(decode=decode))

    monkeypatch.setattr(av, "open", open_device)
    monkeypatch.setattr(camera, "_device", lambda *_: ("mp4", "mock"))
    frames = camera.camera_frames(0)
    pictures, times = zip(*(next(frames) for _ in range(3)), strict=True)
    assert times == pytest.approx((0, 0.1, 0.3))
    assert np.abs(pictures[0] - np.array([200, 0, 0])).max() < 8
    with pytest.raises(GestemeError, match="camera 0: stopped"):
        next(frames)


def test_a_camera_that_cannot_be_opened(monkeypatch, tmp_path):
    monkeypatch.setattr(camera, "_device", lambda *_: ("mp4", str(tmp_path / "absent")))
    with pytest.raises(GestemeError, match="camera 3: cannot be opened"):
        next(camera.camera_frames(3))
