"""Reading each kind of file beside its usual Python reader, and encoding its columns as numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd
from context import BenchmarkContext
from inputs.synthetic import generate_mixed_columns
from measurement import WIDEMARGIN, Measurement, measure_best_time
from reporting.comparison import Comparison
from reporting.formats import format_megabytes
from reporting.table import Row, Table
from runners import library, processes
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer

from suites.suite import Suite

FEATURE_COUNT = 50
DENSITY = 0.3
# A text file repeats one block of rows, since Python would need a minute to format them all.
BLOCK_ROW_COUNT = 10_000
TARGET = "label"


def generate_numbers(row_count: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(row_count, FEATURE_COUNT)).round(6)).add_prefix("x")
    return table.assign(**{TARGET: rng.integers(2, size=row_count)})


def generate_mixed(row_count: int) -> pd.DataFrame:
    columns, classes = generate_mixed_columns(np.random.default_rng(0), row_count)
    return columns.to_pandas().assign(**{TARGET: classes})


def generate_messages(row_count: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list(ascii_lowercase), (20_000, 6))]
    ranks = (len(words) ** rng.random((row_count, 20))).astype(int)
    messages = [" ".join(words[rank] for rank in row) for row in ranks.tolist()]
    return pd.DataFrame({"message": messages, TARGET: rng.integers(2, size=row_count)})


def write_csv(generate: Callable[[int], pd.DataFrame], path: Path, row_count: int) -> None:
    header, block = generate(BLOCK_ROW_COUNT).to_csv(index=False).encode().split(b"\n", 1)
    path.write_bytes(header + b"\n" + block * (row_count // BLOCK_ROW_COUNT))


def write_libsvm(path: Path, row_count: int) -> None:
    table = generate_numbers(BLOCK_ROW_COUNT)
    classes = table.pop(TARGET)
    rows = table.where(np.random.default_rng(1).random(table.shape) < DENSITY, 0)
    dump_svmlight_file(rows, classes, str(path), zero_based=False)
    path.write_bytes(path.read_bytes() * (row_count // BLOCK_ROW_COUNT))


def write_json_lines(path: Path, row_count: int) -> None:
    block = generate_mixed(BLOCK_ROW_COUNT).to_json(orient="records", lines=True)
    path.write_text(block * (row_count // BLOCK_ROW_COUNT), encoding="utf-8")


def write_parquet(generate: Callable[[int], pd.DataFrame], path: Path, row_count: int) -> None:
    generate(row_count).to_parquet(path)


def write_messages(path: Path, row_count: int) -> None:
    generate_messages(row_count).to_csv(path, index=False)


def write_workbook(path: Path, row_count: int) -> None:
    generate_mixed(row_count).to_excel(path, index=False)


def write_array(path: Path, row_count: int) -> None:
    np.save(path, np.random.default_rng(0).normal(size=(row_count, FEATURE_COUNT)))


def read_libsvm(path: Path) -> Any:
    return load_svmlight_file(str(path))[0]


def encode_columns(table: pd.DataFrame) -> Any:
    return pd.get_dummies(table.drop(columns=TARGET)).to_numpy(float)


def encode_messages(table: pd.DataFrame) -> Any:
    return TfidfVectorizer(min_df=2).fit_transform(table["message"])


@dataclass
class FileKind:
    row_count: int
    write: Callable[[Path, int], None]
    read: Callable[[Path], Any]
    encode: Callable[[Any], Any] | None = encode_columns
    peer_name: str = "pandas"

    def measure_peer(self, path: Path, job: str) -> Measurement:
        def run_job() -> Any:
            table = self.read(path)
            return self.encode(table) if self.encode and job == "encode" else table

        seconds, rows = measure_best_time(run_job)
        if rows.shape[0] != self.row_count:
            raise RuntimeError(f"{self.peer_name} read {rows.shape[0]} rows, not {self.row_count}")
        return Measurement(self.peer_name, seconds)


FILE_KINDS = {
    "numbers.csv": FileKind(400_000, partial(write_csv, generate_numbers), pd.read_csv),
    "mixed.csv": FileKind(2_000_000, partial(write_csv, generate_mixed), pd.read_csv),
    "messages.csv": FileKind(100_000, write_messages, pd.read_csv, encode_messages),
    "numbers.parquet": FileKind(400_000, partial(write_parquet, generate_numbers), pd.read_parquet),
    "mixed.parquet": FileKind(2_000_000, partial(write_parquet, generate_mixed), pd.read_parquet),
    "mixed.jsonl": FileKind(300_000, write_json_lines, partial(pd.read_json, lines=True)),
    "mixed.xlsx": FileKind(30_000, write_workbook, pd.read_excel),
    "numbers.npy": FileKind(400_000, write_array, np.load, None, "NumPy"),
    "sparse.libsvm": FileKind(400_000, write_libsvm, read_libsvm, None, "scikit-learn"),
}


class ReadingTable(Comparison):
    def summarize(self) -> list[Row]:
        return self.rows


def run_reading(context: BenchmarkContext) -> list[Table]:
    table = ReadingTable("Reading")
    for name in context.select_names(FILE_KINDS):
        kind = FILE_KINDS[name]
        with context.create_temporary_directory() as directory:
            path = directory / name
            kind.write(path, kind.row_count)
            for job in ["read", "encode"] if kind.encode else ["read"]:
                response = library.run_job(context, path, measures_memory=True, job=job)
                if response["row_count"] != kind.row_count:
                    raise RuntimeError(f"{name} has {kind.row_count} rows, but we read {response}")
                ours = Measurement(WIDEMARGIN, response["seconds"])
                ours.peak_bytes = response["peak_bytes"]
                peer = processes.run_function(kind.measure_peer, path, job)
                file_size = format_megabytes(path.stat().st_size)
                table.add_pair(f"{name}, {job}", ours, peer, {"File, MB": file_size})
    return [table]


READING = Suite(
    "read",
    "Reading files",
    f"Generated files in the page cache: {FEATURE_COUNT} numbers, 7 mixed columns, or messages of "
    "20 words. To encode is to read, and then to build the matrix of features; the peer uses "
    "`get_dummies`, or `TfidfVectorizer` for the messages.",
    run_reading,
)
