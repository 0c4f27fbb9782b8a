import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score

import gesteme
from gesteme import Dataset, GestemeError, Recognizer, Recording, synthetic
from gesteme.evaluation.folds import make_folds
from gesteme.hmm import set_threads
from gesteme.motion import Excerpt
from gesteme.recipes.lesson import NOTHING, WITHHELD, Lesson


def test_strangers_are_recognised(from_trimmed, strangers):
    assert_array_equal(from_trimmed.predict(strangers), strangers.labels)
    chances = from_trimmed.predict_proba(strangers)
    assert_allclose(chances.sum(axis=1), 1)
    assert_array_equal(from_trimmed.classes_[chances.argmax(axis=1)], strangers.labels)


def test_shuffled_labels_score_no_better_than_chance(trimmed):
    shuffled = Dataset(trimmed, np.random.default_rng(0).permutation(trimmed.labels), trimmed.columns)
    assert gesteme.evaluate(Recognizer(), shuffled, cv="subject").accuracy < 0.45


def test_scikit_learn_can_cross_validate_and_search(trimmed):
    scores = cross_val_score(Recognizer(), trimmed, trimmed.labels, groups=trimmed.subjects, cv=GroupKFold(2))
    assert scores.min() > 0.9
    search = GridSearchCV(Recognizer("angles"), {"recipe__states": [1, 3]}, cv=2).fit(trimmed, trimmed.labels)
    assert search.best_estimator_.classifier_.hmms[0].states == search.best_params_["recipe__states"]


def test_a_clone_is_unfitted(from_trimmed, trimmed):
    with pytest.raises(NotFittedError):
        clone(from_trimmed).predict(trimmed)


def test_a_saved_model_gives_identical_answers(from_trimmed, strangers, tmp_path):
    from_trimmed.save(tmp_path / "signals.gesteme")
    routine, _ = synthetic.make_routine(["hoist", "stop"])
    for copy in (gesteme.load_model(tmp_path / "signals.gesteme"), pickle.loads(pickle.dumps(from_trimmed))):
        assert_array_equal(copy.predict_proba(strangers), from_trimmed.predict_proba(strangers))
        assert copy.recognize(strangers) == from_trimmed.recognize(strangers)
        assert copy.spot(routine) == from_trimmed.spot(routine) != []


def test_a_pickle_carries_no_training_clips(trimmed):
    assert b"Recording" not in pickle.dumps(Recognizer().fit(trimmed[:4]))


def test_using_a_model_needs_no_scikit_learn(from_trimmed, tmp_path, python):
    from_trimmed.save(tmp_path / "signals.gesteme")
    code = f"""
import sys, gesteme
model = gesteme.load_model({str(tmp_path / "signals.gesteme")!r})
clip = gesteme.synthetic.perform("stop")
print(model.recognize([clip])[0].label, model.spot(clip)[0].label, "sklearn" in sys.modules)"""
    assert python(code).split() == ["stop", "stop", "False"]


def test_answers_do_not_depend_on_the_threads(trimmed, from_trimmed):
    set_threads(1)
    try:
        assert_allclose(Recognizer().fit(trimmed).scores(trimmed), from_trimmed.scores(trimmed), atol=1e-3)
    finally:
        set_threads(None)


@pytest.mark.parametrize("labels", [[7, -1, 10**12], ["None", "=1+1", "<b>ü"], np.array([2.0, 0.0, 1.0])])
def test_labels_are_any_strings_or_integers(trimmed, labels):
    clips = [trimmed[row].values for row in (0, 2, 6)]
    assert Recognizer().fit(clips, labels).predict(clips).tolist() == list(labels)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [(None, "no labels"), (["a"], "each clip one label"), (["a", 1], "one kind"), ([0.5, None], "label 1 is 0.5")],
)
def test_bad_labels_are_explained(trimmed, labels, cause):
    with pytest.raises(GestemeError, match=cause):
        Recognizer().fit(list(trimmed[:2]), labels)


def test_bad_clips_are_explained(from_trimmed, trimmed):
    clip = trimmed[0]
    armless = Recording(np.delete(clip.values, 5, axis=1), names=np.delete(clip.names, 5), source="armless.csv")
    for clips, cause in [
        (clip, "list of clips"),
        (["clip.csv"], "gesteme.load"),
        ([np.zeros((9, 4))], "holds 4 channels, but the model is for 20 points in 3-D"),
        ([armless], "armless.csv: lacks the joints left_elbow"),
        ([Recording(clip.values, clip.times * 1e6, clip.names)], "lasts over"),
    ]:
        with pytest.raises(GestemeError, match=cause):
            from_trimmed.predict(clips)


def test_a_held_out_gesture_never_becomes_background(continuous):
    kept, held_out = [continuous[0], continuous[2]], continuous[1].excerpt
    (scene,) = Lesson.of(kept, ["a", "b"], gesteme.recipes.Auto().intake(kept, 30)).scenes
    rate = len(scene.frames) / held_out.whole.duration
    assert set(scene.targets[int(held_out.start * rate) + 2 : int(held_out.end * rate) - 2]) == {WITHHELD}
    assert set(scene.targets) == {0, 1, NOTHING, WITHHELD}


def test_background_clips_are_no_class_and_are_not_scored(trimmed):
    still = synthetic.stand_still(3)
    data = Dataset([*trimmed, still], [*trimmed.labels, "_background"])
    model = Recognizer().fit(data)
    assert "_background" not in model.classes_
    assert model.score(data) == 1
    assert len(gesteme.evaluate(model, data, cv=2).data) == len(trimmed)


def test_rows_that_overlap_share_a_fold():
    whole = Recording(np.zeros((600, 1)))
    spans = [(0, 2), (6, 8), (1, 5), (4, 4.5), (8, 9), (10, 12), (11, 13), (15, 16)]
    data = Dataset([whole.cut(*span, Excerpt(whole, *span, ())) for span in spans], list("abababab"))
    assert sorted(fold.test.tolist() for fold in make_folds(data, 5).folds) == [[0, 2, 3], [1], [4], [5, 6], [7]]


def test_integer_labels_stay_integers_beside_background(trimmed):
    data = Dataset([*trimmed[:4], *trimmed[10:14], synthetic.stand_still(3)], [9, 9, 10, 10] * 2 + ["_background"])
    assert Recognizer().fit(data).classes_.tolist() == [9, 10]
    assert gesteme.evaluate(Recognizer(), data, cv=2).per_class == {9: 1, 10: 1}
