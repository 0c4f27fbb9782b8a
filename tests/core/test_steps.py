import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import logm
from scipy.spatial.transform import Rotation

from gesteme import synthetic
from gesteme.features.history import Changes, Hold
from gesteme.features.step import Feed
from gesteme.recipes.skeleton import fit_pose, opposite_points

WAVE = synthetic.perform("slew_left")


def test_a_lost_value_is_held_for_a_while():
    assert_allclose(Hold(2)(np.array([[np.nan, 1, np.nan, np.nan, np.nan, 2]]).T).ravel(), [np.nan, 1, 1, 1, np.nan, 2])


def test_changes_by_hand():
    frames = np.array([[7.0, 0, 0], [8, 0.9, 3.9], [9, 0, 0]])
    eased = 3.9 / 2
    assert_allclose(Changes(1, 1, (1, 2))(frames)[-1], [9, -0.9, 0, 0, eased, 1.8 / np.sqrt(1.9), eased], rtol=1e-6)


def test_a_pose_ignores_place_size_and_heading():
    pose = fit_pose(WAVE.values, WAVE.names, 30, flat=False)
    moved = 1000 * WAVE.values @ Rotation.from_euler("y", 130, degrees=True).as_matrix() + [5, -7, 900]
    assert_allclose(pose(moved), pose(WAVE.values), atol=1e-9)


def test_the_shoulders_stand_in_for_lost_hips():
    pose, legless = fit_pose(WAVE.values, WAVE.names, 30, flat=False), WAVE.values.copy()
    legless[:, [0, 1, *range(12, 20)]] = np.nan
    wrist = 3 * (len(pose.bones) + WAVE.names.index("left_wrist"))
    assert_allclose(pose(legless)[:, wrist : wrist + 3], pose(WAVE.values)[:, wrist : wrist + 3], atol=0.3)


def test_unnamed_points_get_the_bones_of_their_limbs(trimmed):
    frames = np.concatenate([clip.values for clip in trimmed[:10]])
    bones = fit_pose(frames, tuple(map(str, range(20))), 30, flat=False).bones
    assert {(4, 5), (5, 6), (6, 7), (8, 9), (9, 10), (10, 11)} <= {tuple(sorted(bone)) for bone in bones.tolist()}


@pytest.mark.parametrize("size", [1, 7, 200])
def test_all_of_a_models_steps_give_the_same_in_pieces(from_trimmed, size):
    model = from_trimmed.model_
    frames = model.intake.frames(synthetic.make_routine(["hoist", "stop"])[0])
    frames[20:40, 5:8] = frames[70:73] = np.nan
    steps = model.classifier.features.then(model.spotter.scoring)
    feed = Feed(steps)
    pieces = [feed.push(frames[at : at + size]) for at in range(0, len(frames), size)]
    assert_allclose(np.concatenate(pieces), steps(frames), atol=1e-3)


def test_a_summary_is_the_matrix_logarithm_of_the_moments(from_trimmed):
    classifier = from_trimmed.classifier_
    summarizer = classifier.summarizer
    sketch = summarizer.sketches([classifier.features(from_trimmed.intake_.frames(WAVE))])
    half = np.column_stack([sketch[0], np.ones(32), np.linspace(-1, 1, 32)])[:16]
    expected = logm(half.T @ half / 16 / 0.03 + np.eye(half.shape[1]))
    assert_allclose(summarizer.summaries(sketch)[0, 0], expected[0, 0], rtol=1e-3)
    rows, columns = np.triu_indices(len(expected))
    even = (summarizer.mirror_signs[: len(rows)] > 0) & (rows != columns)
    found = summarizer.summaries(sketch)[0, : len(rows)]
    assert_allclose(found[even], np.sqrt(2) * expected[rows, columns][even], atol=1e-4)


def test_a_mirror_only_changes_a_summarys_signs(from_trimmed):
    classifier, frames = from_trimmed.classifier_, from_trimmed.intake_.frames(WAVE)
    mirrored = frames[:, opposite_points(from_trimmed.intake_.wanted)] * [-1, 1, 1]
    plain, image = classifier.summaries_and_scores([frames, mirrored])[0]
    assert_allclose(image, plain * classifier.summarizer.mirror_signs, atol=0.02)
    assert np.abs(image - plain).max() > 0.2
