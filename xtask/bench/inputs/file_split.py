"""Training and test rows as files, which is how the command takes them."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import polars as pl
from sklearn.datasets import dump_svmlight_file

from inputs.array_split import ArraySplit


@dataclass(frozen=True)
class FileSplit:
    """A directory with train.csv and test.csv, whose last column is the target."""

    directory: Path
    is_regression: bool = False
    suffix: str = ".csv"

    @property
    def train_path(self) -> Path:
        return self.directory / f"train{self.suffix}"

    @property
    def test_path(self) -> Path:
        return self.directory / f"test{self.suffix}"

    def read(self) -> ArraySplit:
        """Reads both CSV files as data frames. Text columns are categorical, with shared levels."""
        train = pd.read_csv(self.train_path, low_memory=False)
        test = pd.read_csv(self.test_path, low_memory=False)
        table = pd.concat([train, test], ignore_index=True)
        for column in table.select_dtypes(exclude="number"):
            table[column] = table[column].astype(str).fillna("(missing)").astype("category")
        # LightGBM rejects punctuation in column names.
        names = [f"x{index}" for index in range(table.shape[1] - 1)]
        features = table.iloc[:, :-1].set_axis(names, axis="columns")
        targets = table.iloc[:, -1].to_numpy()
        train_rows, test_rows = slice(len(train)), slice(len(train), None)
        return ArraySplit(
            features[train_rows], features[test_rows], targets[train_rows], targets[test_rows]
        )

    def compute_digest(self) -> str:
        digest = hashlib.sha256()
        for path in (self.train_path, self.test_path):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:16]


def write_libsvm(path: Path, rows: Any, targets: Any) -> None:
    dump_svmlight_file(rows, targets, str(path), zero_based=False)


def write_csv(path: Path, rows: Any, targets: Any) -> None:
    pl.DataFrame(rows, orient="row").with_columns(label=targets).write_csv(path)


def write_split(data: ArraySplit, directory: Path) -> FileSplit:
    """Writes sparse rows in LIBSVM format, and dense rows as CSV."""
    split = FileSplit(directory, suffix=".libsvm" if data.is_sparse else ".csv")
    write_rows = write_libsvm if data.is_sparse else write_csv
    write_rows(split.train_path, data.train, data.train_targets)
    write_rows(split.test_path, data.test, data.test_targets)
    return split
