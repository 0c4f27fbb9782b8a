"""Pictures of features: over time, and against their principal components."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from gesteme.arrays import Floats
from gesteme.figures.text import drawable
from gesteme.motion import Recording

_LABEL_GAP = 0.085


def feature_panels(features: Recording, groups: Mapping[str, Sequence[str]], title: str = "") -> Figure:
    """Named channels over time, with a panel for each group of names."""
    figure = Figure(figsize=(11, 0.8 + 1.5 * len(groups)), layout="constrained")
    figure.suptitle(drawable(title), parse_math=False)
    panels = figure.subplots(len(groups), sharex=True, squeeze=False)[:, 0]
    for axes, (group, names) in zip(panels, groups.items(), strict=True):
        for name in names:
            axes.plot(features.times, features.values[:, features.names.index(name)], label=name, linewidth=1)
        axes.set_title(group, loc="left", fontsize=10, parse_math=False)
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=9)
        axes.spines[["top", "right"]].set_visible(False)
        axes.margins(x=0)
    panels[-1].set_xlabel("seconds")
    return figure


def correlation_circle(names: Sequence[str], correlations: Floats, shares: Floats) -> Figure:
    """An arrow for each feature, to its `(features, 2 or more)` correlations with the first two components."""
    figure = Figure(figsize=(7, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.add_patch(Circle((0, 0), 1, fill=False, color="#999999"))
    axes.plot([-1, 1, np.nan, 0, 0], [0, 0, np.nan, -1, 1], color="#dddddd", linewidth=0.8)
    for side in (-1, 1):
        # Labels stand in a column on either side, since the left and right of a joint often point the same way.
        mine = [row for row in np.argsort(correlations[:, 1]) if (correlations[row, 0] >= 0) == (side > 0)]
        for row, height in zip(mine, _spaced(correlations[mine, 1]), strict=True):
            tip = (float(correlations[row, 0]), float(correlations[row, 1]))
            axes.annotate("", tip, (0, 0), arrowprops={"arrowstyle": "->", "color": "#0072b2", "shrinkA": 0})
            axes.plot([tip[0], 1.05 * side], [tip[1], height], color="#888888", linewidth=0.7, linestyle=":")
            align = "left" if side > 0 else "right"
            axes.text(1.07 * side, height, names[row], ha=align, va="center", fontsize=9, parse_math=False)
    axes.set(xlim=(-2, 2), ylim=(-1.2, 1.2), aspect="equal", xticks=(-1, 0, 1), yticks=(-1, 0, 1))
    axes.set(xlabel=f"component 1 ({shares[0]:.0%} of variance)", ylabel=f"component 2 ({shares[1]:.0%})")
    axes.spines[:].set_visible(False)
    return figure


def _spaced(heights: Floats) -> Floats:
    """Rising heights, moved apart until no two labels touch."""
    steps = _LABEL_GAP * np.arange(len(heights))
    closed = heights - steps
    return np.asarray((np.maximum.accumulate(closed) + np.minimum.accumulate(closed[::-1])[::-1]) / 2 + steps)
