"""The whole job, from a file to a tuned model, beside a grid search."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, geometric_mean

from context import BenchmarkContext
from inputs.catalog import FIT_SETTINGS
from inputs.synthetic import generate_checkerboard, generate_split
from measurement import require
from reporting.comparison import Comparison
from reporting.formats import format_percent
from reporting.table import Row, Table
from runners import command
from runners.grid_search import get_grid_accuracy, measure_grid
from runners.svm_peers import LIBSVM, load_or_measure_solver

from suites.suite import Suite

SEARCH_SETS = ["wdbc", "pima", "spambase", "satimage", "dna"]
ACCURACY_SETS = [*SEARCH_SETS, "sonar", "ionosphere", "glass", "svmguide1", "svmguide3", "splice.t"]
LARGE_SETS = ["shuttle", "magic", "ijcnn1", "a9a", "usps", "skin"]
DEFAULT_EFFORTS = ["fast", "standard"]
SPLIT_COUNT = 5
# These have enough test rows that a point of accuracy is more than chance.
SEED_SETS = ["spambase", "satimage", "svmguide1", "magic", "phishing"]
SEED_COUNT = 8


def run_search(context: BenchmarkContext) -> Sequence[Table]:
    efforts = context.efforts or DEFAULT_EFFORTS
    tables = {effort: Comparison(f"`--effort {effort}`") for effort in efforts}
    for name in context.select_data_sets(SEARCH_SETS):
        data = context.load_split(name)
        grid = measure_grid(context, data)
        for effort, table in tables.items():
            ours = command.measure_fit_on_arrays(context, data, ["--effort", effort])
            table.add_pair(name, ours, grid)
    return list(tables.values())


@dataclass
class AccuracyTable(Table):
    accuracies: list[float] = field(default_factory=list)
    grid_accuracies: list[float] = field(default_factory=list)
    error_ratios: list[float] = field(default_factory=list)

    def add_accuracies(self, name: str, ours: float, grid: float) -> None:
        self.accuracies.append(ours)
        self.grid_accuracies.append(grid)
        self.error_ratios.append((1 - ours) / (1 - grid))
        self.add_row(
            {
                "Data": name,
                "Accuracy, %": format_percent(ours),
                "Grid's": format_percent(grid),
                "Relative error": f"{self.error_ratios[-1]:.3f}",
            }
        )

    def summarize(self) -> list[Row]:
        row = {
            "Search": self.title,
            "Sets": str(len(self.rows)),
            "Accuracy, %": format_percent(fmean(self.accuracies)),
            "Grid's": format_percent(fmean(self.grid_accuracies)),
            "Relative error": f"**{geometric_mean(self.error_ratios):.3f}**",
        }
        return [row]


def run_accuracy(context: BenchmarkContext) -> Sequence[Table]:
    efforts = context.efforts or DEFAULT_EFFORTS
    tables = {effort: AccuracyTable(f"`--effort {effort}`") for effort in efforts}
    for name in context.select_data_sets(ACCURACY_SETS):
        splits = [context.load_split(name, seed) for seed in range(SPLIT_COUNT)]
        grid_accuracy = fmean(get_grid_accuracy(context, data) for data in splits)
        for effort, table in tables.items():
            flags = ["--effort", effort]
            fits = [
                command.measure_fit_on_arrays(context, data, flags, repetitions=1)
                for data in splits
            ]
            table.add_accuracies(name, fmean(require(fit.score) for fit in fits), grid_accuracy)
    return list(tables.values())


def run_seeds(context: BenchmarkContext) -> list[Table]:
    table = Table("Seeds")
    inputs = {name: context.load_split(name) for name in context.select_data_sets(SEED_SETS)}
    for name in context.select_names(["checkerboard"]):
        inputs[name] = generate_split(generate_checkerboard, 4000, 4000)
    for name, data in inputs.items():
        fits = [
            command.measure_fit_on_arrays(context, data, ["--seed", str(seed)], repetitions=1)
            for seed in range(SEED_COUNT)
        ]
        accuracies = [require(fit.score) for fit in fits]
        table.add_row(
            {
                "Data": name,
                "Best, %": format_percent(max(accuracies)),
                "Mean below it": format_percent(max(accuracies) - fmean(accuracies)),
                "Worst below it": format_percent(max(accuracies) - min(accuracies)),
            }
        )
    return [table]


def run_large_search(context: BenchmarkContext) -> Sequence[Table]:
    efforts = context.efforts or DEFAULT_EFFORTS
    tables = {effort: Comparison(f"`--effort {effort}`") for effort in efforts}
    for name in context.select_data_sets(LARGE_SETS):
        data = context.load_split(name)
        one_fit = load_or_measure_solver(context, LIBSVM, data.scale_features(), FIT_SETTINGS[name])
        two_fits = replace(one_fit, seconds=2 * one_fit.seconds)
        for effort, table in tables.items():
            ours = command.measure_fit_on_arrays(context, data, ["--effort", effort])
            table.add_pair(name, ours, two_fits)
    return list(tables.values())


SEARCH = Suite(
    "search",
    "The search, beside a grid",
    "The grid is `GridSearchCV(SVC(), cv=5, n_jobs=-1)` over log₂C = −5, −3 … 15 and "
    "log₂γ = −15, −13 … 3, with its refit. It is exhaustive, while our search samples candidates "
    "and rows and stops early, so the speedup comes from both the search and the solver.",
    run_search,
)
ACCURACY = Suite(
    "accuracy",
    "The accuracy of the search",
    f"Mean test accuracy over {SPLIT_COUNT} splits of each set, beside the grid of `search`. "
    "Relative error is the geometric mean of our error over the grid's.",
    run_accuracy,
)
SEEDS = Suite(
    "seeds",
    "The spread over seeds",
    f"Test accuracy of the default fit on one split, with {SEED_COUNT} seeds. The best γ of the "
    "generated checkerboard is large.",
    run_seeds,
)
LARGE_SEARCH = Suite(
    "search-large",
    "The search, beside two LIBSVM fits",
    "On sets of 7,291 to 245,057 rows, where the grid is too slow to run, the peer's time is "
    "twice that of one LIBSVM fit with the C and γ of `fit`.",
    run_large_search,
)
