"""Conversion of data frames and arrays to typed columns for the extension module.

polars and pyarrow frames pass through the Arrow C stream interface. pandas needs pyarrow for that,
so its columns are passed as NumPy arrays instead.
"""

import sys
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from widemargin._types import Data


@dataclass(frozen=True)
class Column:
    """A typed column.

    `values` is float64 for a number, and otherwise int64: an integer, microseconds (NaT if
    missing), 0 or 1 for a boolean, or an index into `labels`. The last two are -1 if missing.
    """

    name: str
    kind: Literal["number", "integer", "date", "duration", "boolean", "text", "category"]
    values: NDArray[Any]
    labels: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Frame:
    """A table for the extension module. Without a header, its columns match by position."""

    columns: Any
    names: list[str]
    has_header: bool
    row_count: int


def is_frame(X: Data) -> bool:
    """Return whether X is a pandas, polars or pyarrow table."""
    is_arrow_table = hasattr(X, "__arrow_c_stream__") and len(getattr(X, "shape", ())) == 2
    return _is_pandas_frame(X) or is_arrow_table


def convert_frame(X: Data) -> Frame:
    """Convert a data frame, or anything that NumPy takes for a matrix."""
    if _is_pandas_frame(X):
        has_header = get_column_labels(X) is None
        names = X.columns.tolist() if has_header else _make_default_names(X.shape[1])
        columns = [
            _convert_series(name, series)
            for name, (_, series) in zip(names, X.items(), strict=True)
        ]
        return Frame(columns, names, has_header, len(X))
    if is_frame(X):
        names = X.column_names if hasattr(X, "column_names") else X.columns
        return Frame(X, list(names), has_header=True, row_count=X.shape[0])
    if sparse.issparse(X):
        X = X.toarray()
    cells = np.asarray(X, dtype=None if isinstance(X, np.ndarray) else object)
    if cells.ndim != 2:
        raise ValueError(f"X must have two dimensions, but has the shape {cells.shape}")
    names = _make_default_names(cells.shape[1])
    columns = [_convert_array(name, values) for name, values in zip(names, cells.T, strict=True)]
    return Frame(columns, names, has_header=False, row_count=len(cells))


def get_column_labels(X: Data) -> list[Any] | None:
    """Return the labels of a pandas frame, unless they are all names."""
    is_labelled = _is_pandas_frame(X) and not all(isinstance(name, str) for name in X.columns)
    return X.columns.tolist() if is_labelled else None


def _is_pandas_frame(X: Data) -> bool:
    return isinstance(X, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def _make_default_names(column_count: int) -> list[str]:
    return [f"column_{index + 1}" for index in range(column_count)]


def _convert_series(name: str, series: Any) -> Column:
    dtype = series.dtype
    if dtype == "category":
        labels = [str(label) for label in dtype.categories]
        return Column(name, "category", series.cat.codes.to_numpy(np.int64), labels)
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _convert_array(name, series.to_numpy())
    if dtype.kind == "M":
        utc = sys.modules["pandas"].to_datetime(series, utc=True)
        return _convert_array(name, utc.to_numpy("datetime64[us]", na_value=np.datetime64("NaT")))
    if dtype.kind in "iu" and not series.hasnans:
        return _convert_array(name, np.asarray(series))
    if dtype.kind in "iuf":
        return _convert_array(name, series.to_numpy(np.float64, na_value=np.nan))
    try:
        codes, distinct = series.factorize()
    except (TypeError, NotImplementedError):
        # Lists and dicts are left out, as the nested columns of an Arrow table are.
        return Column(name, "number", np.full(len(series), np.nan))
    return _convert_objects(name, codes, list(distinct))


def _convert_array(name: str, values: NDArray[Any]) -> Column:
    match values.dtype.kind:
        case "f":
            return Column(name, "number", np.ascontiguousarray(values, np.float64))
        case "i" | "u" if np.can_cast(values.dtype, np.int64):
            return Column(name, "integer", np.ascontiguousarray(values, np.int64))
        case "b":
            return Column(name, "boolean", values.astype(np.int64))
        case "M":
            return Column(name, "date", values.astype("datetime64[us]").view(np.int64))
        case "m":
            return Column(name, "duration", values.astype("timedelta64[us]").view(np.int64))
        case "c":
            raise ValueError(f"Complex data not supported, but the column {name!r} has some")
    objects = values.tolist()
    is_present = np.array([value is not None for value in objects], dtype=bool)
    codes = np.where(is_present, is_present.cumsum() - 1, -1)
    return _convert_objects(name, codes, [value for value in objects if value is not None])


def _convert_objects(name: str, codes: NDArray[Any], objects: list[Any]) -> Column:
    """Type a column of Python objects, given as indices into `objects`, or -1 if missing."""
    codes = np.ascontiguousarray(codes, np.int64)
    if all(isinstance(value, bool | np.bool_) for value in objects):
        return Column(name, "boolean", np.array([*objects, -1], np.int64)[codes])
    # A longer integer is a code, whose digits a float would lose.
    if all(isinstance(value, Real) and not abs(float(value)) >= 2**53 for value in objects):
        return Column(name, "number", np.array([*objects, np.nan], np.float64)[codes])
    return Column(name, "text", codes, [str(value) for value in objects])
