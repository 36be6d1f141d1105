"""The whole job on large tables, and its growth with the numbers of rows and classes."""

from collections.abc import Iterator
from pathlib import Path

from context import BenchmarkContext
from inputs.catalog import define_blobs
from inputs.file_split import FileSplit, write_split
from inputs.synthetic import (
    RowGenerator,
    generate_mixed_columns,
    generate_noisy_clusters,
    generate_split,
)
from inputs.tables import TableSource, select_tables
from measurement import Measurement, require
from reporting.formats import (
    format_growth,
    format_megabytes,
    format_number,
    format_percent,
    format_ratio,
    format_seconds,
    format_speedup,
)
from reporting.table import Table
from runners import command
from runners.table_peers import LIGHTGBM, LIGHTGBM_1000

from suites.suite import Suite

# Each has a generator and a number of training rows.
GENERATED_TABLES: dict[str, tuple[RowGenerator, int]] = {
    "noisy-numeric": (generate_noisy_clusters, 480_000),
    "noisy-mixed": (generate_mixed_columns, 300_000),
}
FEATURE_COUNT = 20
CLASS_SERIES_ROW_COUNT = 20_000
GROWTH_TEST_ROW_COUNT = 10_000
ROW_SERIES: dict[str, tuple[RowGenerator, int]] = {
    f"{count}-rows": (generate_noisy_clusters, count) for count in (10**5, 10**6, 10**7)
}
CLASS_SERIES = {
    f"{count}-classes": (
        define_blobs(FEATURE_COUNT, 6, (1 / count,) * count),
        CLASS_SERIES_ROW_COUNT,
    )
    for count in (10, 100, 1000)
}


def write_large_splits(context: BenchmarkContext) -> Iterator[tuple[str, FileSplit]]:
    sources = [TableSource(path) for path in context.find_tables("large")]
    for source in select_tables(context, sources):
        yield source.name, source.write_splits(context, max_row_count=None)[0]
    for name in context.select_names(GENERATED_TABLES):
        generate, row_count = GENERATED_TABLES[name]
        with context.create_temporary_directory() as directory:
            yield name, write_split(generate_split(generate, row_count, row_count // 2), directory)


def run_large(context: BenchmarkContext) -> list[Table]:
    table = Table("Large tables")
    for name, split in write_large_splits(context):
        cache_directory = Path("large", name)
        default_peer = LIGHTGBM.load_or_measure(context, split, cache_directory)
        peer = LIGHTGBM_1000.load_or_measure(context, split, cache_directory)
        ours = command.measure_fit_and_model(context, split)
        csv_bytes = split.train_path.stat().st_size
        table.add_row(
            {
                "Data": name,
                "Time, s": format_seconds(ours),
                "Speedup": format_speedup(ours, peer),
                "Error, %": format_percent(ours.error),
                "100 trees": format_percent(default_peer.error),
                "1,000 trees": format_percent(peer.error),
                "Prediction speedup": format_speedup(ours.to_prediction(), peer.to_prediction()),
                "Peak, MB": format_megabytes(ours.peak_bytes),
                "Peer's peak": format_megabytes(peer.peak_bytes),
                "Model, MB": format_megabytes(ours.model_bytes),
                "Model / CSV": format_number(require(ours.model_bytes) / csv_bytes),
            }
        )
    return [table]


def run_growth(context: BenchmarkContext) -> list[Table]:
    table = Table("Growth")
    for series in (ROW_SERIES, CLASS_SERIES):
        previous: Measurement | None = None
        for name in context.select_names(series):
            generate, row_count = series[name]
            with context.create_temporary_directory() as directory:
                data = generate_split(generate, row_count, GROWTH_TEST_ROW_COUNT)
                matrix_bytes = data.train.nbytes
                split = write_split(data, directory)
                del data
                ours = command.measure_fit_and_model(context, split)
            table.add_row(
                {
                    "Data": name,
                    "Time, s": format_seconds(ours),
                    "Growth": format_growth(previous, ours),
                    "Error, %": format_percent(ours.error),
                    "Peak, MB": format_megabytes(ours.peak_bytes),
                    "Peak / matrix": format_ratio(require(ours.peak_bytes) / matrix_bytes),
                    "Model, MB": format_megabytes(ours.model_bytes),
                }
            )
            previous = ours
    return [table]


LARGE = Suite(
    "large",
    "Large tables, beside LightGBM",
    "One default fit on two thirds of the rows, search included, beside LightGBM with its default "
    "100 trees and with 1,000. Speedups and the peer's peak memory are for 1,000 trees. Our "
    "prediction is the whole `widemargin predict` process, which also reads the model and the "
    "rows. The generated tables have 480,000 training rows of 20 numbers, and 300,000 of 7 mixed "
    "columns.",
    run_large,
)
GROWTH = Suite(
    "growth",
    "Growth with rows and classes",
    f"One default fit on generated data with {FEATURE_COUNT} features: noisy clusters in two "
    f"classes, or {CLASS_SERIES_ROW_COUNT:,} rows of one Gaussian for each class. Growth is the "
    "time over that of the line above. The matrix is the training rows in `f64`.",
    run_growth,
)
