"""CSV tables with mixed column types, and their seeded 2:1 splits."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from context import BUNDLED_DATA_DIRECTORY, BenchmarkContext
from files import write_atomically
from sklearn.model_selection import train_test_split

from inputs.file_split import FileSplit

SAMPLE_ROW_COUNT = 3000
TEST_FRACTION = 1 / 3
# One split of a table with fewer rows is too noisy, so several are averaged.
MIN_ROWS_FOR_ONE_SPLIT = 1600
SMALL_TABLE_SPLIT_COUNT = 3


@dataclass(frozen=True)
class TableSource:
    """A CSV file with a header, whose last column is the target."""

    path: Path
    is_regression: bool = False

    @property
    def name(self) -> str:
        return self.path.name.partition(".csv")[0]

    def read_cells(self, max_row_count: int | None) -> pd.DataFrame:
        """Reads every cell as text, so that a split keeps the file's own formatting."""
        table = pd.read_csv(self.path, dtype=str, keep_default_na=False)
        if self.path.parent == BUNDLED_DATA_DIRECTORY:
            # These keep their published order, which may be by class.
            table = table.sample(frac=1, random_state=0)
        return table[:max_row_count]

    def write_splits(self, context: BenchmarkContext, max_row_count: int | None) -> list[FileSplit]:
        """Splits the first `max_row_count` rows, stratified by class, into the cache directory."""
        table = self.read_cells(max_row_count)
        split_count = SMALL_TABLE_SPLIT_COUNT if len(table) < MIN_ROWS_FOR_ONE_SPLIT else 1
        targets = table.iloc[:, -1]
        can_stratify = not self.is_regression and targets.value_counts().min() > 1
        strata = targets if can_stratify else None
        directory = context.cache.directory / "tables" / self.name
        splits = []
        for seed in range(split_count):
            split = FileSplit(directory / f"{len(table)}-rows-seed-{seed}", self.is_regression)
            train, test = train_test_split(
                table, test_size=TEST_FRACTION, random_state=seed, stratify=strata
            )
            write_atomically(split.train_path, train.to_csv(index=False))
            write_atomically(split.test_path, test.to_csv(index=False))
            splits.append(split)
        return splits


def select_tables(context: BenchmarkContext, sources: list[TableSource]) -> list[TableSource]:
    return [source for source in sources if context.select_names([source.name])]


def find_suite_tables(context: BenchmarkContext) -> list[TableSource]:
    """Returns the tables in classification/ and regression/, or else the bundled ones."""
    sources = [TableSource(path) for path in context.find_tables("classification")]
    sources += [TableSource(path, is_regression=True) for path in context.find_tables("regression")]
    bundled = [TableSource(path) for path in sorted(BUNDLED_DATA_DIRECTORY.glob("*.csv.gz"))]
    return select_tables(context, sources or bundled)
