"""Whatever is done to a file, reading it gives a result or a clear error."""

import io
import random
import warnings

import numpy as np
import pytest
from formats import samples

from gesteme.errors import GestemeError, GestemeWarning
from gesteme.formats import is_dataset, load, load_dataset
from gesteme.formats.files import assume, library_reading
from gesteme.formats.tracks import elan_text
from gesteme.motion import Event

ROUNDS = 40
JUNK = [b"", b" ", b"\n", b"\r", b",", b";", b"\t", b'"', b"\0", b"\xff", b"-", b":", b"{", b"}", b"nan", b"inf", b"x"]
JUNK += [b"1e308", b"9" * 30, b"0", "²".encode(), "٣".encode(), b"../", b"[", b"#"]


def saved(save, **arrays):
    file = io.BytesIO()
    save(file, **arrays)
    return file.getvalue()


RECORDINGS = samples.TEXT_FILES | {
    "a.npy": saved(np.save, arr=samples.PIXELS[:2, :17]),
    "a.npz": saved(np.savez, values=samples.hand(2), times=[0, 0.1]),
}
TAKE = {"a.csv": samples.tidy(samples.hand(), [f"p{n}" for n in range(21)])}
UTKINECT = {
    "actionLabel.txt": "s01_e01\nwalk: 2 4\n",
    "joints_s01_e01.txt": samples.text(([n, *pose.ravel()] for n, pose in enumerate(samples.body())), " "),
}
MSRC = {
    "P1_1_1_p01.csv": samples.text(
        ([10**6 + 33333 * n, *p.ravel()] for n, p in enumerate(samples.with_last(samples.body(), 1))), " "
    ),
    "P1_1_1_p01.tagstream": "XQPCTick;Tag\n54862500;G1\n",
}
DATASETS = {
    "labels.csv": TAKE
    | {"labels.csv": "file;label;subject;start;end\na.csv;up;ann;0;0,1\na.csv;down;ann;0:00,1;0,16\n"},
    "a.txt": TAKE | {"a.txt": "0.0\t0.1\tup\n\\\t1\t2\n0.1\t0.16\tdown\n"},
    "a.eaf": TAKE | {"a.eaf": elan_text([Event("up", 0, 0.1)], None)},
    "typed.csv": {"typed.csv": samples.TEXT_FILES["typed.csv"]},
    "a.grt": {"a.grt": samples.grt([(1, [[1, 2], [3, 4]]), (2, [[5, 6]])])},
    **dict.fromkeys(UTKINECT, UTKINECT),
    **dict.fromkeys(MSRC, MSRC),
}


def damaged(contents, seed):
    chance, data = random.Random(seed), contents.encode() if isinstance(contents, str) else contents
    for _ in range(chance.randint(1, 3)):
        at, lines = chance.randint(0, len(data) // chance.choice([1, 1, 8])), data.splitlines(keepends=True)
        match chance.randrange(6):
            case 0:
                data = data[:at]
            case 1:
                data = b"".join(line for line in lines if chance.random() > 0.2)
            case 2:
                data = b"".join(line * chance.choice([1, 1, 2]) for line in lines)
            case _:
                data = data[:at] + chance.choice(JUNK) + data[at + chance.choice([0, 1, 4, 40]) :]
    return data


def check(read, path):
    """Whether the file was read. Anything but a GestemeError that names it, or a GestemeWarning, fails the test."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", GestemeWarning)
        try:
            is_dataset(path)
            return len(read(path)) > 0
        except GestemeError as error:
            message = str(error)
    assert str(path.parent) in message
    return False


@pytest.mark.parametrize("name", RECORDINGS)
def test_damaged_recordings(write, name):
    assert check(load, write(name, RECORDINGS[name]))
    assert not all([check(load, write(name, damaged(RECORDINGS[name], seed))) for seed in range(ROUNDS)])  # noqa: C419


@pytest.mark.parametrize("name", DATASETS)
def test_damaged_data_sets(write, tmp_path, name):
    for file, contents in DATASETS[name].items():
        write(file, contents)
    path = tmp_path / name if name == "a.grt" else tmp_path
    assert check(load_dataset, path)
    outcomes = set()
    for seed in range(ROUNDS):
        write(name, damaged(DATASETS[name][name], seed))
        outcomes.add(check(load_dataset, path))
    assert False in outcomes


def test_readings_that_overlap_as_in_threads_silence_no_note(tmp_path):
    first, second = (library_reading(tmp_path, "C3D") for _ in range(2))
    with warnings.catch_warnings(action="error"):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        second.__exit__(None, None, None)
        with pytest.raises(GestemeWarning):
            assume(tmp_path, "a note")
