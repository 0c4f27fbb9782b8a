"""The synthetic workloads and the stopwatch that gesteme and its peers share. Needs only numpy."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

SECONDS_PER_CELL = 0.7
SLOW_SECONDS = 2.0


class Workload(NamedTuple):
    title: str
    sequences: int
    frames: int
    dimensions: int
    states: int
    chain: bool
    full: bool
    components: int = 1


WORKLOADS = {
    "small": Workload("770 x 90 frames, d=10, 4-state chain, full", 770, 90, 10, 4, True, True),
    "wide": Workload("107 x 820 frames, d=40, 12 states ergodic, full", 107, 820, 40, 12, False, True),
    "mixture": Workload(
        "500 x 100 frames, d=30, 8-state chain, 4 diagonal components", 500, 100, 30, 8, True, False, 4
    ),
    "long": Workload("40 x 2,000 frames, d=30, 128-state chain, diagonal", 40, 2000, 30, 128, True, False),
    "single": Workload("one sequence of 90 frames, d=10, 4-state chain, full", 1, 90, 10, 4, True, True),
}


class Problem(NamedTuple):
    sequences: list[np.ndarray]
    start: np.ndarray
    transitions: np.ndarray
    weights: np.ndarray | None  # None unless each state is a mixture
    means: np.ndarray
    covariances: np.ndarray
    full: bool


def make(workload: Workload) -> Problem:
    """Sequences from a model whose states overlap, so that posteriors are not trivial, and a guess near that model."""
    random = np.random.default_rng(0)
    _, count, frames, size, states, chain, full, components = workload
    means = random.normal(size=(states, components, size)) * 2.5 / np.sqrt(size)
    if chain:
        move = states / frames
        start, transitions = np.eye(states)[0], (1 - move) * np.eye(states) + move * np.eye(states, k=1)
        transitions[-1, -1] = 1
    else:
        start, transitions = np.full(states, 1 / states), 0.9 * np.eye(states) + 0.1 / states
    paths = np.empty((count, frames), int)
    chances = np.tile(start, (count, 1))
    for frame in range(frames):
        paths[:, frame] = (chances.cumsum(axis=1)[:, :-1] < random.random((count, 1))).sum(axis=1)
        chances = transitions[paths[:, frame]]
    picks = random.integers(components, size=paths.shape)
    values = random.normal(size=(count, frames, size))
    if full:
        roots = np.eye(size) + random.normal(size=(states, size, size)) * 0.5 / size
        covariances = (roots @ roots.transpose(0, 2, 1))[:, None]
        for state, root in enumerate(roots):
            values[paths == state] = values[paths == state] @ root.T
    else:
        covariances = random.uniform(0.8, 1.25, means.shape)
        values *= np.sqrt(covariances[paths, picks])
    sequences = [sequence.copy() for sequence in values + means[paths, picks]]
    means += random.normal(size=means.shape) * 0.05
    if components == 1:
        return Problem(sequences, start, transitions, None, means[:, 0], covariances[:, 0], full)
    return Problem(
        sequences, start, transitions, np.full((states, components), 1 / components), means, covariances, full
    )


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    """The median time in ms of the calls after the first, and the result. A slow call, of seconds, is made once."""
    times: list[float] = []
    while not times or (times[0] < SLOW_SECONDS and sum(times[1:]) < SECONDS_PER_CELL):
        began = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - began)
    return 1000 * float(np.median(times[1:] or times)), result


def measure(em: Callable[[], Any], score: Callable[[], Any], viterbi: Callable[[], Any]) -> dict:
    """Time calls that are already compiled. The total log-likelihood shows that all did the same work."""
    score_time, scores = timed(score)
    total = float(np.asarray(scores, float).sum())
    return {"em": timed(em)[0], "score": score_time, "viterbi": timed(viterbi)[0], "log_likelihood": total}
