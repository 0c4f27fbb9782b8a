"""Linear maps that keep what matters of a frame: its variance, or what tells groups of frames apart."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from gesteme.arrays import Floats, Integers
from gesteme.features import Affine

_RIDGE = 1e-6


class PrincipalComponents(NamedTuple):
    """`axes` and `correlations` have a row for each feature and a column for each component, largest first."""

    mean: Floats
    axes: Floats
    shares: Floats
    """Each component's share of the whole variance."""
    correlations: Floats

    def projection(self, count: int) -> Affine:
        """Onto the first `count` components."""
        return _about(self.mean, self.axes[:, :count])


def principal_components(frames: Floats) -> PrincipalComponents:
    """The principal components of `(frames, d)` values, none of them missing."""
    mean, covariance = _moments(frames)
    variances, axes = _largest_first(*eigh(covariance))
    variances = np.maximum(variances, 0)
    spreads = np.sqrt(covariance.diagonal())
    correlations = axes * np.sqrt(variances) / np.where(spreads > 0, spreads, np.inf)[:, None]
    return PrincipalComponents(mean, axes, variances / (variances.sum() or 1), correlations)


def linear_discriminants(frames: Floats, groups: Integers, count: int) -> Affine:
    """Onto at most `count` of Fisher's discriminants, and one fewer than the groups. Within groups they are white."""
    mean, total = _moments(frames)
    members = np.unique(groups)[:, None] == groups
    sizes = members.sum(axis=1)
    offsets = members @ frames / sizes[:, None] - mean
    between = (offsets.T * sizes) @ offsets / len(frames)
    ridge = _RIDGE * (total.diagonal().mean() or 1) * np.eye(len(mean))
    _, axes = _largest_first(*eigh(between, total - between + ridge))
    return _about(mean, axes[:, : max(1, min(count, len(sizes) - 1))])


def _moments(frames: Floats) -> tuple[Floats, Floats]:
    mean = frames.mean(axis=0)
    centred = frames - mean
    return mean, centred.T @ centred / len(frames)


def _largest_first(values: Floats, vectors: Floats) -> tuple[Floats, Floats]:
    # A vector's sign is arbitrary; fixing it gives the same picture on every machine.
    signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))])
    return values[::-1], (vectors * signs)[:, ::-1]


def _about(mean: Floats, axes: Floats) -> Affine:
    return Affine(np.ascontiguousarray(axes), -mean @ axes)
