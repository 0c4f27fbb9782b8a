"""The default recipe."""

from collections.abc import Sequence

import numpy as np

from gesteme.arrays import Integers
from gesteme.features import Pipeline, Standardize
from gesteme.features.filling import FillFromOthers
from gesteme.features.history import Hold
from gesteme.features.sensors import WithProducts
from gesteme.formats.vocabulary import axis_of
from gesteme.model import Classifier, ClipLike, Intake, SignalIntake
from gesteme.model.clips import as_recording
from gesteme.motion import Recording
from gesteme.recipes.ensemble import PoseColumns, fit_ensemble
from gesteme.recipes.lesson import Lesson
from gesteme.recipes.pixels import fit_pixel_classifier, is_video, pixel_intake
from gesteme.recipes.recipe import Recipe, fullest_of, signal_intake
from gesteme.recipes.skeleton import fit_pose, opposite_triples, points_to_read

_SAMPLE = 200
_HOLD_SECONDS = 0.5


class Auto(Recipe):
    """Bodies, hands, unnamed points, sensor channels or video, with nothing to tune."""

    def intake(self, clips: Sequence[ClipLike], array_rate: float) -> Intake:
        if is_video(clips[0]):
            return pixel_intake(clips, array_rate)
        recordings = [as_recording(clip, array_rate) for clip in clips]
        fullest = fullest_of(recordings)
        needed, optional = points_to_read(fullest.layout) if fullest.has_points else (list(fullest.names), [])
        rate = _working_rate(recordings[:: 1 + len(recordings) // _SAMPLE])
        return signal_intake(recordings, array_rate, rate, needed + optional, optional)

    def fit_classifier(self, lesson: Lesson) -> Classifier:
        intake = lesson.intake
        if not isinstance(intake, SignalIntake):
            return fit_pixel_classifier(lesson)
        sample = lesson.examples[:: 1 + len(lesson.examples) // _SAMPLE]
        features, columns = Pipeline((Hold(round(_HOLD_SECONDS * intake.rate)),)), None
        if intake.axes:
            pose = fit_pose(np.concatenate(sample)[::3], intake.wanted, intake.rate, flat=intake.axes == 2)
            features, columns = features.then(pose), PoseColumns(len(pose.bones), opposite_triples(pose, intake.wanted))
        else:
            triples = _sensor_triples(intake.wanted)
            features = features.then(WithProducts(triples)) if len(triples) else features
            features = features.then(Standardize.fit(features(np.concatenate(lesson.examples))))
        filling = FillFromOthers.fit(np.concatenate([features(example) for example in sample]))
        return fit_ensemble(lesson, features.then(filling), columns)


def _sensor_triples(names: Sequence[str]) -> Integers:
    """The channels that are the x, y and z of one thing, such as `acc_x`, `acc_y` and `acc_z`."""
    sensors: dict[str, dict[str, int]] = {}
    for channel, (sensor, axis) in axis_of(dict(enumerate(names))).items():
        sensors.setdefault(sensor, {})[axis] = channel
    return np.array([[axes[axis] for axis in "xyz"] for _, axes in sorted(sensors.items()) if len(axes) == 3])


def _working_rate(clips: Sequence[Recording]) -> float:
    """Enough frames to give quick gestures a dozen. Worn sensors feel faster movement than trackers see."""
    quick = np.percentile([clip.duration for clip in clips], 10)
    wanted = np.clip(round(12 / quick), *((15, 30) if clips[0].has_points else (30, 100)))
    return float(min(wanted, np.round(2 * np.median([clip.rate for clip in clips]), 3)))
