"""Which way is up. Inside gesteme it is y, whatever the tracker chose."""

import numpy as np

from gesteme.arrays import Floats
from gesteme.hmm import kernel
from gesteme.motion.recording import Recording

# Proper rotations, so that left stays left: each row picks one of the new x, y and z.
_TURNS = {
    "y": [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
    "-y": [[1, 0, 0], [0, -1, 0], [0, 0, -1]],
    "z": [[1, 0, 0], [0, 0, 1], [0, -1, 0]],
    "-z": [[1, 0, 0], [0, 0, -1], [0, 1, 0]],
    "x": [[0, -1, 0], [1, 0, 0], [0, 0, 1]],
    "-x": [[0, 1, 0], [-1, 0, 0], [0, 0, 1]],
}

# From lower to upper joint, with a weight. The trunk outvotes the legs of someone who sits on the floor, but the legs
# settle it for someone who stoops. The neck serves a webcam that sees no hips.
_UPWARD = {
    ("hip_center", "shoulder_center"): 1.0,
    ("left_ankle", "left_hip"): 0.35,
    ("right_ankle", "right_hip"): 0.35,
    ("shoulder_center", "head"): 0.1,
}
# MediaPipe's z is a guess at depth, and overstates how far a trunk leans towards the camera.
_MEDIAPIPE_SCALE = np.array([1, 1, 0.2])


def up_axis(*recordings: Recording) -> str:
    """The axis, such as "y" or "-z", along which these bodies mostly stand; "y" if there is no body."""
    directions = (
        weight * _bones(each, ends, 1 + len(each) // 50).sum(axis=0)
        for each in recordings
        for ends, weight in _UPWARD.items()
    )
    votes = sum(directions, np.zeros(3))
    if not votes.any():
        return "y"
    axis = int(np.abs(votes).argmax())
    return ("-" if votes[axis] < 0 else "") + "xyz"[axis]


def ever_upright(recording: Recording, up: str) -> bool:
    """Whether the trunk ever leans less than 60 degrees from the axis `up`, or cannot be seen."""
    for ends in (("hip_center", "shoulder_center"), ("shoulder_center", "head")):
        bones = _bones(recording, ends, 1)
        if len(bones):
            return bool((upright(bones, up)[:, 1] > 0.5).any())
    return True


def _bones(recording: Recording, ends: tuple[str, str], stride: int) -> Floats:
    """The unit vector from one joint to another, in every `stride`-th frame that shows both."""
    if not (recording.has_points and recording.layout.has(*ends)):
        return np.zeros((0, 3))
    joints = upright(recording.layout.pick(recording.values[::stride], ends), "y")
    bones = np.subtract(joints[:, 1], joints[:, 0], dtype=np.float64, order="C")
    if recording.layout.has("mouth_left"):
        bones *= _MEDIAPIPE_SCALE
    return np.asarray(bones[: _gather_directions(bones)])


@kernel
def _gather_directions(vectors: Floats) -> int:
    """Moves those that have a direction to the front, at unit length, and counts them."""
    count = 0
    for row in range(len(vectors)):
        length = np.sqrt(vectors[row, 0] ** 2 + vectors[row, 1] ** 2 + vectors[row, 2] ** 2)
        if length > 0:
            for axis in range(3):
                vectors[count, axis] = vectors[row, axis] / length
            count += 1
    return count


def upright(points: Floats, up: str) -> Floats:
    """Turn `(..., 2 or 3)` coordinates so that the axis `up` becomes y. Flat input gains a z of zero."""
    if points.shape[-1] == 2:
        points = np.concatenate([points, 0 * points[..., :1]], axis=-1)
    if up == "y":
        return points
    turn = np.array(_TURNS[up])
    turned: Floats = points[..., np.abs(turn).argmax(axis=1)] * turn.sum(axis=1)
    return turned
