import io
import json
import os
import sys

import pytest

import gesteme
from gesteme import synthetic
from gesteme.cli import main
from gesteme.formats import write_dataset, write_recording

SIGNALS = ["stop", "hoist", "hoist"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, continuous, from_continuous):
    folder = tmp_path_factory.mktemp("commands")
    write_dataset(folder / "data", continuous)
    from_continuous.save(folder / "model.gesteme")
    write_recording(folder / "stop.csv", synthetic.perform("stop"))
    write_recording(folder / "still.csv", synthetic.stand_still(3))
    write_recording(folder / "routine.csv", synthetic.make_routine(SIGNALS)[0])
    return folder


@pytest.fixture
def run(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)

    def run(command, status=0):
        monkeypatch.setattr(sys, "argv", ["gesteme", *command.split()])
        with pytest.raises(SystemExit) as stopped:
            main()
        printed = capsys.readouterr()
        assert stopped.value.code == status, printed.err
        return printed.err if status else json.loads(printed.out) if "--json" in command else printed.out

    return run


def test_help_imports_nothing_heavy(python):
    code = "import sys, gesteme.cli; gesteme.cli.make_app(); print(*sys.modules)"
    assert not {"numpy", "numba", "polars", "sklearn"} & set(python(code).split())


def test_a_trained_model_names_new_files(run):
    assert run("train data -o new.gesteme --json")["examples"]["hoist"] == 12
    found = run("predict new.gesteme stop.csv still.csv --json")
    assert [(row["file"], row["label"]) for row in found] == [("stop.csv", "stop"), ("still.csv", None)]
    assert found[0]["confidence"] > 0.9 > 0.5 > found[1]["confidence"]


def test_none_unless_forced(run):
    assert run("predict model.gesteme still.csv").split()[4] == "none"
    assert run("predict model.gesteme still.csv --force").split()[4] in synthetic.SIGNALS


def test_spotted_events_are_a_labels_file(run, folder):
    (result,) = run("spot model.gesteme routine.csv -o found.csv --plot found.png --json")
    assert result["counts"] == {"stop": 1, "hoist": 2}
    assert gesteme.load_dataset(folder / "found.csv").labels.tolist() == SIGNALS
    assert (folder / "found.png").read_bytes().startswith(b"\x89PNG")


def test_a_table_is_replaced_when_asked(run, folder):
    run("convert stop.csv -o copy.csv")
    run("convert still.csv -o copy.csv --overwrite")
    assert (folder / "copy.csv").read_bytes() == (folder / "still.csv").read_bytes()


def test_a_plot_is_not_put_among_the_frames_that_are_read(run, folder):
    (folder / "frames").mkdir()
    (folder / "frames/1.png").write_bytes(b"a frame")
    for name in ("1.png", "timeline.png"):
        assert "one of the frames" in run(f"spot model.gesteme frames --plot frames/{name}", status=1)


def test_any_label_can_be_printed_to_any_output(run, folder, monkeypatch):
    (folder / "waves.txt").write_text("0\t1\t挥手\n", encoding="utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    run("inspect waves.txt")
    assert rb"\u6325\u624b" in sys.stdout.buffer.getvalue()


def test_running_out_of_memory_gets_one_line(run, monkeypatch):
    monkeypatch.setattr("gesteme.model.load_model", lambda path: bytearray(2**62))
    assert "not enough memory" in run("predict model.gesteme stop.csv", status=1)


def test_a_folder_that_cannot_be_written_is_refused_before_any_work(run, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # Permissions would not bind root.
    assert "its folder cannot be written" in run("train no-such-data -o new.gesteme", status=1)


def test_repetitions_are_measured(run):
    stop = run("spot model.gesteme routine.csv --measure --json")[0]["events"][0]
    assert stop["duration"] == pytest.approx(stop["end"] - stop["start"])
    swing = {name: high - low for name, (low, high) in stop["angles"].items()}
    assert swing["right_shoulder"] > 45 > 15 > swing["right_knee"]
    assert "right_shoulder" in run("spot model.gesteme routine.csv --measure")


def test_spotting_is_evaluated_with_timelines(run, folder):
    assert run("evaluate data --task spot --cv 2 --report spot.html --json")["f1"] > 0.85
    assert (folder / "spot.html").read_text().count('class="lane"') == 8


def test_inspect_says_what_was_understood(run):
    clip, data, model = (run(f"inspect {path} --json") for path in ("stop.csv", "data", "model.gesteme"))
    assert (clip["kind"], clip["up"], clip["missing_share"], round(clip["rate"])) == ("body", "y", 0, 30)
    assert (data["subjects"], data["recordings"], data["examples"]) == (4, 4, model["examples"])
    assert all("left_wrist" in run(f"inspect {path}") for path in ("stop.csv", "data", "model.gesteme"))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("predict nowhere.gesteme stop.csv", "nowhere.gesteme: cannot be opened"),
        ("predict stop.csv stop.csv", "stop.csv: not a gesteme model"),
        ("predict model.gesteme nowhere.csv", "nowhere.csv"),
        ("train data -o data/labels.csv", "would be lost"),
        ("train data -o nowhere/model.gesteme", "folder that exists"),
        ("train data -o x.gesteme --recipe magic", "no recipe 'magic'"),
        ("train data -o x.gesteme --param states=3", "auto takes name=value"),
        ("train data -o x.gesteme --split test", "no row's split is 'test'"),
        ("spot model.gesteme routine.csv -o routine.csv", "also an input"),
        ("spot model.gesteme routine.csv -o data/labels.csv", "would be lost"),
        ("spot model.gesteme routine.csv -o still.csv", "would be lost"),
        ("convert stop.csv -o still.csv", "--overwrite"),
        ("features angles stop.csv -o still.csv", "--overwrite"),
        ("pose stop.csv -o still.csv", "--overwrite"),
        ("features angles stop.csv -o stop.csv --overwrite", "also an input"),
        ("train data -o still.csv", "would be lost"),
        ("evaluate data --cv sideways", "cv must be"),
        ("evaluate data --report model.gesteme", "end the name with .html"),
        ("convert stop.csv -o data/labels.csv", "would be lost"),
        ("spot model.gesteme routine.csv --plot x.bmp", "end the name with .png"),
    ],
)
def test_bad_input_gets_one_line(run, command, cause):
    (line,) = run(command, status=1).splitlines()
    assert line.startswith("error: ")
    assert cause in line
