import re

import numpy as np
import openpyxl
import pytest
from formats import samples
from formats.samples import body, hand, quietly, text, with_last
from numpy.testing import assert_allclose, assert_array_equal

from gesteme.errors import GestemeError, GestemeWarning
from gesteme.formats import is_dataset, load, load_dataset
from gesteme.motion import Event

pytestmark = pytest.mark.filterwarnings("error")

# Ten frames a second, and each frame's value is its number.
COUNTING = text([["time", "count"], *([100 + at / 10, at] for at in range(700))])
LABELS = "file,label,subject,start,end\ntakes/a.csv,wave,ann,1.5,2.0\nb.csv,01,bob,,\ntakes/a.csv,é,ann,61.0,62.5\n"


@pytest.fixture
def gym(write, tmp_path):
    write("takes/a.csv", COUNTING)
    write("b.csv", COUNTING)
    return tmp_path


def contents(data):
    return [(str(label), clip.values[0, 0], clip.values[-1, 0]) for clip, label in zip(data, data.labels, strict=True)]


EXPECTED = [("wave", 15, 19), ("01", 0, 699), ("é", 610, 624)]


def test_clips_remember_their_recording(gym, write):
    calls = []
    data = load_dataset(write("labels.csv", LABELS), progress=lambda *done: calls.append(done))
    assert contents(data) == EXPECTED
    assert calls == [(1, 2), (2, 2)]
    first, whole, last = (clip.excerpt for clip in data)
    assert first.whole is last.whole
    assert (first.rows, first.subject) == ((Event("wave", 1.5, 2), Event("é", 61, 62.5)), "ann")
    assert (whole.start, whole.end) == (0, pytest.approx(70))
    assert data.columns["file"].tolist() == ["takes/a.csv", "b.csv", "takes/a.csv"]
    assert is_dataset(gym)
    assert is_dataset(gym / "labels.csv")
    assert not is_dataset(gym / "b.csv")


SAME = {
    "european": re.sub(r"(\d)\.(\d)", r"\1,\2", LABELS.replace(",", ";")),
    "windows": "\ufeff" + LABELS.replace("\n", "\r\n").replace("takes/a.csv", "Takes\\A.CSV", 1),
    "tabs": LABELS.replace(",", "\t"),
    "typed": "My gym\nFile,list\n\n" + LABELS.replace(",", " , ").replace("\n", ",\n\n") + ",,,,\n",
    "headers": LABELS.replace("file,label,subject,start,end", "File Name,GESTURE,Participant,Start Time (s),End (s)"),
    "clock": LABELS.replace("61.0,62.5", "1:01,1:02.5"),
    "milliseconds": re.sub(r"\.(\d)", r"\g<1>00", LABELS).replace("start,end", "start_ms,end_ms"),
    "units row": re.sub(r"\.(\d)", r"\g<1>00", LABELS).replace("end\n", "end\n,,,ms,ms\n"),
    "durations": LABELS.replace("end", "duration").replace("2.0", "0.5").replace("62.5", "1.5"),
    "index": text([["", LABELS.splitlines()[0]], *enumerate(LABELS.splitlines()[1:])]),
    "accents and case": LABELS.replace("é,ann", "e\u0301,ANN"),
    "no endings": LABELS.replace(".csv", ""),
}


@pytest.mark.parametrize("form", SAME)
def test_labels_read_the_same_however_they_were_saved(gym, write, form):
    write("Labels.csv", SAME[form])
    data = load_dataset(gym)
    assert contents(data) == EXPECTED
    assert data.subjects.tolist() == ["ann", "bob", "ann"]
    assert data[0].excerpt.whole is data[2].excerpt.whole


def test_labels_in_a_workbook(gym):
    book = openpyxl.Workbook()
    for row in (["file", "label", "start", "end"], ["b.csv", 7, 1.5, 2]):
        book.active.append(row)
    book.save(gym / "labels.xlsx")
    assert contents(load_dataset(gym)) == [("7", 15, 19)]


def test_labels_in_frames(gym, write):
    with pytest.warns(GestemeWarning, match="counted from 0"):
        data = load_dataset(write("labels.csv", "file,label,start_frame,end_frame\nb.csv,a,15,20\nb.csv,b,690,700\n"))
    assert contents(data) == [("a", 15, 19), ("b", 690, 699)]


