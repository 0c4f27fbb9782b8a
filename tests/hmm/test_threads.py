import multiprocessing
import pickle
import threading
import tracemalloc
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hmm.oracle import same
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_info

from gesteme.hmm import map_blocks, set_threads, single_threaded_blas, stream_blocks, train


@pytest.fixture(autouse=True)
def three_threads():
    set_threads(3)
    yield
    set_threads(None)


class OnDemand(Sequence):
    def __init__(self, count, frames=500):
        self.count, self.frames, self.readers = count, frames, set()

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        self.readers.add(threading.get_ident())
        random = np.random.default_rng(range(self.count)[index])
        return random.normal(size=(self.frames, 20)) + np.linspace(0, 3, self.frames)[:, None]


def nested_sums(count):
    return map_blocks(lambda outer: sum(map_blocks(abs, range(outer))), range(count))


def test_results_come_in_order_even_when_nested():
    assert nested_sums(40) == [n * (n - 1) // 2 for n in range(40)]


def test_all_threads_work_at_once():
    barrier = threading.Barrier(3)
    assert sorted(map_blocks(lambda _: barrier.wait(30), range(3))) == [0, 1, 2]


def test_the_first_error_in_order_reaches_the_caller():
    with pytest.raises(KeyError, match=r"^2$"):
        map_blocks({0: 0, 1: 1}.__getitem__, range(50))


def test_blocks_are_drawn_only_a_few_ahead():
    blocks = iter(range(1000))
    assert next(stream_blocks(abs, blocks)) == 0
    assert next(blocks) < 20


def blas_threads(_=None):
    return [library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"]


def test_blas_has_one_thread_inside_and_its_own_afterwards():
    before = blas_threads()
    assert map_blocks(blas_threads, range(2)) == [[1] * len(before)] * 2
    assert blas_threads() == before


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork on this system")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_gets_its_own_threads():
    test_all_threads_work_at_once()
    child = multiprocessing.get_context("fork").Process(target=test_all_threads_work_at_once)
    child.start()
    child.join()
    assert child.exitcode == 0


@pytest.mark.parametrize("shape", [(40, 500), (1, 20_000)], ids=["many short", "one long"])
@pytest.mark.parametrize("options", [{"covariance": "full"}, {"covariance": "diagonal", "components": 2}])
def test_no_digit_depends_on_the_threads_or_on_where_blocks_are_worked(shape, options):
    def elsewhere(function, blocks):
        return [pickle.loads(pickle.dumps(function))(pickle.loads(pickle.dumps(block))) for block in blocks]

    sequences = list(OnDemand(*shape))
    expected = train(sequences, 5, iterations=3, **options)
    scores = expected.model.score(sequences)
    for threads, mapping in (1, stream_blocks), (2, stream_blocks), (2, elsewhere):
        set_threads(threads)
        fit = train(sequences, 5, iterations=3, map=mapping, **options)
        assert fit.history == expected.history
        assert same(fit.model, expected.model)
        assert_array_equal(fit.model.score(sequences), scores)


def test_memory_does_not_grow_with_data_that_loads_on_demand():
    data = OnDemand(1000)
    train(OnDemand(2), 3, iterations=1).model.score([data[0]])  # Compiles.
    tracemalloc.start()
    train(data, 3, iterations=1).model.score(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(data) * data[0].nbytes / 3
    assert data.readers == {threading.get_ident()}


def test_blas_may_be_held_by_one_thread_and_freed_by_another():
    before = blas_threads()
    with single_threaded_blas():
        pass
    holding = single_threaded_blas()
    with ThreadPoolExecutor(1) as other:
        other.submit(holding.__enter__).result()
        inside = blas_threads()
        holding.__exit__(None, None, None)
        assert (inside, blas_threads()) == ([1] * len(before), before)
