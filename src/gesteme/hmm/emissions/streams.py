"""Several emissions, each over its own columns, whose log densities are weighted and added."""

from collections.abc import Iterable, Set
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gesteme.errors import GestemeError
from gesteme.hmm import checks
from gesteme.hmm.checks import Floats, Indices
from gesteme.hmm.emissions.base import Accumulate, Emission, Statistics


class Streams(Emission):
    """`columns` gives each emission a `(start, stop)` range; by default they follow one another.

    `weights` multiply the log densities and default to one. Training leaves them alone, and sampling ignores them.
    """

    def __init__(
        self,
        emissions: Iterable[Emission],
        weights: ArrayLike | None = None,
        columns: Iterable[tuple[int, int]] | None = None,
    ) -> None:
        self.emissions = tuple(emissions)
        if not all(isinstance(e, Emission) for e in self.emissions) or len({e.states for e in self.emissions}) != 1:
            raise GestemeError("emissions: do not fit together; give one or more emissions with as many states each")
        self.states, count = self.emissions[0].states, len(self.emissions)
        self.weights = checks.finite("weights", np.ones(count) if weights is None else weights, (count,))
        if self.weights.min() < 0:
            raise GestemeError("weights: one is negative; give weights of zero or more")
        widths = [emission.dimensions for emission in self.emissions]
        ranges = checks.finite("columns", list(columns or pairwise(accumulate(widths, initial=0))), (count, 2))
        if ranges.min() < 0 or (ranges % 1).any() or np.diff(ranges).ravel().tolist() != widths:
            raise GestemeError(f"columns: do not fit the emissions; give (start, stop) ranges of widths {widths}")
        self.columns = tuple((int(start), int(stop)) for start, stop in ranges)
        self.dimensions = max(stop for _, stop in self.columns)
        self._streams = [(e, slice(*span)) for e, span in zip(self.emissions, self.columns, strict=True)]

    @property
    def free_parameters(self) -> int:
        return sum(emission.free_parameters for emission in self.emissions)

    @property
    def block_frames(self) -> int:
        return min(super().block_frames, *(emission.block_frames for emission in self.emissions))

    def stored_fields(self) -> dict[str, Any]:
        return {"emissions": self.emissions, "weights": self.weights, "columns": self.columns}

    def evaluate(self, frames: Floats) -> tuple[Floats, Accumulate]:
        table, accumulators = np.zeros((len(frames), self.states)), []
        for (emission, columns), weight in zip(self._streams, self.weights, strict=True):
            scores, accumulator = emission.evaluate(np.ascontiguousarray(frames[:, columns]))
            accumulators.append(accumulator)
            if weight:  # Zero times minus infinity would be NaN.
                scores *= weight
                table += scores
        return table, lambda posteriors: tuple(accumulator(posteriors) for accumulator in accumulators)

    def update(self, statistics: Statistics, floor: Floats, parts: Set[str]) -> Self:
        streams = zip(self._streams, statistics, strict=True)
        return self._with(emission.update(its, floor[columns], parts) for (emission, columns), its in streams)

    def floored(self, floor: Floats) -> Self:
        return self._with(emission.floored(floor[columns]) for emission, columns in self._streams)

    def sample(self, states: Indices, random: np.random.Generator) -> Floats:
        frames = np.full((len(states), self.dimensions), np.nan)
        for emission, columns in self._streams:
            frames[:, columns] = emission.sample(states, random)
        return frames

    def _with(self, emissions: Iterable[Emission]) -> Self:
        return type(self)(emissions, self.weights, self.columns)
