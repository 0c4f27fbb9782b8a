import itertools
import json

import c3d
import numpy as np
import pybvh
import pytest
from formats import samples
from formats.samples import KINECT_2, PIXELS, body, hand, quietly, with_last
from numpy.testing import assert_allclose, assert_array_equal

from gesteme.errors import GestemeError, GestemeWarning
from gesteme.formats import is_dataset, load, trackers
from gesteme.motion.roles import BODY_ROLES


def test_bvh_by_hand(write):
    recording = load(write("a.bvh", samples.bvh()))
    assert recording.names == ("Hips", "Chest", "Chest_end")
    # The hips turn 90 degrees about z, taking y to -x; then the chest 90 about its x, taking y to z.
    assert_allclose(recording.values[1], [[1, 2, 3], [-9, 2, 3], [-9, 2, 8]], atol=1e-12)
    assert recording.rate == pytest.approx(25)


@pytest.mark.parametrize("order", list(itertools.permutations("XYZ")))
def test_bvh_agrees_with_pybvh(write, order):
    path = write("a.bvh", samples.bvh(order, motion=np.random.default_rng(0).uniform(-170, 170, (5, 9))))
    assert_allclose(load(path).values, quietly(pybvh.read_bvh_file, path).node_positions(), atol=1e-9)


def test_bvh_with_positions_on_every_joint_and_no_frame_time(write):
    contents = samples.bvh(frame_time=0, motion=[[0] * 6 + [1, 20, 0, 0, 0, 0]])
    path = write("a.bvh", contents.replace("CHANNELS 3", "CHANNELS 6 Xposition Yposition Zposition"))
    with pytest.warns(GestemeWarning, match="30 frames a second was assumed"):
        assert load(path).values[0].tolist() == [[0, 0, 0], [1, 20, 0], [1, 25, 0]]


def test_bvh_faults_name_their_lines(write):
    with pytest.raises(GestemeError, match="line 20: 8 cells"):
        load(write("a.bvh", samples.bvh().removesuffix(" 0\n")))
    with pytest.raises(GestemeError, match="line 8: 'OFFSET 0 10'"):
        load(write("a.bvh", samples.bvh().replace("0 10 0", "0 10")))


def test_trc_gaps_do_not_shift_later_markers(write):
    recording = load(write("a.trc", samples.TRC))
    lost = [np.nan] * 3
    assert_array_equal(recording.values, [[[1, 2, 3], [4, 5, 6]], [lost, [7, 8, 9]], [[10, 11, 12], lost]])
    assert recording.layout.roles == ("left_wrist", "right_knee")
    assert_allclose(recording.times, np.arange(3) / 60)


def write_c3d(path):
    writer = c3d.Writer(point_rate=100)
    for frame in range(3):
        points = np.zeros((3, 5), dtype=np.float32)
        points[:, :3] = np.arange(1, 10).reshape(3, 3) + frame
        points[1, 3:] = -(frame == 1)
        writer.add_frames([(points, np.zeros((0, 0)))])
    writer.set_point_labels(["Ann:LSHO", "Ann:RSHO", "Bob:LSHO"])
    with path.open("wb") as file:
        quietly(writer.write, file)
    return path


@pytest.mark.filterwarnings("ignore")
def test_c3d(tmp_path):
    recording = load(write_c3d(tmp_path / "a.c3d"))
    assert (recording.names, recording.rate) == (("LSHO", "RSHO"), pytest.approx(100))
    assert_array_equal(recording.values[:2], [[[1, 2, 3], [4, 5, 6]], [[2, 3, 4], [np.nan] * 3]])
    assert load(tmp_path / "a.c3d", person=2).values[0].tolist() == [[7, 8, 9]]


@pytest.mark.parametrize(("version", "points"), [(1, body()), (2, KINECT_2)])
def test_skl_with_decimal_commas_and_a_passer_by(write, version, points):
    lines = [samples.skl_line(version, frame, 20 + frame, pose) for frame, pose in enumerate(points)]
    lines.insert(3, samples.skl_line(version, 3, 23, points[0] + 2))
    with pytest.warns(GestemeWarning, match="more than one person"):
        recording = load(write("a.skl", "".join(lines).replace(".", ",")))
    assert_array_equal(recording.values, points)
    assert_allclose(recording.times[:3], [0, 0.021, 0.043])


