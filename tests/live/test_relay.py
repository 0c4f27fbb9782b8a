import io
import json
import sys
import threading
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from gesteme import Event, GestemeError, Recording
from gesteme.live import Complaints, JsonSink, Replay, Source, relay
from gesteme.live.inbox import Inbox


class Frames(Source):
    def __init__(self, numbers, lossy=False):
        self.numbers, self.lossy = numbers, lossy

    def __iter__(self):
        return ((np.array([number]), float(number)) for number in self.numbers)


class CountingModel:
    """One gesture is under way throughout, and ends at the last frame. A negative frame is refused."""

    def __init__(self, on_push=lambda: None):
        self.seen, self.on_push = [], on_push

    def stream(self, **_):
        return self

    def push(self, frame, time):
        if frame[0] < 0:
            raise GestemeError("negative")
        self.seen.append(time)
        self.on_push()
        return SimpleNamespace(events=[], label="wave", progress=time // 2 / 10)

    def close(self):
        return [Event("wave", 0.0, self.seen[-1], 0.5)]


def run(source, model, output=None, **options):
    output, complaints = output or io.StringIO(), []
    relay(source, model, JsonSink(output), complaints.append, **options)
    return [json.loads(line) for line in output.getvalue().splitlines()], complaints


def test_every_frame_reaches_the_model_and_a_refused_one_is_skipped():
    model = CountingModel()
    lines, complaints = run(Frames([-1, *range(2000)]), model)
    assert model.seen == list(range(2000))
    assert lines == [{"type": "event", "label": "wave", "start": 0, "end": 1999, "confidence": 0.5}]
    assert complaints == ["skipped the frame at -1 s: negative"]


def test_progress_is_sent_when_it_changes():
    lines, _ = run(Frames(range(4)), CountingModel(), progress=True)
    updates = [(line["label"], line["progress"], line["time"]) for line in lines if line["type"] == "progress"]
    assert updates == [("wave", 0, 0), ("wave", 0.1, 2), (None, 0, 3)]


def test_a_stop_ends_an_endless_source_and_flushes():
    stop = threading.Event()
    lines, _ = run(Frames(count()), CountingModel(stop.set), stop=stop)
    assert [line["type"] for line in lines] == ["event"]
    assert lines[0]["end"] <= Source.backlog + 1


def test_a_source_that_fails_still_has_its_events_flushed():
    def failing():
        yield 7
        raise GestemeError("unplugged")

    output = io.StringIO()
    with pytest.raises(GestemeError, match="unplugged"):
        run(Frames(failing()), CountingModel(), output)
    assert json.loads(output.getvalue())["end"] == 7


def test_a_slow_model_skips_the_oldest_frames_of_a_live_source_and_says_so():
    busy, sent = threading.Event(), threading.Event()

    def burst():
        yield 0
        busy.wait(5)
        yield from range(1, 1000)
        sent.set()

    model = CountingModel(lambda: (busy.set(), sent.wait(5)))
    _, complaints = run(Frames(burst(), lossy=True), model)
    assert model.seen == [0, *range(1000 - Source.backlog, 1000)]
    assert f"{999 - Source.backlog} have been skipped" in complaints[0]


def test_silence_ends_a_live_sources_last_gesture(monkeypatch):
    monkeypatch.setattr(sys.modules["gesteme.live.relay"], "SILENCE_SECONDS", 0.0)
    flushed, in_time = threading.Event(), []

    def falls_silent():
        yield 3
        in_time.append(flushed.wait(5))

    relay(Frames(falls_silent(), lossy=True), CountingModel(), SimpleNamespace(event=lambda _: flushed.set()), print)
    assert in_time == [True]


def test_a_pipe_is_read_no_further_ahead_than_the_backlog():
    produced = []
    inbox = Inbox((produced.append(number) or number for number in range(500)), 4, lossy=False)
    for number in range(500):
        assert inbox.take(5) == number
        assert len(produced) <= number + 6
    with pytest.raises(EOFError):
        inbox.take(5)


def test_a_replay_waits_for_each_frames_own_time(monkeypatch):
    clock = SimpleNamespace(now=50.0, monotonic=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds + 0.01)
    monkeypatch.setattr("gesteme.live.replay.time", clock)
    played = [(time, clock.now) for _, time in Replay(Recording(np.zeros((3, 1)), [2, 3, 7]), speed=2)]
    np.testing.assert_allclose(played, [(2, 50.01), (3, 50.51), (7, 52.51)])


def test_complaints_do_not_flood():
    said = []
    report = Complaints(said.append, first=2, seconds_apart=1e6)
    for number in range(1000):
        report(f"fault {number}")
    report.flush()
    assert said == ["fault 0", "fault 1", "998 more problems were not shown"]
