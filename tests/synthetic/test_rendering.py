import av
import numpy as np
import pytest

from gesteme import GestemeError, Recording
from gesteme.synthetic import Person, perform, render, stand_still, write_video


def test_a_right_arm_held_out_shows_on_the_pictures_left():
    still = next(render(stand_still(0.1)))
    assert (still.shape, still.dtype) == ((120, 160, 3), np.uint8)
    body = np.flatnonzero(still.any(axis=(0, 2)))
    swept = np.flatnonzero(np.any(list(render(perform("slew_right"))), axis=(0, 1, 3)))
    assert swept[0] < body[0] - 15
    assert abs(swept[-1] - body[-1]) < 5


def test_raised_hands_and_feet_stay_in_the_picture():
    for seed in range(12):
        image = next(render(perform("emergency_stop", Person(seed)).cut(1.0, 1.1)))
        assert image.any()
        assert not image[[0, -1]].any()


def test_clutter_stays_behind_the_body_and_a_lost_body_is_not_drawn():
    still = stand_still(0.1)
    lost = Recording(np.full_like(still.values, np.nan), names=still.names)
    backdrop, seen = (next(render(recording, clutter=True)) for recording in (lost, still))
    assert backdrop.std(axis=(0, 1)).min() > 10
    assert 0.02 < (seen != backdrop).any(axis=2).mean() < 0.15
    assert not next(render(lost)).any()


@pytest.mark.parametrize("suffix", ["mp4", "mov", "avi"])
def test_a_video_holds_the_rendered_frames(tmp_path, suffix):
    clip = perform("hoist").cut(0, 0.5)
    write_video(tmp_path / f"hoist.{suffix}", clip, (96, 72))
    with av.open(tmp_path / f"hoist.{suffix}") as container:
        assert container.streams.video[0].average_rate == 30
        decoded = np.array([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)], float)
    drawn = np.array(list(render(clip, (96, 72))))
    assert np.abs(decoded - drawn).mean() < 0.3 * drawn.mean()


@pytest.mark.parametrize(("name", "size", "cause"), [("a.mp4", (95, 72), "even"), ("a.txt", (96, 72), "mp4")])
def test_what_cannot_be_written_is_refused(tmp_path, name, size, cause):
    with pytest.raises(GestemeError, match=cause):
        write_video(tmp_path / name, stand_still(0.1), size)
    assert not list(tmp_path.iterdir())
