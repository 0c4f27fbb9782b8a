import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from gesteme import GestemeError, Recording
from gesteme.features.angles import JointAngles, SpineDistances
from gesteme.features.assignment import Assignment
from gesteme.features.batches import each_clip
from gesteme.features.context import ClipZScores, GaussianSmooth, StackPoses, WithVelocity
from gesteme.features.filling import FillFromOthers
from gesteme.features.laban import LABAN_QUALITIES, LabanFeatures, align_to_body
from gesteme.features.limbs import LimbDirections
from gesteme.features.measures import joint_angles, laban_features, spine_distances
from gesteme.features.step import Feed, Pipeline
from gesteme.motion.roles import BODY_ROLES

# Facing +z, so left is +x. The left arm is out to the side, the right forearm points forward, the right knee is up.
POSE = {
    "hip_center": (0, 10, 0),
    "spine": (0, 12, 0),
    "shoulder_center": (0, 15, 0),
    "head": (0, 17, 1),
    "left_shoulder": (2, 15, 0),
    "left_elbow": (5, 15, 0),
    "left_wrist": (7, 15, 0),
    "left_hand": (12, 15, 0),
    "right_shoulder": (-2, 15, 0),
    "right_elbow": (-2, 12, 0),
    "right_wrist": (-2, 12, 3),
    "right_hand": (-3, 10, 4),
    "left_hip": (1, 10, 0),
    "left_knee": (1, 5, 0),
    "left_ankle": (1, 1, 0),
    "left_foot": (1, 0, 1),
    "right_hip": (-1, 10, 0),
    "right_knee": (-1, 10, 5),
    "right_ankle": (-1, 7, 2),
    "right_foot": (-1, 6, 3),
}
JOINT = {role: number for number, role in enumerate(BODY_ROLES)}
seeds = st.integers(0, 2**32 - 1)
quickly = settings(max_examples=20, deadline=None, derandomize=True)


def still(frames=1):
    return np.tile(np.array([POSE[role] for role in BODY_ROLES], float), (frames, 1, 1))


def restless(seed, frames=12):
    return still(frames) + np.random.default_rng(seed).normal(0, 0.5, (frames, 20, 3))


def apply(step, bodies):
    return step(bodies[:, [JOINT[role] for role in step.joints]])


def named(recording, frame=0):
    return dict(zip(recording.names, recording.values[frame], strict=True))


def test_laban_features_of_a_pose_worked_by_hand():
    found = named(laban_features(Recording(still(5), names=BODY_ROLES)))
    expected = dict.fromkeys(LabanFeatures.names, 0.0) | {
        "head_forward": 1,
        "tilt": np.arctan(1 / 7),
        "contraction": (13 + 5) / 2,
        "depth": 5,
        "height": 17,
        "width": 15,
        "dissymmetry": 12 / (12 + 5),
        "left_reach": 10,
        "right_reach": np.sqrt(1 + 25 + 16),
    }
    assert found == pytest.approx(expected, abs=1e-8)
    assert [len(names) for names in LABAN_QUALITIES.values()] == [2, 2, 6, 1, 3, 3]


def test_laban_derivatives_of_polynomial_movement():
    bodies, time = still(31), np.arange(31) / 30
    bodies[:, JOINT["hip_center"], 1] -= 0.5 * time
    bodies[:, JOINT["left_hand"], 1] += 3 * time**2
    bodies[:, JOINT["right_hand"], [0, 2]] += np.outer(time**3, [3, 4])
    found = dict(zip(LabanFeatures.names, LabanFeatures(30, relative=False)(bodies)[15], strict=True))
    moving = {name: found[name] for quality in ("Effort: Flow", "Effort: Weight") for name in LABAN_QUALITIES[quality]}
    expected = {
        "right_hand_jerk": 6 * 5,
        "hip_vertical_velocity": -0.5,
        "left_hand_vertical_velocity": 3,
        "left_hand_vertical_acceleration": 6,
    }
    assert moving == pytest.approx(dict.fromkeys(moving, 0) | expected, abs=1e-7)


