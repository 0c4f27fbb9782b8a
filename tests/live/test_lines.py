import io
import tracemalloc

import numpy as np
import pytest

from gesteme import GestemeError, GestemeWarning, Recording
from gesteme.formats import write_recording
from gesteme.live import Lines

NAN = np.nan
HEADER = "time,head_x,head_y,head_z,left_wrist_x,left_wrist_y,left_wrist_z\n"
TWO_FRAMES = {
    "header": HEADER + "5,1,2,3,4,5,6\n5.1,7,8,9,,,\n",
    "bom and crlf": "\ufeff" + HEADER.replace("\n", "\r\n") + "5,1,2,3,4,5,6\r\n\r\n5.1,7,8,9,,,",
    "no header": "# a comment\n5,1,2,3,4,5,6\n5.1,7,8,9,nan,NA,\n",
    "tabs": "5\t1\t2\t3\t4\t5\t6\n5.1\t7\t8\t9\t\t\t\n",
    "spaces": "5  1 2 3 4 5 6\n5.1 7 8 9 nan nan nan\n",
    "shuffled columns": "label,head_z,head_x,head_y,left_wrist_x,left_wrist_y,left_wrist_z,time_ms\n"
    "wave,3,1,2,4,5,6,5000\nwave,9,7,8,,,,5100\n",
    "header again": HEADER + "5,1,2,3,4,5,6\n" + HEADER + "5.1,7,8,9,,,\n",
    "lists": "[5,1,2,3,4,5,6]\n[5.1,7,8,9,null,null,NaN]\n",
    "values": '{"time":5,"values":[[1,2,3],[4,5,6]]}\n{"time":5.1,"values":[7,8,9,null,null,null]}\n',
    "values in ms": '{"time_ms":5000,"values":[1,2,3,4,5,6]}\n{"time_ms":5100,"values":[7,8,9,null,null,null]}\n',
    "points": '{"time":5,"left_wrist":[4,5,6],"head":[1,2,3]}\n{"time":5.1,"head":[7,8,9],"left_wrist":null}\n',
    "objects": '{"t":5,"head":{"x":1,"y":2,"z":3},"left_wrist":[4,5,6],"device":"a"}\n{"t":5.1,"head":[7,8,9]}\n',
    "scores": '{"t":5,"head":[1,2,3,1],"left_wrist":[4,5,6,1]}\n{"t":5.1,"head":[7,8,9,1],"left_wrist":[1,1,1,0.1]}',
}


@pytest.mark.parametrize("form", TWO_FRAMES)
def test_every_form_gives_the_same_frames(read, form):
    frames, times, names, complaints = read(TWO_FRAMES[form])
    np.testing.assert_array_equal(frames, [[1, 2, 3, 4, 5, 6], [7, 8, 9, NAN, NAN, NAN]])
    assert (times, names, complaints) == ([5, 5.1], ("head", "left_wrist"), [])


BAD_LINES = [
    b"5.05,1,2",
    b"5.05,1,2,3,4,5,6,7,8",
    b"5.05,1,2,x,4,5,6",
    b"5.05,1,2,inf,4,5,6",
    b"1,2,3,4,5,6",
    b",1,2,3,4,5,6",
    b"hello there",
    b'5.05\r,"1",2,3,4,5,6',
    b"\xff\xfe\x00",
    b'{"time":5.05,"values":[1,2',
    b'{"time":5.05,"values":[[1,2,3],[4]]}',
    b'{"time":5.05,"values":{"a":1}}',
    b'{"time":5.05,"head":[[1],[2],[3]]}',
    b'{"time":5.05,"knee":[1,2,3]}',
    b'{"time":5.05,"head":[1,2]}',
    b"[" * 100_000,
    b"[1" + b"0" * 400 + b",1,2,3,4,5,6]",
    b"1," * 2**20,
]


