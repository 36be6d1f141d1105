"""The GIL, Ctrl-C, limits on threads, and fork."""

import multiprocessing
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from joblib import Parallel, cpu_count, delayed, parallel_config
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_limits

import widemargin as wm
from widemargin._threads import resolve_thread_count

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and /proc")
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


@pytest.fixture(scope="module")
def random_data():
    rng = np.random.default_rng(0)
    return rng.normal(size=(200_000, 30)), rng.integers(2, size=200_000)


@pytest.fixture
def sigint_handler():
    # A shell's background job starts with the signal ignored, and Python then sets no handler.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


def create_prediction_task(X, y):
    model = wm.SVR(kernel="sigmoid", epsilon=0, C=1e-6).fit(X[:4000], X[:4000, 0])
    queries = np.tile(X, (10, 1))
    return lambda: model.predict(queries)


LONG_TASKS = {
    "svm": lambda X, y: lambda: wm.SVC(C=1e4).fit(X, y),
    "perceptron": lambda X, y: lambda: wm.Perceptron(max_iter=10**9, tol=None).fit(X, y),
    "linear": lambda X, y: (
        lambda: wm.LinearSVC("l1", "hinge", tol=1e-15, max_iter=10**9).fit(
            X, np.arange(len(y)) % 50
        )
    ),
    "pruner": lambda X, y: lambda: wm.DensityPruner().fit(X, y),
    "search": lambda X, y: lambda: wm.SwarmSVC(n_iter=10_000).fit(X, y),
    "prediction": create_prediction_task,
}


@pytest.mark.parametrize("task_name", LONG_TASKS)
def test_sigint_from_another_thread_cancels_the_task(task_name, random_data, sigint_handler):
    task = LONG_TASKS[task_name](*random_data)
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    before = time.process_time()
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        task()
    # Each task needs several times this much CPU time to finish.
    assert time.process_time() - before < 1.5 * cpu_count()
    assert wm.SVC().fit([[0], [1]], [0, 1]).predict([[0], [1]]).tolist() == [0, 1]


def run_in_forked_child(function):
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(function()))
    child.start()
    try:
        assert receiver.poll(60), "the child hangs"
        return receiver.recv()
    finally:
        child.kill()
        child.join()


@linux_only
def test_forked_child_reproduces_the_parent_results(multiclass_data):
    X, y = multiclass_data

    def compute_results():
        models = [wm.SVC().fit(X, y), wm.Perceptron().fit(X, y), wm.SwarmSVC(n_iter=8).fit(X, y)]
        return [model.decision_function(rows).tolist() for model in models for rows in (X, X[:1])]

    assert compute_results() == run_in_forked_child(compute_results)


@linux_only
@pytest.mark.parametrize(
    ("n_jobs", "limit", "expected"),
    [
        (None, parallel_config, None),
        (1, parallel_config, 1),
        (10_000, parallel_config, None),
        (None, lambda: parallel_config(n_jobs=1), 1),
        (-1, lambda: threadpool_limits(1), 1),
    ],
)
def test_thread_count_respects_every_limit(n_jobs, limit, expected, multiclass_data):
    def count_started_threads():
        tasks = Path("/proc/self/task")
        with limit():
            before = len(list(tasks.iterdir()))
            wm.SVC(n_jobs=n_jobs).fit(*multiclass_data).predict(multiclass_data[0])
            return len(list(tasks.iterdir())) - before

    assert run_in_forked_child(count_started_threads) == (expected or resolve_thread_count(None))


def test_joblib_workers_inherit_the_thread_limit():
    with parallel_config(backend="loky", inner_max_num_threads=1):
        assert Parallel(2)(delayed(resolve_thread_count)(n_jobs) for n_jobs in (None, -1)) == [1, 1]


def test_results_are_independent_of_thread_count_and_concurrent_calls(multiclass_data):
    def compute_scores(n_jobs):
        return wm.SVC(n_jobs=n_jobs).fit(*multiclass_data).decision_function(multiclass_data[0])

    with ThreadPoolExecutor(4) as executor:
        for actual in executor.map(compute_scores, [1, 2, None, -1] * 3):
            assert_array_equal(actual, compute_scores(1))


def test_chunked_prediction_equals_unchunked(random_data):
    X, y = random_data
    model = wm.SVC(n_jobs=1).fit(X[:2000], y[:2000])
    chunks = [model.decision_function(rows) for rows in np.split(X[:20_000], 20)]
    assert_array_equal(model.decision_function(X[:20_000]), np.concatenate(chunks))
