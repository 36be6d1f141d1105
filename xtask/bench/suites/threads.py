"""How a fit and a search scale with the number of threads."""

from collections.abc import Callable
from functools import partial

from context import CORE_COUNT, BenchmarkContext
from inputs.array_split import ArraySplit
from inputs.catalog import load_fit_inputs
from measurement import Measurement
from reporting.comparison import Comparison
from reporting.table import Table
from runners import command, library

from suites.search import SEARCH_SETS
from suites.suite import Suite

# Starting the threads dominates a shorter run.
MIN_SECONDS = 0.1
THREAD_COUNTS = sorted({2, CORE_COUNT} - {1})


def create_tables(title: str) -> dict[int, Comparison]:
    return {count: Comparison(f"{title}, {count} threads") for count in THREAD_COUNTS}


def compare_thread_counts(
    tables: dict[int, Comparison], name: str, measure: Callable[..., Measurement]
) -> None:
    serial = measure(thread_count=1)
    serial.implementation = "one thread"
    if serial.seconds < MIN_SECONDS:
        return
    for count, table in tables.items():
        parallel = measure(thread_count=count)
        # Amdahl's law solved for the serial fraction: the Karp-Flatt metric.
        serial_fraction = (count * parallel.seconds / serial.seconds - 1) / (count - 1)
        table.add_pair(name, parallel, serial, {"Serial fraction": f"{serial_fraction:.2f}"})


def measure_search(
    context: BenchmarkContext, data: ArraySplit, effort: str, thread_count: int
) -> Measurement:
    flags = ["--effort", effort, "--threads", str(thread_count)]
    return command.measure_fit_on_arrays(context, data, flags)


def run_threads(context: BenchmarkContext) -> list[Table]:
    fits = create_tables("Fit")
    for name, data, settings in load_fit_inputs(context):
        compare_thread_counts(fits, name, partial(library.measure_svm, context, data, settings))
    tables: list[Table] = list(fits.values())
    for effort in context.efforts or ["standard"]:
        searches = create_tables(f"`--effort {effort}`")
        for name in context.select_data_sets(SEARCH_SETS):
            measure = partial(measure_search, context, context.load_split(name), effort)
            compare_thread_counts(searches, name, measure)
        tables += searches.values()
    return tables


THREADS = Suite(
    "threads",
    "Threads",
    f"The inputs of `fit` and `search` that take over {MIN_SECONDS} s on one thread. The peer is "
    "the same call on one thread.",
    run_threads,
)
