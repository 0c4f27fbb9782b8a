import builtins
import json
import subprocess
import sys
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.cbook import get_sample_data
from typer.testing import CliRunner

import gesteme
from gesteme import GestemeError, GestemeWarning, Recognizer, synthetic, tracking
from gesteme.cli import make_app
from gesteme.formats import write_recording
from gesteme.motion import layout_of
from gesteme.recipes.tracked import track_clips
from gesteme.tracking import clips as tracking_clips
from gesteme.tracking.hand_identity import HandIdentity
from gesteme.tracking.mediapipe_trackers import to_points

SIGNALS = ["slew_left", "slew_right", "emergency_stop"]
needs_mediapipe = pytest.mark.skipif(find_spec("mediapipe") is None, reason="needs the pose extra")


class OutlineTracker(tracking.Tracker):
    """Stands in for a pose model: the outermost points of a figure on black."""

    names = ("top", "bottom", "west", "east")
    frames = 0
    patience = np.inf

    def __call__(self, picture):
        OutlineTracker.frames += 1
        if OutlineTracker.frames > self.patience:
            raise KeyboardInterrupt
        y, x = np.nonzero(picture.max(axis=2) > 40)
        if not len(y):
            return np.full((4, 3), np.nan)
        return np.stack([x, -y, 0 * x], axis=1)[[y.argmin(), y.argmax(), x.argmin(), x.argmax()]] / len(picture)

    def close(self):
        pass


@pytest.fixture
def outlines(monkeypatch):
    monkeypatch.setattr(tracking_clips, "BodyTracker", OutlineTracker)
    monkeypatch.setattr(tracking_clips, "HandsTracker", OutlineTracker)
    monkeypatch.setattr(OutlineTracker, "frames", 0)


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("videos"), ["file,label,start,end,subject"]
    for number in range(3):
        routine, events = synthetic.make_routine(SIGNALS, synthetic.Person(number), fidget=False)
        slower = gesteme.Recording(routine.values[::3], names=routine.names, rate=10)
        synthetic.write_video(folder / f"{number}.mp4", slower, (96, 72))
        rows += [f"{number}.mp4,{event.label},{event.start},{event.end},p{number}" for event in events]
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder


def run(*arguments):
    return CliRunner().invoke(make_app(), list(map(str, arguments)), catch_exceptions=False)


def test_each_video_is_tracked_once_and_rows_keep_their_place(outlines, videos):
    data = gesteme.load_dataset(videos)
    track_clips(data[:2], "body")
    clips = track_clips(data, "body")
    assert OutlineTracker.frames == sum(len(video) for video in {clip.excerpt.whole for clip in data})
    assert len({clip.excerpt.whole for clip in clips}) == 3
    for clip, video in zip(clips, data, strict=True):
        np.testing.assert_allclose(clip.times, video.times)
        assert (clip.excerpt.rows, clip.excerpt.subject) == (video.excerpt.rows, video.excerpt.subject)
    assert track_clips(clips, "body") == clips


def test_a_model_remembers_its_tracker_and_takes_video_pictures_or_landmarks(outlines, videos, tmp_path):
    Recognizer(track="body").fit(gesteme.load_dataset(videos)).save(tmp_path / "model.gesteme")
    model, video = gesteme.load_model(tmp_path / "model.gesteme"), gesteme.load(videos / "0.mp4")
    landmarks = tracking.track(video)
    found = [event[:3] for event in model.spot(video)]
    assert [label for label, _, _ in found] == SIGNALS
    assert [event[:3] for event in model.spot(landmarks)] == found
    for frames in (video.iter_frames(), zip(landmarks.values, landmarks.times, strict=True)):
        stream = model.stream()
        live = [event for frame, time in frames for event in stream.push(frame, time).events] + stream.close()
        assert [event[:3] for event in live] == found
    assert model.predict([video.cut(start, end) for _, start, end in found]).tolist() == SIGNALS
    write_recording(tmp_path / "landmarks.csv", landmarks)
    command = [sys.executable, "-m", "gesteme", "live", tmp_path / "model.gesteme"]
    lines = subprocess.check_output(command, input=(tmp_path / "landmarks.csv").read_bytes()).splitlines()
    assert [json.loads(line)["label"] for line in lines] == SIGNALS


def test_pose_carries_on_where_it_stopped(outlines, videos, tmp_path, monkeypatch):
    lengths, output = [len(gesteme.load(videos / f"{number}.mp4")) for number in range(3)], tmp_path / "out"
    with monkeypatch.context() as patch:
        patch.setattr(OutlineTracker, "patience", lengths[0] + 5)
        assert run("pose", videos, "-o", output).exit_code != 0
    assert [path.name for path in output.glob("*.csv")] == ["0.csv"]
    for options, frames in (([], sum(lengths[1:])), ([], 0), (["--track", "hands"], sum(lengths))):
        OutlineTracker.frames = 0
        assert run("pose", videos, "-o", output, *options).exit_code == 0
        assert OutlineTracker.frames == frames
    data, written = gesteme.load_dataset(videos), gesteme.load_dataset(output)
    assert (written.labels.tolist(), written.subjects.tolist()) == (data.labels.tolist(), data.subjects.tolist())
    for read, clip in zip(written, track_clips(data, "body"), strict=True):
        np.testing.assert_allclose(read.values, clip.values)


