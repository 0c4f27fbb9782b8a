"""The pseudo-3D hidden Markov model: a chain in time, of chains across a picture, of chains down a column."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gesteme.arrays import Floats, Integers
from gesteme.errors import GestemeError
from gesteme.hmm import Emission, Graph, final_scores, posteriors, viterbi
from gesteme.storage import Storable

# Columns and frames that a chain owns less of than this are not aligned with it.
_NEGLIGIBLE = 1e-10


class Expectation(NamedTuple):
    scores: Floats
    """One for each clip."""
    shares: NDArray[np.float64]
    """`(blocks, states)`: how much of each block each state owns."""
    visits: tuple[Floats, ...]
    """For each level, in the shape of its `stays`: how many frames, columns or blocks each state owns."""


@dataclass(frozen=True, eq=False)
class PseudoHMM(Storable):
    """A model of clips of shape `(frames, columns, blocks, d)`. With one superstate it is a pseudo-2D model.

    `stays` are the self-transitions of the three levels, of shape `(superstates,)`, `(superstates, across)` and
    `(superstates, across, down)`. Otherwise a state hands on to the next, and every chain is walked from end to end.
    `emission` has a state for each cell of the last, in C order.
    """

    emission: Emission
    stays: tuple[Floats, ...]

    def __post_init__(self) -> None:
        shapes = [stay.shape for stay in self.stays]
        if len(shapes) != 3 or shapes != [shapes[2][:1], shapes[2][:2], shapes[2][:3]]:
            raise GestemeError(f"stays of shapes {shapes} do not nest; give three, each with one more axis")
        if self.stays[2].size != self.emission.states or not all(((s > 0) & (s < 1)).all() for s in self.stays):
            raise GestemeError("stays must lie between 0 and 1, and the last must have one for each emitting state")

    @property
    def shape(self) -> tuple[int, ...]:
        return self.stays[2].shape

    def score(self, clips: Sequence[Floats], *, best: bool = True) -> Floats:
        """Each clip's log-likelihood along its best alignment, or summed over all of them."""
        lengths = _lengths(clips)
        table = self._tables(self.emission.score(flat_blocks(clips)), lengths, best)[0]
        return final_scores(self._chains[0][0], table, lengths[0], best)[:, -1]

    def align(self, clip: Floats) -> Integers:
        """`(frames, columns, blocks, 3)`: the superstate, state across and state down of each block."""
        shares = self.expect([clip], self.emission.score(flat_blocks([clip])), best=True).shares
        return np.stack(np.unravel_index(shares.argmax(axis=1), self.shape), axis=1).reshape(*clip.shape[:3], 3)

    def expect(self, clips: Sequence[Floats], table: Floats, *, best: bool) -> Expectation:
        """Share out the blocks, whose emission scores are `table`, by nested Viterbi or nested forward-backward."""
        lengths = _lengths(clips)
        tables = self._tables(table, lengths, best)
        shares: NDArray[np.float64] = np.ones((len(clips), 1))
        visits = []
        for level, stay in enumerate(self.stays):
            shares = _share_out(self._chains[level], tables[level], lengths[level], shares, best)
            visits.append(shares.sum(axis=0).reshape(stay.shape))
        return Expectation(final_scores(self._chains[0][0], tables[0], lengths[0], best)[:, -1], shares, tuple(visits))

    @cached_property
    def _chains(self) -> list[list[Graph]]:
        return [[_chain(row) for row in stay.reshape(-1, stay.shape[-1])] for stay in self.stays]

    def _tables(self, blocks: Floats, lengths: list[Integers], best: bool) -> list[Floats]:
        """For each level, its score table: what a chain makes of a column or frame is a cell of the level above."""
        tables = [blocks]
        for level in (2, 1):
            states = self.shape[level]
            finals = final_scores(Graph.union(self._chains[level]), tables[0], lengths[level], best)
            tables.insert(0, finals[:, states - 1 :: states])
        return tables


def flat_blocks(clips: Sequence[Floats]) -> NDArray[np.float64]:
    """`(blocks, d)` in the order of the scan: down each column, column by column, frame by frame."""
    return np.concatenate([clip.reshape(-1, clip.shape[-1]) for clip in clips], dtype=np.float64)


def _lengths(clips: Sequence[Floats]) -> list[Integers]:
    """Of the sequences at each level: the clips, their frames, and the frames' columns."""
    frames = np.array([len(clip) for clip in clips])
    columns, blocks = clips[0].shape[1:3]
    return [frames, np.full(frames.sum(), columns), np.full(frames.sum() * columns, blocks)]


def _chain(stay: Floats) -> Graph:
    states, leave = np.arange(len(stay)), np.log1p(-stay)
    start, end = np.where(states == 0, 0.0, -np.inf), np.where(states == states[-1], leave, -np.inf)
    return Graph(start, np.r_[states, states[:-1]], np.r_[states, states[1:]], np.r_[np.log(stay), leave[:-1]], end)


def _share_out(chains: list[Graph], table: Floats, lengths: Integers, owned: Floats, best: bool) -> NDArray[np.float64]:
    """From how much of each sequence each chain has `owned`, how much of each row of `table` each state does."""
    shares, states = np.zeros(table.shape), chains[0].states
    for number, chain in enumerate(chains):
        mine = owned[:, number] > _NEGLIGIBLE
        if not mine.any():
            continue
        cells = np.flatnonzero(np.repeat(mine, lengths)), slice(number * states, (number + 1) * states)
        if best:
            shares[cells] = viterbi(chain, table[cells], lengths[mine])[0][:, None] == np.arange(states)
        else:
            weights = np.repeat(owned[mine, number], lengths[mine])[:, None]
            shares[cells] = weights * posteriors(chain, table[cells], lengths[mine])[0]
    return shares
