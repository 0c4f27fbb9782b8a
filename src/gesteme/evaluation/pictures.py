"""The report's pictures, as data URIs. No user's text is drawn into them: captions are left to the page."""

import base64
import io
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sklearn.base import clone

from gesteme.evaluation.studies import feature_components
from gesteme.features import Standardize
from gesteme.figures.clips import CHANNEL_COLORS, channel_curves, pose_row, pose_strip
from gesteme.figures.features import correlation_circle
from gesteme.model.class_states import ClassStates
from gesteme.motion import Clip, Dataset, Recording, layout_of
from gesteme.motion.axes import up_axis
from gesteme.motion.roles import BODY_ROLES
from gesteme.recipes import recipe_named
from gesteme.recipes.angles import Angles
from gesteme.recipes.laban import Laban
from gesteme.recognizer import Recognizer

_SAMPLE = 64
_POSE_INCHES = (0.95, 1.35)


def data_uri(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=160, metadata={"Software": None})
    return "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()


class ClipPainter:
    """Draws the clips of one data set alike: the same way up, or with each channel to one scale."""

    def __init__(self, data: Dataset) -> None:
        recordings = [clip for clip in data if isinstance(clip, Recording)]
        self._sample = recordings[:: 1 + len(recordings) // _SAMPLE]
        self._drawn: dict[Clip, str] = {}

    @property
    def legend(self) -> list[tuple[str, str]]:
        """The name and colour of each channel that is drawn; empty for anything but channels."""
        sensors = self._sample and not self._sample[0].has_points
        return list(zip(self._sample[0].names, CHANNEL_COLORS, strict=False)) if sensors else []

    @property
    def draws_poses(self) -> bool:
        return bool(self._sample) and self._sample[0].has_points

    def __call__(self, clip: Clip) -> str | None:
        """None for a clip that is not a recording of points or channels."""
        if not isinstance(clip, Recording):
            return None
        if clip not in self._drawn:
            self._drawn[clip] = data_uri(self._figure(clip))
        return self._drawn[clip]

    def _figure(self, clip: Recording) -> Figure:
        alike = [clip, *(other for other in self._sample if set(other.names) == set(clip.names))]
        if clip.has_points:
            return pose_strip(clip, up_axis(*alike))
        # Files may order their columns differently, and a colour must mean one channel throughout.
        names = [name for name, _ in self.legend if name in clip.names] or list(clip.names)
        tables = [other.values[:, [other.names.index(name) for name in names]] for other in alike]
        return channel_curves(clip.times, Standardize.fit(np.concatenate(tables[1:] or tables))(tables[0]))


def recipe_insight(model: Recognizer, data: Dataset) -> dict[str, Any]:
    """What a recipe sees in the whole data set: laban's key poses, or the principal components of angles."""
    recipe = recipe_named(model.recipe) if isinstance(model.recipe, str) else model.recipe
    if isinstance(recipe, Laban):
        fitted = clone(model).fit(data)
        return {"key_poses": _key_poses(fitted.classifier_, fitted.classes_.tolist())}
    if isinstance(recipe, Angles) and not model.track and len(recipe.measure().names) > 1:
        names, components = feature_components(data, recipe)
        circle = data_uri(correlation_circle(names, components.correlations, components.shares))
        return {"components": {"names": names, "circle": circle, **components._asdict()}}
    return {}


def _key_poses(classifier: ClassStates, classes: list[Any]) -> list[dict[str, Any]]:
    rows = []
    for target, label in enumerate(classes):
        poses = classifier.key_poses[classifier.key_pose_classes == target]
        size = (_POSE_INCHES[0] * len(poses), _POSE_INCHES[1])
        picture = data_uri(pose_row(poses, layout_of(BODY_ROLES), size)) if len(poses) else None
        rows.append({"label": label, "count": len(poses), "picture": picture})
    return rows
