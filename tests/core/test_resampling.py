import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from gesteme.motion.resampling import Resampler, bridge_gaps, resample


def test_a_ramp_gives_the_middle_of_each_period():
    times = np.array([0, 0.1, 0.45, 0.5, 1.0])
    assert_allclose(resample(2 * times[:, None], times, 4)[:, 0], [0.25, 0.75, 1.25, 1.75, 2.0])


def test_a_fast_hum_does_not_alias():
    times = np.arange(1001) / 1000
    assert np.abs(resample(np.cos(2 * np.pi * 100 * times)[:, None], times, 10)[:-1]).max() < 1e-9


def test_a_value_is_missing_only_when_its_whole_period_is():
    values = np.array([1, np.nan, 1, np.nan, np.nan, np.nan, 3.0])[:, None]
    assert_allclose(resample(values, np.arange(7.0), 1)[:, 0], [1, 1, 1, np.nan, np.nan, 3, 3])


@settings(deadline=None, derandomize=True, max_examples=40)
@given(st.integers(0, 1000), st.integers(1, 9), st.floats(1, 90))
def test_pieces_give_the_same_as_the_whole(seed, size, rate):
    rng = np.random.default_rng(seed)
    values, times = rng.normal(size=(30, 2)), 1e3 + np.cumsum(rng.choice([0, 0.01, 0.033, 0.4], 30))
    values[rng.random(values.shape) < 0.2] = np.nan
    resampler = Resampler(rate, 2)
    pieces = [resampler.push(values[at : at + size], times[at : at + size]) for at in range(0, 30, size)]
    assert_allclose(np.concatenate([*pieces, resampler.finish()]), resample(values, times, rate))


def test_gaps_are_bridged_and_what_was_never_seen_stays_missing():
    values = np.array([[np.nan, 1, np.nan, np.nan, 4, np.nan], [np.nan] * 6]).T
    assert_allclose(bridge_gaps(values).T, [[1, 1, 2, 3, 4, 4], [np.nan] * 6])
