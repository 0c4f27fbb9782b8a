"""`gesteme live` as a user runs it: a real model, in a process of its own."""

import json
import re
import signal
import socket
import subprocess
import sys

import pytest
from pythonosc.osc_message import OscMessage
from pythonosc.udp_client import SimpleUDPClient
from typer.testing import CliRunner

import gesteme
from gesteme import synthetic
from gesteme.cli import make_app
from gesteme.formats import write_recording

SIGNALS = ["hoist", "stop", "slew_left"]
ROUTINE, TRUTH = synthetic.make_routine(SIGNALS, synthetic.Person(0), fidget=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    gesteme.Recognizer().fit(synthetic.make_continuous_dataset(4, 2, SIGNALS)).save(folder / "model")
    write_recording(folder / "routine.csv", ROUTINE)
    return folder


@pytest.fixture
def start(folder):
    started = []

    def popen(*options):
        command = [sys.executable, "-m", "gesteme", "live", "model", *options]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started.append(subprocess.Popen(command, cwd=folder, text=True, **pipes))
        return started[-1]

    yield popen
    for process in started:
        process.kill()
        process.wait()


def rows(recording):
    return "".join(",".join(map(str, frame.ravel())) + "\n" for frame in recording.values)


def assert_events(output, truth):
    events = [line for line in map(json.loads, output.splitlines()) if line["type"] == "event"]
    assert [event["label"] for event in events] == [event.label for event in truth]
    for event, expected in zip(events, truth, strict=True):
        assert (event["start"], event["end"]) == pytest.approx((expected.start, expected.end), abs=0.7)


def test_a_piped_file_without_times_and_with_junk(start):
    process = start()
    output, notes = process.communicate(rows(ROUTINE) + "1,2\n" * 500, timeout=120)
    assert process.returncode == 0
    assert_events(output, TRUTH)
    assert "taken to be 30 a second" in notes
    assert "495 more problems" in notes


def test_a_replay_with_progress(folder):
    options = ["--replay", str(folder / "routine.csv"), "--speed", "inf", "--progress"]
    result = CliRunner().invoke(make_app(), ["live", str(folder / "model"), *options], catch_exceptions=False)
    assert_events(result.stdout, TRUTH)
    updates = [line for line in map(json.loads, result.stdout.splitlines()) if line["type"] == "progress"]
    hoisting = [update["progress"] for update in updates if update["label"] == "hoist"]
    assert min(hoisting) < 0.4 < 0.7 < max(hoisting) <= 1


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send these signals to one process")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_flushes_the_pending_event(start, number):
    process = start("--rate", "30")
    process.stdin.write(rows(ROUTINE.cut(0, TRUTH[0].end)))
    # A bad line is reported as it is read, and the padding keeps it out of the read that held the last frame.
    process.stdin.write("#" * 2**17 + "\n1,2\n")
    process.stdin.flush()
    assert "skipped line" in process.stderr.readline()
    process.send_signal(number)
    assert process.wait(120) == 0
    assert_events(process.stdout.read(), TRUTH[:1])
    assert process.stderr.read() == ""


def test_a_closed_output_ends_quietly(start):
    process = start("--replay", "routine.csv", "--speed", "inf")
    process.stdout.close()
    assert (process.wait(120), process.stderr.read()) == (0, "")


def test_osc_in_and_out(start):
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(120)
        process = start("--osc", "0", "--osc-out", str(listener.getsockname()[1]))
        client = SimpleUDPClient("127.0.0.1", int(re.search(r"port (\d+)", process.stderr.readline())[1]))
        part = ROUTINE.cut(0, TRUTH[0].end + 0.6)
        # Every other frame, so that the burst fits the socket's buffer.
        for frame, time in zip(part.values[::2], part.times[::2], strict=True):
            client.send_message("/gesteme/frame", [float(time), *frame.ravel().tolist()])
        event = OscMessage(listener.recv(999))
    assert (event.address, event.params[0]) == ("/gesteme/event", "hoist")
    assert event.params[1:3] == pytest.approx(TRUTH[0][1:3], abs=0.7)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--osc 0 --camera 0", "only one"),
        ("--speed 2", "give --replay"),
        ("--camera 0", "not pictures"),
        ("--rate 0", "rate must be"),
        ("--replay routine.csv --speed 0", "above 0"),
    ],
)
def test_options_that_make_no_sense_are_refused(folder, monkeypatch, options, cause):
    monkeypatch.chdir(folder)
    with pytest.raises(gesteme.GestemeError, match=cause):
        CliRunner().invoke(make_app(), ["live", "model", *options.split()], catch_exceptions=False)