def test_tilt_is_taken_before_the_alignment_unless_asked():
    bowed = Rotation.from_euler("x", 0.5).apply(still()[0])[None]
    assert LabanFeatures(30)(bowed)[0, 1] == pytest.approx(0.5 + np.arctan(1 / 7))
    assert LabanFeatures(30, literal=True)(bowed)[0, 1] == pytest.approx(np.arctan(1 / 7))


@quickly
@given(seeds)
def test_alignment_is_the_papers_five_steps(seed):
    body = Rotation.from_euler("y", seed % 7).apply(restless(seed)[0])
    hip = body[JOINT["hip_center"]]
    expected = body - hip

    def line(start, end):
        return expected[JOINT[end]] - expected[JOINT[start]]

    x, _, z = line("left_shoulder", "right_shoulder")
    expected = Rotation.from_euler("y", -np.arctan2(x, z)).apply(expected)
    x, y, _ = line("hip_center", "shoulder_center")
    expected = Rotation.from_euler("z", np.arctan2(x, y)).apply(expected)
    _, y, z = line("left_shoulder", "right_shoulder")
    expected = Rotation.from_euler("x", np.arctan2(y, z)).apply(expected)
    assert line("left_shoulder", "right_shoulder")[1] == pytest.approx(0, abs=1e-9)
    assert_allclose(align_to_body(body[None])[0], expected + hip, atol=1e-9)


def test_angles_of_a_pose_worked_by_hand():
    found = np.degrees(joint_angles(Recording(still(), names=BODY_ROLES)).values[0])
    assert_allclose(found, [90, 180, 90, 180, 90, 45, 180, 90, 180, 90], atol=1e-9)


def test_a_subset_of_angles_needs_only_its_own_joints():
    arm = ["right_shoulder", "right_elbow", "right_wrist"]
    recording = Recording(still()[:, [JOINT[role] for role in arm]], names=arm, source="arm.csv")
    assert named(joint_angles(recording, [1])) == pytest.approx({"right_elbow": np.pi / 2})
    with pytest.raises(GestemeError, match=r"arm.csv.*right_hip, right_knee, right_ankle"):
        joint_angles(recording, [1, 6])


def test_distances_of_a_pose_worked_by_hand():
    found = spine_distances(Recording(still(), names=BODY_ROLES)).values[0]
    assert_allclose(found**2, [13, 13, 4, 34, 13, 58, 5, 5, 30, 50, 30, 122])


def test_limb_directions_of_a_pose_worked_by_hand():
    assert_allclose(apply(LimbDirections(), still()), [[1, 0, 0, 1, 0, 0, 0, -1, 0, 0, 0, 1]])


@pytest.mark.parametrize("step", [LabanFeatures(30), JointAngles(), SpineDistances(), LimbDirections(facing=True)])
@quickly
@given(seeds, st.floats(1e-3, 1e3), st.floats(-np.pi, np.pi))
def test_features_ignore_unit_place_and_heading(step, seed, scale, heading):
    bodies = restless(seed)
    moved = (bodies @ Rotation.from_euler("y", heading).as_matrix() + [30, -7, 100]) * scale
    assert_allclose(apply(step, moved), apply(step, bodies), atol=1e-6)


@pytest.mark.parametrize("step", [JointAngles(), SpineDistances()])
@quickly
@given(seeds)
def test_angles_and_distances_ignore_any_rotation(step, seed):
    bodies = restless(seed)
    assert_allclose(apply(step, bodies @ Rotation.random(None, seed).as_matrix()), apply(step, bodies), atol=1e-9)


