"""The peers of one SVM fit: LIBSVM through scikit-learn, and oneDAL."""

import math
from functools import partial
from importlib.util import find_spec

from context import BenchmarkContext
from inputs.array_split import ArraySplit
from measurement import LONG_RUN_SECONDS, Measurement
from svm_settings import SvmSettings

from runners.estimators import load_or_measure_peer, measure_estimator

LIBSVM, ONEDAL = "LIBSVM", "oneDAL"
MODULE_NAMES = {LIBSVM: "sklearn.svm", ONEDAL: "sklearnex.svm"}


def measure_solver(
    solver: str, data: ArraySplit, settings: SvmSettings, timeout: float
) -> Measurement:
    create_estimator = partial(settings.create_estimator, MODULE_NAMES[solver])
    measurement, _ = measure_estimator(
        solver, create_estimator, data, settings.compute_score, timeout=timeout
    )
    return measurement


def load_or_measure_solver(
    context: BenchmarkContext,
    solver: str,
    data: ArraySplit,
    settings: SvmSettings,
    timeout: float = math.inf,
) -> Measurement:
    if solver == ONEDAL:
        data = data.to_float32()
    measure = partial(measure_solver, solver)
    return load_or_measure_peer(context, solver, measure, data, settings, timeout)


def measure_solvers(
    context: BenchmarkContext, data: ArraySplit, settings: SvmSettings, timeout: float = math.inf
) -> list[Measurement]:
    """Measures each applicable solver. LIBSVM is last, and times out once it is the slower."""
    measurements = []
    is_supported = not settings.is_one_class and settings.kernel != "precomputed"
    if is_supported and find_spec("sklearnex"):
        onedal = load_or_measure_solver(context, ONEDAL, data, settings, timeout)
        timeout = min(timeout, max(onedal.seconds, LONG_RUN_SECONDS))
        measurements.append(onedal)
    return [*measurements, load_or_measure_solver(context, LIBSVM, data, settings, timeout)]


def select_fastest_fit(measurements: list[Measurement]) -> Measurement:
    return min(measurements, key=lambda fit: (fit.timed_out, fit.seconds))


def select_fastest_prediction(measurements: list[Measurement]) -> Measurement | None:
    """Returns None if every fit timed out."""
    predictions = [fit.to_prediction() for fit in measurements if not fit.timed_out]
    return min(predictions, key=lambda prediction: prediction.seconds, default=None)
