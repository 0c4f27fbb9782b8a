import json
from functools import partial

import pytest
from typer.testing import CliRunner

import gesteme
from gesteme.cli import make_app
from gesteme.cli.demo import _side_by_side
from gesteme.synthetic.folder import DemoFolder

SIGNALS = ("slew_left", "emergency_stop")


def demo(*arguments):
    return CliRunner().invoke(make_app(), ["demo", *map(str, arguments)], catch_exceptions=False).stdout


def test_the_demo_learns_from_the_files_it_wrote_and_can_be_run_again(tmp_path, monkeypatch):
    monkeypatch.setattr("gesteme.cli.demo._PEOPLE", 5)
    monkeypatch.setattr("gesteme.cli.demo._UNSEEN_PEOPLE", 1)
    monkeypatch.setattr("gesteme.cli.demo._TAKES", 1)
    result = json.loads(demo(tmp_path, "--json"))
    data = gesteme.load_dataset(result["dataset"])
    assert len(data) == 5 * 12
    assert set(data.subjects[data.columns["split"] == "test"]) == {"person05"}
    assert result["synthetic"]
    assert result["evaluation"]["clips"] == 12
    assert result["evaluation"]["accuracy"] > 0.9
    assert [event["label"] for event in result["found"]] == [event["label"] for event in result["performed"]]

    (tmp_path / "notes.txt").write_text("mine")
    text = demo(tmp_path)
    assert "This data is synthetic" in text
    assert "gesteme train my-data -o my.gesteme" in text
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_the_video_demos_model_watches_a_camera(tmp_path, monkeypatch):
    for name, value in {"_PEOPLE": 3, "_UNSEEN_PEOPLE": 1, "_VIDEO_SIZE": (64, 48), "_SHIFT": SIGNALS}.items():
        monkeypatch.setattr(f"gesteme.cli.demo.{name}", value)
    few_signals = partial(gesteme.synthetic.make_continuous_dataset, signals=SIGNALS)
    monkeypatch.setattr("gesteme.synthetic.make_continuous_dataset", few_signals)
    result = json.loads(demo(tmp_path, "--video", "--json"))
    assert (result["recipe"], result["evaluation"]["clips"]) == ("pseudo3d", 4)
    assert [event["label"] for event in result["found"]] == list(SIGNALS)

    film = gesteme.load(result["recording"])
    monkeypatch.setattr("gesteme.formats.camera.camera_frames", lambda index: film.iter_frames())
    monkeypatch.setattr("gesteme.live.Camera.lossy", False)  # This camera does not wait between frames.
    watched = CliRunner().invoke(make_app(), ["live", result["model"], "--camera", "0"], catch_exceptions=False)
    assert [json.loads(line)["label"] for line in watched.stdout.splitlines()] == list(SIGNALS)


def test_somebody_elses_folder_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for place in (tmp_path, tmp_path / "notes.txt"):
        with pytest.raises(gesteme.GestemeError, match="not the demo's own folder"):
            demo(place)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("name", ["edited", "added"])
def test_a_file_that_the_user_changed_or_added_is_not_the_demos(tmp_path, name):
    with DemoFolder(tmp_path, ["edited"]).writing("edited") as path:
        path.write_text("the demo's")
    DemoFolder(tmp_path, ["edited", "added"])
    (tmp_path / name).write_text("mine")
    with pytest.raises(gesteme.GestemeError, match=f"{name}: is not as the demo left it"):
        DemoFolder(tmp_path, ["edited", "added"])


def test_misses_and_extras_are_shown():
    performed = [gesteme.Event("a", 0, 2), gesteme.Event("b", 6, 8)]
    found = [gesteme.Event("a", 0.5, 2, 0.9), gesteme.Event("c", 3, 4, 0.6)]
    assert [(row[0], row[3]) for row in _side_by_side(performed, found)] == [("a", "a"), ("-", "c"), ("b", "-")]
