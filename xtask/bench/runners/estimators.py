"""Times any estimator with scikit-learn's interface, ours or a peer's."""

import math
import signal
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from time import perf_counter
from typing import Any

import joblib
from context import BenchmarkContext
from inputs.array_split import ArraySplit
from measurement import REPETITIONS, Measurement, measure_best_time
from sklearn.metrics import accuracy_score

from runners import processes


def measure_estimator(
    implementation: str,
    create_estimator: Callable[[], Any],
    data: ArraySplit,
    compute_score: Callable[[Any, Any], float] = accuracy_score,
    repetitions: int = REPETITIONS,
    timeout: float = math.inf,
) -> tuple[Measurement, Any]:
    """Times the fit and first prediction of fresh estimators, and also returns the last of them.

    If the first fit exceeds `timeout` seconds, SIGALRM ends the process.
    """
    fit_durations: list[float] = []
    predict_durations: list[float] = []

    def fit_and_predict() -> tuple[Any, Any]:
        model = create_estimator()
        if math.isfinite(timeout) and not fit_durations:
            signal.setitimer(signal.ITIMER_REAL, timeout)
        start = perf_counter()
        model.fit(data.train, data.train_targets)
        fit_end = perf_counter()
        signal.setitimer(signal.ITIMER_REAL, 0)
        predictions = model.predict(data.test)
        predict_durations.append(perf_counter() - fit_end)
        fit_durations.append(fit_end - start)
        return model, predictions

    _, (model, predictions) = measure_best_time(fit_and_predict, repetitions)
    score = float(compute_score(data.test_targets, predictions))
    return Measurement(
        implementation, min(fit_durations), min(predict_durations), score=score
    ), model


def load_or_measure_peer(
    context: BenchmarkContext,
    implementation: str,
    measure: Callable[[ArraySplit, Any, float], Measurement],
    data: ArraySplit,
    settings: Any,
    timeout: float,
) -> Measurement:
    """Returns `measure(data, settings, timeout)` from the cache, or else from a child process."""

    def measure_in_child() -> Measurement:
        try:
            return processes.run_function(measure, data, settings, timeout)
        except TimeoutError:
            return Measurement(implementation, timeout, timed_out=True)

    return load_or_measure(context, implementation, data, repr(settings), measure_in_child, timeout)


def load_or_measure(
    context: BenchmarkContext,
    implementation: str,
    data: ArraySplit,
    description: str,
    measure: Callable[[], Measurement],
    timeout: float = math.inf,
) -> Measurement:
    """Caches `measure()` by the data, the `description` of the settings and the peer's version."""
    key = joblib.hash([data.compute_digest(), description])
    path = Path("peers", implementation, f"{key}.json")
    fingerprint = f"scikit-learn {version('scikit-learn')}"
    return context.cache.load_or_measure(path, fingerprint, measure, timeout)