@quickly
@given(seeds)
def test_a_mirror_swaps_the_sides_of_laban_features(seed):
    def other(name):
        return name.replace("left", "?").replace("right", "left").replace("?", "right")

    bodies, names = restless(seed), LabanFeatures.names
    mirrored = LabanFeatures(30)(bodies[:, [JOINT[other(role)] for role in BODY_ROLES]] * [-1, 1, 1])
    mirrored[:, names.index("dissymmetry")] = 1 - mirrored[:, names.index("dissymmetry")]
    assert_allclose(mirrored[:, [names.index(other(name)) for name in names]], LabanFeatures(30)(bodies), atol=1e-7)


def test_a_lost_joint_takes_only_its_own_features():
    bodies = still(40)
    bodies[10:20, JOINT["left_foot"]] = np.nan
    features = laban_features(Recording(bodies, names=BODY_ROLES))
    assert [name for name, value in named(features, 15).items() if np.isnan(value)] == ["depth", "height", "width"]
    assert_allclose(features.values[[9, 20]], features.values[[0, 0]], atol=1e-8)


def test_a_body_without_legs_has_the_amplitudes_of_what_there_is():
    assert named(laban_features(Recording(still()[:, :12], names=BODY_ROLES[:12])))["height"] == pytest.approx(7)


@pytest.mark.parametrize("step", [LabanFeatures(30), JointAngles(), SpineDistances(), LimbDirections(facing=True)])
def test_a_body_of_no_size_has_no_features(step):
    assert np.isnan(apply(step, np.zeros((3, 20, 3)))).all()


def test_smoothing_agrees_with_scipy():
    frames = restless(0, 30)
    assert_allclose(GaussianSmooth(2.0)(frames), gaussian_filter1d(frames, 2.0, axis=0, mode="nearest", truncate=3))
    assert_allclose(GaussianSmooth(0)(frames), frames)


def test_stacking_and_velocity():
    frames = np.array([[1.0], [2.0], [4.0]])
    assert StackPoses(3)(frames).tolist() == [[1, 1, 2], [1, 2, 4], [2, 4, 4]]
    assert WithVelocity(10)(frames).tolist() == [[1, 5], [2, 15], [4, 10]]


def test_soft_and_hard_assignment():
    centres, frames = np.array([[3.0, 4.0], [0.0, 15.0]]), np.array([[0.0, 0.0], [np.nan, np.nan]])
    assert_allclose(Assignment(centres)(frames), [[0.25, 0.75], [np.nan, np.nan]])
    assert_allclose(Assignment(centres, hard=True)(frames), [[1, 0], [np.nan, np.nan]])


def test_filling_follows_a_correlated_feature():
    fill = FillFromOthers(np.array([1.0, 10.0]), np.array([[4.0, 6.0], [6.0, 16.0]]))
    assert_allclose(fill(np.array([[3, np.nan], [np.nan, 18], [np.nan] * 2])), [[3, 13], [4, 18], [np.nan] * 2])


STEPS = [
    GaussianSmooth(2.0),
    StackPoses(4),
    WithVelocity(30),
    LabanFeatures(30),
    Pipeline((GaussianSmooth(1.0), LabanFeatures(30, literal=True), StackPoses(3))),
]


@pytest.mark.parametrize("step", STEPS)
@quickly
@given(st.lists(st.integers(1, 9), min_size=1, max_size=8))
def test_pieces_give_the_same_as_the_whole(step, sizes):
    bodies, feed = restless(0, sum(sizes)), Feed(step)
    bodies[3:5, JOINT["left_hand"]] = np.nan
    pieces = [feed.push(piece) for piece in np.split(bodies, np.cumsum(sizes)[:-1])]
    pieces.append(feed.push(bodies[:0], last=True))
    assert_allclose(np.concatenate([piece for piece in pieces if len(piece)]), step(bodies), atol=1e-8)


@pytest.mark.parametrize("step", [*STEPS, ClipZScores()])
def test_clips_in_a_batch_do_not_touch(step):
    clips = [restless(seed, frames) for seed, frames in enumerate([1, 5, 2100, 2, 30, 1])]
    for together, clip in zip(each_clip(step, clips), clips, strict=True):
        assert_allclose(together, step(clip), atol=1e-8)
