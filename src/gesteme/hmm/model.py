"""A hidden Markov model: a graph of probabilities and an emission."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from gesteme import storage
from gesteme.errors import GestemeError
from gesteme.hmm import checks
from gesteme.hmm.best_path import best_paths
from gesteme.hmm.blocks import Sequences, blocks_of, split
from gesteme.hmm.checks import Floats, Indices, frozen, log_of
from gesteme.hmm.emissions.base import Emission
from gesteme.hmm.forward_backward import smooth, sum_paths
from gesteme.hmm.graph import Graph
from gesteme.hmm.sampling import sample_path
from gesteme.hmm.threads import stream_blocks
from gesteme.hmm.transitions import SparseTransitions

Result = TypeVar("Result")


class Alignment(NamedTuple):
    states: Indices  # (frames,) all -1 if there is no legal path
    score: float  # the log probability of the path and the frames together


_alignment = partial(tuple.__new__, Alignment)  # Three times quicker than the constructor, which holds the GIL.


class Sample(NamedTuple):
    frames: Floats
    states: Indices


class Belief(NamedTuple):
    """What the frames so far say."""

    log_probabilities: Floats  # (states,) of the present state
    score: float  # the log-likelihood of the frames, whether or not they end here

    @property
    def probabilities(self) -> Floats:
        return np.exp(self.log_probabilities)


class HMM(storage.Storable):
    """`start` is (states,), and `transitions[i, j]` is the probability of going from `i` to `j`; it may be sparse.

    With `end`, a path's probability is multiplied by its last state's entry. Either each row of `transitions` sums to
    one together with its `end`, which training then estimates; or the rows sum to one alone, and `end` is a fixed
    condition such as `[0, 0, 1]`. A model never changes: training makes a new one.

    >>> from gesteme.hmm import Gaussian
    >>> hmm = HMM([1, 0], [[0.9, 0.1], [0, 1]], Gaussian([[0.0], [5.0]], [[1.0], [1.0]]))
    >>> hmm.decode([[[0.1], [-0.3], [4.8]]])[0].states
    array([0, 0, 1])
    """

    def __init__(
        self,
        start: ArrayLike,
        transitions: ArrayLike | SparseTransitions,
        emission: Emission,
        end: ArrayLike | None = None,
    ) -> None:
        if not isinstance(emission, Emission):
            raise GestemeError(f"emission: is a {type(emission).__name__}; give a Gaussian or another emission")
        self.emission, self.states = emission, emission.states
        self.start = checks.distributions("start", start, (self.states,))
        self.arcs = arcs = SparseTransitions.of(transitions, self.states)
        self.end = None if end is None else checks.probabilities("end", end, (self.states,))
        sums = np.bincount(arcs.sources, arcs.probabilities, self.states)
        self.learns_end = self.end is not None and bool(np.abs(sums + self.end - 1).max() <= checks.SUM_TOLERANCE)
        row = np.abs(sums - 1).argmax()
        if not self.learns_end and abs(sums[row] - 1) > checks.SUM_TOLERANCE:
            remedy = "make every row sum to 1" + ("" if end is None else ", or every row and its end together")
            raise GestemeError(f"transitions: row {row} sums to {sums[row]:.7g}; {remedy}")
        if self.end is not None and not self.end.any():
            raise GestemeError("end: is zero for every state, so no sequence could finish; allow a state to end")
        log_end = None if self.end is None else log_of(self.end)
        self.graph = Graph(log_of(self.start), arcs.sources, arcs.targets, log_of(arcs.probabilities), log_end)

    def __repr__(self) -> str:
        return f"HMM({len(self.arcs.sources)} arcs, {self.emission!r})"

    @cached_property
    def transitions(self) -> Floats:
        """(states, states), made when first asked for. The model itself uses `arcs`."""
        return frozen(self.arcs.dense())

    @property
    def free_parameters(self) -> int:
        """How many numbers training chooses. Forbidden moves and starts do not count."""
        moves = np.count_nonzero(self.arcs.probabilities) - self.states
        ends = np.count_nonzero(self.graph.log_end > -np.inf) if self.learns_end else 0
        return int(np.count_nonzero(self.start) - 1 + moves + ends) + self.emission.free_parameters

    def score(self, sequences: Sequences) -> Floats:
        """The log-likelihood of each (frames, d) array: minus infinity if it has no legal path."""
        scores = list(self._each_block(lambda table, lengths: sum_paths(self.graph, table, lengths), sequences))
        return np.concatenate(scores) if scores else np.empty(0)

    def decode(self, sequences: Sequences) -> list[Alignment]:
        """The likeliest path through each sequence."""

        def align(table: Floats, lengths: Indices) -> list[Alignment]:
            path, scores, _ = best_paths(self.graph, table, lengths)
            return list(map(_alignment, zip(split(path, lengths), scores.tolist(), strict=True)))

        return list(chain.from_iterable(self._each_block(align, sequences)))

    def posteriors(self, sequences: Sequences) -> list[Floats]:
        """For each sequence, (frames, states) probabilities given all its frames: zeros if it has no legal path."""

        def infer(table: Floats, lengths: Indices) -> list[Floats]:
            return split(smooth(self.graph, table, lengths).posteriors, lengths)

        return list(chain.from_iterable(self._each_block(infer, sequences)))

    def step(self, frame: ArrayLike, belief: Belief | None = None) -> Belief:
        """Take in one (d,) frame, after those that led to `belief`. This is the forward recursion, as frames arrive."""
        row = self.emission.score(checks.numbers("frame", frame)[None])[0]
        if belief is None:
            joint, before = self.graph.log_start + row, 0.0
        else:
            previous = checks.shaped("belief", belief.log_probabilities, (self.states,))
            joint, before = self.graph.advance(previous) + row, belief.score
        gain = float(np.logaddexp.reduce(joint))
        return Belief(joint - gain if gain > -np.inf else joint, before + gain)

    def sample(self, frames: int, seed: int | np.random.Generator | None = None) -> Sample:
        """A random sequence of this length, with its states. With `end`, it is one that ends there."""
        random = np.random.default_rng(seed)
        states = sample_path(self.graph, checks.count("frames", frames), self.end is not None, random)
        return Sample(self.emission.sample(states, random), states)

    def bic(self, sequences: Sequences) -> float:
        """The Bayesian information criterion, `parameters * log(frames) - 2 * log-likelihood`. Lower is better."""
        parts = list(self._each_block(lambda t, lengths: (len(t), sum_paths(self.graph, t, lengths).sum()), sequences))
        if not parts:
            raise GestemeError("sequences: is empty; give at least one (frames, dimensions) array")
        frames, score = np.sum(parts, axis=0)
        return self.free_parameters * math.log(frames) - 2 * float(score)

    def stored_fields(self) -> dict[str, Any]:
        return {"start": self.start, "transitions": self.arcs, "emission": self.emission, "end": self.end}

    def save(self, path: storage.PathLike) -> None:
        """Write the model atomically, as plain data."""
        storage.save(path, self)

    @classmethod
    def load(cls, path: storage.PathLike) -> Self:
        """Read what `save` wrote. No code in the file is run."""
        return storage.load(path, cls)

    def _each_block(self, function: Callable[[Floats, Indices], Result], sequences: Sequences) -> Iterator[Result]:
        emission = self.emission

        def on_frames(frames: Floats, lengths: Indices) -> Result:
            return function(emission.score(frames), lengths)

        blocks = blocks_of(sequences, emission.block_frames)
        return stream_blocks(lambda block: block.apply(on_frames, emission.dimensions), blocks)
