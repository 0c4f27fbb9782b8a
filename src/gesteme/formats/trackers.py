"""The points of common trackers in their order, for files that only number them."""

import numpy as np

from gesteme.arrays import Floats
from gesteme.motion import layout_of
from gesteme.motion.roles import BODY_ROLES, HAND_ROLES, SIDES


def _pairs(joints: str) -> tuple[str, ...]:
    return tuple(f"{side}_{joint}" for joint in joints.split() for side in SIDES)


def _of(side: str, joints: str) -> tuple[str, ...]:
    return tuple(f"{side}_{joint}" for joint in joints.split())


def hand(side: str) -> tuple[str, ...]:
    """One hand of two, named so that its wrist differs from the body's."""
    return tuple(f"{side}_hand_{role}" for role in HAND_ROLES)


def face(count: int) -> tuple[str, ...]:
    """The points of a face mesh."""
    return tuple(f"face_{number}" for number in range(count))


_ARM, _LEG, _TOES = "shoulder elbow wrist", "hip knee ankle", "big_toe small_toe heel"
_BOTH_HANDS = hand("left") + hand("right")

KINECT_1 = BODY_ROLES
KINECT_2 = (
    *("neck" if role == "shoulder_center" else role for role in BODY_ROLES),
    "spine_shoulder",
    *_of("left", "hand_tip thumb"),
    *_of("right", "hand_tip thumb"),
)
MEDIAPIPE_POSE = (
    "nose",
    *_of("left", "eye_inner eye eye_outer"),
    *_of("right", "eye_inner eye eye_outer"),
    *_pairs("ear"),
    "mouth_left",
    "mouth_right",
    *_pairs(f"{_ARM} pinky index thumb {_LEG} heel foot_index"),
)
COCO = ("nose", *_pairs(f"eye ear {_ARM} {_LEG}"))
_FEET = _of("left", _TOES) + _of("right", _TOES)
_OPENPOSE_ARMS = ("neck", *_of("right", _ARM), *_of("left", _ARM))
_OPENPOSE_LEGS = _of("right", _LEG) + _of("left", _LEG)
_OPENPOSE_FACE = ("right_eye", "left_eye", "right_ear", "left_ear")
OPENPOSE = {
    25: ("nose", *_OPENPOSE_ARMS, "mid_hip", *_OPENPOSE_LEGS, *_OPENPOSE_FACE, *_FEET),
    18: ("nose", *_OPENPOSE_ARMS, *_OPENPOSE_LEGS, *_OPENPOSE_FACE),
    15: ("head", *_OPENPOSE_ARMS, *_OPENPOSE_LEGS, "chest"),
    17: COCO,
}
_HUMAN_36M = ("pelvis", *_OPENPOSE_LEGS, "spine", "thorax", "nose", "head", *_of("left", _ARM), *_of("right", _ARM))

HOLISTIC = {1662: MEDIAPIPE_POSE + face(468) + _BOTH_HANDS, 258: MEDIAPIPE_POSE + _BOTH_HANDS}
"""By the length of a flat MediaPipe frame: 33 x (x, y, z, visibility), then (x, y, z) for the other points."""

_TRACKERS = {
    "MediaPipe's pose": MEDIAPIPE_POSE,
    "MediaPipe's hand": HAND_ROLES,
    "MediaPipe's left and right hand": _BOTH_HANDS,
    "MediaPipe's pose and hands": HOLISTIC[258],
    "MediaPipe's pose and face": MEDIAPIPE_POSE + face(468),
    "MediaPipe's pose, face and hands": HOLISTIC[1662],
    "COCO's keypoints": COCO,
    "COCO's whole body": COCO + _FEET + face(68) + _BOTH_HANDS,
    "Human3.6M's joints": _HUMAN_36M,
    "OpenPose's BODY_25": OPENPOSE[25],
    "OpenPose's COCO model": OPENPOSE[18],
    "Kinect v1's joints": KINECT_1,
    "Kinect v2's joints": KINECT_2,
}
_COUNTS_THAT_TELL = (21, 33, 42, 75, 133, 501, 543)
# In the right order, bones are about 0.35 of the mean distance between points; in a random order, about 1.
_LONGEST_BONES = 0.6


def guess_tracker(count: int, points: Floats | None, *, check: bool = False) -> tuple[str, tuple[str, ...]] | None:
    """The tracker that gives `count` points, and their names.

    Where the count is not enough, or with `check`, the `(frames, count, axes)` points must fit the tracker's bones.
    """
    candidates = [(title, names) for title, names in _TRACKERS.items() if len(names) == count]
    flat_coco = count == len(COCO) and points is not None and points.shape[2] == 2
    if candidates and not check and (count in _COUNTS_THAT_TELL or flat_coco):
        return candidates[0]
    if not candidates or points is None:
        return None
    sample = points[:: 1 + len(points) // 50]
    length, best = min((_relative_bone_length(sample, names), (title, names)) for title, names in candidates)
    return best if length < _LONGEST_BONES else None


def _relative_bone_length(points: Floats, names: tuple[str, ...]) -> float:
    inner, outer = np.array(layout_of(names).bones).T
    bones = np.linalg.norm(points[:, inner] - points[:, outer], axis=2)
    others = np.linalg.norm(points[:, inner, None] - points[:, None, outer], axis=3)
    return float(np.nansum(bones) * len(inner) / np.nansum(others)) if np.nansum(others) > 0 else np.inf
