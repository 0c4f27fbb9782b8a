import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import gesteme


def test_no_array_can_change_shape_unnoticed(from_trimmed, strangers, tmp_path):
    from_trimmed.save(tmp_path / "whole.gesteme")
    with zipfile.ZipFile(tmp_path / "whole.gesteme") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    for victim in sorted(members.keys() - {"contents.json"}):
        shortened = io.BytesIO()
        np.save(shortened, np.load(io.BytesIO(members[victim]))[:-1])
        with zipfile.ZipFile(tmp_path / "damaged.gesteme", "w") as archive:
            for name, content in (members | {victim: shortened.getvalue()}).items():
                archive.writestr(name, content)
        try:
            model = gesteme.load_model(tmp_path / "damaged.gesteme")
        except gesteme.GestemeError as error:
            assert "damaged" in str(error).removeprefix(str(tmp_path / "damaged.gesteme"))  # noqa: PT017
        else:  # One crossbar fewer is still a sound model.
            assert model.predict(strangers).tolist() == strangers.labels.tolist()


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e9, 0])
def test_impossible_durations_are_refused(from_trimmed, value):
    spotter = from_trimmed.model_.spotter
    with pytest.raises(gesteme.GestemeError, match="durations"):
        replace(spotter, durations=np.full_like(spotter.durations, value))


def test_loading_knows_every_part(python):
    code = """
import gesteme.model, gesteme.storage
known = set(gesteme.storage._parts)
import gesteme.recognizer, gesteme.recipes.tracked
print(*set(gesteme.storage._parts) - known)"""
    assert python(code).split() == []


def test_a_bare_hmm_is_not_a_model(tmp_path):
    gesteme.hmm.HMM([1], [[1]], gesteme.hmm.Gaussian([[0]], [[1]])).save(tmp_path / "bare")
    with pytest.raises(gesteme.GestemeError, match="holds a HMM, not a Model"):
        gesteme.load_model(tmp_path / "bare")


@pytest.mark.parametrize(("whole", "damaged"), [(b'"up": "y"', b'"up": "q"'), (b'"left_wrist"', b"5")])
def test_a_damaged_intake_is_refused_on_loading(from_trimmed, tmp_path, whole, damaged):
    from_trimmed.save(tmp_path / "whole")
    with zipfile.ZipFile(tmp_path / "whole") as source, zipfile.ZipFile(tmp_path / "copy", "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(whole, damaged if name == "contents.json" else whole, 1))
    with pytest.raises(gesteme.GestemeError, match="is damaged"):
        gesteme.load_model(tmp_path / "copy")
