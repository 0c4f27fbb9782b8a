import json
from html.parser import HTMLParser

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import gesteme
from gesteme import Dataset, GestemeError, Recognizer, Recording
from gesteme.cli import make_app
from gesteme.evaluation import Evaluation
from gesteme.evaluation.comparison import compare, sweep
from gesteme.evaluation.frames import FrameEvaluation, LabelledFrames, evaluate_frames
from gesteme.evaluation.mistakes import Mistake, worst_mistakes
from gesteme.evaluation.report import write_report
from gesteme.evaluation.studies import Rate, SubsetRow, fewest_joints, subset_study
from gesteme.features.laban import LabanFeatures
from gesteme.features.measures import joint_angles
from gesteme.formats import write_dataset, write_recording
from gesteme.motion import BACKGROUND

HOSTILE = '"><script>alert(1)</script> $\\oops$ {{ 7 }} 手'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def run(*arguments):
    result = CliRunner().invoke(make_app(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def folder(taught, tmp_path_factory):
    path = tmp_path_factory.mktemp("signals")
    write_dataset(path, taught)
    return path


def evaluation(clips, labels, scores, folds=None):
    data = Dataset(clips, labels, {"subject": [HOSTILE] * len(labels), "file": [HOSTILE + ".csv"] * len(labels)})
    folds = np.zeros(len(labels), int) if folds is None else np.array(folds)
    return Evaluation("by hand", data, tuple(sorted(set(labels))), np.array(scores, float), folds, 0.0)


def test_frame_rates_by_hand():
    truth = np.array([0, 0, 0, 3, 1, 1, 1, 1, 2, 2, 0, 0])
    found = np.array([0, 3, 3, 3, 0, 0, 1, 3, 3, 3, 0, 1])
    gestures = ((0, slice(0, 3)), (1, slice(4, 8)), (2, slice(8, 10)), (0, slice(10, 12)))
    result = FrameEvaluation("", ("a", "b", "c", BACKGROUND), [LabelledFrames("", 30, truth, found, gestures)], 0)
    assert result.confusion.tolist() == [[2, 1, 0, 2], [2, 1, 0, 1], [0, 0, 0, 2], [0, 0, 0, 1]]
    assert (result.accuracy, result.gesture_accuracy) == (4 / 12, 3 / 11)
    assert result.ranks.tolist() == [1, 2, np.inf, 2]
    assert (result.summary()["rr"], result.summary()["top"]) == ([0.25, 0.5, 0], [0.25, 0.75, 0.75])
    assert result.per_class == {"a": [0.5, 0.5, 0], "b": [0, 1, 0], "c": [0, 0, 0]}


def test_frames_of_unseen_recordings_are_labelled(routines, tmp_path):
    result = evaluate_frames(Recognizer("laban"), routines, 2)
    assert (len(result.recordings), len(result.ranks)) == (4, len(routines))
    assert result.accuracy > 0.7
    assert result.top(1) > 0.8
    write_report(tmp_path / "page.html", result)
    assert f"{result.accuracy:.1%}" in Page(tmp_path / "page.html").text


def test_frames_are_never_tested_in_a_recording_that_taught(routines):
    data = Dataset(routines.clips, routines.labels, {"split": ["train", "test"] * (len(routines) // 2)})
    with pytest.raises(GestemeError, match="both training and testing"):
        evaluate_frames(Recognizer("laban"), data, "split")
    with pytest.raises(GestemeError, match="only the laban recipe"):
        evaluate_frames(Recognizer("angles"), routines)


def test_the_papers_rate_weighs_each_class_in_each_fold_alike():
    result = evaluation([None] * 5, list("aaaba"), [[1, 0], [1, 0], [1, 0], [1, 0], [1, 0]], folds=[0, 0, 0, 0, 1])
    assert Rate.of(result) == pytest.approx((2 / 3, np.std([1, 0, 1])))


def test_fewest_joints_stays_near_the_best():
    rows = [
        SubsetRow(str(size), (), ("joint",) * size, Rate(mean, 0)) for size, mean in [(9, 0.95), (6, 0.94), (3, 0.9)]
    ]
    assert fewest_joints(rows).name == "6"


def test_subset_study_finds_that_arm_signals_need_arms(taught):
    arms, legs = subset_study(taught, subsets={"legs": (6, 7, 10), "arms": (1, 2, 3, 4, 5)})
    assert arms.name == "arms"
    assert arms.rate.mean > legs.rate.mean + 0.3


def test_a_sweep_gives_what_separate_runs_give(taught):
    results = compare(sweep(Recognizer("angles"), states=[1, 2]), taught, 2, seed=3)
    alone = gesteme.evaluate(Recognizer("angles").set_params(recipe__states=2), taught, 2, seed=3)
    assert np.array_equal(results["states=2"].scores, alone.scores)
    assert not np.array_equal(results["states=1"].scores, alone.scores)


def test_worst_mistakes_come_first_and_vary():
    scores = [[0, 1], [0, 9], [0, 5], [3, 0], [2, 0], [1, 0], [2, 0]]
    assert worst_mistakes(evaluation([None] * 7, list("aaaaaab"), scores)) == [
        Mistake(1, None, 4, 2),
        Mistake(2, None, 4, 2),
        Mistake(6, 4, None, 2),
    ]


class Opaque:
    source, excerpt, duration = "film.mp4", None, 1.0


@pytest.mark.parametrize(
    ("clip", "pictures"),
    [
        (Recording(np.arange(24.0).reshape(2, 4, 3)), 3),
        (Recording(np.full((1, 4, 2), np.nan)), 3),
        (Recording([[0, 1], [np.nan, 1], [2, 1]], names=[HOSTILE, "b"]), 3),
        (Opaque(), 0),
    ],
)
def test_a_report_of_any_clip_is_self_contained_and_keeps_text_as_text(clip, pictures, tmp_path):
    result = evaluation([clip] * 3, [HOSTILE, HOSTILE, "wave"], [[1, 0], [0, 1], [0, 1]])
    write_report(tmp_path / "page.html", {HOSTILE: result, "again": result}, title=HOSTILE)
    page = Page(tmp_path / "page.html")
    assert "script" not in page.tags
    assert page.tags.count("img") == 2 * pictures
    assert all(link.startswith(("data:image/png", "#")) for link in page.links)
    assert f"{HOSTILE} taken for wave" in page.text
    assert f"{HOSTILE}.csv" in page.text
    assert "66.7%" in page.text


def test_evaluate_compares_recipes_and_sweeps_only_those_with_the_parameter(folder, tmp_path):
    recipes = ["--recipe", "laban", "--recipe", "angles", "--param", "size=8", "--sweep", "subset=1,3/1,2,3,4,5"]
    found = json.loads(run("evaluate", folder, *recipes, "--json", "--report", tmp_path / "page.html"))
    assert [row["name"] for row in found] == ["laban size=8", "angles subset=1,3", "angles subset=1,2,3,4,5"]
    text = Page(tmp_path / "page.html").text
    assert (text.count("Key poses"), text.count("Correlation circle")) == (1, 2)
    assert all(f"{row['accuracy']:.1%}" in text for row in found)


def test_evaluate_prints_rates_for_classes_and_people(folder, taught):
    printed = run("evaluate", folder, "--recipe", "angles")
    assert all(name in printed for name in ["leave one subject out", *taught.labels, *taught.subjects])


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--param", "colour=red"], "one of"), (["--sweep", "states"], "needs a name"), (["--sweep", "states=1,0"], "=0")],
)
def test_evaluate_refuses_bad_settings(folder, options, message):
    with pytest.raises(GestemeError, match=message):
        run("evaluate", folder, "--recipe", "angles", *options)


def test_no_command_overwrites_its_input(folder):
    recording = gesteme.load_dataset(folder)[0].source
    for arguments in (["evaluate", folder, "--report", recording], ["features", "laban", recording, "-o", recording]):
        with pytest.raises(GestemeError, match=r"also an input|end the name with \.html"):
            run(*arguments)


def test_study_commands(folder):
    grid = json.loads(run("study", "grid", folder, "--param", "pca=3", "--param", "features=angles", "--json"))
    assert [(cell["pca"], cell["states"]) for cell in grid] == [(3, 1), (3, 2), (3, 3), (3, 4)]
    assert "--param subset=1,2,3,4\n" in run("study", "joints", folder, "--subset", "1,2,3,4", "--subset", "right_knee")
    components = json.loads(run("study", "components", folder, "--json"))
    assert sum(components["shares"]) == pytest.approx(1)
    assert np.square(components["correlations"]["left_elbow"]).sum() == pytest.approx(1)


def test_features_command_writes_named_columns_and_a_plot(taught, tmp_path):
    file = tmp_path / "$_{$.csv"
    write_recording(file, taught[0])
    run("features", "laban", file, "-o", tmp_path / "out.csv", "--plot", tmp_path / "plot.png")
    assert pl.read_csv(tmp_path / "out.csv").columns == ["time", *LabanFeatures.names]
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    degrees = pl.read_csv(run("features", "angles", file, "--degrees").encode()).drop("time").to_numpy()
    np.testing.assert_allclose(degrees, np.degrees(joint_angles(taught[0]).values))
