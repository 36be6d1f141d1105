"""The base class of the estimators whose fitted model is the command line's model file."""

import os
import warnings
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Literal, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from widemargin import _core
from widemargin._pipeline.frames import Frame, convert_frame, get_column_labels, is_frame
from widemargin._pipeline.inputs import SvmlightInputs, TableInputs
from widemargin._pipeline.problem import Target
from widemargin._rows import (
    is_exact_pandas_frame,
    to_native_rows,
    validate_fit_input,
    validate_predict_input,
)
from widemargin._seeds import resolve_seed
from widemargin._threads import resolve_thread_count
from widemargin._types import Data, FloatArray, IndexArray, RandomState, Rows

Kernel: TypeAlias = Literal["rbf", "laplacian", "exponential", "linear", "poly", "sigmoid"] | None
Scaling: TypeAlias = Literal["minmax", "standard", "rank", "robust", "unit_norm", "none"] | None


@dataclass(frozen=True)
class EncodedInput:
    """The training rows. For a data frame, also its schema and any detected groups and times."""

    rows: Rows
    schema: object | None = None
    groups: IndexArray | None = None
    times: FloatArray | None = None


class BasePipeline(BaseEstimator):
    """Encodes X and holds the fitted model."""

    random_state: RandomState
    n_jobs: int | None
    # A model with a schema matches columns by it; any other follows scikit-learn's rules.
    _inputs: TableInputs | SvmlightInputs | None = None
    # The training frame's column labels, if they are not names: pandas' 0, 1, 2 or years.
    _column_labels: list[Any] | None = None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file that `widemargin.load`, Rust and the command line read."""
        check_is_fitted(self)
        self._model.save(path)

    def to_onnx(self) -> bytes:
        """Return the whole pipeline, from raw columns to outputs, as a serialized ONNX model."""
        check_is_fitted(self)
        return self._model.to_onnx()

    def _validate_training_input(self, X: Data) -> tuple[Any, int]:
        """Return X as a `Frame` or a matrix, with its row count, and record its columns."""
        # A failed or interrupted fit must not leave a stale model beside new attributes.
        self.__dict__.pop("_model", None)
        self.__dict__.pop("_inputs", None)
        self._column_labels = get_column_labels(X)
        if not _needs_schema(X):
            matrix = validate_fit_input(self, X)
            return matrix, matrix.shape[0]
        frame = convert_frame(X)
        self.n_features_in_ = len(frame.names)
        self.__dict__.pop("feature_names_in_", None)
        if frame.has_header:
            self.feature_names_in_ = np.array(frame.names, dtype=object)
        return frame, frame.row_count

    def _encode_training_input(
        self,
        data: Any,
        y: Data = None,
        target: Target | None = None,
        weights: FloatArray | None = None,
    ) -> EncodedInput:
        """Convert a matrix, or fit a schema to a `Frame` and encode it."""
        if not isinstance(data, Frame):
            return EncodedInput(to_native_rows(data))
        named_target = None if target is None else (_select_target_name(y, data.names), target)
        encoded = _core.Model.encode_training_frame(
            data, named_target, weights, resolve_thread_count(self.n_jobs)
        )
        for note in encoded.pop("notes"):
            warnings.warn(note, stacklevel=3)
        return EncodedInput(**encoded)

    def _resolve_parameters(self, **overrides: Any) -> SimpleNamespace:
        """Return a picklable copy of the parameters, with an integer seed."""
        overrides["random_state"] = resolve_seed(self.random_state)
        return SimpleNamespace(**self.get_params(deep=False) | overrides)

    def _finish_fit(self, model: _core.Model) -> None:
        inputs = model.describe_inputs()
        if "names" in inputs:
            has_header = hasattr(self, "feature_names_in_")
            self._inputs = TableInputs(inputs["names"], has_header, inputs["is_identity"])
        report = model.get_report()
        self._set_model(model, report)
        for message in report["warnings"]:
            warnings.warn(message, stacklevel=3)

    def _set_model(self, model: _core.Model, report: dict[str, Any]) -> None:
        """Set the fitted attributes. Subclasses extend this."""
        self._model = model

    def _prepare_rows(self, X: Data) -> Rows:
        """Validate X for prediction and convert it for the extension module."""
        labels = self._column_labels
        if labels and (found := get_column_labels(X)) and found != labels and {*found} == {*labels}:
            X = X[labels]
        if self._inputs is None:
            return to_native_rows(validate_predict_input(self, X))
        return self._inputs.encode(self._model, X, resolve_thread_count(self.n_jobs))

    def _compute_scores(self, rows: Rows) -> FloatArray:
        return self._model.compute_scores(rows, resolve_thread_count(self.n_jobs))

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in self.__dict__

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _needs_schema(X: Data) -> bool:
    """Return whether X is a data frame, other than an unnamed one of numbers without NaN."""
    if not is_frame(X):
        return False
    if not is_exact_pandas_frame(X) or get_column_labels(X) is None:
        return True
    return any(dtype.kind not in "biuf" for dtype in X.dtypes) or bool(X.isna().any(axis=None))


def _select_target_name(y: Data, column_names: list[str]) -> str:
    name: str = y.name if isinstance(getattr(y, "name", None), str) else "label"
    while name in column_names:
        name += "_"
    return name
