"""Training from nothing: a first guess that suits the topology, EM, and restarts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gesteme.errors import GestemeError
from gesteme.hmm import checks, transitions
from gesteme.hmm.blocks import Sequences, block_frames, blocks_of
from gesteme.hmm.checks import Floats, Indices
from gesteme.hmm.clustering import kmeans
from gesteme.hmm.emissions.base import Emission
from gesteme.hmm.emissions.categorical import Categorical
from gesteme.hmm.emissions.gaussian import COVARIANCES, Gaussian
from gesteme.hmm.emissions.mixture import GaussianMixture
from gesteme.hmm.expectation_maximisation import EVERYTHING, Fit, Map, follow_best_paths, iterate
from gesteme.hmm.forward_backward import smooth
from gesteme.hmm.model import HMM
from gesteme.hmm.survey import DEFAULT_FLOOR, Survey, absolute_floor, survey
from gesteme.hmm.threads import stream_blocks

_METHODS = {"baum-welch": smooth, "viterbi": follow_best_paths}
_FEWEST_EXAMPLES, _EXAMPLES_PER_GAUSSIAN = 8192, 200
_FIRST_FLOOR = 1e-2  # A first guess stays this broad, so that a state that began with few frames can still gain others.
_FARTHEST = 6.0  # In standard deviations. Beyond it an outlier pulls no harder on k-means.
_STEADIEST = 0.1  # The least noise, in standard deviations, that a dimension is credited with.
_FIRST_TRIES = 4
_ERGODIC_DURATION = 5.0


class _Examples(NamedTuple):
    """A bounded random sample of frames."""

    frames: Floats
    changes: Floats  # from the frame before, or NaN
    steps: Indices  # each frame's place in its sequence
    lengths: Indices  # and that sequence's length


def train(
    sequences: Sequences,
    states: int,
    *,
    topology: str = "ergodic",
    skips: int = 0,
    end: bool = False,
    covariance: str = "full",
    components: int = 1,
    symbols: int | None = None,
    method: str = "baum-welch",
    iterations: int = 100,
    tolerance: float = 1e-4,
    floor: ArrayLike = DEFAULT_FLOOR,
    restarts: int = 1,
    seed: int | None = 0,
    map: Map = stream_blocks,
) -> Fit:
    """Fit a new model to (frames, d) arrays.

    Args:
        topology, skips, end: as for `topology`. Ergodic states start from k-means, the others from equal stretches.
        covariance: "diagonal", "full" or "tied".
        components: above one, each state is a Gaussian mixture.
        symbols: makes the emission categorical, over this many symbols.
        method: "baum-welch" or "viterbi".
        iterations, tolerance, floor, map: as for `baum_welch`.
        restarts: how many first guesses to train. The one with the highest objective is returned.
    """
    assign = _METHODS[checks.choice("method", method, tuple(_METHODS))]
    checks.choice("covariance", covariance, COVARIANCES)
    states, components = checks.count("states", states), checks.count("components", components)
    if symbols is not None and components > 1:
        raise GestemeError("components: a categorical emission has none; leave out components= or symbols=")
    data = survey(sequences, None if symbols is None else 1)
    floor = absolute_floor(floor, data.variance)
    random = np.random.default_rng(seed)
    examples = _draw_examples(sequences, data, _EXAMPLES_PER_GAUSSIAN * states * components, random)
    ergodic = topology == "ergodic"
    duration = _ERGODIC_DURATION if ergodic else float(np.median(examples.lengths)) / states
    start, arcs, ends = transitions.topology(topology, states, skips=skips, end=end, duration=duration)
    standard = _standardise(examples, data.variance)

    def guess(restart: int) -> Emission:
        labels = None if ergodic else _stretches(examples, states, end, random if restart else None)
        if symbols is not None:
            return _guess_categorical(examples.frames[:, 0], labels, states, checks.count("symbols", symbols), random)
        if labels is None:
            labels = kmeans(standard, states, random, tries=1 if restart else _FIRST_TRIES)
        for state in range(states if components > 1 else 0):
            if len(members := np.flatnonzero(labels == state)):
                labels[members] += states * kmeans(standard[members], components, random)
        broad = np.maximum(floor, _FIRST_FLOOR * data.variance)
        count = states * components
        gaussians = Gaussian.from_labels(examples.frames, labels, states=count, covariance=covariance, floor=broad)
        if components == 1:
            return gaussians
        sizes = np.bincount(labels, minlength=count).reshape(components, states).T + 1.0
        return GaussianMixture.from_gaussians(sizes / sizes.sum(axis=1, keepdims=True), gaussians)

    def objective(fit: Fit) -> float:
        # At the iteration cap the model is one update ahead of its history.
        return (fit if fit.converged else iterate(assign, fit.model, sequences, 1, 0, (), floor, map)).history[-1]

    guesses = (HMM(start, arcs, guess(restart), ends) for restart in range(checks.count("restarts", restarts)))
    fits = (
        iterate(assign, g, sequences, iterations, data.least_gain(tolerance), EVERYTHING, floor, map) for g in guesses
    )
    if restarts == 1:
        return next(fits)
    # Restarts often reach one optimum with its states in another order, and rounding must not choose among them.
    best, highest = None, -np.inf
    for fit in fits:
        score = objective(fit)
        if best is None or score > highest + 1e-9 * data.frames:
            best, highest = fit, score
    assert best is not None
    return best


def _draw_examples(sequences: Sequences, data: Survey, wanted: int, random: np.random.Generator) -> _Examples:
    share, dimensions = max(wanted, _FEWEST_EXAMPLES) / data.frames, len(data.variance)

    def draw(frames: Floats, lengths: Indices) -> _Examples:
        rows, stops = np.flatnonzero(random.random(len(frames)) < share), lengths.cumsum()
        owners = np.searchsorted(stops, rows, side="right")
        steps = rows - (stops - lengths)[owners]
        changes = np.where(steps[:, None] > 0, frames[rows] - frames[rows - 1], np.nan)
        return _Examples(frames[rows], changes, steps, lengths[owners])

    parts = [block.apply(draw, dimensions) for block in blocks_of(sequences, block_frames(dimensions, 0))]
    return _Examples(*(np.concatenate(field) for field in zip(*parts, strict=True)))


def _standardise(examples: _Examples, variance: Floats) -> Floats:
    """Frames for k-means: free of units, with outliers drawn in and gaps at the median.

    The unit is the usual change from frame to frame, which estimates the spread within a state. In units of the whole
    spread, a dimension of pure noise would count as much as one that tells the states apart.
    """
    spread = np.sqrt(variance)
    noise = np.fmax(_medians(np.abs(examples.changes)) / spread, _STEADIEST)
    deviations = np.nan_to_num((examples.frames - _medians(examples.frames)) / spread)
    standard: Floats = deviations.clip(-_FARTHEST, _FARTHEST) / noise
    return standard


def _medians(values: Floats) -> Floats:
    """(1, d) medians, ignoring NaN. Quicker than numpy's, and silent about an empty column."""
    middles = np.count_nonzero(~np.isnan(values), axis=0, keepdims=True) // 2
    return np.take_along_axis(np.sort(values, axis=0), middles, axis=0)


def _stretches(examples: _Examples, states: int, end: bool, random: np.random.Generator | None) -> Indices:
    """States for frames by their place in time: in equal stretches, or with `random`, in uneven ones."""
    shares = np.ones(states) if random is None else random.gamma(3.0, size=states)
    labels = np.searchsorted(shares.cumsum()[:-1] / shares.sum(), (examples.steps + 0.5) / examples.lengths)
    # A sequence shorter than the chain, and free to stop, gets only as far as one state a frame takes it.
    return labels if end else np.minimum(labels, examples.steps)


def _guess_categorical(
    values: Floats, labels: Indices | None, states: int, symbols: int, random: np.random.Generator
) -> Categorical:
    known = (values >= 0) & (values < symbols)  # Any other value is missing, or is refused with its place by EM.
    seen, counts = values[known].astype(np.int64), np.ones((states, symbols))
    if labels is None:  # States that start alike stay alike.
        counts = (counts + np.bincount(seen, minlength=symbols)) * random.gamma(2.0, size=counts.shape)
    else:
        np.add.at(counts, (labels[known], seen), 1.0)
    return Categorical(counts / counts.sum(axis=1, keepdims=True))
