"""From expected counts to probabilities."""

import numpy as np

from gesteme.hmm.checks import Floats, Indices

# Training never closes a move that the model allowed, or one unlike the training data would score minus infinity.
LEAST_PROBABILITY = 1e-12
LEAST_COUNT = 1e-10  # A parameter with less evidence than this stays as it is.


def likeliest(counts: Floats, current: Floats, groups: Indices, least: float = LEAST_PROBABILITY) -> Floats:
    """The likeliest probabilities that sum to one in each group, among those no lower than `least`.

    The bound gives way where `current` is below it, so zeros stay, and the result is never less likely than `current`.
    """
    bounds = np.minimum(current, least)
    evidence = np.bincount(groups, counts)[groups] > LEAST_COUNT
    counts = np.where(evidence, counts, current)
    bound = np.zeros(len(counts), bool)
    while True:
        free_mass = 1 - np.bincount(groups, bounds * bound)
        free_count = np.bincount(groups, counts * ~bound)
        result = np.where(bound, bounds, counts * (free_mass / np.where(free_count > 0, free_count, 1))[groups])
        if not (result < bounds).any():
            return result
        bound |= result < bounds


def likeliest_rows(counts: Floats, current: Floats, least: float = LEAST_PROBABILITY) -> Floats:
    """`likeliest` for each row of a matrix."""
    rows = np.arange(counts.size) // counts.shape[-1]
    return likeliest(counts.ravel(), current.ravel(), rows, least).reshape(counts.shape)
