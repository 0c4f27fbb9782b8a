import pickle
import wave
from fractions import Fraction

import av
import numpy as np
import pytest

import gesteme
from gesteme import GestemeError, GestemeWarning
from gesteme.motion.pictures import Painter
from gesteme.motion.video import Video
from gesteme.motion.video_cache import VideoCache

KINDS = [
    ("a.mp4", "h264"),
    ("a.mkv", "h264"),
    ("a.mts", "h264"),
    ("a.avi", "h264"),
    ("a.avi", "mpeg4"),
    ("a.avi", "mjpeg"),
    ("a.mpg", "mpeg2video"),
    ("a.webm", "libvpx"),
    ("a.wmv", "wmv2"),
]


def numbered(count):
    """Frame n has the level 5n in its upper half. Noise below keeps the packets from being tiny."""
    frames = np.random.default_rng(0).integers(256, size=(count, 48, 64, 1), dtype=np.uint8).repeat(3, axis=3)
    frames[:, :32] = 5 * np.arange(count)[:, None, None, None]
    return frames


def write(path, frames, codec="h264", milliseconds=None, prepare=lambda stream: None, **options):
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(codec, 25, {"g": "10", "bf": "0" if codec in ("mjpeg", "wmv2") else "2"})
        encoder = stream.codec_context
        encoder.height, encoder.width = frames.shape[1:3]
        encoder.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if milliseconds is not None:
            encoder.time_base = Fraction(1, 1000)
        encoder.bit_rate = 4_000_000
        prepare(stream)
        for number, picture in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(picture)
            if milliseconds is not None:
                frame.pts, frame.time_base = milliseconds[number], Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_image(path, picture):
    from matplotlib.image import imsave

    imsave(path, picture)
    return path


def numbers(video):
    return [round(frame[:16].mean() / 5) for frame, _ in video.iter_frames()]


@pytest.mark.parametrize(("name", "codec"), KINDS)
def test_every_cut_gives_its_own_frames_at_their_times(tmp_path, name, codec):
    video = gesteme.load(write(tmp_path / name, numbered(50), codec))
    assert (len(video), video.size, video.rate, video.duration) == (50, (48, 64), pytest.approx(25), pytest.approx(2))
    assert numbers(video) == list(range(50))
    for first, stop in [(1, 4), (9, 21), (10, 11), (19, 20), (33, 50), (49, 50)]:
        part = video.cut(first / 25, stop / 25)
        assert numbers(part) == list(range(first, stop))
        assert [time for _, time in part.iter_frames()] == pytest.approx(np.arange(stop - first) / 25)
    assert numbers(pickle.loads(pickle.dumps(video.cut(1, 2).cut(0.2, 0.28)))) == [30, 31]


def test_a_variable_rate_keeps_each_frames_time(tmp_path):
    milliseconds = [0, 20, 40, 200, 230, 900, 933, 1000]
    video = gesteme.load(write(tmp_path / "a.mp4", numbered(8), milliseconds=milliseconds))
    assert [1000 * time for _, time in video.iter_frames()] == pytest.approx(milliseconds)
    assert numbers(video.cut(0.1, 0.92)) == [3, 4, 5]


@pytest.mark.parametrize("turns", range(4))
def test_a_phones_rotation_is_undone(tmp_path, turns):
    upright = np.zeros((3, 48, 64, 3), np.uint8)
    upright[:, :16, :16] = 255
    stored = np.ascontiguousarray(np.rot90(upright, -turns, axes=(1, 2)))
    video = gesteme.load(write(tmp_path / "a.mov", stored, prepare=lambda s: s.set_display_rotation(90 * turns)))
    assert video.size == (48, 64)
    assert np.abs(next(video.iter_frames())[0] - upright[0].astype(int)).mean() < 2
    small = next(video.iter_frames(16, grey=True))[0]
    assert small.shape == (12, 16)
    assert small[:4, :4].min() > 240


def test_wide_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    assert gesteme.load(write(tmp_path / "a.mp4", numbered(3), prepare=widen)).size == (48, 128)


