"""The Python estimators, beside the Rust calls that they wrap and beside scikit-learn."""

from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from statistics import median
from typing import Any

from context import BenchmarkContext
from inputs.array_split import ArraySplit
from inputs.catalog import SHAPES, generate_inputs
from measurement import WIDEMARGIN, Measurement, measure_best_time
from reporting.comparison import Comparison
from reporting.formats import format_number
from reporting.table import Row, Table
from runners import library
from runners.estimators import measure_estimator
from runners.svm_peers import LIBSVM, MODULE_NAMES, measure_solvers, select_fastest_fit
from svm_settings import SvmSettings

from suites.perceptron import EPOCH_COUNT
from suites.suite import Suite

# A difference of a tenth needs more runs to show than a ratio does.
REPETITIONS = 50
ONE_ROW_REPETITIONS = 100
RUST_DEFAULTS: dict[str, Any] = {"cache_size": 1024, "break_ties": True}
# The Python parameters of each other estimator, and the equivalent job of bench_runner.
OTHER_ESTIMATORS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "Perceptron": (
        {"max_iter": EPOCH_COUNT, "tol": None},
        {"job": "perceptron", "epoch_count": EPOCH_COUNT},
    ),
    "SwarmSVC": ({"random_state": 0}, {"job": "pipeline"}),
}
OTHER_ESTIMATOR_SHAPES = {name: SHAPES[name] for name in ("few-rows", "99-to-1")}


@dataclass
class OverheadTable(Table):
    overheads_ms: list[float] = field(default_factory=list)

    def add_models(self, estimator: str, name: str, rust: Measurement, python: Measurement) -> None:
        if rust.score != python.score:
            scores = f"{rust.score} in Rust and {python.score} in Python"
            raise RuntimeError(f"{estimator} on {name} scored {scores}")
        self.add_call(f"{estimator}.fit: {name}", rust, python)
        self.add_call(f"{estimator}.predict: {name}", rust.to_prediction(), python.to_prediction())

    def add_call(self, call: str, rust: Measurement, python: Measurement) -> None:
        self.overheads_ms.append(1000 * (python.seconds - rust.seconds))
        self.add_row(
            {
                "Call": call,
                "Rust, ms": format_number(1000 * rust.seconds),
                "Python, ms": format_number(1000 * python.seconds),
                "Overhead, ms": f"{self.overheads_ms[-1]:+.2f}",
            }
        )

    def summarize(self) -> list[Row]:
        row = {
            "Comparison": self.title,
            "Inputs": str(len(self.rows)),
            "Median overhead, ms": f"{median(self.overheads_ms):.2f}",
        }
        return [row]


def measure_one_row(data: ArraySplit, settings: SvmSettings, module_name: str) -> Measurement:
    model = settings.create_estimator(module_name).fit(data.train, data.train_targets)
    seconds, _ = measure_best_time(partial(model.predict, data.test[:1]), ONE_ROW_REPETITIONS)
    return Measurement(module_name, seconds)


def run_python(context: BenchmarkContext) -> list[Table]:
    fits = Comparison("`SVC.fit`")
    one_row = Comparison("`SVC.predict` of one row")
    overhead = OverheadTable("Python beside Rust")
    for name, data, settings in generate_inputs(context, SHAPES):
        create_estimator = partial(replace(settings, **RUST_DEFAULTS).create_estimator, WIDEMARGIN)
        ours, _ = measure_estimator(WIDEMARGIN, create_estimator, data, repetitions=REPETITIONS)
        rust = library.measure_svm(context, data, settings, repetitions=REPETITIONS)
        overhead.add_models("SVC", name, rust, ours)

        peers = measure_solvers(context, data, settings, context.timeout_seconds)
        fits.add_pair(name, ours, select_fastest_fit(peers))
        libsvm = peers[-1]
        if not libsvm.timed_out:
            our_row = measure_one_row(data, settings, WIDEMARGIN)
            one_row.add_pair(name, our_row, measure_one_row(data, settings, MODULE_NAMES[LIBSVM]))

    for name, data, _ in generate_inputs(context, OTHER_ESTIMATOR_SHAPES):
        for estimator, (parameters, job) in OTHER_ESTIMATORS.items():
            create_estimator = partial(getattr(import_module(WIDEMARGIN), estimator), **parameters)
            ours, _ = measure_estimator(WIDEMARGIN, create_estimator, data, repetitions=REPETITIONS)
            rust = library.measure_model(context, data, repetitions=REPETITIONS, **job)
            overhead.add_models(estimator, name, rust, ours)
    return [fits, one_row, overhead]


PYTHON = Suite(
    "python",
    "Python",
    f"The estimators on the smaller inputs of `shapes`, as the best of {REPETITIONS} runs. One "
    "row's prediction is beside scikit-learn's `SVC`. The overhead is what Python adds to the same "
    "fit or prediction in Rust, partly by running it on another thread so that Ctrl-C is handled.",
    run_python,
)
