"""Which way is up. Inside gesteme it is y, whatever the tracker chose."""

import numpy as np

from gesteme.arrays import Floats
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
UP_AXES = tuple(_TURNS)


def up_axis(*recordings: Recording) -> str:
    """The axis, such as "y" or "-z", along which these bodies' trunks mostly point; "y" if there is no trunk."""
    votes = np.zeros(3)
    for recording in recordings:
        ends = [role for role in ("hip_center", "shoulder_center", "head") if recording.layout.has(role)][:2]
        if recording.kind == "body" and len(ends) == 2:
            joints = recording.layout.pick(recording.values[:: 1 + len(recording) // 50], ends)
            trunks = joints[:, 1] - joints[:, 0]
            lengths = np.linalg.norm(trunks, axis=1)
            votes[: trunks.shape[1]] += (trunks[lengths > 0] / lengths[lengths > 0, None]).sum(axis=0)
    if not votes.any():
        return "y"
    axis = int(np.abs(votes).argmax())
    return ("-" if votes[axis] < 0 else "") + "xyz"[axis]


def upright(points: Floats, up: str) -> Floats:
    """Turn `(..., 2 or 3)` coordinates so that the axis `up` becomes y. Flat input gains a z of zero."""
    if points.shape[-1] == 2:
        points = np.concatenate([points, 0 * points[..., :1]], axis=-1)
    if up == "y":
        return points
    turn = np.array(_TURNS[up])
    turned: Floats = points[..., np.abs(turn).argmax(axis=1)] * turn.sum(axis=1)
    return turned
