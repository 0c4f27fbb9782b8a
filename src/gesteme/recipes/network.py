"""Training the small network that scores the spotter's states."""

import numpy as np

from gesteme.arrays import Floats, Integers
from gesteme.features import Affine
from gesteme.features.network import NetworkScores
from gesteme.hmm import kernel, single_threaded_blas

_HIDDEN = 256
_BATCH = 256
_RATE = 0.008
_DECAY = 0.05
_NOISE = 0.6
_MANNER = 0.7
_DROPOUT = 0.2
_NOISE_ROWS = 2048
_PRIOR = 0.5
# Added to the score of background, which ends events sooner.
_CAUTION = 0.25


@single_threaded_blas()  # Threads gain little on such small products, and stall them on a busy computer.
def fit_network(
    frames: Floats, states: Integers, stress: Floats, count: int, steps: int, rng: np.random.Generator
) -> NetworkScores:
    """Learn which of `count` states each of the standardised `frames` is in, by Adam with noise and dropout.

    State 0 is background. Frames are drawn in proportion to their `stress`.
    """
    width = frames.shape[1]
    # Rare states are drawn more often than their share, though not as often as common ones.
    shares = np.sqrt(np.bincount(states, minlength=count) + 1.0)
    chances = stress / shares[states]
    batches = rng.choice(len(states), (steps, _BATCH), p=chances / chances.sum())
    # Drawing fresh noise for every step would take longer than the step.
    noise = rng.standard_normal((_NOISE_ROWS + _BATCH, width), np.float32) * _NOISE
    noise += _manners(frames, states, len(noise), rng) * _MANNER
    kept = (rng.random((_NOISE_ROWS + _BATCH, _HIDDEN), np.float32) > _DROPOUT) / np.float32(1 - _DROPOUT)

    weights, slopes, momenta, energies = np.zeros((4, (width + 1) * _HIDDEN + (_HIDDEN + 1) * count), np.float32)

    def layers(flat: Floats) -> tuple[Floats, Floats]:
        """Each layer's matrix, with its offset as the last row."""
        inner, outer = np.split(flat, [(width + 1) * _HIDDEN])
        return inner.reshape(-1, _HIDDEN), outer.reshape(-1, count)

    (inner, outer), (inner_slopes, outer_slopes) = layers(weights), layers(slopes)
    inner[:-1] = rng.standard_normal((width, _HIDDEN)) / np.sqrt(width)
    for step, (batch, row) in enumerate(zip(batches, rng.integers(_NOISE_ROWS, size=steps), strict=True)):
        inputs = frames[batch] + noise[row : row + _BATCH]
        hidden = inputs @ inner[:-1] + inner[-1]
        passing = (hidden > 0) * kept[row : row + _BATCH]
        hidden *= passing
        errors = hidden @ outer[:-1] + outer[-1]
        errors -= errors.max(axis=1, keepdims=True)
        # The floor keeps denormal numbers, which are very slow, out of the products.
        np.exp(np.maximum(errors, -25, out=errors), out=errors)
        errors /= errors.sum(axis=1, keepdims=True)
        errors[np.arange(_BATCH), states[batch]] -= 1
        blame = errors @ outer[:-1].T * passing
        inner_slopes[:-1], inner_slopes[-1] = inputs.T @ blame, blame.sum(axis=0)
        outer_slopes[:-1], outer_slopes[-1] = hidden.T @ errors, errors.sum(axis=0)
        rate = _RATE * min(1, (step + 1) / 20) * (1 - step / steps)
        _adam(weights, slopes, momenta, energies, np.float32(rate), np.float32(1 - 0.99 ** (step + 1)))
    priors = _PRIOR * np.log(shares / shares.sum())
    priors[0] -= _CAUTION
    return NetworkScores(Affine(inner[:-1], inner[-1]), Affine(outer[:-1], (outer[-1] - priors).astype(np.float32)))


def _manners(frames: Floats, states: Integers, count: int, rng: np.random.Generator) -> Floats:
    """Noise along the ways in which performances of one gesture differ, which a stranger's will do too."""
    rows = rng.choice(np.flatnonzero(states > 0), count)
    members = (states[rows] == states[rows, None]).astype(np.float32)
    deviations = frames[rows] - members @ frames[rows] / members.sum(axis=1, keepdims=True)
    return np.asarray(deviations * rng.standard_normal((count, 1), np.float32))


@kernel(fastmath=True)
def _adam(
    weights: Floats, slopes: Floats, momenta: Floats, energies: Floats, rate: np.float32, warmth: np.float32
) -> None:
    for at in range(len(weights)):
        slope = slopes[at] + np.float32(1e-12)
        momenta[at] += np.float32(0.1) * (slope - momenta[at])
        energies[at] += np.float32(0.01) * (slope * slope - energies[at])
        step = momenta[at] / (np.sqrt(energies[at] / warmth) + np.float32(1e-6))
        weights[at] -= rate * (step + np.float32(_DECAY) * weights[at])
