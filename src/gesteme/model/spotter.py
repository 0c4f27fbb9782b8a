"""Finding where gestures begin and end: one-pass Viterbi through a looped network, in constant memory."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gesteme.arrays import Flags, Floats, Integers
from gesteme.errors import GestemeError
from gesteme.features import Pipeline
from gesteme.hmm import Graph, kernel, viterbi_step
from gesteme.storage import Storable

CONTINUATION_SECONDS = 0.3
# The price of a gesture's duration, for each squared deviation from its class's usual one.
_HASTE, _SLOWNESS = 2.0, 8.0
_LOG_LONGEST = 30

# What the best path into a state remembers: where its gesture under way began and how well it has fitted so far,
# then the class, bounds and fit of the last gesture that it finished.
_BEGAN, _FITTING, _CLASS, _FIRST, _STOP, _FIT = range(6)


class Candidate(NamedTuple):
    """Frames `first` up to `stop` look like a gesture, by `fit` more in log score than they look like background."""

    target: int
    first: int
    stop: int
    fit: float
    noticed: int
    """How many frames had been seen when this was settled."""


@dataclass(frozen=True, eq=False)
class Spotter(Storable):
    """`scoring` turns the classifier's vectors into a table of log scores, whose column 0 is background."""

    scoring: Pipeline
    graph: Graph
    columns: Integers
    """Each state's column of the table."""
    owners: Integers
    """Each state's class, or -1 for background."""
    progress: Floats
    """How far through its gesture each state is. A state at 1 ends the gesture."""
    durations: Floats
    """`(classes, 2)` the mean and deviation of the logarithm of each class's length in frames."""
    open_ended: Flags
    """The classes that go on for as long as the performer likes, so that one straight after another is the same one."""
    delay: int
    """Frames to wait after a gesture's end, in case it goes on."""
    threshold: float = 0.0
    """The gate's evidence that a candidate needs."""

    def __post_init__(self) -> None:
        fitting = {self.columns.shape, self.owners.shape, self.progress.shape} == {(self.graph.states,)}
        whole = self.columns.dtype.kind == self.owners.dtype.kind == "i" and self.durations.shape[1:] == (2,)
        whole = whole and self.open_ended.shape == (len(self.durations),)
        if not (fitting and whole and -1 <= self.owners.min() <= self.owners.max() < len(self.durations)):
            raise GestemeError("the spotter's arrays do not fit its graph")
        if not (np.abs(self.durations) < _LOG_LONGEST).all() or (self.durations[:, 1] <= 0).any():
            raise GestemeError("the spotter's durations are impossible")

    def support(self, candidate: Candidate, label: int) -> float:
        """What the spotter's own opinion adds to the gate's evidence for a label."""
        fit = candidate.fit / np.exp(self.durations[:, 0].mean())
        return float(0.25 * np.log(np.clip(fit, 0.1, 8) / 2.2) - 0.1 * (candidate.target != label))


