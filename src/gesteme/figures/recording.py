"""What was read from a file, as a picture in which a wrong axis or a wrong joint is seen at once."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gesteme.arrays import Floats
from gesteme.figures.skeleton import draw_pose
from gesteme.figures.text import drawable
from gesteme.formats.vocabulary import axis_of
from gesteme.motion import Recording
from gesteme.motion.axes import up_axis, upright

_POSES, _PANELS, _CURVES_A_PANEL, _POINTS_A_CURVE = 8, 8, 6, 20_000
_TALLNESS = 1.5


def recording_figure(recording: Recording) -> Figure:
    """Upright poses over time and the path of the busiest point; for a sensor, its curves."""
    figure = _poses_figure(recording) if recording.has_points else _channels_figure(recording)
    parts = "points" if recording.has_points else "channels"
    facts = f"{len(recording.names)} {parts}, {len(recording)} frames, {recording.rate:.4g} a second"
    title = f"{Path(recording.source).name or 'recording'}: {facts}, {recording.missing_share:.0%} missing"
    figure.suptitle(drawable(title), parse_math=False)
    return figure


def _poses_figure(recording: Recording) -> Figure:
    flat = recording.values.shape[2] == 2
    up = "-y" if flat and recording.kind != "body" else up_axis(recording)  # Flat points come from images.
    points = upright(recording.values, up)
    # Which of the file's axes each upright one is.
    across, _, deep = (("-" if way < 0 else "") + "xyz"[int(abs(way)) - 1] for way in upright(np.arange(1.0, 4), up))
    views = {across: 0} if flat else {across: 0, deep: 2}
    figure = Figure(figsize=(12, 2.6 + 2.4 * len(views)), layout="constrained")
    grid = figure.add_gridspec(len(views) + 1, _POSES, height_ratios=[1.3] * len(views) + [1])
    # Markers on the floor are no part of a body.
    subject = [at for at, role in enumerate(recording.layout.roles) if role or recording.kind == "points"]
    seen = np.flatnonzero(np.isfinite(points[:, subject].sum(axis=2)).any(axis=1))
    frames = np.unique(seen[np.linspace(0, len(seen) - 1, _POSES).astype(int)]) if len(seen) else seen
    for column, (frame, centre, reach) in enumerate(
        zip(frames, *_framing(points[frames][:, subject], recording), strict=True)
    ):
        for row, (name, sideways) in enumerate(views.items()):
            axes = figure.add_subplot(grid[row, column], xticks=[], yticks=[])
            draw_pose(axes, points[frame][:, [sideways, 1]], recording.layout)
            axes.set_xlim(centre[sideways] - reach / _TALLNESS, centre[sideways] + reach / _TALLNESS)
            axes.set_ylim(centre[1] - reach, centre[1] + reach)
            axes.set_title("" if row else f"{recording.times[frame]:.2f} s", fontsize=10)
            axes.set_ylabel("" if column else f"{up} up, {name} across")
            axes.spines[:].set_color("#dddddd")

    curves = figure.add_subplot(grid[-1, :])
    busiest = max(subject, key=lambda at: np.nansum(np.abs(np.diff(points[:, at], axis=0))))
    names = [f"{recording.names[busiest]} {axis}" for axis in "xyz"]
    _draw_curves(curves, recording.times, recording.values[:, busiest], names)
    sides = "Above, left limbs are blue and right ones orange. " if recording.kind == "body" else ""
    curves.set_title(f"{sides}Below, the point that moves most, in the file's own axes.", fontsize=10)
    curves.set_xlabel("seconds")
    return figure


def _framing(poses: Floats, recording: Recording) -> tuple[Floats, Floats]:
    """The centre of each pose's panels, and half their height. Only a skeleton is followed sideways."""
    if not len(poses):
        return np.zeros((0, 3)), np.zeros(0)
    lows, highs = np.nanmin(poses, axis=1), np.nanmax(poses, axis=1)
    fixed = [0, 1, 2] if recording.kind == "points" else [1]
    lows[:, fixed], highs[:, fixed] = lows[:, fixed].min(axis=0), highs[:, fixed].max(axis=0)
    reach = 0.57 * ((highs - lows) * [_TALLNESS, 1, _TALLNESS]).max() or 1
    return (lows + highs) / 2, np.full(len(poses), reach)


def _channels_figure(recording: Recording) -> Figure:
    stems = axis_of(dict(enumerate(recording.names)))
    groups: dict[object, list[int]] = {}
    # The axes of a sensor share a panel. Other channels may differ in unit, so they share one only when many.
    together = 1 if len(recording.names) <= _PANELS else _CURVES_A_PANEL
    for at in range(len(recording.names)):
        groups.setdefault(stems[at][0] if at in stems else at // together, []).append(at)
    panels = list(groups.values())[:_PANELS]
    figure = Figure(figsize=(12, 1.2 + 1.7 * len(panels)), layout="constrained")
    rows = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for axes, channels in zip(rows, panels, strict=True):
        _draw_curves(axes, recording.times, recording.values[:, channels], [recording.names[at] for at in channels])
    hidden = len(recording.names) - sum(map(len, panels))
    rows[-1].set_xlabel(f"seconds ({hidden} more channels are not shown)" if hidden else "seconds")
    return figure


def _draw_curves(axes: Axes, times: Floats, values: Floats, names: list[str]) -> None:
    step = 1 + len(times) // _POINTS_A_CURVE
    axes.set_prop_cycle(color=["#009e73", "#cc79a7", "#555555", "#e69f00", "#56b4e9", "#882255"])
    lines = axes.plot(times[::step], values[::step], linewidth=1.2, marker="." if len(times) < 30 else "")
    labels = [drawable(name)[:40] for name in names[: len(lines)]]
    for text in axes.legend(lines, labels, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False).get_texts():
        text.set_parse_math(False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.margins(x=0.005)
