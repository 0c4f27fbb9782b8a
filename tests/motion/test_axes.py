import numpy as np
import pytest

from gesteme.motion import Recording
from gesteme.motion.axes import up_axis, upright

NAMES = ["left_hip", "right_hip", "left_shoulder", "right_shoulder", "nose", "left_ankle"]
STANDING = np.array([[1, 0, 0], [-1, 0, 0], [2, 5, 0], [-2, 5, 0], [0, 7, 1], [1, -4, 0]], dtype=float)


@pytest.mark.parametrize("up", ["x", "-x", "y", "-y", "z", "-z"])
def test_any_axis_is_found_and_turned_without_mirroring(up):
    turn = upright(np.eye(3), up)
    assert np.linalg.det(turn) == pytest.approx(1)
    tipped = STANDING @ turn.T
    assert np.sign(tipped[2, "xyz".index(up[-1])]) == (-1 if up[0] == "-" else 1)
    assert up_axis(Recording([tipped], names=NAMES)) == up
    np.testing.assert_array_equal(upright(tipped, up), STANDING)


@pytest.mark.parametrize("lost", [[], [0, 1, 5], [2, 3, 4]], ids=["nothing", "legs", "upper body"])
def test_image_coordinates_point_down_whichever_part_is_seen(lost):
    pixels = STANDING[:, :2] * [1, -1]
    pixels[lost] = np.nan
    assert up_axis(Recording([pixels], names=NAMES)) == "-y"


@pytest.mark.parametrize(("trunk", "leg"), [([0, 3, 4], [0, -4, 0]), ([0, 5, 0], [0, 0, 4])], ids=["stoops", "sits"])
def test_up_is_found_for_a_body_that_is_not_straight(trunk, leg):
    pose = STANDING * [1, 0, 0] + [[0, 0, 0], [0, 0, 0], trunk, trunk, np.multiply(trunk, 1.4), leg]
    assert up_axis(Recording([pose], names=NAMES)) == "y"


def test_mediapipe_depth_is_not_taken_for_up():
    leaning = STANDING * [1, -1, 0] + np.outer(STANDING[:, 1], [0, 0, -1.5])
    assert up_axis(Recording([leaning], names=[*NAMES[:5], "mouth_left"])) == "-y"


def test_without_a_body_y_stays_up():
    assert up_axis(Recording(np.ones((3, 2, 3))), Recording(np.ones((3, 2)), names=["left_ankle", "left_hip"])) == "y"