class Search:
    """The state of one pass over a recording."""

    def __init__(self, spotter: Spotter, bias: float = 0.0) -> None:
        """`bias` is added to every frame's score for background."""
        self.frames = 0
        self._spotter = spotter
        self._biases = np.where(spotter.owners < 0, bias, 0.0)
        self._scores = np.zeros((2, spotter.graph.states))
        self._memories = np.zeros((2, spotter.graph.states, 6))
        self._came_from = np.full(spotter.graph.states, -1, np.int64)
        self._given = 0  # where the last candidate stopped

    def advance(self, table: Floats) -> list[Candidate]:
        """Take more rows of the table, and give the candidates that they settle."""
        if not len(table):
            return []
        spotter, graph = self._spotter, self._spotter.graph
        rows = table.take(spotter.columns, axis=1) + self._biases
        best = np.empty((len(rows), 6))
        arcs = graph.first_arc, graph.sources, graph.log_weights, graph.log_start
        states = spotter.owners, spotter.progress, spotter.durations, spotter.open_ended
        _pass_tokens(*arcs, *states, rows, self.frames, self._scores, self._memories, self._came_from, best)
        seen = self.frames + 1 + np.arange(len(rows))
        self.frames += len(rows)
        stops = np.where(best[:, _STOP] + spotter.delay <= seen, best[:, _STOP], 0)
        if stops.max() <= self._given:
            return []
        new = np.flatnonzero(
            stops > np.maximum.accumulate(np.concatenate([[self._given], stops[:-1]])).clip(self._given)
        )
        self._given = int(stops[new[-1]])
        return [_finished(best[row], int(seen[row])) for row in new]

    def finish(self) -> list[Candidate]:
        """The candidates that the end of the input settles."""
        if not self.frames:
            return []
        latest = (self.frames - 1) % 2
        state = int(np.argmax(self._scores[latest] + self._spotter.graph.log_end))
        memory, owner = self._memories[latest, state], int(self._spotter.owners[state])
        found = [_finished(memory, self.frames)] if memory[_STOP] > self._given else []
        if owner >= 0:
            found.append(Candidate(owner, int(memory[_BEGAN]), self.frames, float(memory[_FITTING]), self.frames))
        return found

    def under_way(self) -> tuple[int, int, float] | None:
        """The class, first frame and progress of the gesture that the best path is in, if it is in one."""
        latest = (self.frames - 1) % 2
        state = int(self._scores[latest].argmax())
        if not self.frames or self._spotter.owners[state] < 0:
            return None
        began = int(self._memories[latest, state, _BEGAN])
        return int(self._spotter.owners[state]), began, float(self._spotter.progress[state])


def _finished(memory: Floats, noticed: int) -> Candidate:
    return Candidate(int(memory[_CLASS]), int(memory[_FIRST]), int(memory[_STOP]), float(memory[_FIT]), noticed)


@kernel
def _pass_tokens(
    first_arc: NDArray[np.int64],
    sources: NDArray[np.int64],
    log_weights: NDArray[np.float64],
    log_start: Floats,
    owners: Integers,
    progress: Floats,
    durations: Floats,
    open_ended: Flags,
    rows: Floats,
    first_frame: int,
    scores: Floats,
    memories: Floats,
    came_from: Integers,
    best: Floats,
) -> None:
    """`scores` and `memories` hold even and odd frames. `best` takes the memory of each frame's best state."""
    for row in range(len(rows)):
        t = first_frame + row
        now, before = t % 2, 1 - t % 2
        if t > 0:
            viterbi_step(first_arc, sources, log_weights, scores[before], rows[row], scores[now], came_from)
        leader = 0
        for state in range(len(owners)):
            if t == 0:
                scores[now, state] = log_start[state] + rows[row, state]
            source, owner = max(came_from[state], 0), owners[state]
            memory, left = memories[now, state], owners[source] if t > 0 else -1
            for field in range(6):
                memory[field] = memories[before, source, field]
            if left != owner:
                if left >= 0:
                    memory[_CLASS], memory[_FIRST], memory[_STOP] = left, memory[_BEGAN], t
                    memory[_FIT] = memory[_FITTING]
                memory[_BEGAN], memory[_FITTING] = t, 0.0
            memory[_FITTING] += rows[row, state] - rows[row, 0]
            if owner >= 0:
                age, spread = t + 1 - memory[_BEGAN], durations[owner, 1]
                deviations = (np.log(age) - durations[owner, 0]) / spread
                if deviations < 0 and progress[state] >= 1:
                    scores[now, state] -= _HASTE * deviations**2
                # Slowness is charged as it accrues, or a path could put off paying by staying in its chain. People
                # hesitate, so the charge stops.
                elif 0 < deviations < 3 and not open_ended[owner]:
                    scores[now, state] -= _SLOWNESS * 2 * deviations / (spread * age)
            if scores[now, state] > scores[now, leader]:
                leader = state
        top = scores[now, leader]
        for state in range(len(owners)):
            scores[now, state] -= top
        for field in range(6):
            best[row, field] = memories[now, leader, field]
