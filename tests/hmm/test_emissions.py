"""The contract that every emission keeps, and what is particular to each."""

import numpy as np
import pytest
from hmm.oracle import KINDS, arrays_of, gaussian_density, random_emission, table_of, with_gaps
from numpy.testing import assert_allclose, assert_array_equal

from gesteme.errors import GestemeError
from gesteme.hmm import Categorical, Gaussian, GaussianMixture, Streams, data_variance, kmeans
from gesteme.hmm.emissions.base import add


def draw(emission, count, random):
    return emission.sample(random.integers(emission.states, size=count), random)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("states", "size", "count"), [(1, 1, 1), (3, 2, 34), (9, 7, 5), (2, 17, 67), (8, 8, 3)])
@pytest.mark.parametrize("missing", [0, 0.3])
def test_scores_are_marginal_log_densities(kind, states, size, count, missing):
    random = np.random.default_rng(size)
    emission = random_emission(kind, states, random, size)
    frames = with_gaps(draw(emission, count, random), random, missing)
    assert_allclose(emission.score(frames), table_of(emission, frames), rtol=1e-11, atol=1e-12)


@pytest.mark.parametrize("kind", KINDS)
def test_a_frame_scores_the_same_alone_as_among_many(kind):
    random = np.random.default_rng(0)
    emission = random_emission(kind, 40, random)
    frames = with_gaps(draw(emission, 3 * emission.block_frames + 5, random), random, 0.001)
    table = emission.score(frames)
    for row in [0, 33, len(frames) - 1, np.isnan(frames).any(axis=1).argmax()]:
        assert_array_equal(emission.score(frames[row : row + 1])[0], table[row])
    assert emission.score(frames[:0]).shape == (0, 40)
    assert_allclose(emission.score(np.full((1, emission.dimensions), np.nan)), 0, atol=1e-14)


@pytest.mark.parametrize("kind", KINDS)
def test_statistics_add_up(kind):
    random = np.random.default_rng(0)
    emission = random_emission(kind, 3, random)
    frames, weights = with_gaps(draw(emission, 200, random), random), random.dirichlet(np.ones(3), 200)
    whole, head, tail = (emission.evaluate(frames[s])[1](weights[s]) for s in (slice(None), slice(70), slice(70, None)))
    for expected, added in zip(arrays_of(whole), arrays_of(add(head, tail)), strict=True):
        assert_allclose(added, expected, atol=1e-10)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("value", [np.inf, -np.inf, 1e300])
def test_an_infinite_value_is_refused_with_its_place(kind, value):
    random = np.random.default_rng(0)
    emission = random_emission(kind, 40, random)
    frames = draw(emission, 4 * emission.block_frames, random)
    frames[-2, 0] = value
    with pytest.raises(GestemeError, match=f"frame {len(frames) - 2}:"):
        emission.score(frames)


@pytest.mark.parametrize("kind", ["diagonal", "full", "tied"])
@pytest.mark.parametrize("missing", [0, 0.3])
def test_states_a_million_deviations_apart_keep_their_digits(kind, missing):
    random = np.random.default_rng(0)
    near = random_emission(kind, 3, random)
    emission = Gaussian(**{**near.stored_fields(), "means": near.means + np.array([[0], [1e6], [-2e6]])})
    frames = with_gaps(draw(emission, 30, random), random, missing)
    assert_allclose(emission.score(frames), table_of(emission, frames), rtol=1e-8)


def test_component_scores_and_posteriors():
    random = np.random.default_rng(0)
    mixture = random_emission("full mixture", 3, random)
    frames = draw(mixture, 10, random)
    scores = mixture.component_scores(frames)
    expected = gaussian_density(frames[4], mixture.means[2, 1], mixture.covariances[2, 1])
    assert_allclose(scores[4, 2, 1], expected + np.log(mixture.weights[2, 1]))
    assert_allclose(
        mixture.component_posteriors(frames), np.exp(scores - mixture.score(frames)[:, :, None]), atol=1e-14
    )


def test_a_component_or_stream_of_no_weight_is_ignored():
    mixture = GaussianMixture([[0, 1]], [[[0], [1000]]], [[[1], [1]]])
    assert_allclose(mixture.score([[0]]), -(1e6 + np.log(2 * np.pi)) / 2)
    streams = Streams([Categorical([[1, 0]]), Categorical([[0.25, 0.75]])], [0, 2], columns=[(0, 1), (2, 3)])
    assert_allclose(streams.score([[1, 99, 0]]), 2 * np.log(0.25))


