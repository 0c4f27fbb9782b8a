import doctest
import re
from pathlib import Path

from numpy.testing import assert_allclose, assert_array_equal

import gesteme.hmm.model


def test_the_manual_runs_as_written(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "engine.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    assert_allclose(names["hmm"].emission.means, names["truth"].emission.means, atol=0.2)
    assert names["best"].states == 3
    assert_array_equal(names["states"], [0, 0, 1, 0, 1])


def test_the_docstring_example_holds():
    assert doctest.testmod(gesteme.hmm.model) == (0, 3)
