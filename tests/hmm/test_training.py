import numpy as np
import pytest
from hmm.oracle import KINDS, arrays_of, enumerate_paths, random_emission, random_hmm, same, with_gaps
from numpy.testing import assert_allclose, assert_array_equal

from gesteme.errors import GestemeError
from gesteme.hmm import HMM, Categorical, Gaussian, GaussianMixture, baum_welch, train, viterbi_training

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("end", [None, "learnt", "fixed"])
def test_one_step_gives_the_expected_counts_of_enumeration(end):
    random = np.random.default_rng(0)
    hmm = random_hmm(random_emission("diagonal", 3, random), random, end)
    sequences = [with_gaps(hmm.sample(length, random).frames, random) for length in (4, 5, 3, 5, 5, 4, 5)]
    truths = [enumerate_paths(hmm, frames) for frames in sequences]
    model = baum_welch(hmm, sequences, iterations=1).model
    moves, ends = sum(truth.moves for truth in truths), sum(truth.posteriors[-1] for truth in truths)
    leaving = moves.sum(axis=1) + ends * (end == "learnt")
    assert_allclose(model.start, np.mean([truth.posteriors[0] for truth in truths], axis=0), atol=1e-10)
    assert_allclose(model.transitions, moves / leaving[:, None], atol=1e-10)
    if end:
        assert_allclose(model.end, ends / leaving if end == "learnt" else hmm.end, atol=1e-10)
    frames, weights = np.concatenate(sequences), np.concatenate([truth.posteriors for truth in truths]).T
    assert_allclose(model.emission.means, weights @ np.nan_to_num(frames) / (weights @ ~np.isnan(frames)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", [baum_welch, viterbi_training])
@pytest.mark.parametrize("missing", [0, 0.3])
def test_no_step_lowers_the_objective(kind, method, missing):
    random = np.random.default_rng(0)
    truth, hmm = (random_hmm(random_emission(kind, 4, random), random, "learnt", density=1) for _ in range(2))
    sequences = [with_gaps(truth.sample(length, random).frames, random, missing) for length in (1, 7, 40, 20)]
    fit = method(hmm, sequences, iterations=25, tolerance=0)
    first = hmm.score(sequences).sum() if method is baum_welch else sum(a.score for a in hmm.decode(sequences))
    assert (len(fit.history), fit.converged) == (25, False)
    assert_allclose(fit.history[0], first)
    assert np.diff(fit.history).min() > -1e-7
    assert fit.history[-1] > first + 1


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind not in ("categorical", "streams")])
def test_training_with_gaps_ends_where_the_marginal_likelihood_is_flat(kind):
    random = np.random.default_rng(2)
    near = random_emission(kind, 2, random)
    hmm = random_hmm(type(near)(**{**near.stored_fields(), "means": near.means * 2}), random, density=1)
    sequences = [with_gaps(hmm.sample(400, random).frames, random)]
    model = baum_welch(hmm, sequences, iterations=500, tolerance=1e-11).model
    fields = model.emission.stored_fields()
    for name in "means", "covariances":
        nudge = random.normal(size=fields[name].shape) * 1e-5
        nudge = nudge + nudge.mT if name == "covariances" and "diagonal" not in kind else nudge
        emissions = [type(model.emission)(**{**fields, name: fields[name] + sign * nudge}) for sign in (1, -1)]
        above, below = (HMM(model.start, model.arcs, emission).score(sequences)[0] for emission in emissions)
        assert abs(above - below) / 2e-5 < 0.02


def test_viterbi_training_counts_along_the_best_paths():
    hmm = HMM([0.5, 0.5], np.full((2, 2), 0.5), Gaussian([[0.0], [10.0]], np.ones((2, 1))))
    model = viterbi_training(hmm, [[1, -1, 9, 13], [0, 11]], iterations=1).model
    assert_allclose(model.transitions, [[1 / 3, 2 / 3], [0, 1]], atol=1e-11)
    assert_allclose([model.emission.means.ravel(), model.emission.covariances.ravel()], [[0, 11], [2 / 3, 8 / 3]])


