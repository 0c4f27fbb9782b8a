"""The protocol that every emission follows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Set
from functools import reduce
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from gesteme.hmm import checks
from gesteme.hmm.blocks import block_frames
from gesteme.hmm.checks import Floats, FrameError, Indices
from gesteme.hmm.threads import stream_blocks
from gesteme.storage import Storable

Result = TypeVar("Result")
Statistics = tuple[Any, ...]  # Arrays, or tuples of them, that add up over blocks of frames.
Accumulate = Callable[[Floats], Statistics]  # From (frames, states) posteriors.


def add(left: Statistics, right: Statistics) -> Statistics:
    return tuple(add(a, b) if isinstance(a, tuple) else a + b for a, b in zip(left, right, strict=True))


def one_hot(labels: Indices, states: int) -> Floats:
    """(frames, states) the posteriors of frames whose states are known."""
    posteriors = np.zeros((len(labels), states))
    posteriors[np.arange(len(labels)), labels] = 1.0
    return posteriors


def draw(probabilities: Floats, rows: Indices, random: np.random.Generator) -> Indices:
    """One column for each of `rows`, drawn with that row's probabilities."""
    columns = np.empty(len(rows), np.int64)
    for row in np.unique(rows):
        chosen, weights = rows == row, probabilities[row]
        columns[chosen] = random.choice(len(weights), np.count_nonzero(chosen), p=weights / weights.sum())
    return columns


class Emission(Storable, ABC):
    """One distribution over frames for each state. It never changes: training makes a new one."""

    states: int
    dimensions: int

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.states} states, {self.dimensions} dimensions)"

    def score(self, frames: ArrayLike) -> Floats:
        """(frames, states) log densities of (frames, dimensions) values. NaN is missing, and is marginalised."""
        frames = checks.frames_of("frames", frames, self.dimensions)
        pieces = self._pieces(len(frames))
        if len(pieces) < 2:
            return self.evaluate(frames)[0]
        table = np.empty((len(frames), self.states))
        self._each_piece(lambda piece: np.copyto(table[piece], self.evaluate(frames[piece])[0]), pieces)
        return table

    def expect(self, frames: Floats) -> tuple[Floats, Accumulate]:
        """`evaluate`, with a long sequence shared among the threads."""
        pieces = self._pieces(len(frames))
        if len(pieces) < 2:
            return self.evaluate(frames)
        tables, accumulators = zip(*self._each_piece(lambda piece: self.evaluate(frames[piece]), pieces), strict=True)

        def accumulate(posteriors: Floats) -> Statistics:
            parts = stream_blocks(lambda index: accumulators[index](posteriors[pieces[index]]), range(len(pieces)))
            return reduce(add, parts)

        return np.concatenate(tables), accumulate

    @abstractmethod
    def evaluate(self, frames: Floats) -> tuple[Floats, Accumulate]:
        """A new table of log densities for checked frames, and the function from their posteriors to statistics."""

    @abstractmethod
    def update(self, statistics: Statistics, floor: Floats, parts: Set[str]) -> Self:
        """The likeliest emission that differs only in `parts` and has no variance below `floor`."""

    def floored(self, floor: Floats) -> Self:
        """The nearest emission with no variance below the (dimensions,) `floor`."""
        return self

    @abstractmethod
    def sample(self, states: Indices, random: np.random.Generator) -> Floats:
        """(frames, dimensions) one frame from each of `states`."""

    @property
    @abstractmethod
    def free_parameters(self) -> int:
        """How many numbers training chooses."""

    @property
    def block_frames(self) -> int:
        """How many frames to work on at a time."""
        return block_frames(self.dimensions, self.states)

    def _pieces(self, frames: int) -> list[slice]:
        count = frames // self.block_frames
        if count < 3:
            return [slice(frames)]
        return [slice(frames * piece // count, frames * (piece + 1) // count) for piece in range(count)]

    @staticmethod
    def _each_piece(function: Callable[[slice], Result], pieces: list[slice]) -> list[Result]:
        def placed(piece: slice) -> Result:
            try:
                return function(piece)
            except FrameError as error:
                raise FrameError(piece.start + error.row, error.problem) from None

        return list(stream_blocks(placed, pieces))
