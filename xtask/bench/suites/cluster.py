"""A fit on a local Dask cluster, beside the same fit on threads."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from context import BenchmarkContext
from inputs.synthetic import generate_noisy_clusters
from joblib import parallel_config
from measurement import WIDEMARGIN, measure_best_time
from reporting.formats import format_number, format_ratio
from reporting.table import Table

from suites.suite import Suite

ROW_COUNTS = {f"{count}-rows": count for count in (10**4, 10**6)}


def measure_on_cluster(fit: Callable[[], Any], worker_count: int) -> float:
    # Imported here, since it would add half a second to the start of every suite.
    distributed = import_module("distributed")
    cluster = distributed.LocalCluster(
        n_workers=worker_count, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster), parallel_config(backend="dask"):
        return measure_best_time(fit)[0]


def run_cluster(context: BenchmarkContext) -> list[Table]:
    table = Table("A fit on a cluster")
    estimator_class = import_module(WIDEMARGIN).SwarmSVC
    for name in context.select_names(ROW_COUNTS):
        data = generate_noisy_clusters(np.random.default_rng(0), ROW_COUNTS[name])
        two_threads, _ = measure_best_time(partial(estimator_class(n_jobs=2).fit, *data))
        fit = partial(estimator_class().fit, *data)
        one_worker, two_workers = (measure_on_cluster(fit, count) for count in (1, 2))
        table.add_row(
            {
                "Data": name,
                "Two threads, s": format_number(two_threads),
                "One worker, s": format_number(one_worker),
                "Two workers, s": format_number(two_workers),
                "Speedup of two workers": format_ratio(one_worker / two_workers),
            }
        )
    return [table]


CLUSTER = Suite(
    "cluster",
    "A fit on a Dask cluster",
    "`SwarmSVC().fit` on the noisy clusters of `growth`, with worker processes on loopback that "
    "have one thread each. The search's trials and the leaves of the final fit are tasks. With one "
    "worker, joblib runs them in the client, so the cost of sending them is all on the other side.",
    run_cluster,
)
