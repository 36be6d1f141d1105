"""Searches on a real Dask cluster of two processes, and on joblib's own processes."""

import os
import uuid
from pathlib import Path

import numpy as np
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from joblib import parallel_config
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.datasets import make_classification

import widemargin as wm

X, y = make_classification(400, 8, n_informative=5, random_state=0)


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def create_task_counter(fatal_task=None, flag=None):
    class Counter(WorkerPlugin):
        name, started = "counter", 0

        def transition(self, key, start, finish, **kwargs):
            self.started += finish == "executing"
            if self.started == fatal_task and flag.exists():
                flag.unlink()
                os._exit(1)

    return Counter()


def get_task_counts(client):
    return list(client.run(lambda dask_worker: dask_worker.plugins["counter"].started).values())


def create_logging_array(directory):
    """Return X as an array that creates a file, named by process ID, whenever it is unpickled."""

    def log_unpickling(values):
        Path(directory, f"{os.getpid()}-{uuid.uuid4().hex}").touch()
        return values

    class Logged(np.ndarray):
        def __reduce_ex__(self, protocol):
            return log_unpickling, (np.array(self),)

    return X.view(Logged)


def create_searches():
    space = {"C": wm.Real(0.1, 100, log=True), "gamma": wm.Real(0.01, 1, log=True)}
    return {
        "SwarmSVC": wm.SwarmSVC(),
        "SwarmSearchCV": wm.SwarmSearchCV(wm.SVC(), space, n_iter=12, n_particles=4, cv=2),
    }


def assert_matches_local_result(name, actual):
    local = create_searches()[name].fit(X, y)
    assert actual.cv_results_["params"] == local.cv_results_["params"]
    assert_array_equal(actual.cv_results_["mean_test_score"], local.cv_results_["mean_test_score"])
    assert_array_equal(actual.decision_function(X), local.decision_function(X))


@pytest.mark.parametrize("name", create_searches())
def test_tasks_use_both_workers_and_plugins_are_removed(name, client):
    client.register_plugin(create_task_counter())
    with parallel_config(backend="dask"):
        actual = create_searches()[name].fit(X, y)
    assert_matches_local_result(name, actual)
    counts = get_task_counts(client)
    assert len(counts) == 2 and min(counts) > 0
    assert sum(counts) >= len(actual.cv_results_["params"])
    plugins = client.run(lambda dask_worker: " ".join(dask_worker.plugins))
    assert "widemargin" not in " ".join(plugins.values())


def test_data_is_sent_to_each_dask_worker_once(client, tmp_path):
    with parallel_config(backend="dask"):
        create_searches()["SwarmSearchCV"].fit(create_logging_array(tmp_path), y)
    receiver_pids = sorted(int(file.name.split("-")[0]) for file in tmp_path.iterdir())
    assert receiver_pids == sorted(client.run(os.getpid).values())


def test_worker_exception_propagates_to_the_caller(client):
    with parallel_config(backend="dask"), pytest.raises(ZeroDivisionError):
        wm.minimize(lambda x: 1 / 0, [(0, 1)], n_jobs=None)


@pytest.mark.parametrize("name", create_searches())
def test_killed_worker_does_not_change_the_result(name, client, tmp_path):
    client.wait_for_workers(2)
    flag = tmp_path / "kill-pending"
    flag.touch()
    client.register_plugin(create_task_counter(fatal_task=7, flag=flag))
    with parallel_config(backend="dask"):
        actual = create_searches()[name].fit(X, y)
    assert not flag.exists()
    assert_matches_local_result(name, actual)


@pytest.mark.parametrize("name", create_searches())
def test_loky_backend_matches_the_local_result(name):
    with parallel_config(backend="loky", n_jobs=2, inner_max_num_threads=1):
        actual = create_searches()[name].fit(X, y)
    assert_matches_local_result(name, actual)


def test_loky_workers_cache_the_data(tmp_path):
    with parallel_config(backend="loky", n_jobs=2, inner_max_num_threads=1):
        search = create_searches()["SwarmSearchCV"].set_params(n_iter=40)
        search.fit(create_logging_array(tmp_path), y)
    tasks = 2 * len(search.cv_results_["params"])
    assert 1 <= len(list(tmp_path.iterdir())) <= tasks / 8


def test_leaves_run_on_workers_and_survive_a_killed_worker(client, tmp_path):
    rows, labels = make_classification(12_000, 4, class_sep=2, flip_y=0.02, random_state=0)
    model = wm.SwarmSVC(C=1, gamma=2, solver="partitioned", prune=False, cv=2)
    expected = clone(model).fit(rows, labels).decision_function(rows)
    client.wait_for_workers(2)
    flag = tmp_path / "kill-pending"
    flag.touch()
    # The fixed parameters leave too few trials to reach this count, so the fatal task is a leaf.
    client.register_plugin(create_task_counter(fatal_task=5, flag=flag))
    with parallel_config(backend="dask"):
        model.fit(rows, labels)
    assert not flag.exists()
    assert model.solver_ == "partitioned"
    assert len(model.cv_results_["params"]) < 5
    assert_array_equal(model.decision_function(rows), expected)