@pytest.mark.parametrize("topology", ["ergodic", "left-right", "chain"])
@pytest.mark.parametrize("covariance", ["diagonal", "full", "tied"])
def test_a_known_model_is_recovered(topology, covariance):
    random = np.random.default_rng(0)
    spread = {"diagonal": np.diag([1.0, 0.5])}.get(covariance, [[1.0, 0.4], [0.4, 0.5]])
    moves = [[0.97, 0.03, 0], [0, 0.8, 0.2], [0, 0, 1]]
    truth = HMM([1, 0, 0], moves, Gaussian.tied([[0, 0], [3, 1], [6, -1]], spread))
    sequences = [truth.sample(70, random).frames for _ in range(80)]
    options = {"topology": topology, "covariance": covariance}
    guess, fit = train(sequences, 3, iterations=0, **options).model, train(sequences, 3, **options)
    order = fit.model.emission.means[:, 0].argsort()
    assert guess.score(sequences).sum() < truth.score(sequences).sum() < fit.history[-1]
    assert fit.converged
    assert_allclose(fit.history[-1], fit.model.score(sequences).sum())
    assert_allclose(fit.model.emission.means[order], truth.emission.means, atol=0.2)
    assert_allclose(fit.model.transitions[np.ix_(order, order)], moves, atol=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_channels_of_pure_noise_do_not_hide_the_states(seed):
    truth = HMM(
        np.full(4, 0.25), 0.8 * np.eye(4) + 0.05, Gaussian(np.outer([0, 5, 10, 15], np.eye(6)[0]), np.ones((4, 6)))
    )
    model = train([truth.sample(1500, seed).frames], 4, covariance="diagonal", seed=seed).model
    assert_allclose(np.sort(model.emission.means[:, 0]), [0, 5, 10, 15], atol=0.3)


def test_a_one_state_model_is_a_plain_mixture():
    truth = GaussianMixture([[0.2, 0.8]], [[[0, 0], [5, 5]]], [[[[1, 0.8], [0.8, 1]], np.eye(2)]])
    mixture = train([HMM([1], [[1]], truth).sample(5000, seed=0).frames], 1, components=2).model.emission
    order = mixture.weights[0].argsort()
    for name, expected in truth.stored_fields().items():
        assert_allclose(getattr(mixture, name)[:, order], expected, atol=0.12)


def test_restarts_keep_the_best_and_bic_finds_the_number_of_states():
    random = np.random.default_rng(0)
    truth = HMM(np.full(3, 1 / 3), 0.85 * np.eye(3) + 0.05, Categorical(0.7 * np.eye(3, 6) + 0.05))
    sequences = [truth.sample(300, random).frames for _ in range(4)]
    scores = [train(sequences, 3, symbols=6, iterations=3, restarts=n).model.score(sequences).sum() for n in (1, 3, 9)]
    assert scores == sorted(scores)
    assert scores[0] < scores[-1]
    assert np.argmin([train(sequences, n, symbols=6, restarts=3).model.bic(sequences) for n in range(1, 6)]) == 2


@pytest.mark.parametrize("part", ["start", "transitions", "weights", "means", "covariances"])
def test_only_the_named_part_changes(part):
    def parts(hmm):
        return {"start": hmm.start, "transitions": hmm.transitions, **hmm.emission.stored_fields()}

    random = np.random.default_rng(0)
    hmm = random_hmm(random_emission("full mixture", 3, random), random, density=1)
    before = [array.copy() for array in arrays_of(hmm)]
    model = baum_welch(hmm, [hmm.sample(100, seed=0).frames], update=[part], iterations=3).model
    assert [name for name, value in parts(model).items() if not np.array_equal(value, parts(hmm)[name])] == [part]
    assert same(hmm, tuple(before))


@pytest.mark.parametrize("covariance", ["diagonal", "full", "tied"])
def test_the_floor_is_a_share_of_the_variance_or_absolute(covariance):
    frames = np.repeat([[0.0, 0.0], [2.0, 20.0]], 30, axis=0)
    for floor, expected in (0.01, [0.01, 1]), ([0.02, 0.5], [0.02, 0.5]):
        found = train([frames], 2, covariance=covariance, floor=floor).model.emission.covariances[0]
        assert_allclose(found, expected if covariance == "diagonal" else np.diag(expected), atol=1e-9)


def test_a_start_below_the_floor_does_not_make_the_objective_fall():
    hmm = HMM([1], [[1]], Gaussian([[0.0]], [[1.0]]))
    assert np.diff(baum_welch(hmm, [[-1.0, 1.0]], floor=[4.0]).history).min() >= 0


def test_training_keeps_forbidden_moves_closed_and_allowed_ones_open():
    hmm = HMM([1, 0], [[0.5, 0.5], [0, 1]], Gaussian([[0.0], [100.0]], np.ones((2, 1))))
    assert_array_equal(baum_welch(hmm, [[0.0, 100.0, 101.0]]).model.transitions > 0, hmm.transitions > 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"states": 0}, "states=0"),
        ({"states": 2.5}, "states=2.5"),
        ({"topology": "ring"}, "choose from ergodic"),
        ({"covariance": "round"}, "choose from diagonal"),
        ({"method": "guess"}, "choose from baum-welch"),
        ({"skips": 1}, "chain"),
        ({"end": [0, 1]}, "True or False"),
        ({"floor": -1}, "negative"),
        ({"floor": [1, 1, 1]}, "floor: has shape"),
        ({"restarts": 0}, "restarts=0"),
        ({"tolerance": np.nan}, "tolerance"),
        ({"sequences": []}, "is empty"),
        ({"sequences": np.eye(2)}, "one bare array"),
        ({"sequences": iter([np.eye(2)])}, "only once"),
        ({"sequences": [np.eye(2), np.eye(3)]}, "sequence 1: has shape"),
        ({"sequences": [np.eye(2), np.eye(2) - np.inf]}, "sequence 1, frame 0"),
        ({"sequences": [np.eye(2) + np.nan]}, "every value is missing"),
        ({"sequences": [[0, 1], [1, 7]], "symbols": 3}, "sequence 1, frame 1: 7 is not one of the symbols"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(GestemeError, match=message):
        train(**{"sequences": [np.eye(2)], "states": 2, **options})