@pytest.mark.parametrize("header", ["", HEADER])
@pytest.mark.parametrize("bad", BAD_LINES, ids=range(len(BAD_LINES)))
def test_a_bad_line_is_reported_by_its_number_and_skipped(read, bad, header):
    good = b"4.9,1,2,3,4,5,6\n5,1,2,3,4,5,6\n"
    frames, times, _, complaints = read(header.encode() + good + bad + b"\n5.1,1,2,3,4,5,6\n")
    assert times == [4.9, 5, 5.1]
    assert (frames == [1, 2, 3, 4, 5, 6]).all()
    assert [complaint.split(":")[0] for complaint in complaints] == [f"skipped line {3 + bool(header)}"]


def test_an_endless_line_is_not_kept(decoder_for):
    file, complaints = io.BytesIO(b"1" * 2**25 + b"\n0,1,2,3,4,5,6\n"), []
    tracemalloc.start()
    frames = list(Lines(file, decoder_for(), complaints.append))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(frames) == 1
    assert "over the limit of 1 MiB" in complaints[0]
    assert peak < 2**23


def test_a_devices_greeting_is_not_a_header(read):
    _, times, _, complaints = read("Booting sensor v2\n5,1,2,3,4,5,6\n")
    assert (times, len(complaints)) == ([5], 1)


def test_rows_under_a_header_that_lacks_joints_are_never_taken_for_the_models(read):
    with pytest.raises(GestemeError, match="header on line 1: lacks the joints left_wrist"):
        read(HEADER.replace("left_wrist", "left_knee") + "5,1,2,3,4,5,6\n")


def test_input_without_any_frame_is_an_error(read):
    with pytest.raises(GestemeError, match="no line of the input was a frame"):
        read("1,2\n3,4\n")


def test_another_trackers_names_are_kept(read):
    frames, _, names, _ = read('{"time":0}\n{"time":1,"WristLeft":[4,5,6],"Head":[1,2,3],"Neck":[7,8,9]}\n')
    assert names == ("WristLeft", "Head", "Neck")
    assert frames.tolist() == [[4, 5, 6, 1, 2, 3, 7, 8, 9]]


def test_a_joint_that_is_late_is_missing_until_it_comes(read):
    with pytest.warns(GestemeWarning, match="lacks 'left_wrist'"):
        frames, *_ = read('{"time":0,"head":[1,2,3]}\n{"time":0.1,"left_wrist":[4,5,6]}\n{"time":0.2}\n')
    np.testing.assert_array_equal(frames, [[1, 2, 3, NAN, NAN, NAN], [NAN, NAN, NAN, 4, 5, 6], [NAN] * 6])


def test_a_sensor_is_a_list_of_its_channels(read):
    frames, _, names, _ = read('{"time":0,"p":9,"acc":[1,2,3]}\n', names=("acc_x", "acc_y", "acc_z", "p"), axes=0)
    assert (frames.tolist(), names) == ([[1, 2, 3, 9]], ("acc_x", "acc_y", "acc_z", "p"))


@pytest.mark.parametrize("names", [("a", "b"), ("label", "=x"), ("0", "1")])
def test_what_gesteme_writes_can_be_piped_in(read, tmp_path, names):
    write_recording(tmp_path / "a.csv", Recording([[1.5, 2.5], [3.5, 4.5]], [0, 0.1], names))
    frames, times, found, complaints = read((tmp_path / "a.csv").read_bytes(), names=names, axes=0)
    assert (frames.tolist(), times, found, complaints) == ([[1.5, 2.5], [3.5, 4.5]], [0, 0.1], names, [])


def test_a_file_without_times_is_not_squeezed_together(read):
    with pytest.warns(GestemeWarning, match="taken to be 30 a second"):
        _, times, _, _ = read("1,2,3,4,5,6\n" * 12_000)
    np.testing.assert_allclose(times, np.arange(12_000) / 30, atol=1e-6)
    assert read("1,2,3,4,5,6\n" * 3, rate=50)[1] == pytest.approx([0, 0.02, 0.04])


def test_milliseconds_are_told_by_their_step(read):
    with pytest.warns(GestemeWarning, match="taken to be in ms"):
        _, times, _, _ = read("".join(f"{1000 + 20 * frame},1,2,3,4,5,6\n" for frame in range(9)))
    assert times == pytest.approx(1 + np.arange(9) / 50)
