"""The peer of the search: the grid that LIBSVM's guide recommends."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
from context import BenchmarkContext
from inputs.array_split import ArraySplit
from joblib import Parallel, delayed
from measurement import Measurement, measure_best_time, require
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import SVC

from runners.estimators import load_or_measure

FOLD_COUNT = 5
GRID = {"C": 2.0 ** np.arange(-5, 16, 2), "gamma": 2.0 ** np.arange(-15, 4, 2)}


def measure_grid(context: BenchmarkContext, data: ArraySplit) -> Measurement:
    """Times `GridSearchCV` with its refit, on min-max scaled rows."""
    scaled = data.scale_features()

    def measure() -> Measurement:
        # A trivial search starts joblib's workers, so that their start-up is not timed.
        GridSearchCV(SVC(), {"C": [1, 2]}, n_jobs=-1).fit(np.eye(10), np.arange(10) % 2)
        search = GridSearchCV(SVC(), GRID, cv=FOLD_COUNT, n_jobs=-1)
        seconds, _ = measure_best_time(partial(search.fit, scaled.train, scaled.train_targets))
        return Measurement("grid", seconds, score=search.score(scaled.test, scaled.test_targets))

    return load_or_measure(context, "grid", scaled, repr(GRID), measure)


def get_grid_accuracy(context: BenchmarkContext, data: ArraySplit) -> float:
    """Returns the test accuracy of `measure_grid`, which is deterministic, by a faster route."""
    scaled = data.scale_features()

    def measure() -> Measurement:
        seconds, accuracy = measure_best_time(partial(compute_grid_accuracy, scaled), repetitions=1)
        return Measurement("grid-accuracy", seconds, score=accuracy)

    return require(load_or_measure(context, "grid-accuracy", scaled, repr(GRID), measure).score)


def compute_grid_accuracy(data: ArraySplit) -> float:
    """Searches the grid with one Gram matrix for each fold and γ, which every C shares."""
    rows, targets = data.train, data.train_targets

    def score_fold(gamma: float, train: Any, validation: Any) -> list[float]:
        train_gram = rbf_kernel(rows[train], rows[train], gamma)
        validation_gram = rbf_kernel(rows[validation], rows[train], gamma)
        models = (SVC(C=c, kernel="precomputed").fit(train_gram, targets[train]) for c in GRID["C"])
        return [model.score(validation_gram, targets[validation]) for model in models]

    tasks = product(GRID["gamma"], StratifiedKFold(FOLD_COUNT).split(rows, targets))
    run_tasks = Parallel(n_jobs=-1, prefer="threads")
    scores = np.array(run_tasks(delayed(score_fold)(gamma, *fold) for gamma, fold in tasks))
    # As in GridSearchCV, a tie goes to the smallest C, and then to the smallest γ.
    mean_scores = scores.reshape(len(GRID["gamma"]), FOLD_COUNT, -1).mean(axis=1).T
    c, gamma = list(product(*GRID.values()))[mean_scores.argmax()]
    model = SVC(C=c, gamma=gamma).fit(rows, targets)
    return float(model.score(data.test, data.test_targets))
