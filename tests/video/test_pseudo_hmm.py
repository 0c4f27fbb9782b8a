from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

from gesteme.features import Pipeline
from gesteme.hmm import Gaussian, GaussianMixture, Streams, forward, posteriors, viterbi
from gesteme.model.pseudo_flat import flat_graph, flat_table
from gesteme.model.pseudo_hmm import PseudoHMM, flat_blocks
from gesteme.model.pseudo_models import PseudoModels
from gesteme.recipes.pseudo_training import even_start, reestimate

SHAPES = [(2, 3, 2), (1, 2, 3), (3, 1, 1), (4, 4, 5)]


def random_model(shape, rng, components=1):
    states = int(np.prod(shape))

    def stream():
        means, variances = rng.normal(size=(states, components, 2)), rng.uniform(0.5, 2, (states, components, 2))
        if components == 1:
            return Gaussian(means[:, 0], variances[:, 0])
        return GaussianMixture(rng.dirichlet(np.ones(components), states), means, variances)

    stays = tuple(rng.uniform(0.1, 0.9, shape[: level + 1]) for level in range(3))
    return PseudoHMM(Streams([stream(), stream()], [0.7, 1.6]), stays)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("components", [1, 2])
def test_nesting_equals_the_papers_flat_model(shape, components):
    rng = np.random.default_rng(0)
    hmm, clip = random_model(shape, rng, components), rng.normal(size=(5, 4, 6, 4))
    graph, table = flat_graph(hmm), flat_table(hmm, clip)
    path, best = viterbi(graph, table)
    emitting = path < hmm.emission.states
    assert hmm.score([clip]) == pytest.approx(best)
    assert hmm.score([clip], best=False) == pytest.approx(forward(graph, table))
    np.testing.assert_array_equal(np.ravel_multi_index(hmm.align(clip).reshape(-1, 3).T, shape), path[emitting])
    shares = hmm.expect([clip], hmm.emission.score(flat_blocks([clip])), best=False).shares
    np.testing.assert_allclose(shares, posteriors(graph, table)[0][emitting, : hmm.emission.states], atol=1e-8)
    assert np.bincount(graph.sources, np.exp(graph.log_weights)) + np.exp(graph.log_end) == pytest.approx(1)


def test_nesting_equals_counting_every_alignment():
    rng = np.random.default_rng(1)
    hmm, clip = random_model((2, 2, 2), rng), rng.normal(size=(3, 3, 4, 4))
    emitted = hmm.emission.score(flat_blocks([clip])).reshape(3, 3, 4, 2, 2, 2)

    def total(place, owner):
        if len(place) == 3:
            return emitted[place + owner]
        steps, stay = clip.shape[len(place)], hmm.stays[len(place)][owner]
        walks = [walk for walk in product(range(2), repeat=steps) if sorted(walk) == [*walk] and len(set(walk)) == 2]
        return logsumexp(
            [
                ((np.bincount(walk) - 1) * np.log(stay) + np.log(1 - stay)).sum()
                + sum(total((*place, step), (*owner, state)) for step, state in enumerate(walk))
                for walk in walks
            ]
        )

    assert hmm.score([clip], best=False)[0] == pytest.approx(total((), ()))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("components", [1, 2])
@pytest.mark.parametrize("size", [(4, 4, 5), (7, 6, 9)])
def test_scoring_all_classes_at_once_equals_scoring_each(shape, components, size):
    rng = np.random.default_rng(2)
    hmms, clip = tuple(random_model(shape, rng, components) for _ in range(3)), rng.normal(size=(*size, 4))
    together = PseudoModels(Pipeline(), None, None, None, hmms).log_likelihoods(clip.astype(np.float32))
    np.testing.assert_allclose(together, [hmm.score([clip])[0] for hmm in hmms], rtol=1e-5)


@pytest.mark.parametrize("best", [True, False])
@pytest.mark.parametrize("components", [1, 2])
def test_training_climbs_and_finds_uneven_parts(best, components):
    rng = np.random.default_rng(3)
    means = 6 * np.eye(8).reshape(2, 2, 2, 8)
    parts = np.ix_([0] * 6 + [1] * 2, [0] * 2 + [1] * 4, [0] * 5 + [1] * 3)
    clips = [means[parts] + rng.normal(size=(8, 6, 8, 8)) for _ in range(3)]
    truth = np.stack(np.broadcast_arrays(*parts), axis=3)
    hmm, history = even_start(clips, (2, 2, 2), [1.0, 1.0], components, 0.1, 0), []
    assert hmm.stays[0] == pytest.approx(0.75)
    for _ in range(8):
        hmm, score = reestimate(hmm, clips, 0.1, best=best)
        history.append(score)
    assert (np.diff(history) > -1e-6).all()
    assert history[-1] > history[0] + 100
    if components == 1:
        np.testing.assert_array_equal(hmm.align(clips[0]), truth)
        for stay, expected in zip(hmm.stays, ([5 / 6, 1 / 2], [1 / 2, 3 / 4], [4 / 5, 2 / 3]), strict=True):
            np.testing.assert_allclose(stay, np.broadcast_to(expected, stay.shape), atol=0.01)
