"""Models saved by any release, all trained on synthetic data, still open and give their answers."""

import json

import numpy as np
import pytest
from models.make import FOLDER, MODELS, answers, as_clip

import gesteme
from gesteme.storage import FORMAT_VERSION


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_gives_the_answers_it_gave(name, version):
    path = FOLDER / f"{name}-{version}.gesteme"
    then = json.loads(path.with_suffix(".json").read_text())
    with np.load(FOLDER / "input.npz") as given:
        now = answers(gesteme.load_model(path), as_clip(then["view"], given[then["view"]]))
    assert now["chances"] == pytest.approx(then["chances"], abs=0.01)
    assert now["events"] == [pytest.approx(event, abs=0.07) for event in then["events"]] != []
