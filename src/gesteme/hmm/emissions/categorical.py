"""One distribution over symbols for each state."""

from collections.abc import Set
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gesteme.hmm import checks
from gesteme.hmm.checks import Floats, FrameError, Indices
from gesteme.hmm.compiled import borrowing_kernel
from gesteme.hmm.counts import likeliest_rows
from gesteme.hmm.emissions.base import Accumulate, Emission, Statistics, draw

UNSEEN_SHARE = 1e-6  # Training leaves each symbol at least this share of a uniform probability.


class Categorical(Emission):
    """`probabilities` are (states, symbols). A frame is one number from 0 to `symbols - 1`, or NaN."""

    dimensions = 1

    def __init__(self, probabilities: ArrayLike) -> None:
        self.probabilities = checks.distributions("probabilities", probabilities, ("states", "symbols"))
        self.states, self.symbols = self.probabilities.shape
        self._log_rows = np.zeros((self.symbols + 1, self.states))  # The last row is for a missing symbol.
        self._log_rows[:-1] = checks.log_of(self.probabilities.T)

    @property
    def free_parameters(self) -> int:
        return int(np.count_nonzero(self.probabilities)) - self.states

    def stored_fields(self) -> dict[str, Any]:
        return {"probabilities": self.probabilities}

    def evaluate(self, frames: Floats) -> tuple[Floats, Accumulate]:
        values = frames[:, 0]
        missing = np.isnan(values)
        usable = missing | ((values >= 0) & (values < self.symbols) & (values == np.floor(values)))
        if not usable.all():
            row = int(usable.argmin())
            raise FrameError(
                row,
                f"{values[row]:g} is not one of the symbols 0 to {self.symbols - 1}; "
                "give the model more symbols, or use NaN for an unknown one",
            )
        symbols = np.where(missing, self.symbols, values).astype(np.int64)
        return self._log_rows.take(symbols, axis=0), partial(self._count, symbols)

    def update(self, statistics: Statistics, floor: Floats, parts: Set[str]) -> Self:
        if "probabilities" not in parts:
            return self
        return type(self)(likeliest_rows(statistics[0], self.probabilities, UNSEEN_SHARE / self.symbols))

    def sample(self, states: Indices, random: np.random.Generator) -> Floats:
        return draw(self.probabilities, states, random)[:, None].astype(np.float64)

    def _count(self, symbols: Indices, posteriors: Floats) -> Statistics:
        counts = np.zeros(self._log_rows.shape)
        _add_rows(symbols, posteriors, counts)
        return (counts[:-1].T,)


@borrowing_kernel
def _add_rows(symbols: Indices, posteriors: Floats, counts: Floats) -> None:
    for frame in range(len(symbols)):
        for state in range(posteriors.shape[1]):
            counts[symbols[frame], state] += posteriors[frame, state]
