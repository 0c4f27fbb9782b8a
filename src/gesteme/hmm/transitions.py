"""Transition probabilities, kept as a list of arcs, and the named topologies."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gesteme.errors import GestemeError
from gesteme.hmm import checks
from gesteme.hmm.checks import Floats, frozen
from gesteme.hmm.graph import sorted_arcs
from gesteme.storage import Storable

TOPOLOGIES = ("ergodic", "left-right", "chain")


class SparseTransitions(Storable):
    """The allowed moves and their probabilities, for a model too large for a square matrix. Sorted as in `Graph`."""

    def __init__(self, states: int, sources: ArrayLike, targets: ArrayLike, probabilities: ArrayLike) -> None:
        self.states = checks.count("states", states)
        self.sources, self.targets, order = sorted_arcs(sources, targets, self.states)
        self.probabilities = frozen(checks.probabilities("transitions", probabilities, order.shape)[order])
        if ((self.sources[1:] == self.sources[:-1]) & (self.targets[1:] == self.targets[:-1])).any():
            raise GestemeError("transitions: a move is listed twice; add its probabilities together")

    @classmethod
    def of(cls, matrix: Any, states: int) -> "SparseTransitions":
        """The arcs of a square array, of a scipy sparse matrix, or as they are."""
        if hasattr(matrix, "tocsr") and matrix.shape == (states, states):
            entries = matrix.tocsr().tocoo()
            return cls(states, entries.row, entries.col, entries.data)
        if isinstance(matrix, cls):
            if matrix.states != states:
                raise GestemeError(f"transitions: has {matrix.states} states; give {states}, as the emission has")
            return matrix
        dense = checks.probabilities("transitions", matrix, (states, states))
        sources, targets = np.nonzero(dense)
        return cls(states, sources, targets, dense[sources, targets])

    def stored_fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("states", "sources", "targets", "probabilities")}

    def dense(self) -> Floats:
        matrix = np.zeros((self.states, self.states))
        matrix[self.sources, self.targets] = self.probabilities
        return matrix


class Topology(NamedTuple):
    start: Floats
    transitions: SparseTransitions
    end: Floats | None


def topology(name: str, states: int, *, skips: int = 0, end: bool = False, duration: float = 2.0) -> Topology:
    """A first guess at `start`, `transitions` and `end`, in which a state lasts about `duration` frames.

    "ergodic" allows every move and start. "left-right" starts in state 0 and never goes back. "chain" also moves on at
    most `1 + skips` states at a time. With `end`, those two must finish in their last state.
    """
    checks.choice("topology", name, TOPOLOGIES)
    states, skips = checks.count("states", states), checks.count("skips", skips, 0)
    if skips and name != "chain":
        raise GestemeError(f'skips={skips} has no meaning for topology="{name}"; use topology="chain"')
    if not isinstance(end, bool | np.bool_):
        raise GestemeError("end: must be True or False here; for end probabilities of your own, build an HMM")
    ergodic = name == "ergodic"
    reach = min(skips + 1, states - 1) if name == "chain" else states - 1
    sources, steps = np.divmod(np.arange(states * (reach + 1)), reach + 1)
    targets = (sources + steps) % states if ergodic else sources + steps
    sources, targets, steps = (values[targets < states] for values in (sources, targets, steps))
    # Longer jumps start less likely, so that the states first take the frames in order.
    moves = np.where(steps > 0, 1.0 if ergodic else 1.0 / np.maximum(steps, 1) ** 3, 0.0)
    exits = (ergodic | (np.arange(states) == states - 1)) * float(end)
    ways_out = np.bincount(sources, moves) + exits
    leave = np.where(ways_out > 0, 1 / max(duration, 2.0), 0.0)
    scale = leave / np.where(ways_out > 0, ways_out, 1.0)
    probabilities = np.where(steps > 0, moves * scale[sources], 1 - leave[sources])
    start = np.full(states, 1 / states) if ergodic else np.eye(1, states)[0]
    return Topology(start, SparseTransitions(states, sources, targets, probabilities), exits * scale if end else None)
