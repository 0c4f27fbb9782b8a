"""One Gaussian for each state."""

from collections.abc import Set
from functools import partial, reduce
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gesteme.errors import GestemeError
from gesteme.hmm import checks
from gesteme.hmm.checks import Floats, Indices
from gesteme.hmm.counts import LEAST_COUNT
from gesteme.hmm.emissions.base import Accumulate, Emission, Statistics, add, one_hot
from gesteme.hmm.emissions.covariances import Diagonal, Full, Tied
from gesteme.hmm.survey import DEFAULT_FLOOR, absolute_floor, data_variance
from gesteme.hmm.threads import stream_blocks

COVARIANCES = ("diagonal", "diag", "full", "tied")


class Gaussian(Emission):
    """`means` are (states, d). `covariances` are (states, d) variances, (states, d, d), or one (d, d) if `shared`."""

    def __init__(self, means: ArrayLike, covariances: ArrayLike, shared: bool = False) -> None:
        self.means = checks.finite("means", means, ("states", "dimensions"))
        if np.abs(self.means).max() > checks.LARGEST_VALUE:
            raise GestemeError(f"means: holds a value beyond {checks.LARGEST_VALUE:g}; use larger units")
        self.states, self.dimensions = states, size = self.means.shape
        self.shared = bool(shared)
        covariances = checks.numbers("covariances", covariances)
        self._form: Diagonal | Full
        if self.shared:
            self._form = Tied(self.means, checks.finite("covariance", covariances, (size, size))[None])
        elif covariances.ndim > 2:
            self._form = Full(self.means, checks.finite("covariances", covariances, (states, size, size)))
        else:
            self._form = Diagonal(self.means, checks.finite("covariances", covariances, (states, size)))

    @classmethod
    def tied(cls, means: ArrayLike, covariance: ArrayLike) -> Self:
        """Gaussians that share one (d, d) covariance, in training too."""
        return cls(means, covariance, shared=True)

    @classmethod
    def from_labels(
        cls,
        frames: ArrayLike,
        labels: ArrayLike,
        *,
        states: int | None = None,
        covariance: str = "full",
        floor: ArrayLike = DEFAULT_FLOOR,
    ) -> Self:
        """The likeliest Gaussians for (frames, d) values whose states are known, with `floor` as in `baum_welch`.

        A state with no frames gets the mean and variances of all of them. Where values are missing, a full covariance
        is a first estimate, which training refines.
        """
        checks.choice("covariance", covariance, COVARIANCES)
        frames = checks.frames_of("frames", frames, None)
        variance = data_variance([frames])
        labels = checks.indices(
            "labels", labels, 0, len(frames) if states is None else checks.count("states", states) - 1
        )
        if len(labels) != len(frames):
            raise GestemeError(f"labels: there are {len(labels)} for {len(frames)} frames; give one for each frame")
        states = states or int(labels.max()) + 1
        floor = absolute_floor(floor, variance)
        observed = ~np.isnan(frames)
        centre = frames.sum(axis=0, where=observed) / np.maximum(observed.sum(axis=0), 1)
        gaussian = cls(np.tile(centre, (states, 1)), np.tile(variance, (states, 1)))
        # Means first, so that the second moments are taken about them.
        gaussian = gaussian._refit(frames, labels, floor, "means")._refit(frames, labels, floor, "covariances")
        if covariance == "full":
            gaussian = cls(gaussian.means, gaussian.covariances[:, :, None] * np.eye(len(variance)))
        elif covariance == "tied":
            gaussian = cls.tied(
                gaussian.means, np.diag(np.bincount(labels, minlength=states) @ gaussian.covariances / len(labels))
            )
        else:
            return gaussian
        return gaussian._refit(frames, labels, floor, "covariances")

    @property
    def covariances(self) -> Floats:
        """(states, d) or (states, d, d). A shared matrix appears once for each state."""
        stored = self._form.covariances
        return np.broadcast_to(stored, (self.states, *stored.shape[1:]))

    @property
    def free_parameters(self) -> int:
        return self.means.size + self._form.free_parameters

    def stored_fields(self) -> dict[str, Any]:
        stored = self._form.covariances
        return {"means": self.means, "covariances": stored[0] if self.shared else stored, "shared": self.shared}

    def evaluate(self, frames: Floats) -> tuple[Floats, Accumulate]:
        table, whole = self._form.score(frames)
        return table, partial(self._form.moments, frames, whole)

    def update(self, statistics: Statistics, floor: Floats, parts: Set[str]) -> Self:
        counts, first, second = statistics
        moves = (counts > LEAST_COUNT) & ("means" in parts)
        shifts = np.where(moves, first / np.maximum(counts, LEAST_COUNT), 0.0)
        covariances = self._form.covariances
        if "covariances" in parts:
            covariances = self._form.floored(self._form.estimate(counts, shifts, second), floor)
        return self._with(self.means + shifts, covariances)

    def floored(self, floor: Floats) -> Self:
        covariances = self._form.floored(self._form.covariances, floor)
        return self if np.array_equal(covariances, self._form.covariances) else self._with(self.means, covariances)

    def sample(self, states: Indices, random: np.random.Generator) -> Floats:
        return self.means[states] + self._form.colour(random.standard_normal((len(states), self.dimensions)), states)

    def _with(self, means: Floats, covariances: Floats) -> Self:
        return type(self)(means, covariances[0] if self.shared else covariances, self.shared)

    def _refit(self, frames: Floats, labels: Indices, floor: Floats, part: str) -> Self:
        def moments(start: int) -> Statistics:
            rows = slice(start, start + self.block_frames)
            return self._form.moments(
                frames[rows], not np.isnan(frames[rows]).any(), one_hot(labels[rows], self.states)
            )

        return self.update(reduce(add, stream_blocks(moments, range(0, len(frames), self.block_frames))), floor, {part})
