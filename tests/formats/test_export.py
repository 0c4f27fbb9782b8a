import io
import multiprocessing

import numpy as np
import pytest
from formats import samples
from formats.samples import body, quietly, text
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from gesteme.cli.convert import convert
from gesteme.errors import GestemeError
from gesteme.formats import load, load_dataset, write_events, write_recording, write_table
from gesteme.motion import Event, Recording
from gesteme.motion.roles import BODY_ROLES

pytestmark = pytest.mark.filterwarnings("error")

TRICKY = ["time", "label", "frame", "acc", "a", "x", "a_x", "a_y", "0", "1", "=sum()", "a,b", 'say "x"', "é", "#", "v1"]


def assert_same(loaded, recording):
    assert loaded.names == recording.names
    assert_array_equal(loaded.values, recording.values)
    assert_array_equal(loaded.times, recording.times)


def test_a_plain_recording_is_plain_csv(tmp_path):
    write_recording(tmp_path / "a.csv", Recording(body(), names=BODY_ROLES, rate=25))
    assert (tmp_path / "a.csv").read_text() == samples.tidy(body())


@settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    names=st.lists(st.sampled_from(TRICKY), min_size=1, max_size=4, unique=True),
    axes=st.sampled_from([(), (2,), (3,)]),
    step=st.sampled_from([0, 1e-4, 1 / 30, 1, 20]),
    frames=st.integers(1, 6),
    seed=st.integers(0, 99),
)
def test_any_recording_loads_back_identically(tmp_path, names, axes, step, frames, seed):
    values = np.random.default_rng(seed).choice([0, 0, np.nan, 1 / 3, -1e-20, 1234.567], (frames, len(names), *axes))
    recording = Recording(values, np.arange(frames) * step, names)
    write_recording(tmp_path / "a.csv", recording)
    assert_same(load(tmp_path / "a.csv"), recording)


@pytest.mark.parametrize("name", samples.TEXT_FILES)
def test_convert_keeps_everything(write, tmp_path, name):
    path = write(name, samples.TEXT_FILES[name])
    quietly(convert, path, tmp_path / "out.csv")
    assert_same(load(tmp_path / "out.csv"), quietly(load, path))


def test_convert_never_overwrites_its_input(write):
    path, track = write("a.csv", "time,a\n0,1\n"), write("a.txt", "0\t1\twave\n")
    for source in (path, track):
        with pytest.raises(GestemeError, match="also an input"):
            convert(source, path)
    with pytest.raises(GestemeError, match="not empty"):
        convert(write("b.csv", "time,a,label\n0,1,up\n"), path.parent)


def test_convert_a_data_set(write, tmp_path):
    convert(write("labels.grt", samples.grt([(1, [[1, 2], [3, 4]]), (2, [[5, 6]])])), tmp_path / "out", ["rate=30"])
    data = load_dataset(tmp_path / "out")
    assert data.labels.tolist() == ["1", "2"]
    assert [clip.values.tolist() for clip in data] == [[[1, 2], [3, 4]], [[5, 6]]]


@pytest.mark.parametrize("name", ["found/events.csv", "take.eaf", "take.txt"])
def test_events_read_back_with_the_same_labels_and_frames(write, tmp_path, name):
    recording = write("take.csv", text([["time", "count"], *([at / 30, at] for at in range(60))]))
    labels = ["=cmd()", "'=quoted", "-1", "@x", 'a,"b" <c>', "波"]
    events = [Event(label, (at + 1) / 30, (at + 5) / 30, 0.5) for at, label in enumerate(labels)]
    write_events(write(name, ""), {recording: events})
    data = quietly(load_dataset, tmp_path / name)
    assert data.labels.tolist() == labels
    assert [clip.values[:, 0].tolist() for clip in data] == [list(range(at + 1, at + 5)) for at in range(6)]


def test_a_track_is_for_one_recording(tmp_path):
    with pytest.raises(GestemeError, match="one recording, not 2"):
        write_events(tmp_path / "a.eaf", {"a.csv": [], "b.csv": []})


@pytest.mark.parametrize("stream", [io.StringIO, io.BytesIO])
def test_text_cannot_become_a_formula(stream):
    target = stream()
    write_table(target, {"=name": ["=1+1", " +x", None], "value": [-1.5, np.nan, 2], "number": [-1, None, 2]})
    written = target.getvalue()
    assert (
        written if stream is io.StringIO else written.decode()
    ) == "'=name,value,number\n'=1+1,-1.5,-1\n' +x,,\n,2.0,2\n"


def test_a_name_that_is_not_utf8_is_refused(tmp_path):
    with pytest.raises(GestemeError, match=r"caf.*not UTF-8"):
        write_events(tmp_path / "found.csv", {"caf\udce9.csv": [Event("wave", 0, 1)]})


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork on this system")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_is_told_why_it_cannot_use_tables(write):
    path = write("a.csv", "time,a\n0,1\n")
    recording = load(path)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        for function, arguments in ((load, [path]), (write_recording, [path, recording])):
            with pytest.raises(GestemeError, match="spawn"):
                pool.apply_async(function, arguments).get(60)
