import time

import numpy as np
import pytest

import gesteme
from gesteme.evaluation.folds import make_folds
from gesteme.studio.scoring import choose_protocol


def train(studio):
    studio.post("/api/train")
    while (status := studio.get("/api/training").json())["progress"]:
        time.sleep(0.05)
    return status["error"]


def dataset(labels, files, people):
    clips = [gesteme.Recording(np.zeros((2, 1)), source=file) for file in files]
    subjects = {"subject": [person.strip() for person in people]} if people else {}
    return gesteme.Dataset(clips, list(labels), {"file": list(files), **subjects})


@pytest.mark.parametrize(
    ("labels", "files", "people", "words", "apart"),
    [
        ("aabb", "1212", "xyxy", "never seen its person", "subject"),
        ("aabb", "1234", "xxyy", "Each take", "file"),
        ("aaabbb", "123456", "xy xy ", "Each take", "file"),
        ("aaabbb", "112334", "xxxxxx", "not seen its recording", "file"),
        ("aabb", "1122", "xxxx", "flatters", None),
    ],
)
def test_the_protocol_is_the_strictest_that_teaches_every_gesture(labels, files, people, words, apart):
    data = dataset(labels, files, people)
    protocol = choose_protocol(data)
    assert words in protocol.words
    for taught, tested in make_folds(dataset(labels, files, None), protocol.cv).folds:
        assert set(data.labels[taught]) == {"a", "b"}
        assert not apart or set(data.columns[apart][taught]).isdisjoint(data.columns[apart][tested])


@pytest.mark.parametrize("labels", ["aaa", "aab"])
def test_too_few_examples_give_no_figure(labels):
    assert choose_protocol(dataset(labels, "123", "xxx")).cv is None


def test_training_an_empty_folder_says_why_not(studio):
    assert "label" in train(studio)


@pytest.mark.usefixtures("signals")
def test_what_the_library_assumes_reaches_the_page(folder, studio):
    labels = folder / "labels.csv"
    labels.write_text(labels.read_text().replace(",stop,", ",Stop,", 1))
    train(studio)
    assert any("taken to be different labels" in note for note in studio.get("/api/training").json()["notes"])


@pytest.mark.usefixtures("signals")
def test_the_report_finds_a_wrong_label_and_outlives_the_server(folder, open_studio):
    studio = open_studio()
    file = studio.get("/api/state").json()["recordings"][0]["file"]
    row = next(row for row in studio.get("/api/segments", params={"file": file}).json() if row["label"] == "stop")
    wrong = row | {"label": "slew_left"}
    studio.post("/api/edit", json={"changes": [{"before": row, "after": wrong}]})
    assert train(studio) is None

    studio = open_studio()
    test = studio.get("/api/report").json()["test"]
    assert (test["classes"], test["clips"]) == (["slew_left", "stop"], 18)
    assert {key: row[key] for key in ("file", "start", "end")} in test["cells"]["0,1"]
    assert not studio.get("/api/state").json()["model"]["stale"]
    studio.post("/api/edit", json={"changes": [{"before": wrong, "after": row}]})
    assert studio.get("/api/state").json()["model"]["stale"]

    (folder / "mine.gesteme").write_text("kept")
    assert studio.post("/api/save", json={"name": "mine"}).status_code == 409
    assert (folder / "mine.gesteme").read_text() == "kept"
    studio.post("/api/save", json={"name": "mine", "replace": True})
    assert gesteme.load_model(folder / "mine.gesteme").classes == ("slew_left", "stop")
