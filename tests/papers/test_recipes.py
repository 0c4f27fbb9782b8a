import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

import gesteme
from gesteme import GestemeError, Recognizer, Recording
from gesteme.evaluation.frames import label_frames
from gesteme.features.step import Feed
from gesteme.hmm import Gaussian
from gesteme.motion import BACKGROUND
from gesteme.recipes import Lesson
from gesteme.recipes.angles import Angles
from gesteme.recipes.class_states import Stretch, plain_matches, stretches_of
from gesteme.recipes.gestemes import Gestemes
from gesteme.recipes.laban import Laban

RECIPES = {"laban": Laban(), "gestemes": Gestemes(gestemes=8), "angles": Angles()}
each_recipe = pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)


@pytest.fixture(scope="module", params=RECIPES)
def model(request, taught):
    return Recognizer(RECIPES[request.param]).fit(taught)


def changed(clips, change):
    return [Recording(change(clip.values.copy()), clip.times, clip.names) for clip in clips]


def without(clips, *words):
    kept = [number for number, name in enumerate(clips[0].names) if not any(word in name for word in words)]
    return [
        Recording(clip.values[:, kept], clip.times, [clip.names[n] for n in kept], source="a.csv") for clip in clips
    ]


def hiding(clips, *words):
    hidden = np.array([any(word in name for word in words) for name in clips[0].names])
    assert hidden.any()
    return changed(clips, lambda values: np.where(hidden[:, None], np.nan, values))


def test_strangers_are_recognised(model, strangers):
    assert model.score(strangers) >= 0.85


def test_unit_place_and_heading_change_nothing(model, strangers):
    turn = Rotation.from_euler("y", 2).as_matrix()
    moved = changed(strangers, lambda values: 1000 * (values @ turn + [5, 1, -3]))
    assert_allclose(model.scores(moved), model.scores(strangers), rtol=1e-6, atol=1e-6)


def test_training_in_millimetres_changes_nothing(model, taught, strangers):
    again = Recognizer(model.recipe).fit(changed(taught, lambda values: 1000 * values), taught.labels)
    assert_allclose(again.scores(strangers), model.scores(strangers), rtol=1e-4, atol=1e-4)


