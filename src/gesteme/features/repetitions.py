"""What a coach asks of a repetition: how long it took, and how far each joint moved."""

import numpy as np

from gesteme.features.angles import ANGLES, JointAngles
from gesteme.features.context import GaussianSmooth
from gesteme.motion import Event, Recording
from gesteme.motion.axes import upright

_SMOOTHING_SECONDS = 0.04


def angle_ranges(recording: Recording, event: Event) -> dict[str, tuple[float, float]]:
    """The least and greatest value, in degrees, of each joint angle that the recording shows during an event.

    The angles are lightly smoothed, since the extremes of a raw signal are those of the tracker's jitter.
    """
    numbers = tuple(number for number, angle in ANGLES.items() if recording.layout.has(*angle.joints))
    if not numbers or not recording.has_points:
        raise recording.error("shows no body joints, so there are no angles to measure")
    measure, clip = JointAngles(numbers), recording.cut(event.start, event.end)
    angles = measure(upright(recording.layout.pick(clip.values, measure.joints), "y"))
    degrees = np.degrees(GaussianSmooth(_SMOOTHING_SECONDS * clip.rate)(angles))
    seen = (column[~np.isnan(column)] for column in degrees.T)
    return {
        name: (float(column.min()), float(column.max()))
        for name, column in zip(measure.names, seen, strict=True)
        if len(column)
    }
