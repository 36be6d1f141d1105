"""Base classes for estimators whose model is `coef_` and `intercept_`."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from widemargin import _core
from widemargin._rows import as_float_array, to_native_rows, validate_predict_input
from widemargin._threads import resolve_thread_count
from widemargin._types import Data, FloatArray, Hyperplanes


class LinearModel(BaseEstimator):
    """Predicts from `coef_` and `intercept_`, so assigning to them changes the model."""

    n_jobs: int | None
    coef_: Any
    intercept_: Any

    def _discard_model(self) -> None:
        """Mark the estimator as unfitted, so that a failed fit leaves no stale coefficients."""
        self.__dict__.pop("coef_", None)

    def _get_hyperplanes(self, feature_count: int) -> Hyperplanes:
        # A regressor has one hyperplane, like a binary classifier.
        class_count = len(self.classes_) if hasattr(self, "classes_") else 2
        return validate_hyperplanes(self.coef_, self.intercept_, class_count, feature_count)

    def _compute_scores(self, X: Data) -> FloatArray:
        matrix = validate_predict_input(self, X)
        hyperplanes = self._get_hyperplanes(matrix.shape[1])
        scores = _core.compute_linear_scores(
            hyperplanes, to_native_rows(matrix), resolve_thread_count(self.n_jobs)
        )
        return scores.ravel() if scores.shape[1] == 1 else scores

    def __sklearn_is_fitted__(self) -> bool:
        return "coef_" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class LinearClassifier(ClassifierMixin, LinearModel):
    """One-vs-rest classification."""

    classes_: NDArray[Any]

    def decision_function(self, X: Data) -> FloatArray:
        """Return one score per row and class; for two classes, one that favours the second."""
        return self._compute_scores(X)

    def predict(self, X: Data) -> NDArray[Any]:
        """Return each row's class."""
        matrix = validate_predict_input(self, X)
        hyperplanes = self._get_hyperplanes(matrix.shape[1])
        indices = _core.predict_linear_classes(
            hyperplanes, to_native_rows(matrix), resolve_thread_count(self.n_jobs)
        )
        return self.classes_.take(indices)

    def sparsify(self) -> Self:
        """Convert `coef_` to a CSR matrix, which is smaller if most coefficients are zero."""
        check_is_fitted(self)
        self.coef_ = sparse.csr_matrix(self.coef_)
        return self

    def densify(self) -> Self:
        """Convert `coef_` back to a NumPy array."""
        check_is_fitted(self)
        if sparse.issparse(self.coef_):
            self.coef_ = self.coef_.toarray()
        return self


def validate_hyperplanes(
    coef: Data, intercept: Data, class_count: int, feature_count: int
) -> Hyperplanes:
    """Return dense coefficients and intercepts of the required shapes. None becomes zeros."""
    hyperplane_count = 1 if class_count == 2 else class_count
    expected_shapes = (hyperplane_count, feature_count), (hyperplane_count,)
    # `issparse` is slow relative to a single-row prediction, so arrays skip it.
    if not isinstance(coef, np.ndarray) and sparse.issparse(coef):
        coef = coef.toarray()
    coefficients = (
        np.zeros(expected_shapes[0]) if coef is None else np.atleast_2d(as_float_array(coef))
    )
    intercepts = as_float_array(0.0 if intercept is None else intercept)
    if np.ndim(intercept) == 0:
        intercepts = intercepts.repeat(hyperplane_count)
    shapes = coefficients.shape, intercepts.shape
    if shapes != expected_shapes:
        raise ValueError(
            f"the coefficients and intercepts have shapes {shapes}, "
            f"but must have shapes {expected_shapes}"
        )
    return coefficients, intercepts