def test_every_fault_is_reported_in_one_go(gym, write):
    write("broken.csv", "time,count\n0,1\n0.1,x\n0.2,3\n")
    rows = ["b.csv,a,1,2", "b.csv,a,3,2", "b.csv,a,80,81", "gone.csv,a,1,2", "b.csv,a1,2", "b.csv,a,4,5b.csv,a,6,7"]
    rows += ["b.csv,,8,9", "b.csv,a,69,75", "b.csv,a,-1,1", "b.csv,a,9,", "b.csv,a,1.01,1.02", "broken.csv,a,0,0.1"]
    with pytest.raises(GestemeError) as error:
        load_dataset(write("labels.csv", "\n".join(["file,label,start,end", *rows])))
    places = re.findall(r"(\w+)\.csv, line (\d+)", str(error.value))
    assert places == [("broken", "3"), *(("labels", str(line)) for line in range(3, 13))]


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("name,label\nb.csv,a\n", "'file' column"),
        ("file,kind\nb.csv,a\n", "no 'label' column"),
        ("file,label,start\nb.csv,a,1\n", "only one of 'start' and 'end'"),
        ("file,label\n", "no labelled examples"),
        ('file,label\nb.csv,"a\nb.csv,b\n', "line 2.*quotes"),
    ],
)
def test_refusals(gym, write, labels, message):
    with pytest.raises(GestemeError, match=message):
        load_dataset(write("labels.csv", labels))


def test_times_under_unknown_names_are_not_passed_over_in_silence(gym, write):
    with pytest.warns(GestemeWarning, match="more than once"):
        load_dataset(write("labels.csv", "file,label,von,bis\nb.csv,a,1,2\nb.csv,b,3,4\n"))


def test_a_subfolder_for_each_label_and_each_assumption_once(write, tmp_path):
    for name in ("wave/10.csv", "wave/2.csv", "clap/1.csv"):
        write(name, "a,b\n1,2\n3,4\n")
    write("wave/.DS_Store", "x")
    write("wave/README.txt", "x")
    for frame in range(3):
        np.save(write(f"clap/0/{frame}.npy", ""), [1.0, frame])
    with pytest.warns(GestemeWarning, match="and 3 more: holds no times") as said:
        data = load_dataset(tmp_path)
    assert len(said) == 1
    assert data.columns["file"].tolist() == ["clap/0", "clap/1.csv", "wave/2.csv", "wave/10.csv"]
    assert data.labels.tolist() == ["clap", "clap", "wave", "wave"]


def test_a_label_on_every_frame(write, tmp_path):
    labels = ["", "01", "01", "", "01", "up", "up"]
    path = write(
        "a.csv", text([["time", "count", "label"], *([at / 10, at, label] for at, label in enumerate(labels))])
    )
    write("plots/a.png", "x")
    assert (
        contents(load_dataset(path))
        == contents(quietly(load_dataset, tmp_path))
        == [("01", 1, 2), ("01", 4, 4), ("up", 5, 6)]
    )
    assert load(path).names == ("count",)
    assert load_dataset(write("labels.csv", "file,subject\na.csv,ann\n")).subjects.tolist() == ["ann"] * 3


def test_one_table_of_many_takes(write):
    takes = [("ann", "up", 1), ("ann", "up", 2), ("bob", "up", 2)]
    rows = [[*take, frame / 10, 10 * at + frame] for at, take in enumerate(takes) for frame in range(3)]
    path = write("all.csv", text([["subject", "gesture", "trial", "time", "count"], *rows]))
    data = load_dataset(path)
    assert contents(data) == [("up", 0, 2), ("up", 10, 12), ("up", 20, 22)]
    assert data.subjects.tolist() == ["ann", "ann", "bob"]
    assert is_dataset(path)
    with pytest.raises(GestemeError, match="holds 3 recordings"):
        load(path)


