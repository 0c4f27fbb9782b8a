import numpy as np
import pytest
from hmm.oracle import log_recursions
from numpy.testing import assert_allclose, assert_array_equal

from gesteme.errors import GestemeError
from gesteme.hmm import (
    Graph,
    final_scores,
    forward,
    kernel,
    log_backward,
    log_forward,
    posteriors,
    viterbi,
    viterbi_step,
)


def random_graph(random, states, spread=1.0):
    """With parallel arcs, states that nothing enters, and weights that are not normalised."""
    arcs = int(random.integers(0, 5 * states))

    def weights(count):
        return np.where(random.random(count) < 0.2, -np.inf, random.normal(size=count) * spread)

    return Graph(weights(states), *random.integers(states, size=(2, arcs)), weights(arcs), weights(states))


@pytest.mark.parametrize("states", [1, 2, 7, 8, 9, 16, 17, 41])
@pytest.mark.parametrize("spread", [1.0, 100.0, 1e3, 1e6])
def test_any_graph_matches_the_log_domain_however_far_apart_its_states_drift(states, spread):
    random = np.random.default_rng([states, int(spread)])
    for _ in range(8):
        graph, lengths = random_graph(random, states, random.choice([1, spread])), [1, 12, 2, 30]
        table = random.normal(size=(sum(lengths), states)) * spread
        table[random.random(table.shape) < 0.05] = -np.inf
        pieces = np.split(table, np.cumsum(lengths)[:-1])
        alphas, betas = zip(*(log_recursions(graph, piece) for piece in pieces), strict=True)
        finals = np.array([alpha[-1] + graph.log_end for alpha in alphas])
        best = np.array([log_recursions(graph, piece, np.maximum)[0][-1] + graph.log_end for piece in pieces])
        scores = np.logaddexp.reduce(finals, axis=1)
        joint = np.concatenate(alphas) + np.concatenate(betas) - np.repeat(scores.clip(-1e99), lengths)[:, None]
        close = {"rtol": 1e-12, "atol": 1e-12 * spread}
        assert_allclose(forward(graph, table, lengths), scores, **close)
        assert_allclose(final_scores(graph, table, lengths), finals, **close)
        assert_allclose(final_scores(graph, table, lengths, best=True), best, **close)
        assert_allclose(log_forward(graph, table, lengths), np.concatenate(alphas), **close)
        assert_allclose(log_backward(graph, table, lengths), np.concatenate(betas), **close)
        assert_allclose(posteriors(graph, table, lengths)[0], np.exp(joint), atol=1e-12 * spread)
        assert_allclose(viterbi(graph, table, lengths)[1], best.max(axis=1), **close)


def test_a_state_far_behind_can_still_win():
    graph = Graph([0, 0], [0, 1], [0, 1], [0, 0])
    table = np.array([[0, -5e5], [-5e5 - 1, 0]])
    assert_allclose(posteriors(graph, table)[0], [[1 / (1 + np.e), np.e / (1 + np.e)]] * 2, rtol=1e-9)


@pytest.mark.parametrize("outlier", [-1e12, -1e18, -1e90, 1e18])
def test_frames_after_a_vast_score_keep_their_digits(outlier):
    graph = Graph([0, -np.inf], [0, 0, 1, 1], [0, 1, 0, 1], np.log([0.7, 0.3, 0.4, 0.6]))
    table = np.random.default_rng(0).normal(size=(6, 2))
    expected = posteriors(graph, table)[0]
    table[0, 0] = outlier
    assert_allclose(posteriors(graph, table)[0], expected, rtol=1e-12)
    assert_allclose(forward(graph, table), outlier, rtol=1e-10)


def test_a_union_scores_each_graph_as_it_would_alone():
    random = np.random.default_rng(1)
    graphs = [random_graph(random, states) for states in (5, 9, 3)]
    tables = [random.normal(size=(20, graph.states)) - 1e4 * index for index, graph in enumerate(graphs)]
    alone = [final_scores(graph, table, [5, 15]) for graph, table in zip(graphs, tables, strict=True)]
    assert_allclose(final_scores(Graph.union(graphs), np.hstack(tables), [5, 15]), np.hstack(alone), rtol=1e-13)


def test_another_kernel_can_take_viterbi_steps():
    @kernel(cache=False)
    def run(first_arc, sources, log_weights, rows, table, came_from):
        for frame in range(1, len(table)):
            viterbi_step(first_arc, sources, log_weights, rows[frame - 1], table[frame], rows[frame], came_from[frame])

    graph = Graph([0, -np.inf, -np.inf], [0, 0, 1, 1, 2], [0, 1, 1, 2, 2], [-1, -2, -1, -2, 0])
    table = np.array([[0, 0, 0], [-5.0, -1, 0], [-9, -3, -1]])
    rows, came_from = table + graph.log_start, np.zeros((3, 3), np.int32)
    run(graph.first_arc, graph.sources, graph.log_weights, rows, table, came_from)
    assert_array_equal(rows[1:], [[-6, -3, -np.inf], [-16, -7, -6]])
    assert_array_equal(came_from[1:], [[0, 0, -1], [0, 1, 1]])
    assert_array_equal(viterbi(graph, table)[0], [0, 1, 2])


def test_the_table_is_left_as_it_was():
    table = np.ones((3, 1))
    table[1] = 2
    assert_allclose(posteriors(Graph([0], [0], [0], [0]), table)[0], 1)
    assert_array_equal(table.ravel(), [1, 2, 1])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 0], [2], [0], [0]), "sources"),
        (([0, 0], [0], [-1], [0]), "targets"),
        (([0, 0], [0.5], [0], [0]), "sources"),
        (([0, 0], [0, 1], [0], [0]), "one of each"),
        (([0, 0], [0], [0], [0, 0]), "log_weights"),
        (([0, 0], [0], [0], [np.nan]), "log_weights"),
        (([0, np.inf], [0], [0], [0]), "log_start"),
        (([], [], [], []), "log_start"),
        (([0, 0], [0], [0], [0], [0]), "log_end"),
    ],
)
def test_a_graph_that_would_lead_a_kernel_astray_is_refused(arguments, message):
    with pytest.raises(GestemeError, match=message):
        Graph(*arguments)


@pytest.mark.parametrize("function", [forward, viterbi, posteriors, final_scores, log_forward, log_backward])
def test_a_table_that_does_not_fit_is_refused(function):
    graph, table = Graph([0, 0], [0], [1], [0]), np.zeros((4, 2))
    for bad in (table[:, :1], [4]), (table, [3]), (table, [5, -1]), (table, [4, 0]), (table + np.nan, [4]):
        with pytest.raises(GestemeError, match=r"table|lengths"):
            function(graph, *bad)
