import pickle
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse
from hmm.oracle import KINDS, enumerate_paths, random_emission, random_hmm, same, with_gaps
from numpy.testing import assert_allclose, assert_array_equal

from gesteme import storage
from gesteme.errors import GestemeError
from gesteme.hmm import HMM, Categorical, Gaussian, SparseTransitions, topology

LINE = Gaussian([[0.0], [5.0], [1000.0]], np.ones((3, 1)))
CHAIN = [[0.5, 0.5, 0], [0, 0.5, 0.5], [0, 0, 1]]


def assert_equals_enumeration(hmm, sequences):
    answers = zip(sequences, hmm.score(sequences), hmm.decode(sequences), hmm.posteriors(sequences), strict=True)
    for frames, score, alignment, posteriors in answers:
        truth = enumerate_paths(hmm, frames)
        assert_allclose([score, alignment.score], [truth.score, truth.best_score], rtol=1e-11, atol=1e-12)
        assert_allclose(posteriors, truth.posteriors, atol=1e-9)
        if truth.posteriors[np.arange(len(frames)), truth.best_path].min() > 0.5 or truth.score == -np.inf:  # No tie.
            assert_array_equal(alignment.states, truth.best_path)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("end", [None, "learnt", "fixed"])
def test_equals_enumeration_of_every_path(kind, end):
    for seed in range(3):
        random = np.random.default_rng(seed)
        hmm = random_hmm(random_emission(kind, 3, random), random, end)
        frames = [hmm.emission.sample(random.integers(3, size=length), random) for length in (1, 5, 2, 4)]
        assert_equals_enumeration(hmm, [frames[1]] + [with_gaps(sequence, random) for sequence in frames])


@pytest.mark.parametrize("place", range(4))
def test_a_frame_that_only_an_unreachable_state_would_explain(place):
    frames = np.array([[0.2], [2.4], [2.6], [5.0]])
    frames[place] = 1000
    assert_equals_enumeration(HMM([1, 0, 0], [[0.5, 0.5, 0], [0, 1, 0], [0, 0, 1]], LINE), [frames])
    assert_equals_enumeration(HMM([1, 0, 0], CHAIN, LINE, end=[0, 1, 0]), [frames])


def test_no_legal_path_is_minus_infinity_and_leaves_its_neighbours_alone():
    hmm, short, long = HMM([1, 0, 0], CHAIN, LINE, end=[0, 0, 1]), np.zeros((2, 1)), np.zeros((3, 1))
    assert hmm.score([short]) == -np.inf
    assert_equals_enumeration(hmm, [long, short, long])
    assert_equals_enumeration(
        HMM([1], [[1]], Categorical([[1, 0]])), list(np.array([[[0.0], [1], [0]], [[0], [0], [0]]]))
    )


@pytest.mark.parametrize("kind", KINDS)
def test_stepping_frame_by_frame_gives_the_batch_answer(kind):
    random = np.random.default_rng(0)
    hmm = random_hmm(random_emission(kind, 4, random), random)
    frames, belief = with_gaps(hmm.sample(12, seed=0).frames, random), None
    for count, frame in enumerate(frames, 1):
        belief = hmm.step(frame, belief)
        assert_allclose(belief.score, hmm.score([frames[:count]])[0], atol=1e-12)
        assert_allclose(belief.probabilities, hmm.posteriors([frames[:count]])[0][-1], atol=1e-12)


def test_stepping_through_an_impossible_frame_gives_no_nan():
    hmm = HMM([1], [[1]], Categorical([[1, 0]]))
    belief = hmm.step([0], hmm.step([1]))
    assert (belief.score, belief.probabilities[0]) == (-np.inf, 0)


@pytest.mark.parametrize("end", [None, "learnt", "fixed"])
def test_sampled_paths_have_their_prior_probabilities(end):
    random = np.random.default_rng(3)
    hmm = random_hmm(LINE, random, end)
    paths = np.array([hmm.sample(3, random).states for _ in range(1000)])
    expected = enumerate_paths(hmm, np.full((3, 1), np.nan)).posteriors
    assert_allclose(np.eye(3)[paths].mean(axis=0), expected, atol=0.05)
    assert (hmm.transitions[paths[:, :-1], paths[:, 1:]] > 0).all()


def test_sampling_is_seeded_and_refuses_an_impossible_length():
    hmm = HMM([1, 0, 0], CHAIN, LINE, end=[0, 0, 1])
    assert_array_equal(hmm.sample(9, seed=1).frames, hmm.sample(9, seed=1).frames)
    with pytest.raises(GestemeError, match="no path of 2 frames"):
        hmm.sample(2)


def test_named_topologies():
    def allowed(*arguments, **options):
        return topology(*arguments, **options).transitions.dense() > 0

    assert allowed("ergodic", 4).all()
    assert_array_equal(allowed("left-right", 4), np.tri(4).T)
    assert_array_equal(allowed("chain", 5), np.eye(5) + np.eye(5, k=1))
    assert_array_equal(allowed("chain", 5, skips=1), np.eye(5) + np.eye(5, k=1) + np.eye(5, k=2))
    start, arcs, end = topology("chain", 3, end=True, duration=10)
    assert_allclose([start, arcs.dense().diagonal(), end], [[1, 0, 0], [0.9] * 3, [0, 0, 0.1]])