@pytest.mark.parametrize("form", ["yuv420p", "yuvj420p", "nv12"])
@pytest.mark.parametrize("size", [(30, 40), (22, 29)])
def test_the_quick_shrinking_agrees_with_ffmpegs(form, size):
    y, x = np.mgrid[:120, :162]
    smooth = (127 + 127 * np.sin(x / 40) * np.cos(y / 30)).astype(np.uint8)
    frame = av.VideoFrame.from_ndarray(np.dstack([smooth] * 3)).reformat(format=form)
    theirs = av.VideoFrame.from_ndarray(smooth, "gray").reformat(*size[::-1], interpolation="AREA").to_ndarray()
    assert np.abs(Painter(grey=True)(frame, size) - theirs.astype(int)).max() <= 4


def test_images_follow_their_numbers(tmp_path):
    for number, picture in enumerate(numbered(12)):
        write_image(tmp_path / f"100%d {number}.png", picture)
    with pytest.warns(GestemeWarning, match="30 a second"):
        assert numbers(gesteme.load(tmp_path)) == list(range(12))
    assert gesteme.load(tmp_path, rate=4).duration == pytest.approx(3)
    assert numbers(gesteme.load(tmp_path / "100%d 7.png")) == [7]
    write_image(tmp_path / "100%d 12.png", numbered(1)[0, :20])
    with pytest.raises(GestemeError, match=r"12\.png: differs in size"):
        numbers(gesteme.load(tmp_path, rate=4))


@pytest.mark.parametrize(
    ("name", "options"), [("a.mp4", {}), ("a.mp4", {"movflags": "faststart"}), ("a.avi", {}), ("a.mkv", {})]
)
@pytest.mark.parametrize("share", [0, 0.02, 0.5, 0.8])
def test_a_truncated_file_is_refused_on_opening(tmp_path, name, options, share):
    path = write(tmp_path / name, numbered(50), "mpeg4", **options)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(GestemeError, match=name):
        gesteme.load(path)


def test_what_holds_no_pictures_is_refused(tmp_path):
    write(tmp_path / "real.mp4", numbered(5))
    (tmp_path / "text.mp4").write_text("time,x\n" * 500)
    (tmp_path / "text.png").write_text("time,x\n" * 500)
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile real.mp4\n")
    with wave.open(str(tmp_path / "sound.mp4"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    for name in ("text.mp4", "text.png", "list.mp4", "sound.mp4"):
        with pytest.raises(GestemeError, match=f"{name}: .*(video|pictures)"):
            gesteme.load(tmp_path / name)


def test_arrays_of_bytes_fractions_and_colours_are_the_same_pictures():
    grey = numbered(3)[..., 0]
    for values in (grey, grey / 255, grey.astype(float), grey.tolist(), numbered(3), grey[..., None]):
        assert (
            np.abs(np.stack([f for f, _ in Video.from_array(values).iter_frames(grey=True)]) - grey.astype(int)).max()
            <= 1
        )
    for wrong in (grey[0], grey * np.nan, grey * 2.0, grey[:0], np.zeros((3, 20, 3)), [grey[0], grey[1, :9]]):
        with pytest.raises(GestemeError):
            Video.from_array(wrong)


def test_the_cache_drops_the_oldest_and_never_confuses_videos(tmp_path):
    path, made = write(tmp_path / "a.mp4", numbered(10)), []
    video, cache = gesteme.load(path), VideoCache(2, lambda _: 1)
    asked = {
        "whole": video,
        "part": video.cut(0, 0.2),
        "again": gesteme.load(path),
        "array": Video.from_array(numbered(1)),
    }
    for name in ("whole", "part", "whole", "again", "whole", "part", "array", "array"):
        assert cache.get(asked[name], None, lambda name=name: made.append(name) or name) == name
    assert made == ["whole", "part", "again", "part", "array", "array"]


def test_a_title_that_is_not_utf8_does_no_harm(tmp_path):
    path = write(tmp_path / "a.avi", numbered(3), prepare=lambda stream: stream.container.metadata.update(title="cafe"))
    assert b"cafe" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"cafe", "café".encode("cp1252")))
    assert len(gesteme.load(path)) == 3


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.mp4"])
def test_pictures_over_the_limit_are_refused(tmp_path, monkeypatch, name):
    from gesteme.formats import video

    path = write(tmp_path / name, numbered(3)) if name == "a.mp4" else write_image(tmp_path / name, numbered(1)[0])
    assert gesteme.load(path).size == (48, 64)
    monkeypatch.setattr(video, "MAX_PIXELS", 1000)
    monkeypatch.setitem(video._OPTIONS, "max_pixels", "1000")
    with pytest.raises(GestemeError, match="over the limit of 1,000 pixels"):
        gesteme.load(path)
