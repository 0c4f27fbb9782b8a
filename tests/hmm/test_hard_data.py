"""Data on which HMM libraries commonly fail. Each kind must give a valid model under every option, or a reason."""

import itertools

import numpy as np
import pytest
from hmm.oracle import with_gaps
from numpy.testing import assert_allclose, assert_array_equal

from gesteme.errors import GestemeError
from gesteme.hmm import train

OPTIONS = [
    {"topology": topology, "covariance": covariance, "components": components}
    for topology, covariance, components in itertools.product(
        ["ergodic", "left-right", "chain"], ["diagonal", "full", "tied"], [1, 3]
    )
]


def ramps(random, lengths, size=3):
    return [random.normal(size=(length, size)) + np.linspace(0, 8, length)[:, None] for length in lengths]


def with_last(value, columns):
    def make(random):
        sequences = ramps(random, [50, 60])
        sequences[-1][-1, columns] = value
        return sequences

    return make


HARD = {
    "identical frames": lambda random: [np.full((30, 3), 0.1)],
    "all zeros": lambda random: [np.zeros((30, 3))],
    "two distinct frames": lambda random: [np.repeat(random.normal(size=(2, 3)), 15, axis=0)],
    "one frame": lambda random: ramps(random, [1]),
    "an outlier last": with_last(1e3, slice(None)),
    "a far outlier last": with_last(1e6, slice(None)),
    "a sentinel in one channel": with_last(-99999999, 1),
    "clips shorter than the chain": lambda random: ramps(random, [4] * 6),
    "more dimensions than frames": lambda random: ramps(random, [60], 63),
    "very unequal lengths": lambda random: ramps(random, [1, 7, 300]),
    "a constant channel": lambda random: [s * [1, 0, 1] + 7.3 for s in ramps(random, [40, 50])],
    "a repeated channel": lambda random: [s[:, [0, 1, 1]] for s in ramps(random, [40, 50])],
    "a channel never seen": lambda random: [s * [1, np.nan, 1] for s in ramps(random, [40, 50])],
    "mostly missing": lambda random: [with_gaps(s, random, 0.7) for s in ramps(random, [40, 50])],
    "units far apart": lambda random: [s * [1e-9, 1, 1e9] for s in ramps(random, [40, 50])],
    "far from zero": lambda random: [s + 1e9 for s in ramps(random, [40, 50])],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", HARD)
@pytest.mark.parametrize("method", ["baum-welch", "viterbi"])
def test_training_returns_a_valid_model(name, method):
    for seed, options in enumerate(OPTIONS):
        random = np.random.default_rng(seed)
        sequences = HARD[name](random)
        fit = train(sequences, 8 if "chain" in name else 4, method=method, iterations=12, seed=seed, **options)
        unlike = random.normal(size=(20, sequences[0].shape[1]))
        assert np.isfinite(fit.model.score([*sequences, unlike])).all(), options
        assert np.diff(fit.history).min(initial=0) >= -1e-8 * abs(fit.history[-1]), options
        assert_allclose(np.concatenate(fit.model.posteriors(sequences)).sum(axis=1), 1)


@pytest.mark.filterwarnings("ignore:training stopped early")
@pytest.mark.parametrize("outlier", [with_last(1e12, slice(None)), with_last(-1e30, 1), with_last(1e99, slice(None))])
def test_an_outlier_beyond_the_digits_of_a_float_still_leaves_a_valid_model(outlier):
    sequences = outlier(np.random.default_rng(0))
    for options in OPTIONS:
        fit = train(sequences, 4, iterations=12, **options)
        assert fit.model.score(sequences).sum() >= fit.history[0] > -np.inf
        assert np.diff(fit.history).min(initial=0) >= -1e-8 * abs(fit.history[-1])


def test_an_outlier_does_not_blur_the_other_states():
    emission = train(with_last(1e9, slice(None))(np.random.default_rng(0)), 4, topology="chain").model.emission
    assert emission.covariances[:3].max() < 5


def test_clips_too_short_to_reach_a_required_end_are_named():
    sequences = ramps(np.random.default_rng(0), [20, 4])
    with pytest.raises(GestemeError, match=r"sequence 1: no path .* 4 frames; use fewer states, allow skips"):
        train(sequences, 8, topology="chain", end=True)
    model = train(sequences, 8, topology="chain", end=True, skips=2).model
    assert [alignment.states[-1] for alignment in model.decode(sequences)] == [7, 7]


@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: "-".join(map(str, options.values())))
def test_units_and_origin_do_not_change_the_paths(options):
    sequences = ramps(np.random.default_rng(0), [40, 70, 55])
    expected = train(sequences, 4, restarts=2, **options)
    for scale, offset in (0.001, 0), ([1e4, 1, 1e-4], 0), (1, 1e6):
        changed = [frames * scale + offset for frames in sequences]
        fit = train(changed, 4, restarts=2, **options)
        assert len(fit.history) == len(expected.history)
        for found, wanted in zip(fit.model.decode(changed), expected.model.decode(sequences), strict=True):
            assert_array_equal(found.states, wanted.states)


@pytest.mark.parametrize("topology", ["ergodic", "chain"])
@pytest.mark.parametrize("method", ["baum-welch", "viterbi"])
def test_a_symbol_unseen_in_training_is_unlikely_but_possible(topology, method):
    fit = train([[0, 0, 1, 1, 2], [0, 1, np.nan, 2, 2]], 3, symbols=5, topology=topology, method=method)
    seen, unseen = fit.model.score([[0, 1, 2], [0, 4, 2]])
    assert -np.inf < unseen < seen - 5
    assert np.diff(fit.history).min() >= -1e-10
