import numpy as np
import pytest
from hmm.oracle import random_emission, random_hmm
from hmmlearn.hmm import GMMHMM, CategoricalHMM, GaussianHMM
from numpy.testing import assert_allclose, assert_array_equal

from gesteme.hmm import HMM, Gaussian, baum_welch


def peer_of(hmm, kind, iterations=1):
    emission, options = hmm.emission, {"init_params": "", "n_iter": iterations, "tol": -np.inf}
    covariance = kind.split()[0].replace("diagonal", "diag")
    if kind == "categorical":
        peer = CategoricalHMM(hmm.states, n_features=emission.symbols, **options)
        peer.emissionprob_ = emission.probabilities.copy()
    elif "mixture" in kind:
        peer = GMMHMM(hmm.states, emission.components, covariance_type=covariance, **options)
        peer.weights_, peer.means_, peer.covars_ = (a.copy() for a in emission.stored_fields().values())
    else:
        peer = GaussianHMM(hmm.states, covariance, covars_prior=0, covars_weight=0, **options)
        peer.means_, peer.covars_ = emission.means.copy(), emission.stored_fields()["covariances"].copy()
    peer.startprob_, peer.transmat_ = hmm.start.copy(), hmm.transitions.copy()
    return peer


def joined(sequences, kind):
    return np.concatenate(sequences).astype(int if kind == "categorical" else float), list(map(len, sequences))


def assert_same_answers(hmm, kind, sequences):
    peer, data = peer_of(hmm, kind), joined(sequences, kind)
    score, posteriors = peer.score_samples(*data)
    best_score, path = peer.decode(*data)
    alignments = hmm.decode(sequences)
    assert_allclose([hmm.score(sequences).sum(), sum(a.score for a in alignments)], [score, best_score], rtol=1e-10)
    assert_allclose(np.concatenate(hmm.posteriors(sequences)), posteriors, atol=1e-8)
    assert_array_equal(np.concatenate([alignment.states for alignment in alignments]), path)


@pytest.mark.parametrize("kind", ["diagonal", "full", "tied", "diagonal mixture", "full mixture"])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_inference(kind, offset):
    random = np.random.default_rng(0)
    emission = random_emission(kind, 11, random, size=5)
    hmm = random_hmm(type(emission)(**{**emission.stored_fields(), "means": emission.means + offset}), random)
    assert_same_answers(hmm, kind, [hmm.sample(length, random).frames for length in (1, 7, 300)])


def test_a_million_frames():
    hmm = HMM([1, 0], [[0.99, 0.01], [0.02, 0.98]], Gaussian([[0.0], [1.5]], [[1.0], [2.0]]))
    assert_same_answers(hmm, "diagonal", [hmm.sample(1_000_000, seed=0).frames])


@pytest.mark.parametrize("kind", ["diagonal", "full", "tied", "categorical"])
def test_training(kind):
    random = np.random.default_rng(1)
    hmm = random_hmm(random_emission(kind, 10, random, size=9), random)
    sequences = [hmm.sample(length, random).frames for length in (1, 7, 300, 900, 1500)]
    fit, peer = (
        baum_welch(hmm, sequences, iterations=3, tolerance=0),
        peer_of(hmm, kind, 3).fit(*joined(sequences, kind)),
    )
    ours = peer_of(fit.model, kind)
    assert_allclose(fit.history, list(peer.monitor_.history), rtol=1e-10)
    for name in ["startprob_", "transmat_", *(["emissionprob_"] if kind == "categorical" else ["means_", "_covars_"])]:
        assert_allclose(getattr(ours, name), getattr(peer, name), rtol=1e-8, atol=1e-10)
