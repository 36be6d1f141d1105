"""The whole job on tables with mixed column types, beside gradient boosting."""

from dataclasses import dataclass, field
from functools import partial
from statistics import fmean, geometric_mean

import numpy as np
from context import BenchmarkContext
from files import write_atomically
from inputs.file_split import FileSplit
from inputs.tables import SAMPLE_ROW_COUNT, find_suite_tables
from measurement import WIDEMARGIN, Measurement, require
from reporting.chart import ChartEntry, draw_chart
from reporting.formats import format_number, format_ratio, format_seconds, format_speedup
from reporting.table import Row, Table
from runners import command
from runners.table_peers import CATBOOST, LIGHTGBM, TUNED_LIBSVM

from suites.suite import Suite

OPTIONAL_PEERS = {peer.key: peer for peer in (LIGHTGBM, TUNED_LIBSVM)}
# Added to both errors of a ratio, so that a few rows of a nearly separable table cannot decide it.
ERROR_OFFSET = 0.01
CHART_NAME = "tables.svg"


@dataclass
class TableResult:
    """One model's measurement on one table, beside CatBoost's."""

    name: str
    model: Measurement
    catboost: Measurement

    @property
    def relative_error(self) -> float:
        model_error, catboost_error = require(self.model.error), require(self.catboost.error)
        return (model_error + ERROR_OFFSET) / (catboost_error + ERROR_OFFSET)

    @property
    def is_timed(self) -> bool:
        return not (self.model.under_load or self.catboost.under_load)


@dataclass
class ModelTable(Table):
    """One model's results on every table."""

    results: list[TableResult] = field(default_factory=list)

    def add_result(self, result: TableResult) -> None:
        self.results.append(result)
        model, catboost = result.model, result.catboost
        self.add_row(
            {
                "Data": result.name,
                "Error": f"{model.error:.4f}",
                "Relative error": f"{result.relative_error:.3f}",
                "Time, s": format_seconds(model),
                "Speedup": format_speedup(model, catboost) if result.is_timed else "",
                "CPU, s": format_number(model.cpu_seconds),
                "Log loss": format_number(model.log_loss),
            }
        )

    def compute_relative_error(self) -> float:
        return geometric_mean(result.relative_error for result in self.results)

    def summarize(self) -> list[Row]:
        worst = max(self.results, key=lambda result: result.relative_error)
        row = {
            "Model": self.title,
            "Tables": str(len(self.results)),
            "Relative error": f"**{self.compute_relative_error():.3f}**",
            "Worst": f"{worst.relative_error:.2f} ({worst.name})"
            if worst.relative_error != 1
            else "",
        }
        if timed := [result for result in self.results if result.is_timed]:
            speedups = (result.catboost.seconds / result.model.seconds for result in timed)
            row["Tables timed"] = str(len(timed)) if len(timed) < len(self.results) else ""
            row["Speedup"] = f"**{format_ratio(geometric_mean(speedups))}**"
        losses = [result.model.log_loss for result in self.results if result.model.log_loss]
        if losses:
            row["Log loss"] = f"{fmean(losses):.4f}"
        return [row]


def average_splits(measurements: list[Measurement]) -> Measurement:
    def average(quantity: str) -> float | None:
        values = [getattr(measurement, quantity) for measurement in measurements]
        return None if None in values else fmean(values)

    return Measurement(
        measurements[0].implementation,
        require(average("seconds")),
        cpu_seconds=average("cpu_seconds"),
        error=average("error"),
        log_loss=average("log_loss"),
        under_load=any(measurement.under_load for measurement in measurements),
    )


def measure_effort(context: BenchmarkContext, split: FileSplit, effort: str) -> Measurement:
    flags = ["--effort", effort]
    measurement = command.measure_fit(context, split, flags, repetitions=1)
    measurement.implementation = f"{WIDEMARGIN} {effort}"
    if context.measures_log_loss and is_binary(split):
        measurement.log_loss = command.compute_log_loss(context, split, flags)
    return measurement


def is_binary(split: FileSplit) -> bool:
    return not split.is_regression and len(np.unique(split.read().train_targets)) == 2


def measure_models(context: BenchmarkContext, split: FileSplit) -> list[Measurement]:
    """Measures CatBoost first, then the other peers, then each effort."""
    peers = [CATBOOST, *(OPTIONAL_PEERS[key] for key in context.peer_keys)]
    measurements = [peer.load_or_measure(context, split, split.directory) for peer in peers]
    efforts = context.efforts or ["standard"]
    return measurements + [measure_effort(context, split, effort) for effort in efforts]


def compare_models(context: BenchmarkContext, max_row_count: int | None) -> list[ModelTable]:
    tables: dict[str, ModelTable] = {}
    for source in find_suite_tables(context):
        splits = source.write_splits(context, max_row_count)
        by_split = [measure_models(context, split) for split in splits]
        models = [average_splits(list(by_model)) for by_model in zip(*by_split, strict=True)]
        for model in models:
            table = tables.setdefault(model.implementation, ModelTable(model.implementation))
            table.add_result(TableResult(source.name, model, catboost=models[0]))
    return sorted(tables.values(), key=ModelTable.compute_relative_error)


def write_chart(context: BenchmarkContext, tables: list[ModelTable]) -> None:
    """Takes the times from the tables on which every model was timed on an idle machine."""
    by_table = zip(*(table.results for table in tables), strict=True)
    timed = [results for results in by_table if all(result.is_timed for result in results)]
    if not timed:
        return
    entries = []
    for index, table in enumerate(tables):
        seconds = geometric_mean(results[index].model.seconds for results in timed)
        entries.append(ChartEntry(table.title, table.compute_relative_error(), seconds))
    table_count = len(tables[0].results)
    caption = f"Geometric means over {table_count} tables of up to {SAMPLE_ROW_COUNT:,} rows"
    if len(timed) < table_count:
        caption += f" (times: {len(timed)} of them)"
    chart = draw_chart(entries, f"{caption}. Lower is better.")
    write_atomically(context.output_directory / CHART_NAME, chart)


def run_sample(context: BenchmarkContext) -> list[ModelTable]:
    tables = compare_models(context, SAMPLE_ROW_COUNT)
    write_chart(context, tables)
    return tables


TABLES = Suite(
    "tables",
    "Tables, beside gradient boosting",
    f"The first {SAMPLE_ROW_COUNT:,} rows of each table are split 2:1; three splits are averaged "
    "if there are fewer than 1,600. Error is the misclassification rate, or the RMSE over the "
    "training target's standard deviation. Relative error is the geometric mean of (error + "
    f"{ERROR_OFFSET}) / (CatBoost's + {ERROR_OFFSET}), and the speedup is over CatBoost, from one "
    "run of each. CatBoost and LightGBM have their default settings and native categories. The "
    "tuned LIBSVM searches 3 values of C and 4 of γ in 3 folds, on one-hot and standardised "
    "columns. Log loss is the mean over the binary tables, where we fit again with "
    "`--probabilities`.",
    run_sample,
)
FULL_TABLES = Suite(
    "tables-full",
    "The same tables at full size",
    "As `tables`, with every row.",
    partial(compare_models, max_row_count=None),
)
