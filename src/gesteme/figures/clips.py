"""A clip in one small picture: a row of poses, or its channels as curves."""

import numpy as np
from matplotlib.figure import Figure
from scipy.spatial.transform import Rotation

from gesteme.arrays import Floats
from gesteme.figures.skeleton import draw_pose
from gesteme.motion import Layout, Recording
from gesteme.motion.axes import upright
from gesteme.motion.resampling import bridge_gaps

CHANNEL_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444", "#999933")
STRIP_POSES = 7
_STRIP_INCHES = (4.6, 1.35)
# From a little to one side, so that movement towards the camera shows too.
_VIEW = Rotation.from_euler("y", 30, degrees=True).as_matrix()


def pose_row(poses: Floats, layout: Layout, size: tuple[float, float] = _STRIP_INCHES) -> Figure:
    """Upright `(poses, points, 3)` coordinates side by side, to one scale and on one floor."""
    figure = Figure(figsize=size)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    seen = np.ma.masked_invalid(poses @ _VIEW.T)
    if not seen.count():
        return figure
    seen[..., 0] -= (seen[..., 0].min(axis=1, keepdims=True) + seen[..., 0].max(axis=1, keepdims=True)) / 2
    width, height = seen[..., :2].reshape(-1, 2).ptp(axis=0).filled(0)
    pitch = max(1.05 * width, height * size[0] / size[1] / len(poses))
    for place, pose in enumerate(seen.filled(np.nan)):
        draw_pose(axes, pose + np.array([place * pitch, 0, 0]), layout, width=1.5)
    axes.margins(0.03, 0.04)
    return figure


def pose_strip(recording: Recording, up: str = "y") -> Figure:
    """Poses at even steps from the start of a recording to its end."""
    frames = np.linspace(0, len(recording) - 1, STRIP_POSES).round().astype(int)
    return pose_row(upright(bridge_gaps(recording.values)[frames], up), recording.layout)


def channel_curves(times: Floats, z_scores: Floats) -> Figure:
    """The first of `(frames, channels)` z-scores in `CHANNEL_COLORS`, each in a lane four deviations wide."""
    figure = Figure(figsize=_STRIP_INCHES)
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    lanes = list(zip(z_scores.T / 4, CHANNEL_COLORS, strict=False))
    for lane, (share, color) in enumerate(lanes):
        axes.plot(times, share - lane, color=color, linewidth=1.2)
    axes.set_ylim(-len(lanes), 1)
    return figure
