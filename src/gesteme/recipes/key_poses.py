"""A dictionary of key poses: k-medians within each class, then merging across classes."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform

from gesteme.arrays import Floats, Integers
from gesteme.features.assignment import squared_distances
from gesteme.features.geometry import dot


class Clusters(NamedTuple):
    """`centres` are row numbers of the frames that were clustered, and `sizes` count the frames of each."""

    centres: Integers
    sizes: Integers


def validity(squares: Floats, centres: Floats) -> float:
    """The mean of the squared distances to the nearest centre, over the least between two centres. Lower is better."""
    apart = float(pdist(centres, "sqeuclidean").min(initial=np.inf))
    return float(squares.mean()) / apart if apart else np.inf


def k_medians(
    frames: Floats, count: int, random: np.random.Generator, *, iterations: int = 20, tolerance: float = 1e-3
) -> Clusters:
    """Up to `count` clusters of `(frames, d)` values, each centred on the real frame nearest its median.

    It starts from random frames, and stops once `validity` changes by less than `tolerance` of itself.
    """
    centres = random.choice(len(frames), min(count, len(frames)), replace=False)
    previous = np.nan
    for left in reversed(range(iterations + 1)):
        squares = squared_distances(frames, frames[centres])
        nearest = squares.argmin(axis=1)
        current = validity(squares[np.arange(len(frames)), nearest], frames[centres])
        if not left or abs(current - previous) <= tolerance * current < np.inf:
            break
        previous = current
        clusters = (np.flatnonzero(nearest == cluster) for cluster in np.unique(nearest))
        centres = np.array([members[_nearest_median(frames[members])] for members in clusters])
    sizes = np.bincount(nearest, minlength=len(centres))
    return Clusters(centres[sizes > 0], sizes[sizes > 0])


def merge_clusters(frames: Floats, clusters: Clusters, *, size: int = 1, threshold: float = np.inf) -> Clusters:
    """Merge the closest two, until `size` are left or none are nearer than `threshold`.

    The larger of the two keeps its centre, so every centre stays a real frame.
    """
    distances = squareform(pdist(frames[clusters.centres]))
    np.fill_diagonal(distances, np.inf)
    sizes = clusters.sizes.copy()
    for _ in range(len(sizes) - size):
        first, second = divmod(int(distances.argmin()), len(sizes))
        if distances[first, second] >= threshold:
            break
        kept, lost = (first, second) if sizes[first] >= sizes[second] else (second, first)
        sizes[kept], sizes[lost] = sizes[kept] + sizes[lost], 0
        distances[lost] = distances[:, lost] = np.inf
    return Clusters(clusters.centres[sizes > 0], sizes[sizes > 0])


def key_poses(
    frames: Floats, targets: Integers, *, per_class: int = 10, size: int = 1, threshold: float = np.inf, seed: int = 0
) -> Clusters:
    """The merged clusters of each class's frames. `targets` gives every frame's class."""
    random = np.random.default_rng(seed)
    centres, sizes = [], []
    for target in np.unique(targets):
        rows = np.flatnonzero(targets == target)
        found = k_medians(frames[rows], per_class, random)
        centres.append(rows[found.centres])
        sizes.append(found.sizes)
    together = Clusters(np.concatenate(centres), np.concatenate(sizes))
    return merge_clusters(frames, together, size=size, threshold=threshold)


def _nearest_median(members: Floats) -> int:
    ordered = np.sort(members, axis=0)  # Several times faster than np.median at these sizes.
    median = (ordered[len(members) // 2] + ordered[(len(members) - 1) // 2]) / 2
    offsets = members - median
    # The two members of a pair are equally near; rounding keeps the input's unit from choosing between them.
    return int(dot(offsets, offsets).round(6).argmin())
