"""The options of one run of the benchmarks: where data and programs are, and what is selected."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from cache import PeerCache
from inputs.array_split import ArraySplit, load_split

BUNDLED_DATA_DIRECTORY = Path(__file__).parents[1] / "data"
DATA_SUFFIXES = (".csv.gz", ".csv", ".gz", "")
EXECUTABLE_SUFFIX = ".exe" if os.name == "nt" else ""
CORE_COUNT = os.cpu_count() or 1


@dataclass
class BenchmarkContext:
    target_directory: Path
    data_directories: list[Path]
    cache: PeerCache
    included_names: list[str] | None
    excluded_names: list[str]
    # If None, each suite uses its own default.
    efforts: list[str] | None
    peer_keys: list[str]
    measures_log_loss: bool
    timeout_seconds: float

    @property
    def output_directory(self) -> Path:
        return self.target_directory / "bench"

    @property
    def peer_thread_count(self) -> int:
        # On a busy machine, OpenMP threads spend most of their time in spin waits.
        return 1 if self.cache.under_load else CORE_COUNT

    @contextmanager
    def create_temporary_directory(self) -> Iterator[Path]:
        self.output_directory.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=self.output_directory) as name:
            yield Path(name)

    def get_executable(self, name: str) -> Path:
        return self.target_directory / "release" / f"{name}{EXECUTABLE_SUFFIX}"

    def get_peer_timeout(self, our_seconds: float, min_ratio: float) -> float:
        """Returns a timeout that a peer exceeds only if it is `min_ratio` times as slow."""
        return max(self.timeout_seconds, min_ratio * our_seconds)

    def select_names(self, names: Iterable[str]) -> list[str]:
        """Filters `names` by --sets and --exclude."""
        included = (name for name in names if name in (self.included_names or [name]))
        return [name for name in included if name not in self.excluded_names]

    def select_data_sets(self, names: Iterable[str]) -> list[str]:
        """Filters `names` by --sets and --exclude, and drops those that have no file."""
        return [name for name in self.select_names(names) if self.find_data_set(name)]

    def find_data_set(self, name: str) -> Path | None:
        for suffix in DATA_SUFFIXES:
            for directory in [BUNDLED_DATA_DIRECTORY, *self.data_directories]:
                for path in directory.rglob(name + suffix):
                    if path.is_file():
                        return path
        return None

    def find_tables(self, subdirectory: str) -> list[Path]:
        """Returns the CSV files in each directory called `subdirectory` under --data."""
        pattern = f"{subdirectory}/*.csv*"
        return sorted(path for root in self.data_directories for path in root.rglob(pattern))

    def load_split(self, name: str, seed: int = 0, is_regression: bool = False) -> ArraySplit:
        path = self.find_data_set(name)
        if path is None:
            raise FileNotFoundError(f"no directory in --data has the data set {name!r}")
        return load_split(path, seed, is_regression)