def test_rows_of_still_hands(write):
    poses = (hand() - hand()[:, :1])[..., :2]
    data = load_dataset(write("keypoint.csv", text([at // 2, *pose.ravel()] for at, pose in enumerate(poses))))
    assert data.labels.tolist() == ["0", "0", "1", "1"]
    assert_array_equal(np.concatenate([clip.values for clip in data]), poses)
    assert data[0].kind == "hand"


def test_audacity_track(write, tmp_path):
    write("a.csv", COUNTING)
    write("a.mp4", "the video that was tracked")
    track = write("a.txt", "1,5\t2,0\twave hello\n\\\t100.0\t200.0\n3.0\t4.0\t7\n")
    for path in (tmp_path, track, tmp_path / "a.csv"):
        assert contents(load_dataset(path)) == [("wave hello", 15, 19), ("7", 30, 39)]
    with pytest.raises(GestemeError, match="holds labels"):
        load(track)


def test_elan_tiers(write, tmp_path):
    from pympi import Elan

    document = Elan.Eaf()
    for tier, start, label in (("hands", 1500, "wave"), ("speech", 3000, "hello")):
        document.add_tier(tier)
        document.add_annotation(tier, start, start + 500, label)
    document.to_file(tmp_path / "a.eaf")
    write("a.csv", COUNTING)
    with pytest.warns(GestemeWarning, match="--read tier="):
        assert len(load_dataset(tmp_path)) == 2
    assert contents(load_dataset(tmp_path, tier="hands")) == [("wave", 15, 19)]
    with pytest.raises(GestemeError, match="choose from 'hands', 'speech'"):
        load_dataset(tmp_path, tier="feet")


def test_grt(write):
    path = write("a.grt", samples.grt([(1, [[1, 2], [3, 4]]), (2, [[5, 6]])]))
    assert contents(load_dataset(path, rate=30)) == [("1", 1, 3), ("2", 5, 5)]
    assert is_dataset(path)


def test_utkinect_labels_are_frame_numbers(write, tmp_path):
    write("actionLabel.txt", "s02_e01\nsitDown: 104 108\ncarry:  NaN NaN\n")
    frames = [100, 100, 104, 106, 108, 112]
    write("joints/joints_s02_e01.txt", text(([n, *pose.ravel()] for n, pose in zip(frames, body(), strict=True)), "  "))
    data = load_dataset(tmp_path)
    assert (data.labels.tolist(), data.subjects.tolist(), data.columns["split"][0]) == (["sit_down"], ["s02"], "test")
    assert_array_equal(data[0].values, body()[2:5])


def test_msrc12_examples_surround_their_tags(write, tmp_path):
    poses = with_last(body(frames=100), 1)
    poses[0] = 0
    write("data/P1_1_12A_p19.csv", text(([2_000_000_000 + 10**5 * at, *p.ravel()] for at, p in enumerate(poses)), " "))
    ticks = [round((2e9 + seconds * 1e6) * 49.875) for seconds in (3.05, 5.05)]
    write("data/p1_1_12A_p19.tagstream", text([["XQPCTick", "Tag"], *([tick, "G12 Kick"] for tick in ticks)], ";"))
    data = load_dataset(tmp_path)
    assert data.labels.tolist() == ["kick", "kick"]
    assert_allclose([(c.excerpt.start, c.excerpt.end) for c in data], [(1.55, 4.05), (4.05, 6.55)])
    assert np.isnan(data[0].excerpt.whole.values[0]).all()


def test_msr_action_joints_come_in_kinect_order(write, tmp_path):
    write("a03_s05_e01_skeleton3D.txt", text(([line, 1, 1, 0] for line in range(1, 21)), " "))
    data = quietly(load_dataset, tmp_path)
    assert data.labels.tolist() == ["hammer"]
    assert data[0].layout.pick(data[0].values, ["hip_center", "head", "right_foot"])[0, :, 0].tolist() == [7, 20, 19]


def test_a_person_is_one_subject_in_any_letter_case_and_any_layout(write):
    for name, subject in (("a", "Ann"), ("b", "ANN")):
        path = write(f"own/{name}.csv", f"time,grip,label,subject\n0,1,up,{subject}\n0.1,2,up,{subject}\n")
    assert load_dataset(path.parent).subjects.tolist() == ["Ann", "Ann"]


def test_labels_that_differ_in_the_kind_of_space_are_pointed_out(write):
    write("a.csv", "time,grip\n0,1\n0.1,2\n0.2,3\n")
    track = write("a.txt", "0\t0.1\twave left\t\n0.1\t0.2\twave\u00a0left\t\n")
    with pytest.warns(GestemeWarning, match="spell them alike"):
        assert load_dataset(track).labels.tolist() == ["wave left", "wave\u00a0left"]
