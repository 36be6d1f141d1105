"""Generated inputs of unusual shapes, each beside its peer and at ten times the size."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import geometric_mean

from context import BenchmarkContext
from inputs.catalog import SHAPES, generate_inputs
from measurement import Measurement
from reporting.comparison import Comparison
from reporting.formats import (
    format_growth,
    format_megabytes,
    format_percent,
    format_ratio,
    format_seconds,
)
from reporting.table import Row, Table
from runners import command, library
from runners.libsvm_tools import ToolComparer
from runners.svm_peers import measure_solvers

from suites.fits import FitAndPrediction
from suites.suite import Suite

GROWTH_FACTOR = 10
# A peer that times out is then known to be more than twice as slow.
MIN_TIMEOUT_RATIO = 2.1
# Our search has this many times the timeout of a peer's single fit.
SEARCH_TIMEOUT_FACTOR = 3


def list_sizes(name: str) -> Iterator[tuple[str, int]]:
    """Yields the label and the row count of both sizes of a shape."""
    for factor in (1, GROWTH_FACTOR):
        row_count = factor * SHAPES[name].row_count
        yield f"{name}, {row_count:,}", row_count


def compare_fits(context: BenchmarkContext) -> list[Table]:
    tables = FitAndPrediction()
    for name in context.select_names(SHAPES):
        shape = SHAPES[name]
        previous = None
        for label, row_count in list_sizes(name):
            data = shape.generate_preprocessed(row_count)
            ours = library.measure_svm(context, data, shape.settings, measures_memory=True)
            timeout = context.get_peer_timeout(ours.seconds, MIN_TIMEOUT_RATIO)
            peers = measure_solvers(context, data, shape.settings, timeout)
            tables.add_models(label, ours, peers, {"Growth": format_growth(previous, ours)})
            previous = ours
    return [tables.fits, tables.predictions]


@dataclass
class SearchTable(Table):
    # The measurements at the smaller size and at the larger.
    sizes: list[tuple[Measurement, Measurement]] = field(default_factory=list)

    def summarize(self) -> list[Row]:
        finished = [(small, large) for small, large in self.sizes if not small.timed_out]
        if not finished:
            return []
        growth = geometric_mean(large.seconds / small.seconds for small, large in finished)
        has_timeouts = any(large.timed_out for _, large in finished)
        row = {
            "Comparison": self.title,
            "Inputs": str(2 * len(finished)),
            "Growth": format_ratio(growth, has_timeouts),
        }
        return [row]


def measure_searches(context: BenchmarkContext) -> Table:
    table = SearchTable("`widemargin fit`")
    timeout = SEARCH_TIMEOUT_FACTOR * context.timeout_seconds
    for name in context.select_names(SHAPES):
        runs: list[Measurement] = []
        for label, row_count in list_sizes(name):
            data = SHAPES[name].generate_raw(row_count)
            ours = command.measure_fit_on_arrays(
                context, data, repetitions=1, measures_memory=True, timeout=timeout
            )
            table.add_row(
                {
                    "Data": label,
                    "Time, s": format_seconds(ours),
                    "Growth": format_growth(runs[0] if runs else None, ours),
                    "Peak, MB": format_megabytes(ours.peak_bytes),
                    "Accuracy, %": format_percent(ours.score),
                }
            )
            runs.append(ours)
        table.sizes.append((runs[0], runs[1]))
    return table


def compare_tools(context: BenchmarkContext) -> list[Table]:
    training, prediction = Comparison("`svm-train`"), Comparison("`svm-predict`")
    for name, data, settings in generate_inputs(context, SHAPES):
        with context.create_temporary_directory() as directory:
            comparer = ToolComparer(context, directory, name, data, settings)
            comparer.compare_training_and_prediction(training, prediction, context.timeout_seconds)
    return [training, prediction]


def run_shapes(context: BenchmarkContext) -> list[Table]:
    return [*compare_fits(context), *compare_tools(context), measure_searches(context)]


SHAPES_SUITE = Suite(
    "shapes",
    "Generated data of unusual shapes",
    f"{len(SHAPES)} shapes, such as 2 or 5,000 features, 100 classes, duplicates and random "
    f"labels, each at two sizes a factor of {GROWTH_FACTOR} apart; the tools run at the smaller. "
    "Growth is the geometric mean of the larger size's time over the smaller's. An exact fit costs "
    "rows × support vectors, so it can grow a hundredfold.",
    run_shapes,
)