@pytest.mark.parametrize("covariance", ["diagonal", "full", "tied"])
def test_from_labels_gives_each_state_its_own_moments(covariance):
    random = np.random.default_rng(0)
    labels = random.integers(3, size=300)
    frames = random.normal(size=(300, 4)) @ random.normal(size=(4, 4)) + labels[:, None] + 1e6
    gaussian = Gaussian.from_labels(frames, labels, states=4, covariance=covariance)
    groups = [frames[labels == state] for state in range(3)]
    own = np.array([np.cov(group.T, bias=True) for group in groups])
    pooled = np.average(own, axis=0, weights=np.bincount(labels))
    expected = {"full": own, "diagonal": own.diagonal(axis1=1, axis2=2), "tied": [pooled] * 3}[covariance]
    assert_allclose(gaussian.means, [group.mean(axis=0) for group in [*groups, frames]], rtol=1e-14)
    assert_allclose(gaussian.covariances[:3], expected, atol=1e-8)


def test_data_variance_ignores_gaps_offsets_and_a_wild_value():
    random = np.random.default_rng(0)
    frames = with_gaps(random.normal(size=(100_000, 3)) * [1, 10, 0] + 1e8, random)
    first, second, _ = np.nanvar(frames, axis=0)
    assert_allclose(data_variance(np.split(frames, 100)), [first, second, (first + second) / 2], rtol=1e-6)
    frames[0, 0] = 1e15
    assert data_variance([frames])[0] < 15


def test_kmeans_finds_separate_clusters_and_survives_identical_points():
    random = np.random.default_rng(0)
    truth = random.integers(12, size=600)
    labels = kmeans(random.normal(size=(600, 12)) + 30 * np.eye(12)[truth], 12)
    assert len(set(zip(truth, labels, strict=True))) == len(set(labels)) == 12
    assert_array_equal(kmeans(np.ones((5, 2)), 7), 0)


def test_parameters_are_copied_and_cannot_be_changed():
    means = np.zeros((1, 2))
    gaussian = Gaussian(means, np.ones((1, 2)))
    means += 5
    assert_allclose(gaussian.score([[0, 0]]), -np.log(2 * np.pi))
    with pytest.raises(ValueError, match="read-only"):
        gaussian.means[0] = 1


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Gaussian([0, 1], [1, 1]), r"means: has shape \(2,\)"),
        (lambda: Gaussian([[np.nan]], [[1]]), "means: holds NaN"),
        (lambda: Gaussian([["a"]], [[1]]), "means: not an array of real numbers"),
        (lambda: Gaussian([[0], [1]], [[1], [0]]), "number 1 has a variance of zero"),
        (lambda: Gaussian([[0, 0]], [[1, 1, 1]]), r"give shape \(1, 2\)"),
        (lambda: Gaussian([[0, 0]], [[[1, 2], [2, 1]]]), "positive definite"),
        (lambda: Gaussian([[0, 0]], [[[1, 0.5], [0, 1]]]), "symmetric"),
        (lambda: Gaussian.tied([[0, 0]], np.eye(3)), r"give shape \(2, 2\)"),
        (lambda: Gaussian.from_labels([[0], [1]], [0]), "one for each frame"),
        (lambda: Gaussian.from_labels([[0], [1]], [0, 2], states=2), "labels"),
        (lambda: GaussianMixture([[0.5, 0.4]], np.zeros((1, 2, 1)), np.ones((1, 2, 1))), "sums to 0.9"),
        (lambda: GaussianMixture([[0.5, 0.5]], np.zeros((1, 3, 1)), np.ones((1, 3, 1))), "means: has shape"),
        (lambda: Categorical([[1.5, -0.5]]), "outside 0 to 1"),
        (lambda: Categorical([[0.5, 0.5]]).score([0, 0.5]), "frame 1: 0.5 is not one of the symbols"),
        (lambda: Categorical([[0.5, 0.5]]).score([-1]), "not one of the symbols"),
        (lambda: Streams([]), "emissions"),
        (lambda: Streams([Categorical([[1]]), Categorical([[1], [1]])]), "as many states"),
        (lambda: Streams([Categorical([[1]])], [-1]), "negative"),
        (lambda: Streams([Categorical([[1]])], columns=[(0, 2)]), "columns"),
        (lambda: Streams([Categorical([[1]])], columns=[(-1, 0)]), "columns"),
    ],
)
def test_bad_parameters_are_refused(build, message):
    with pytest.raises(GestemeError, match=message):
        build()