def test_pose_never_writes_among_other_files(outlines, videos):
    before = {path: path.read_bytes() for path in videos.iterdir()}
    for given, output in ((videos, videos), (videos / "0.mp4", videos / "0.mp4"), (videos, videos / "labels.csv")):
        with pytest.raises(GestemeError):
            run("pose", given, "-o", output)
    assert {path: path.read_bytes() for path in videos.iterdir()} == before


def test_a_video_of_nobody_is_refused_alone_and_left_out_of_a_data_set(outlines, videos, tmp_path):
    body = synthetic.perform("stop")
    synthetic.write_video(tmp_path / "empty.mp4", gesteme.Recording(body.values * np.nan, names=body.names), (32, 24))
    with pytest.raises(GestemeError, match=r"empty\.mp4: the body tracker sees nobody"):
        run("pose", tmp_path / "empty.mp4", "-o", tmp_path / "empty.csv")
    data = gesteme.Dataset([gesteme.load(tmp_path / "empty.mp4"), gesteme.load(videos / "0.mp4")], ["a", "b"])
    with pytest.warns(GestemeWarning, match="left out"):
        tracking.track_dataset(data, tmp_path / "out")
    assert gesteme.load_dataset(tmp_path / "out").labels.tolist() == ["b"]


def hand_at(x, y=0.5):
    return np.tile([x, y, 0.0], (21, 1))


def test_hands_keep_their_identity_as_they_cross_and_are_misjudged():
    identity = HandIdentity()
    for frame, x in enumerate(np.linspace(0.2, 0.8, 30)):
        hands, rightness = [hand_at(1 - x, 0.55), hand_at(x)], [0.9, 0.1] if frame in (5, 14, 15, 16) else [0.1, 0.9]
        order = slice(None, None, (-1) ** frame)
        np.testing.assert_array_equal(identity(hands[order], rightness[order]), hands)
    assert np.isnan(identity([], [])).all()
    left, right = identity([hand_at(0.8)], [0.2])
    assert np.isnan(left).all()
    np.testing.assert_array_equal(right, hand_at(0.8))
    np.testing.assert_array_equal(identity([hand_at(0.8), hand_at(0.2)], [0.9, 0.8]), [hand_at(0.2), hand_at(0.8)])


def test_a_hand_that_was_first_misjudged_changes_sides_once():
    identity = HandIdentity()
    sides = [int(np.isnan(identity([hand_at(0.5)], [0.95 if frame else 0.3])[0]).all()) for frame in range(40)]
    assert sides == sorted(sides)
    assert (sides[3], sides[-1]) == (0, 1)


def test_a_square_in_a_wide_picture_stays_square():
    corners = [SimpleNamespace(x=x / 1600, y=y / 900, z=-90 / 1600) for x, y in ((0, 900), (450, 450))]
    np.testing.assert_allclose(to_points(corners, 16 / 9), [[0, 0, 0.1], [0.5, 0.5, 0.1]])


@pytest.mark.parametrize(
    ("version", "remedy"), [((3, 11), 'pip install "mediapipe==0.10.14"$'), ((3, 13), "use Python 3.12")]
)
def test_a_missing_extra_is_explained(monkeypatch, version, remedy):
    real = builtins.__import__

    def without_mediapipe(name, *arguments):
        if name.startswith("mediapipe"):
            raise ModuleNotFoundError(name=name)
        return real(name, *arguments)

    monkeypatch.setattr(builtins, "__import__", without_mediapipe)
    monkeypatch.setattr(sys, "version_info", version)
    with pytest.raises(GestemeError, match=remedy):
        tracking.open_tracker("body")


@needs_mediapipe
@pytest.mark.parametrize(("name", "kind"), [("body", "body"), ("hands", "hand")])
def test_mediapipe_sees_nobody_in_the_dark_and_says_nothing(name, kind, capfd):
    with tracking.open_tracker(name) as tracker:
        points = tracker(np.zeros((48, 64), np.uint8))
    assert points.shape == (len(tracker.names), 3)
    assert np.isnan(points).all()
    assert layout_of(tracker.names).kind == kind
    assert capfd.readouterr() == ("", "")


@needs_mediapipe
def test_mediapipe_finds_the_same_person_in_any_shape_of_picture():
    portrait = gesteme.load(get_sample_data("grace_hopper.jpg", asfileobj=False))
    picture, shoulders = next(portrait.iter_frames())[0], []
    for margin in (0, 250):
        recording = tracking.track(np.pad(picture, [(0, 0), (margin, margin), (0, 0)], "edge")[None])
        joints = ["left_shoulder", "right_shoulder", "nose", "left_ankle"]
        left, right, nose, ankle = recording.layout.pick(recording.values, joints)[0]
        assert right[0] < nose[0] < left[0]
        assert nose[1] > left[1]
        assert nose[2] > left[2]
        assert np.isnan(ankle).all()
        shoulders.append(left[0] - right[0])
    assert shoulders[1] == pytest.approx(shoulders[0], rel=0.15)
