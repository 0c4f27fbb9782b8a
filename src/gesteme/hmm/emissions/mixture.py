"""A mixture of Gaussians for each state."""

from collections.abc import Set
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gesteme.hmm import checks
from gesteme.hmm.checks import Floats, Indices
from gesteme.hmm.compiled import borrowing_kernel
from gesteme.hmm.counts import likeliest_rows
from gesteme.hmm.emissions.base import Accumulate, Emission, Statistics, draw
from gesteme.hmm.emissions.gaussian import Gaussian
from gesteme.hmm.lane_math import log, split_exp
from gesteme.hmm.lanes import LANES, fill, if_above, load_first, scaled, store_first


class GaussianMixture(Emission):
    """`weights` are (states, components) and `means` (states, components, d).

    `covariances` are (states, components, d) variances, (states, components, d, d), or one (d, d) shared by all.
    """

    def __init__(self, weights: ArrayLike, means: ArrayLike, covariances: ArrayLike) -> None:
        self.weights = checks.distributions("weights", weights, ("states", "components"))
        self.states, self.components = self.weights.shape
        self.means = checks.finite("means", means, (*self.weights.shape, "dimensions"))
        self.dimensions = size = self.means.shape[2]
        covariances = checks.numbers("covariances", covariances)
        shared = covariances.shape == (size, size)
        shape = (size, size) if shared else self.means.shape + (size,) * (covariances.ndim > 3)
        self.covariances = checks.finite("covariances", covariances, shape)
        # Every state's first component, then every state's second: neighbouring lanes are then separate mixtures.
        flat = self.covariances if shared else _flatten(self.covariances)
        self._gaussians = Gaussian(_flatten(self.means), flat, shared)
        self._log_weights = checks.log_of(_flatten(self.weights).copy())

    @property
    def free_parameters(self) -> int:
        return self._gaussians.free_parameters + int(np.count_nonzero(self.weights)) - self.states

    @property
    def block_frames(self) -> int:
        return self._gaussians.block_frames

    def stored_fields(self) -> dict[str, Any]:
        return {"weights": self.weights, "means": self.means, "covariances": self.covariances}

    def component_scores(self, frames: ArrayLike) -> Floats:
        """(frames, states, components) each component's log density plus its log weight."""
        return self._by_state(self._gaussians.score(frames) + self._log_weights)

    def component_posteriors(self, frames: ArrayLike) -> Floats:
        """(frames, states, components) each component's probability, given the frame and the state."""
        shares = self._gaussians.score(frames)
        sums = self._mix(shares)[1]
        return self._by_state(shares) / sums[:, :, None]

    def evaluate(self, frames: Floats) -> tuple[Floats, Accumulate]:
        shares, accumulate_gaussians = self._gaussians.evaluate(frames)
        table, sums = self._mix(shares)

        def accumulate(posteriors: Floats) -> Statistics:
            weights, counts = np.empty(shares.shape), np.zeros(shares.shape[1])
            _share_out(posteriors, shares, sums, weights, counts)
            return counts, accumulate_gaussians(weights)

        return table, accumulate

    def update(self, statistics: Statistics, floor: Floats, parts: Set[str]) -> Self:
        counts, moments = statistics
        weights = likeliest_rows(_unflatten(counts, self.states), self.weights) if "weights" in parts else self.weights
        return self.from_gaussians(weights, self._gaussians.update(moments, floor, parts))

    def floored(self, floor: Floats) -> Self:
        gaussians = self._gaussians.floored(floor)
        return self if gaussians is self._gaussians else self.from_gaussians(self.weights, gaussians)

    def sample(self, states: Indices, random: np.random.Generator) -> Floats:
        return self._gaussians.sample(draw(self.weights, states, random) * self.states + states, random)

    @classmethod
    def from_gaussians(cls, weights: Floats, gaussians: Gaussian) -> Self:
        """The mixture whose component `c` of state `s` is number `c * states + s` of `gaussians`."""
        states = len(weights)
        covariances = gaussians.covariances[0] if gaussians.shared else _unflatten(gaussians.covariances, states)
        return cls(weights, _unflatten(gaussians.means, states), covariances)

    def _by_state(self, table: Floats) -> Floats:
        return table.reshape(len(table), self.components, self.states).mT

    def _mix(self, shares: Floats) -> tuple[Floats, Floats]:
        table, sums = np.empty((len(shares), self.states)), np.empty((len(shares), self.states))
        _mix(shares, self._log_weights, table, sums)
        return table, sums


def _flatten(values: Floats) -> Floats:
    return values.swapaxes(0, 1).reshape(-1, *values.shape[2:])


def _unflatten(values: Floats, states: int) -> Floats:
    return values.reshape(-1, states, *values.shape[1:]).swapaxes(0, 1)


@borrowing_kernel
def _mix(shares: Floats, log_weights: Floats, table: Floats, sums: Floats) -> None:
    """Fill `table`, and turn the components' log densities into shares, which add up to `sums` in each state."""
    states, width = table.shape[1], shares.shape[1]
    for frame in range(len(table)):
        for state in range(0, states, LANES):
            count = states - state
            top = fill(-np.inf)
            for at in range(state, width, states):
                score = load_first(shares, frame * width + at, count) + load_first(log_weights, at, count)
                top = if_above(score, top, score, top)
            mass = fill(0.0)
            for at in range(state, width, states):
                score = load_first(shares, frame * width + at, count) + load_first(log_weights, at, count)
                mantissa, exponent = split_exp(score - top)
                share = scaled(mantissa, exponent)
                store_first(shares, frame * width + at, count, share)
                mass += share
            mass = if_above(mass, 0.0, mass, 1.0)
            store_first(sums, frame * states + state, count, mass)
            store_first(table, frame * states + state, count, top + log(mass))


@borrowing_kernel
def _share_out(posteriors: Floats, shares: Floats, sums: Floats, weights: Floats, counts: Floats) -> None:
    states, width = posteriors.shape[1], shares.shape[1]
    for frame in range(len(posteriors)):
        for state in range(0, states, LANES):
            count, cell = states - state, frame * states + state
            scale = load_first(posteriors, cell, count) / load_first(sums, cell, count)
            for at in range(state, width, states):
                store_first(weights, frame * width + at, count, load_first(shares, frame * width + at, count) * scale)
        for at in range(0, width, LANES):
            added = load_first(counts, at, width - at) + load_first(weights, frame * width + at, width - at)
            store_first(counts, at, width - at, added)