def test_cost_follows_the_arcs():
    states = 200_000  # A square matrix would take 320 GB.
    start, arcs, _ = topology("chain", states)
    matrix = scipy.sparse.csr_array((arcs.probabilities, (arcs.sources, arcs.targets)))
    hmm = HMM(start, matrix, Gaussian(100.0 * np.arange(states)[:, None], np.ones((states, 1))))
    frames = np.array([0.0, 100, 100, 200])
    assert_array_equal(hmm.decode([frames])[0].states, [0, 1, 1, 2])
    assert_allclose(hmm.score([frames]), 3 * np.log(0.5) - 2 * np.log(2 * np.pi))


def test_bic_counts_only_free_parameters():
    hmm, frames = HMM([1, 0, 0], CHAIN, LINE), np.zeros((10, 1))
    assert_allclose(hmm.bic([frames, frames]), (2 + 6) * np.log(20) - 4 * hmm.score([frames])[0])


@pytest.mark.parametrize("kind", KINDS)
def test_saving_and_pickling_keep_every_digit(kind, tmp_path):
    random = np.random.default_rng(0)
    hmm = random_hmm(random_emission(kind, 3, random), random, "learnt", density=1)
    frames = [hmm.sample(20, seed=0).frames]
    hmm.save(tmp_path / "model")
    for copy in HMM.load(tmp_path / "model"), pickle.loads(pickle.dumps(hmm)):
        assert same(copy, hmm)
        assert copy.score(frames) == hmm.score(frames)


@pytest.mark.parametrize("damage", [{"targets": np.array([0, 1, 1, 2, 99])}, {"states": 10**12}, {"sources": None}])
def test_a_damaged_file_is_refused(damage, tmp_path):
    hmm = HMM([1, 0, 0], CHAIN, LINE)
    vars(hmm.arcs).update(damage)
    storage.save(tmp_path / "model", hmm)
    with pytest.raises(GestemeError, match="damaged"):
        HMM.load(tmp_path / "model")


def test_any_layout_and_type_of_array_gives_the_same_scores():
    random = np.random.default_rng(0)
    hmm = random_hmm(random_emission("full", 3, random), random)
    frames = random.integers(-3, 3, (6, 3)).astype(float)
    read_only = np.frombuffer(frames.tobytes()).reshape(6, 3)
    forms = [frames.astype(kind) for kind in ("f4", "i8", ">f8")]
    forms += [np.asfortranarray(frames), frames.repeat(2, axis=0)[::2], frames.tolist(), read_only]
    expected = hmm.score([frames])[0]
    for form in forms:
        assert_array_equal([*hmm.score([form]), *hmm.score([form, form]), *hmm.score(iter([frames, form]))], expected)
    assert_array_equal(hmm.score(np.stack([frames, frames])), expected)
    masked = np.ma.masked_greater(frames, 1)
    assert_array_equal(hmm.score([masked, masked]), hmm.score([masked.filled(np.nan)])[0])
    assert hmm.score([]).shape == (0,)


@pytest.mark.parametrize(
    ("sequences", "message"),
    [
        (np.zeros((5, 1)), "one bare array"),
        (None, "pass a list"),
        ([np.zeros((5, 1)), np.zeros((0, 1))], "sequence 1: has no frames"),
        ([np.zeros((5, 1)), np.zeros((5, 2))], r"sequence 1: has shape \(5, 2\)"),
        ([np.zeros((5, 1, 1))] * 2, "sequence 0: has shape"),
        ([[[0], [1, 2]]], "sequence 0: not an array"),
        ([np.zeros((5, 1), complex)], "sequence 0: not an array"),
        ([np.zeros((9000, 1))] * 9 + [np.array([[0], [np.inf]])], "sequence 9, frame 1: holds inf"),
    ],
)
def test_bad_sequences_are_refused_with_their_place(sequences, message):
    with pytest.raises(GestemeError, match=message):
        HMM([1, 0, 0], CHAIN, LINE).score(sequences)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 1, 0], CHAIN, LINE), "start: sums to 2"),
        (([1, 0], CHAIN, LINE), "start: has shape"),
        (([1, 0, 0], np.transpose(CHAIN), LINE), "row 0 sums to 0.5"),
        (([1, 0, 0], np.eye(2), LINE), "transitions: has shape"),
        (([1, 0, 0], SparseTransitions(1, [0], [0], [1]), LINE), "has 1 states"),
        (([1, 0, 0], CHAIN, LINE, [0, 0, 0]), "no sequence could finish"),
        (([1, 0, 0], CHAIN, None), "emission"),
    ],
)
def test_a_bad_model_is_refused(arguments, message):
    with pytest.raises(GestemeError, match=message):
        HMM(*arguments)


def test_scoring_imports_nothing_heavy():
    program = (
        "import sys; from gesteme.hmm import HMM, Gaussian\n"
        "HMM([1], [[1]], Gaussian([[0]], [[1]])).score([[[0]]])\n"
        "print([name for name in ('sklearn', 'scipy.stats', 'polars', 'matplotlib') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.strip() == "[]"
