"""Validation of X, and its conversion for the extension module.

scikit-learn's `validate_data` takes longer than a single-row prediction or a small fit. Numeric
arrays, CSR matrices and data frames therefore take a fast path, and all other input goes through
`validate_data` for its errors and warnings. Rust rejects NaN and infinity on both paths.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from widemargin._types import Data, FeatureArray, FloatArray, Rows

_MAX_FEATURE_COUNT = np.iinfo(np.uint32).max
# Up to this many cells, a wasted conversion costs less than reading a data frame's dtypes.
_MAX_UNCHECKED_CELL_COUNT = 10_000


def validate_fit_input(estimator: BaseEstimator, X: Data) -> Any:
    """Return X as an array or CSR matrix, and set `n_features_in_` and `feature_names_in_`."""
    matrix, column_names = extract_numeric_matrix(X)
    if matrix is None:
        return _validate_with_sklearn(estimator, X, reset=True)
    estimator.n_features_in_ = matrix.shape[1]
    if column_names is None:
        vars(estimator).pop("feature_names_in_", None)
    else:
        estimator.feature_names_in_ = np.array(column_names, dtype=object)
    return matrix


def validate_predict_input(estimator: BaseEstimator, X: Data) -> Any:
    """Return X as an array or CSR matrix, after checking its features against those of the fit."""
    if not estimator.__sklearn_is_fitted__():
        check_is_fitted(estimator)
    matrix, column_names = extract_numeric_matrix(X)
    fitted_names = getattr(estimator, "feature_names_in_", None)
    if (
        matrix is None
        or matrix.shape[1] != getattr(estimator, "n_features_in_", matrix.shape[1])
        or column_names != (None if fitted_names is None else fitted_names.tolist())
    ):
        return _validate_with_sklearn(estimator, X, reset=False)
    return matrix


def to_native_rows(matrix: Any) -> Rows:
    """Convert an array or CSR matrix to the extension module's layout, copying only if needed."""
    if isinstance(matrix, np.ndarray):
        return _as_feature_array(matrix)
    feature_count = matrix.shape[1]
    if feature_count > _MAX_FEATURE_COUNT:
        raise ValueError(f"X has {feature_count} features, but the limit is {_MAX_FEATURE_COUNT}")
    if not matrix.has_canonical_format:
        matrix = matrix.astype(np.float64, copy=True)
        matrix.sum_duplicates()
    entry_count = matrix.indptr[-1]
    indices = np.ascontiguousarray(matrix.indices[:entry_count])
    indices = indices.view(np.uint32) if indices.dtype == np.int32 else indices.astype(np.uint32)
    return (
        matrix.indptr.astype(np.uintp),
        indices,
        _as_feature_array(matrix.data[:entry_count]),
        feature_count,
    )


def as_float_array(values: Any) -> FloatArray:
    """Return `values` as an aligned, C-contiguous float64 array."""
    return _as_native_array(values, np.float64)


def _as_feature_array(values: Any) -> FeatureArray:
    """As `as_float_array`, but float32 values keep their type, and so need no copy."""
    return _as_native_array(values, np.float32 if values.dtype == np.float32 else np.float64)


def _as_native_array(values: Any, dtype: type[np.floating[Any]]) -> NDArray[Any]:
    array = np.ascontiguousarray(values, dtype=dtype)
    return array if array.flags.aligned else array.copy()


def is_exact_pandas_frame(X: Data) -> bool:
    """Return whether X is a pandas DataFrame and no subclass, without importing pandas."""
    return type(X) is getattr(sys.modules.get("pandas"), "DataFrame", None)


def extract_numeric_matrix(X: Data) -> tuple[Any, list[str] | None]:
    """Return X's numeric matrix and column names, or (None, None) if X needs full validation."""
    column_names = None
    if is_exact_pandas_frame(X):
        column_names = X.columns.tolist()
        if not all(type(name) is str for name in column_names) or not X.columns.is_unique:
            return None, None
        # `to_numpy` would densify sparse columns, and box every value of mixed columns.
        if X.size > _MAX_UNCHECKED_CELL_COUNT and not all(map(_is_numeric_dtype, X.dtypes)):
            return None, None
        X = X.to_numpy()
    is_supported_type = type(X) in (np.ndarray, sparse.csr_matrix, sparse.csr_array)
    if is_supported_type and X.ndim == 2 and 0 not in X.shape and X.dtype.kind in "biuf":
        return X, column_names
    return None, None


def _is_numeric_dtype(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _validate_with_sklearn(estimator: BaseEstimator, X: Data, *, reset: bool) -> Any:
    return validate_data(
        estimator,
        X,
        reset=reset,
        accept_sparse="csr",
        dtype=[np.float64, np.float32],
        ensure_all_finite=not reset,
    )
