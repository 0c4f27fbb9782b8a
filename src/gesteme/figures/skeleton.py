"""One pose as a stick figure."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.typing import ColorType

from gesteme.arrays import Floats
from gesteme.motion import Layout

SIDE_COLORS = {"left": "#0072b2", "right": "#d55e00", "middle": "#444444"}


def draw_pose(
    axes: Axes, points: Floats, layout: Layout, *, color: ColorType | None = None, alpha: float = 1.0, width: float = 2
) -> None:
    """Draw upright `(points, 2 or 3)` coordinates, x across and y up, to equal scale.

    Left limbs are blue and right ones orange, unless `color` is given. Missing points are left out.
    """
    flat = np.asarray(points)[:, :2]
    limbs = _limbs(flat, layout)
    colors = [color or _color_of(role) for role in limbs]
    axes.add_collection(
        LineCollection(list(limbs.values()), colors=colors, linewidths=width, alpha=alpha, capstyle="round")
    )
    sizes = [(width * (1.6 if role or not limbs else 0.8)) ** 2 for role in layout.roles]
    colors = [color or _color_of(role) for role in layout.roles]
    axes.scatter(flat[:, 0], flat[:, 1], s=sizes, c=colors, alpha=alpha, linewidths=0, zorder=3)
    axes.set_aspect("equal")


def _limbs(flat: Floats, layout: Layout) -> dict[str, Floats]:
    """The two ends of each bone, by the role of its outer end. Joints that the tracker lacks are derived."""
    return {outer: layout.pick(flat[None], [inner, outer])[0] for inner, outer in layout.limbs}


def _color_of(role: str | None) -> str:
    return SIDE_COLORS.get((role or "").partition("_")[0], SIDE_COLORS["middle"])
