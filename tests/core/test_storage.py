import io
import json
import os
import zipfile
from dataclasses import dataclass

import numpy as np
import pytest

from gesteme import GestemeError, storage
from gesteme.features import Affine, Pipeline, Step

PART = Pipeline((Affine(np.eye(2, dtype=np.float32), np.array([1.0, np.inf])),))


@pytest.fixture
def path(tmp_path):
    storage.save(tmp_path / "part", PART)
    return tmp_path / "part"


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in members.items():
            archive.writestr(member, content)


def test_parts_come_back_whole(path):
    (affine,) = storage.load(path, Pipeline).steps
    assert affine.matrix.dtype == np.float32
    assert affine.offset.tolist() == [1, np.inf]


def test_every_truncation_is_refused(path):
    whole = path.read_bytes()
    for size in range(0, len(whole), 37):
        path.write_bytes(whole[:size])
        with pytest.raises(GestemeError, match="damaged"):
            storage.load(path, Pipeline)


def test_a_newer_format_asks_for_an_upgrade(path):
    rewrite(path, "contents.json", lambda text: json.dumps(json.loads(text) | {"version": storage.FORMAT_VERSION + 1}))
    with pytest.raises(GestemeError, match="upgrade gesteme"):
        storage.load(path, Pipeline)


def test_arrays_of_objects_are_never_unpickled(path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}]), allow_pickle=True)
    rewrite(path, "0.npy", lambda _: pickled.getvalue())
    with pytest.raises(GestemeError, match="allow_pickle"):
        storage.load(path, Pipeline)


def test_a_file_that_swells_is_refused(path, monkeypatch):
    monkeypatch.setattr(storage, "MAX_UNZIPPED_BYTES", 100_000)
    rewrite(path, "0.npy", lambda content: content + bytes(200_000))
    with pytest.raises(GestemeError, match="far larger"):
        storage.load(path, Pipeline)


def test_a_users_own_part_is_refused_at_saving(tmp_path):
    @dataclass(frozen=True)
    class Mine(Step):
        def __call__(self, frames):
            return frames

    with pytest.raises(GestemeError, match="Mine cannot be saved"):
        storage.save(tmp_path / "part", Pipeline((Mine(),)))
    assert not list(tmp_path.iterdir())


def test_a_full_disk_leaves_the_old_file(path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(GestemeError, match="No space left"):
        storage.save(path, Pipeline())
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes on this system")
def test_a_device_or_a_pipe_is_never_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(GestemeError, match="not an ordinary file"):
        storage.save(tmp_path / "pipe", PART)
    assert (tmp_path / "pipe").is_fifo()
