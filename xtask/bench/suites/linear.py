"""The linear SVM, beside LIBLINEAR."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from context import BenchmarkContext
from inputs.array_split import ArraySplit
from inputs.catalog import define_blobs
from inputs.synthetic import generate_split
from measurement import WIDEMARGIN, Measurement, require
from reporting.comparison import Comparison, Pair
from reporting.table import Row, Table
from runners.estimators import load_or_measure_peer, measure_estimator
from scipy.sparse import issparse

from suites.suite import Suite

LIBLINEAR = "LIBLINEAR"
MODULE_NAMES = {WIDEMARGIN: WIDEMARGIN, LIBLINEAR: "sklearn.svm"}
DATA_SETS = ["wdbc", "spambase", "a9a", "ijcnn1", "sector.scale", "mnist5k"]
GENERATED_NAME = "million-rows"
MIN_TIMEOUT_RATIO = 6
VARIANTS = {
    "Squared hinge, L2": {"loss": "squared_hinge", "penalty": "l2"},
    "Hinge, L2": {"loss": "hinge", "penalty": "l2"},
    "Squared hinge, L1": {"loss": "squared_hinge", "penalty": "l1"},
}


def compute_objective(model: Any, data: ArraySplit) -> float:
    """Sums penalty(w, b) + C·Σ loss(y·f(x)) over the one-vs-rest problems.

    As in LIBLINEAR, the intercept b is penalised like a weight.
    """
    coefficients = model.coef_.toarray() if issparse(model.coef_) else model.coef_
    weights = np.append(coefficients, model.intercept_)
    penalty = np.abs(weights).sum() if model.penalty == "l1" else weights @ weights / 2
    positive_classes = model.classes_[-len(coefficients) :]
    signs = np.where(data.train_targets[:, None] == positive_classes, 1, -1)
    margins = signs * model.decision_function(data.train).reshape(signs.shape)
    hinge = np.maximum(0, 1 - margins)
    losses = hinge if model.loss == "hinge" else hinge**2
    return float(penalty + model.C * losses.sum())


def measure_linear_svm(
    implementation: str, data: ArraySplit, parameters: dict[str, str], timeout: float = math.inf
) -> Measurement:
    estimator_class = import_module(MODULE_NAMES[implementation]).LinearSVC
    create_estimator = partial(estimator_class, random_state=0, **parameters)
    measurement, model = measure_estimator(implementation, create_estimator, data, timeout=timeout)
    measurement.objective = compute_objective(model, data)
    return measurement


def get_objective_ratio(pair: Pair) -> float | None:
    return (
        None if pair.peer.timed_out else require(pair.ours.objective) / require(pair.peer.objective)
    )


@dataclass
class ObjectiveComparison(Comparison):
    def add_fits(self, pair: Pair) -> None:
        ratio = get_objective_ratio(pair)
        cells = {"Objective ratio": "" if ratio is None else f"{ratio:.4f}"}
        self.add_pair(pair.name, pair.ours, pair.peer, cells)

    def summarize(self) -> list[Row]:
        ratios = list(filter(None, map(get_objective_ratio, self.pairs)))
        cells = {"Highest objective ratio": f"{max(ratios):.4f}" if ratios else ""}
        return [row | cells for row in super().summarize()]


def load_inputs(context: BenchmarkContext) -> Iterator[tuple[str, ArraySplit]]:
    for name in context.select_data_sets(DATA_SETS):
        yield name, context.load_split(name).scale_features()
    for name in context.select_names([GENERATED_NAME]):
        yield name, generate_split(define_blobs(20, 2), 10**6, 10**4).scale_features()


def run_linear(context: BenchmarkContext) -> list[Table]:
    tables = {title: ObjectiveComparison(title) for title in VARIANTS}
    measure_peer = partial(measure_linear_svm, LIBLINEAR)
    for name, data in load_inputs(context):
        for title, parameters in VARIANTS.items():
            ours = measure_linear_svm(WIDEMARGIN, data, parameters)
            timeout = context.get_peer_timeout(ours.seconds, MIN_TIMEOUT_RATIO)
            peer = load_or_measure_peer(context, LIBLINEAR, measure_peer, data, parameters, timeout)
            tables[title].add_fits(Pair(name, ours, peer))
    return list(tables.values())


LINEAR = Suite(
    "linear",
    "The linear SVM, beside LIBLINEAR",
    "Our Python `LinearSVC` and scikit-learn's, both with C = 1 and their default tolerance, on "
    "real sets and a million generated rows. The objective ratio is our primal objective over "
    "LIBLINEAR's, recomputed from the weights: at or below 1, our solution is at least as good.",
    run_linear,
)
