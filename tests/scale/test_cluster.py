import os
import sys
import warnings

import numpy as np
import pytest
from distributed import LocalCluster
from numpy.testing import assert_allclose

import gesteme
from gesteme.cluster import on_cluster, parallel_map
from gesteme.hmm import train


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        yield cluster


@pytest.fixture(scope="module")
def alone(trimmed):
    return gesteme.evaluate(gesteme.Recognizer(), trimmed).scores


def test_folds_give_the_same_in_two_processes(trimmed, alone):
    assert_allclose(gesteme.evaluate(gesteme.Recognizer(), trimmed, jobs=2).scores, alone, atol=1e-3)


def test_folds_give_the_same_on_a_cluster_whose_worker_dies(cluster, trimmed, alone, tmp_path):
    class Mortal(gesteme.Recognizer):
        def fit(self, X):
            (tmp_path / str(os.getpid())).touch()
            try:
                (tmp_path / "died").mkdir()
            except FileExistsError:
                return super().fit(X)
            os._exit(1)

    with on_cluster(cluster.scheduler_address):
        assert_allclose(gesteme.evaluate(Mortal(), trimmed).scores, alone, atol=1e-3)
    ran_in = {path.name for path in tmp_path.iterdir()} - {"died"}
    assert len(ran_in) >= 2
    assert str(os.getpid()) not in ran_in


def test_the_engine_trains_the_same_on_a_cluster(cluster):
    rng = np.random.default_rng(0)
    sequences = [rng.normal(size=(3000, 20)) + 3 * (np.arange(3000) > 1000)[:, None] for _ in range(8)]
    with on_cluster(cluster.scheduler_address):
        spread = train(sequences, 2, topology="chain", iterations=3, map=parallel_map)
    assert list(spread.history) == list(train(sequences, 2, topology="chain", iterations=3).history)


def test_a_workers_warning_reaches_the_caller():
    def doubt(number):
        warnings.warn(f"assumed {number}", gesteme.GestemeWarning, stacklevel=1)
        return os.getpid()

    with pytest.warns(gesteme.GestemeWarning) as said:
        assert os.getpid() not in list(parallel_map(doubt, range(3), 2))
    assert [str(warning.message) for warning in said] == ["assumed 0", "assumed 1", "assumed 2"]


def test_a_cluster_without_workers_is_refused(monkeypatch):
    monkeypatch.setattr("gesteme.cluster._CONNECT_SECONDS", 1)
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as empty,
        pytest.raises(gesteme.GestemeError, match="has no workers"),
        on_cluster(empty.scheduler_address),
    ):
        pass


def test_a_missing_extra_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with (
        pytest.raises(gesteme.GestemeError, match=r'cluster extra.* -m pip install "dask\[distributed\]>=[\d.]+"$'),
        on_cluster("tcp://127.0.0.1:1"),
    ):
        pass
