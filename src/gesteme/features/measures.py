"""The papers' features of a whole recording, as named channels. No recogniser is involved."""

from collections.abc import Sequence

import numpy as np

from gesteme.arrays import Floats
from gesteme.errors import GestemeError
from gesteme.features.angles import ANGLES, JointAngles, SpineDistances
from gesteme.features.context import GaussianSmooth
from gesteme.features.laban import LABAN_NEEDS, LabanFeatures
from gesteme.motion import Recording
from gesteme.motion.axes import up_axis, upright
from gesteme.motion.resampling import resample
from gesteme.motion.roles import BODY_ROLES

LABAN_RATE = 30.0
LABAN_SMOOTHING = 0.067
MAX_LABAN_SECONDS = 6 * 3600.0


def laban_features(recording: Recording, *, relative: bool = False, smoothing: float = LABAN_SMOOTHING) -> Recording:
    """The 17 Laban features at 30 Hz, after Gaussian smoothing with a deviation of `smoothing` seconds.

    Lengths are in the recording's unit, or in body heights if `relative`. What a gap hides is missing.
    """
    if not 0 <= smoothing <= 1:
        raise GestemeError(f"smoothing must be from 0 to 1 second, not {smoothing}")
    if recording.duration > MAX_LABAN_SECONDS:
        raise recording.error(f"lasts over {MAX_LABAN_SECONDS:g} s; check its times' unit, or cut it into parts")
    body = upright(_positions(recording, BODY_ROLES, needed=LABAN_NEEDS), up_axis(recording))
    frames = GaussianSmooth(smoothing * LABAN_RATE)(resample(body, recording.times, LABAN_RATE))
    step = LabanFeatures(LABAN_RATE, relative, usual_joints(frames))
    times = recording.times[0] + np.arange(len(frames)) / LABAN_RATE
    return Recording(step(frames), times, step.names, source=recording.source)


def joint_angles(recording: Recording, numbers: Sequence[int] = tuple(ANGLES)) -> Recording:
    """The angles with these numbers at each frame, in radians."""
    return _frame_by_frame(JointAngles(tuple(numbers)), recording)


def spine_distances(recording: Recording, *, relative: bool = False) -> Recording:
    """The twelve distances at each frame, in the recording's unit, or in body heights if `relative`."""
    return _frame_by_frame(SpineDistances(relative), recording)


def usual_joints(frames: Floats) -> tuple[str, ...]:
    """Those of `BODY_ROLES` that are seen at least half as often as the best seen."""
    seen = (~np.isnan(frames[..., 0])).sum(axis=0)
    return tuple(role for role, count in zip(BODY_ROLES, seen, strict=True) if 2 * count >= seen.max())


def _frame_by_frame(step: JointAngles | SpineDistances, recording: Recording) -> Recording:
    values = step(upright(_positions(recording, step.joints, needed=step.joints), "y"))
    return Recording(values, recording.times, step.names, source=recording.source)


def _positions(recording: Recording, joints: Sequence[str], needed: Sequence[str]) -> Floats:
    if not recording.has_points:
        raise recording.error("holds channels, not joints; these features need a skeleton")
    tracked = [joint for joint in joints if joint in needed or recording.layout.has(joint)]
    positions = np.full((len(recording), len(joints), recording.values.shape[2]), np.nan)
    try:
        positions[:, [joints.index(joint) for joint in tracked]] = recording.layout.pick(recording.values, tracked)
    except GestemeError as error:
        raise recording.error(str(error)) from None
    return positions
