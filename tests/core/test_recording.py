import numpy as np
import pytest

from gesteme import Dataset, GestemeError, Recording


def test_a_cut_holds_its_start_and_not_its_end():
    clip = Recording(np.arange(10.0)[:, None], 5 + np.arange(10) * 0.1).cut(0.3, 0.6)
    assert clip.values[:, 0].tolist() == [3, 4, 5]
    assert clip.times[0] == 0
    assert clip.duration == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"values": np.zeros(4)}, "frames, channels"),
        ({"values": np.zeros((0, 3))}, "no values"),
        ({"values": [[1], [np.inf]]}, "frame 1 holds an infinite"),
        ({"values": [[1, 2], [3]]}, "regular array"),
        ({"values": [[1], [2]], "times": [1, 0]}, "goes back at frame 1"),
        ({"values": [[1], [2]], "times": [0]}, "as many times"),
        ({"values": [[1, 2]], "names": ["a", "a"]}, "used twice"),
        ({"values": [[1]], "rate": 0}, "rate"),
    ],
)
def test_bad_recordings_name_their_file_and_fault(arguments, cause):
    with pytest.raises(GestemeError, match=f"take.csv: .*{cause}"):
        Recording(**arguments, source="take.csv")


def test_indexing_a_data_set_keeps_rows_together():
    clips = [Recording([[number]]) for number in range(4)]
    data = Dataset(clips, list("abcd"), {"subject": list("wxyz")})
    for index in ([3, 1], slice(3, 0, -2)):
        part = data[index]
        assert (list(part), part.labels.tolist(), part.subjects.tolist()) == (
            [clips[3], clips[1]],
            ["d", "b"],
            ["z", "x"],
        )
    assert list(data[data.labels == "c"]) == [data[np.int64(2)]]