def test_features_in_pieces_equal_the_whole(model, strangers):
    frames, features = model.intake_.frames(strangers[0]), model.classifier_.features
    feed = Feed(features)
    pieces = [
        *(feed.push(piece) for piece in np.array_split(frames, len(frames) // 2)),
        feed.push(frames[:0], last=True),
    ]
    assert_allclose(np.concatenate([piece for piece in pieces if len(piece)]), features(frames), atol=1e-6)


def test_a_saved_model_scores_the_same(model, strangers, tmp_path):
    model.save(tmp_path / "model")
    assert_allclose(gesteme.load_model(tmp_path / "model").scores(strangers), model.scores(strangers))


def test_hidden_legs_do_not_spoil_arm_signals(model, strangers):
    assert model.score(hiding(strangers, "knee", "ankle", "foot"), strangers.labels) >= 0.75


def test_a_hidden_arm_or_a_single_frame_gives_finite_scores(model, strangers):
    scores = model.scores([*hiding(strangers[:2], "left_elbow", "left_wrist", "left_hand"), strangers[0].cut(0, 0.01)])
    assert np.isfinite(scores).all()
    assert np.ptp(scores, axis=1).all()


@each_recipe
def test_training_survives_joints_that_some_or_all_clips_hide(recipe, taught, strangers):
    clips = hiding(taught, "ankle", "foot")
    clips[::5] = hiding(clips[::5], "left_wrist", "left_hand")
    assert Recognizer(recipe).fit(clips, taught.labels).score(strangers) >= 0.75


@each_recipe
def test_flat_landmarks(recipe, taught, strangers):
    train, test = (changed(clips, lambda values: values[..., :2] * [400, -400]) for clips in (taught, strangers))
    assert Recognizer(recipe).fit(train, taught.labels).score(test, strangers.labels) >= 0.75


@pytest.mark.parametrize("name", RECIPES)
@pytest.mark.parametrize(("rows", "seconds"), [([0, 2, 4], 99), ([0], 99), ([0], 0.01), ([0, 2], 0.05)])
def test_very_little_data(name, taught, rows, seconds):
    clips = [taught[row].cut(0.7, 0.7 + max(seconds, 0.034)) for row in rows]
    model = Recognizer(name).fit(clips, taught.labels[rows])
    assert model.predict(clips).tolist() == taught.labels[rows].tolist()
    assert np.isfinite(model.scores(taught[:3])).all()


@pytest.mark.parametrize(
    "recipe",
    [
        Laban(ranking="frames", update="all"),
        Laban(threshold=3.5, relative=False, aligned=True),
        Laban(assignment="hard"),
        Gestemes(features="poses"),
        Gestemes(features="velocity", covariance="diagonal"),
        Gestemes(features="pca", limbs=("arms", "left_wrist:left_hand")),
        Angles(pca=6, components=2, states=1),
        Angles(subset=(1, 2, "right_shoulder", 4, 5)),
    ],
    ids=repr,
)
def test_variants_learn(recipe, taught, strangers):
    assert Recognizer(recipe).fit(taught).score(strangers) >= 0.7


def test_distances_recognise_new_takes_in_any_unit(taught):
    model = Recognizer(Angles(features="distances")).fit(taught[::2])
    assert model.score(changed(taught[1::2], lambda values: 1000 * values), taught.labels[1::2]) >= 0.9


def test_z_scores_per_clip_need_the_whole_clip(taught):
    model = Recognizer(Angles(zscores="clip")).fit(taught)
    vectors = model.classifier_.features(model.intake_.frames(taught[0]))
    assert model.classifier_.features.needs_whole_clip == "zscores=clip"
    assert_allclose([vectors.mean(axis=0), vectors.std(axis=0)], [[0] * 10, [1] * 10], atol=1e-9)


def test_angles_models_start_in_the_first_state_and_never_go_back(taught):
    for hmm in Recognizer(Angles(states=3)).fit(taught).classifier_.hmms:
        assert hmm.start.tolist() == [1, 0, 0]
        assert ((hmm.transitions > 0) == np.triu(np.ones((3, 3), bool))).all()


@pytest.mark.parametrize(("name", "joint"), [("laban", "head"), ("gestemes", "left_elbow"), ("angles", "right_knee")])
def test_a_missing_joint_is_named(name, joint, taught):
    with pytest.raises(GestemeError, match=f"a.csv.*{joint}"):
        Recognizer(name).fit(without(taught, joint), taught.labels)


@pytest.mark.parametrize("recipe", [Laban(), Gestemes(features="pca"), Angles(subset=(1, 2, 3, 4, 5))], ids=repr)
def test_an_upper_body_is_enough(recipe, taught, strangers):
    train, test = (without(clips, "knee", "ankle", "foot") for clips in (taught, strangers))
    assert Recognizer(recipe).fit(train, taught.labels).score(test, strangers.labels) >= 0.75


@each_recipe
def test_channels_and_bodies_of_no_size_are_refused(recipe, taught):
    with pytest.raises(GestemeError, match="needs a skeleton"):
        Recognizer(recipe).fit([np.ones((9, 6))], ["a"])
    with pytest.raises(GestemeError, match="check the tracking"):
        Recognizer(recipe).fit(changed(taught[:2], np.zeros_like), ["a", "b"])


@pytest.mark.parametrize("recipe", [Laban, Gestemes, Angles])
@pytest.mark.parametrize("value", ["nonsense", -1, (0.5, 99), float("nan")])
def test_every_bad_parameter_is_refused_by_name(recipe, value, taught):
    for name in recipe().get_params():
        with pytest.raises(GestemeError, match=name):
            Recognizer(recipe(**{name: value})).fit(taught)


def test_key_poses_are_real_frames_of_their_class(taught):
    model = Recognizer(Laban(size=12)).fit(taught)
    assert len(model.classifier_.key_poses) == 12
    for pose, target in zip(model.classifier_.key_poses, model.classifier_.key_pose_classes, strict=True):
        own = np.concatenate([model.intake_.frames(clip) for clip in taught[taught.labels == model.classes_[target]]])
        own = (own - own[:, :1]).reshape(len(own), -1)
        assert (own @ pose.ravel() / np.linalg.norm(own, axis=1)).max() == pytest.approx(np.linalg.norm(pose), 1e-12)


def test_there_is_a_background_state_only_where_there_is_background(taught, routines):
    assert Recognizer("laban").fit(taught).classifier_.hmm.states == 4
    assert Recognizer(Laban(background=False)).fit(routines).classifier_.hmm.states == 4
    model = Recognizer("laban").fit(routines)
    assert model.classifier_.hmm.states == 5
    assert set(label_frames(model, routines[0].excerpt.whole)) == {*model.classes_, BACKGROUND}


def test_background_does_not_change_the_scores_of_clips(routines, strangers):
    both = [Recognizer(Laban(background=choice)).fit(routines).scores(strangers) for choice in (True, False)]
    assert_allclose(*both)


def test_an_unlabelled_repetition_is_a_plain_match_but_a_stray_frame_is_not():
    emission, example = Gaussian([[10.0], [0.0]], [[1.0], [1.0]]), Stretch(np.full((3, 1), 10.0), np.zeros(3, int))
    rest = np.array([0, 0, 10, 0, 0, 0, 10, 10, 10, 0.0])[:, None]
    assert np.flatnonzero(plain_matches(emission, [example], rest)).tolist() == [6, 7, 8]


def test_withheld_gestures_reach_no_state(routines):
    train = routines[::2]
    lesson = Lesson.of(train, train.labels.tolist(), Laban().intake(train, 30))
    kept = sum(len(stretch.states) for stretch in stretches_of(lesson, lambda frames: frames, []))
    withheld = sum(clip.duration for clip in routines[1::2]) * 30
    assert kept == pytest.approx(sum(len(scene.frames) for scene in lesson.scenes) - withheld, abs=len(train))
