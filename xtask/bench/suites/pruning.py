"""The pruner: the speed of density mode, and the accuracy of boundary mode."""

from functools import partial
from typing import Any

import numpy as np
from context import BenchmarkContext
from inputs.catalog import FIT_SETTINGS
from measurement import WIDEMARGIN, Measurement, measure_best_time
from reporting.comparison import Comparison
from reporting.formats import format_number, format_percent
from reporting.table import Table
from runners import library
from runners.estimators import load_or_measure
from sklearn.neighbors import NearestNeighbors

from suites.suite import Suite

# Not skin: the peer would hold all of its neighbourhoods at once, which takes gigabytes.
DENSITY_SETS = ["shuttle", "magic"]
BOUNDARY_SETS = ["shuttle", "skin"]
PEER_NAME = "NearestNeighbors"


def measure_queries(rows: Any, min_pts: int, epsilon: float) -> Measurement:
    def query_neighbours() -> None:
        index = NearestNeighbors(n_jobs=-1).fit(rows)
        index.kneighbors(rows, min_pts + 1)
        index.radius_neighbors(rows, epsilon, return_distance=False)

    seconds, _ = measure_best_time(query_neighbours)
    return Measurement(PEER_NAME, seconds)


def run_density(context: BenchmarkContext) -> list[Table]:
    table = Comparison("Density pruning")
    for name in context.select_data_sets(DENSITY_SETS):
        data = context.load_split(name).scale_features()
        response = library.run_job_on_split(context, data, job="prune", mode="density")
        parameters = response["min_pts"], response["epsilon"]
        measure_peer = partial(measure_queries, data.train, *parameters)
        peer = load_or_measure(context, PEER_NAME, data, repr(parameters), measure_peer)
        removed_fraction = 1 - len(response["kept"]) / len(data.train)
        ours = Measurement(WIDEMARGIN, response["seconds"])
        table.add_pair(name, ours, peer, {"Rows removed, %": format_percent(removed_fraction)})
    return [table]


def run_boundary(context: BenchmarkContext) -> list[Table]:
    table = Table("Boundary pruning")
    for name in context.select_data_sets(BOUNDARY_SETS):
        data = context.load_split(name).scale_features()
        response = library.run_job_on_split(context, data, job="prune", mode="boundary")
        kept = response["kept"]
        sample = np.random.default_rng(0).choice(len(data.train), len(kept), replace=False)
        row = {
            "Data": name,
            "Pruning, s": format_number(response["seconds"]),
            "Rows removed, %": format_percent(1 - len(kept) / len(data.train)),
        }
        subsets = {"All rows": slice(None), "Boundary mode": kept, "Random sample": sample}
        for heading, indices in subsets.items():
            subset = data.select_training_rows(indices)
            model = library.measure_svm(context, subset, FIT_SETTINGS[name], repetitions=1)
            row[heading] = format_percent(model.score)
        table.add_row(row)
    return [table]


DENSITY = Suite(
    "prune",
    "Density pruning",
    "Our whole pruning, beside only the two queries that it needs from scikit-learn's "
    "`NearestNeighbors(n_jobs=-1)`: `kneighbors(X, min_pts + 1)` and `radius_neighbors(X, ε)`.",
    run_density,
)
BOUNDARY = Suite(
    "boundary",
    "Boundary pruning",
    "Test accuracy, %, of an SVM with the C and γ of `fit`, trained on all rows, on those that "
    "boundary mode keeps, and on a random sample of the same size.",
    run_boundary,
)
