"""Painting rods with round ends. It is apart from `rendering` so that only pictures pay for importing numba."""

import numpy as np
from numpy.typing import NDArray

from gesteme.arrays import Floats
from gesteme.hmm import kernel


@kernel
def paint_rods(image: NDArray[np.uint8], ends: Floats, radii: Floats, colours: NDArray[np.float32]) -> None:
    """Paint, in order and with a soft edge, what lies within a radius of each of `(rods, 2 ends, x and y)` lines."""
    single = np.float32
    zero, half, one = single(0), single(0.5), single(1)
    for rod, radius in enumerate(radii):
        x0, y0, x1, y1 = ends[rod, 0, 0], ends[rod, 0, 1], ends[rod, 1, 0], ends[rod, 1, 1]
        if not np.isfinite(x0 + y0 + x1 + y1):
            continue
        left, top = max(0, int(min(x0, x1) - radius - 1)), max(0, int(min(y0, y1) - radius - 1))
        run, rise, square = single(x1 - x0), single(y1 - y0), single((x1 - x0) ** 2 + (y1 - y0) ** 2 + 1e-9)
        for row in range(top, min(image.shape[0], int(max(y0, y1) + radius + 2))):
            y = single(row - top) + single(top + 0.5 - y0)
            for column in range(left, min(image.shape[1], int(max(x0, x1) + radius + 2))):
                x = single(column - left) + single(left + 0.5 - x0)
                along = min(max((x * run + y * rise) / square, zero), one)
                cover = min(max(single(radius + 0.5) - np.hypot(x - along * run, y - along * rise), zero), one)
                for channel in range(3):
                    under = single(image[row, column, channel])
                    image[row, column, channel] = np.uint8(under + cover * (colours[rod, channel] - under) + half)
