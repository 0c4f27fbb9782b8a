"""Live sources, on the frames' own clock, so that nothing here waits for a countdown."""

import numpy as np
import pytest
from pythonosc.udp_client import SimpleUDPClient

import gesteme
from gesteme.studio import session as sessions
from gesteme.studio.folder import Folder
from gesteme.studio.pictures import as_jpeg
from gesteme.studio.session import Ask, Session, Setup
from gesteme.studio.sources import source_of
from gesteme.studio.takes import Conductor, Plan
from gesteme.synthetic import perform
from gesteme.tracking import Tracker
from gesteme.tracking.mediapipe_trackers import BodyTracker

PICTURE = as_jpeg(np.full((49, 65, 3), 128, np.uint8))


def record(folder, source, plan, times):
    """The replies to a camera that gives a picture at each of these times, and is then closed."""
    session = Session(Folder(folder), Setup(source=source), None)
    session.answer(Ask(record=plan))
    replies = [session.answer(Ask(picture=PICTURE, time=time)) for time in times]
    session.close()
    return replies


def test_cues_follow_the_plan():
    conductor, cues, takes = Conductor(Plan(label="wave", takes=2, seconds=2)), [], []
    for time in range(100, 112):
        takes += filter(None, [conductor.push(None, time)])
        cues.append(conductor.cue()["phase"])
    assert cues[:10] == ["ready"] * 3 + ["go", "go", "rest", "ready", "go", "go", "rest"]
    assert [(take.times, take.start, take.end) for take in takes] == [
        ([102, 103, 104, 105], 103, 105),
        ([106, 107, 108, 109], 107, 109),
    ]


def test_video_takes_keep_uneven_times_and_half_a_take_is_dropped(folder):
    times = np.cumsum([0.125, 0.0625, 0.0625] * 32) - 0.125  # To just under 8 s, in the middle of the second take.
    record(folder, "pixels", Plan(label="wave/hi", subject="ann", takes=3, seconds=2), times)
    (clip,) = data = gesteme.load_dataset(folder)
    assert (data.columns["file"][0], data.labels[0], data.subjects[0]) == ("wave_hi-01.mp4", "wave/hi", "ann")
    assert (clip.excerpt.start, clip.excerpt.end) == (1, 3)
    np.testing.assert_allclose(clip.excerpt.whole.times, times[(times >= 2) & (times < 6)] - 2, atol=1e-3)


def test_other_movement_is_kept_when_the_tab_closes(folder):
    record(folder, "pixels", Plan(label="_background", takes=1, seconds=30), np.arange(40) / 8)
    data = gesteme.load_dataset(folder)
    assert (data.labels.tolist(), data[0].duration) == (["_background"], 2)


def test_a_gap_in_the_frames_stops_the_recording_and_says_so(folder):
    replies = record(folder, "pixels", Plan(label="wave", takes=1, seconds=2), [*np.arange(32) / 8, 9])
    assert "frames stopped coming" in replies[-1]["notes"][0]
    assert not list(folder.glob("*.mp4"))


@pytest.mark.parametrize("seen", [True, False])
def test_landmarks_are_kept_only_if_somebody_was_seen(folder, monkeypatch, seen):
    points = np.random.default_rng(0).random((33, 3)) / 10 + np.outer(-np.arange(33), [0, 1, 0])

    class Still(Tracker):
        names = BodyTracker.names

        def __call__(self, picture):
            return points if seen else points * np.nan

        def close(self):
            pass

    monkeypatch.setattr(sessions, "open_tracker", lambda name: Still())
    record(folder, "body", Plan(label="wave", takes=1, seconds=1), np.arange(48) / 8)
    assert [path.name for path in folder.glob("wave*")] == ["wave-01.csv"] * seen
    if seen:
        (clip,) = gesteme.load_dataset(folder)
        np.testing.assert_allclose(clip.values, [points] * 8)
        assert source_of(clip) == "body"
        assert source_of(gesteme.Recording(clip.values * [1, -1, 1], names=clip.names)) == "osc"


@pytest.mark.usefixtures("signals")
def test_osc_values_without_names_are_recorded_with_the_folders_columns(folder):
    take = perform("stop")
    session = Session(Folder(folder), Setup(source="osc", port=0), None)
    session.answer(Ask(record=Plan(label="new", subject="ann", takes=1, seconds=1)))
    sender, count = SimpleUDPClient("127.0.0.1", session.port), 0
    for frame in range(48):
        sender.send_message("/gesteme/frame", [frame / 8, *take.values[frame].ravel().tolist()])
    for _ in range(300):
        if (count := count + session.answer(Ask())["count"]) == 48:
            break
    session.close()
    clip = gesteme.load_dataset(folder)[-1]
    assert clip.names == take.names
    np.testing.assert_allclose(clip.values, take.values[24:32], atol=1e-6)


@pytest.mark.parametrize(
    ("messages", "words"),
    [
        ([{"source": "pixels", "recognize": True}], "no model yet"),
        ([{"source": "radar"}], "source"),
        ([{"source": "pixels"}, {"picture": "AAAA"}], "not a JPEG"),
        ([{"source": "pixels"}, {"record": {"label": "a", "takes": 1, "seconds": 1e6}}], "seconds"),
    ],
)
def test_a_bad_message_gets_one_line(studio, messages, words):
    with studio.websocket_connect("ws://127.0.0.1/api/live") as socket:
        for message in messages:
            socket.send_json(message)
            reply = socket.receive_json()
    assert words in reply["error"]
