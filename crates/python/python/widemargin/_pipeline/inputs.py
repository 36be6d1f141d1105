"""Matching X to the columns of a model that has a schema, as the command line does."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_array

from widemargin import _core
from widemargin._pipeline.frames import convert_frame, is_frame
from widemargin._rows import extract_numeric_matrix, is_exact_pandas_frame, to_native_rows
from widemargin._types import Data, Rows


@dataclass(frozen=True)
class TableInputs:
    """The input columns of a table, which may hold text, dates and missing values."""

    names: list[str]
    has_header: bool
    # Whether finite numbers in these columns are the features as they are.
    is_identity: bool = False

    def encode(self, model: _core.Model, X: Data, thread_count: int) -> Rows:
        """Return the features of X, whose columns match by name if it has any, else by position."""
        if self.is_identity and (matrix := self._get_matrix(X)) is not None:
            return to_native_rows(matrix)
        rows, notes = model.encode_frame(convert_frame(X), thread_count)
        for note in notes:
            warnings.warn(note, stacklevel=4)
        return rows

    def _get_matrix(self, X: Data) -> Any:
        """Return X as a matrix if it is exactly the inputs, without missing values."""
        if sparse.issparse(X):
            return X.tocsr()
        if is_frame(X) and not is_exact_pandas_frame(X):
            return None
        matrix, names = extract_numeric_matrix(X)
        is_complete = (
            isinstance(matrix, np.ndarray)
            and matrix.shape[1] == len(self.names)
            and (names in (None, self.names) or not self.has_header)
            and np.isfinite(matrix).all()
        )
        return matrix if is_complete else None


@dataclass(frozen=True)
class SvmlightInputs:
    """The features of a LIBSVM file, by their columns in scikit-learn's `load_svmlight_file`."""

    columns: Any

    def encode(self, model: _core.Model, X: Data, thread_count: int) -> Rows:
        """Return the features of X, whose width is that of its own file."""
        matrix = sparse.csr_array(check_array(X, accept_sparse="csr", dtype=np.float64), copy=True)
        matrix.resize(matrix.shape[0], max(matrix.shape[1], self.columns[-1] + 1))
        known = matrix[:, self.columns]
        if unseen_count := matrix.count_nonzero() - known.count_nonzero():
            message = f"{unseen_count} entries of X are ignored: their features are new"
            warnings.warn(message, stacklevel=4)
        return to_native_rows(known)
