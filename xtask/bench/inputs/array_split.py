"""Training and test rows in memory, and the seeded 4:1 split of a numeric data set."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.datasets import load_svmlight_file
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler

TEST_FRACTION = 0.2
# A LIBSVM file with more features than this holds text, which stays sparse and unscaled.
MAX_DENSE_FEATURE_COUNT = 5_000


@dataclass
class ArraySplit:
    """`train` and `test` are NumPy arrays, CSR matrices or data frames."""

    train: Any
    test: Any
    train_targets: Any
    test_targets: Any

    @property
    def is_sparse(self) -> bool:
        return bool(issparse(self.train))

    def scale_features(self) -> "ArraySplit":
        """Min-max scales dense rows by the training range."""
        if self.is_sparse:
            return self
        scaler = MinMaxScaler().fit(self.train)
        train = np.ascontiguousarray(scaler.transform(self.train))
        test = np.ascontiguousarray(scaler.transform(self.test))
        return replace(self, train=train, test=test)

    def to_float32(self) -> "ArraySplit":
        return replace(self, train=self.train.astype(np.float32), test=self.test.astype(np.float32))

    def select_training_rows(self, indices: Any) -> "ArraySplit":
        return replace(self, train=self.train[indices], train_targets=self.train_targets[indices])

    def normalize_rmse(self, rmse: float) -> float:
        return float(rmse / self.train_targets.std())

    def compute_digest(self) -> str:
        return str(joblib.hash([self.train, self.test, self.train_targets, self.test_targets]))


def load_split(path: Path, seed: int, is_regression: bool) -> ArraySplit:
    """Reads a CSV file whose last column is the target, or a LIBSVM file, and splits it."""
    if ".csv" in path.suffixes:
        table = pd.read_csv(path)
        rows = table.iloc[:, :-1].to_numpy(float)
        targets = table.iloc[:, -1].to_numpy()
    else:
        rows, targets = load_svmlight_file(str(path))
        # scikit-learn's LIBSVM rejects 64-bit indices.
        rows.indices = rows.indices.astype(np.int32)
        rows.indptr = rows.indptr.astype(np.int32)
        if rows.shape[1] <= MAX_DENSE_FEATURE_COUNT:
            rows = rows.toarray()
    if not is_regression:
        _, targets = np.unique(targets, return_inverse=True)
    strata = None if is_regression else targets
    parts = train_test_split(
        rows, targets, test_size=TEST_FRACTION, random_state=seed, stratify=strata
    )
    return ArraySplit(*parts)
