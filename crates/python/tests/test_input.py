"""Input validation, and equivalence of containers, dtypes and memory layouts."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import widemargin as wm

rng = np.random.default_rng(0)
X = rng.integers(0, 4, size=(60, 5)).astype(float)
y = (X[:, 0] + X[:, 1] + rng.normal(size=60) > 3).astype(int)
COLUMNS = list("abcde")


def make_unaligned(X):
    return np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)


def make_non_canonical_csr(X):
    halves = np.tile(X[:, ::-1] / 2, 2)
    indices = np.tile(np.arange(X.shape[1])[::-1], 2 * len(X))
    offsets = np.arange(len(X) + 1) * halves.shape[1]
    return sparse.csr_matrix((halves.ravel(), indices, offsets), shape=X.shape)


def make_int64_csr(X):
    matrix = sparse.csr_array(X)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    return matrix


DTYPES = ["f2", "f4", ">f8", "g", "i1", "u8", "O"]
LAYOUTS = {
    **{dtype: lambda X, dtype=dtype: X.astype(dtype) for dtype in DTYPES},
    "list": np.ndarray.tolist,
    "fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "reversed": lambda X: X[::-1].copy()[::-1],
    "make_unaligned": make_unaligned,
    "csr": sparse.csr_matrix,
    "csc": sparse.csc_array,
    "coo": lambda X: sparse.coo_array(X.astype(np.int8)),
    "non-canonical csr": make_non_canonical_csr,
    "int64 csr": make_int64_csr,
    "frame": lambda X: pd.DataFrame(X, columns=COLUMNS),
    "unnamed frame": pd.DataFrame,
    "mixed frame": lambda X: pd.DataFrame(X, columns=COLUMNS).astype({"a": "Int64", "b": "uint8"}),
}


@pytest.mark.parametrize(
    "estimator", [wm.SVC, partial(wm.LinearSVC, random_state=0), wm.Perceptron]
)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_input_layout_does_not_change_the_model(estimator, layout):
    rows = LAYOUTS[layout](X)
    actual = estimator().fit(rows, y).decision_function(rows)
    assert_allclose(actual, estimator().fit(X, y).decision_function(X), atol=1e-9)


def test_sparse_input_is_not_mutated():
    rows = make_non_canonical_csr(X)
    wm.SVC().fit(rows, y)
    assert_array_equal(rows.indices, make_non_canonical_csr(X).indices)


def test_dense_model_accepts_sparse_input():
    model = wm.SVC().fit(X, y)
    assert_array_equal(model.predict(sparse.csr_array(X)), model.predict(X))


@pytest.mark.parametrize(
    "labels",
    [
        y.astype(bool),
        y * 2.0 - 1,
        np.array(["10", "9"])[y],
        np.array(["1", "1.0"])[y],
        pd.Series(np.array(["no", "yes"])[y]),
        pd.Series(np.array(["no", "yes"])[y], dtype="category"),
        pd.Series(y, dtype="Int64"),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_predictions_preserve_label_dtype(labels):
    expected = np.unique(np.asarray(labels))[wm.SVC().fit(X, y).predict(X)]
    assert_array_equal(wm.SVC().fit(X, labels).predict(X), expected, strict=True)


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_missing_label_error_reports_the_row(missing):
    with pytest.raises(ValueError, match="row 2"):
        wm.SVC().fit(X[:4], pd.Series(["a", "b", missing, "a"], dtype=object))


@pytest.mark.parametrize("layout", ["f4", "csr", "frame"])
def test_missing_value_error_reports_row_and_feature(layout):
    rows = X.copy()
    rows[7, 3] = np.nan
    with pytest.raises(ValueError, match="row 7, feature 3: NaN"):
        wm.SVC().fit(LAYOUTS[layout](rows), y)


def test_feature_names_are_stored_and_validated():
    frame = pd.DataFrame(X, columns=COLUMNS)
    model = wm.SVC().fit(frame, y)
    assert model.feature_names_in_.tolist() == COLUMNS
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[COLUMNS[::-1]])
    with pytest.warns(UserWarning, match="fitted with feature names"):
        model.predict(X)
    assert not hasattr(model.fit(X, y), "feature_names_in_")


def test_sparse_feature_count_mismatch_raises():
    with pytest.raises(ValueError, match="X has 4 features"):
        wm.SVC().fit(X, y).predict(sparse.csr_array(X[:, :4]))