def test_ntu_follows_the_one_who_moves_through_a_change_of_id(write):
    frames = [{1: KINECT_2[0] + 2, 72057594037931101 + (at > 3): pose} for at, pose in enumerate(KINECT_2)]
    assert_array_equal(quietly(load, write("a.skeleton", samples.ntu(frames))).values, KINECT_2)


def test_openpose_follows_one_person_whatever_their_order(write, tmp_path):
    other = PIXELS[0] * [0.5, 0.5, 1] + [600, 0, 0]
    frames = PIXELS.copy()
    frames[1, 4] = 0
    people = {0: [other, frames[0]], 1: [frames[1], other], 2: [other], 3: [], 5: [other, frames[5]]}
    for frame, seen in people.items():
        write(f"take/take_{frame:012}_keypoints.json", samples.openpose(*seen))
    recording = quietly(load, tmp_path / "take")
    expected = PIXELS[..., :2].copy()
    expected[1, 4] = expected[2:5] = np.nan
    assert_array_equal(recording.values, expected)
    assert recording.layout.roles[4] == "right_wrist"
    assert not is_dataset(tmp_path / "take")
    write("take/other_000000000001_keypoints.json", samples.openpose())
    with pytest.raises(GestemeError, match="not frames of one recording"):
        load(tmp_path / "take")


def test_openpose_hands(write):
    person = {"pose_keypoints_2d": PIXELS[0].ravel().tolist(), "hand_right_keypoints_2d": [5, 6, 0.1] * 21}
    recording = load(write("a.json", json.dumps({"people": [person]})), rate=30)
    assert recording.layout.pick(recording.values, ["right_index_tip"]).tolist() == [[[5, 6]]]


def test_coco_array_with_confidences(tmp_path):
    pixels = body(trackers.COCO)[..., :2] * 300
    scored = with_last(pixels, 0.9)
    scored[2, 9, 2] = 0.05
    np.save(tmp_path / "a.npy", scored)
    np.savez(tmp_path / "b.npz", keypoints=np.stack([pixels / 2, pixels + 1]), scores=[scored[..., 2]] * 2, fps=25)
    pixels[2, 9] = np.nan
    assert_array_equal(quietly(load, tmp_path / "a.npy").values, pixels)
    recording = quietly(load, tmp_path / "b.npz")
    assert_array_equal(recording.values, pixels + 1)
    assert (recording.names, recording.rate) == (trackers.COCO, pytest.approx(25))


def test_an_array_is_a_skeleton_only_if_its_bones_fit(tmp_path):
    def kind(values):
        np.save(tmp_path / "a.npy", values)
        return quietly(load, tmp_path / "a.npy").kind

    noise = np.random.default_rng(0).normal(size=(30, 63))
    assert [kind(body()), kind(KINECT_2.reshape(6, -1)), kind(hand().reshape(4, -1))] == ["body", "body", "hand"]
    assert [kind(noise), kind(noise[:, :60].reshape(30, 20, 3)), kind(noise[:, 0])] == [
        "channels",
        "points",
        "channels",
    ]


def test_archive_with_names_and_times(tmp_path):
    np.savez(tmp_path / "a.npz", values=body(), names=BODY_ROLES, times=5 + np.arange(6) / 10)
    recording = load(tmp_path / "a.npz")
    assert recording.names == BODY_ROLES
    assert_allclose(recording.times, np.arange(6) / 10)


def test_pickles_are_never_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{"a": 1}]), allow_pickle=True)
    with pytest.raises(GestemeError, match="not a NumPy file of plain numbers"):
        load(tmp_path / "a.npy")


def test_folder_of_holistic_frames(tmp_path):
    pose = body(trackers.MEDIAPIPE_POSE, frames=12)
    for frame in range(12):
        parts = [with_last(pose[frame], 0.9), np.full(468 * 3, 0.5), np.zeros(63), hand(12)[frame]]
        np.save(tmp_path / f"{frame}.npy", np.concatenate([part.ravel() for part in parts]))
    recording = load(tmp_path, rate=30)
    assert_array_equal(recording.values[:, :33], pose)
    assert np.isnan(recording.layout.pick(recording.values, ["left_index_tip"])).all()
    assert_array_equal(recording.layout.pick(recording.values, ["right_index_tip"])[:, 0], hand(12)[:, 8])
