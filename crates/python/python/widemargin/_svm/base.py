"""The base class of the five kernel SVM estimators."""

import inspect
import warnings
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted

from widemargin import _core
from widemargin._rows import to_native_rows, validate_fit_input, validate_predict_input
from widemargin._threads import resolve_thread_count
from widemargin._types import Data, FloatArray, Kernel, Rows

_SHARED_PARAMETERS = """\
kernel : str or callable, default="rbf"
    "rbf", "linear", "poly", "sigmoid" and "precomputed" are as in scikit-learn. "laplacian" is
    exp(−γ‖x − z‖₁), and "exponential" is exp(−γ‖x − z‖₂).
    A callable takes two sets of rows and returns their kernel matrix.
degree : int, default=3
    The degree of the polynomial kernel.
gamma : {"scale", "auto"} or float, default="scale"
    The kernel coefficient. "scale" is 1 / (n_features · X.var()), and "auto" is 1 / n_features.
    For "laplacian", "scale" is 1 / (n_features · X.std()); for "exponential", it is
    1 / (√n_features · X.std()).
coef0 : float, default=0.0
    The constant term of the polynomial and sigmoid kernels.
tol : float, default=1e-3
    The solver stops when the maximum KKT violation is below this tolerance.
shrinking : bool, default=True
    Ignored: the solver always uses shrinking, which does not change the optimum.
cache_size : float, default=200
    The size of the kernel cache in megabytes, shared by all threads.
max_iter : int, default=-1
    The maximum number of SMO iterations per class pair. -1 is max(10 million, 100 · n_samples).
verbose : bool, default=False
    Whether to print a summary line after each fit.
n_jobs : int, default=None
    The maximum number of threads. None uses joblib's configuration, or else every core.
    Results do not depend on it."""

_SHARED_ATTRIBUTES = """\
support_ : ndarray of shape (n_SV,)
    The training row index of each support vector.
support_vectors_ : ndarray or CSR matrix of shape (n_SV, n_features)
    Empty for a precomputed or callable kernel.
n_support_, dual_coef_, intercept_, coef_, n_iter_, fit_status_, shape_fit_
    As in scikit-learn, with the same shapes and signs.
n_features_in_, feature_names_in_
    The number and names of the features seen during `fit`."""


class BaseSvm(BaseEstimator, ABC):
    """A kernel SVM whose fitted model is an object of the extension module."""

    kernel: Kernel
    verbose: bool
    n_jobs: int | None
    support_: Any
    dual_coef_: Any
    intercept_: FloatArray
    n_iter_: Any
    fit_status_: int

    def __init_subclass__(cls, **kwargs: Any) -> None:
        """Expand the placeholders in the subclass's docstring."""
        super().__init_subclass__(**kwargs)
        if cls.__doc__:
            docstring = inspect.cleandoc(cls.__doc__)
            docstring = docstring.replace("{shared parameters}", _SHARED_PARAMETERS)
            cls.__doc__ = docstring.replace("{shared attributes}", _SHARED_ATTRIBUTES)

    @abstractmethod
    def _fit_model(self, rows: Rows, row_count: int, y: Data, sample_weight: Data) -> _core.Svm:
        """Solve this estimator's formulation."""

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit the model. A sample weight of 2 duplicates a row, and a weight of 0 removes it."""
        # A failed or interrupted fit must not leave a stale model beside new attributes.
        self.__dict__.pop("_model", None)
        if callable(self.kernel):
            self._training_rows = X
            matrix = self._compute_kernel_matrix(X)
        else:
            matrix = validate_fit_input(self, X)
        model = self._fit_model(to_native_rows(matrix), matrix.shape[0], y, sample_weight)
        self.__dict__.update(model.get_attributes())
        self.shape_fit_ = getattr(X, "shape", None) or matrix.shape
        self._store_support_vectors(matrix)
        if not hasattr(self, "classes_"):
            self.n_iter_ = self.n_iter_.item()
        self._model = model
        self._report_convergence()
        return self

    def decision_gradient(self, X: Data) -> FloatArray:
        """Return the gradient of the decision function with respect to each row of X.

        The shape is (n_samples, n_features), and for a regressor the function is `predict`. With
        three or more classes the shape is (n_samples, n_class_pairs, n_features), with the order
        and signs of `decision_function_shape="ovo"`.
        """
        if callable(self.kernel):
            raise TypeError("decision_gradient cannot differentiate a callable kernel")
        rows = self._prepare_rows(X)
        gradients = self._model.compute_gradients(rows, resolve_thread_count(self.n_jobs))
        function_count = len(self.intercept_)
        if function_count == 1:
            return gradients
        return gradients.reshape(len(gradients), function_count, -1)

    @property
    def coef_(self) -> Any:
        """The primal weights of each decision function; sparse if X was. Linear kernel only."""
        check_is_fitted(self)
        if not self._model.is_linear:
            raise AttributeError("coef_ is only available when using a linear kernel")
        weights: Any = self._get_expansion_coefficients() @ self.support_vectors_
        if sparse.issparse(weights):
            weights = type(self.support_vectors_)(weights)
            weights.sort_indices()
            weights.data.flags.writeable = False
        else:
            weights.flags.writeable = False
        return weights

    def _get_expansion_coefficients(self) -> Any:
        """Return the dual coefficients as a CSR array of shape (n_decision_functions, n_SV)."""
        shape = len(self.intercept_), len(self.support_)
        return sparse.csr_array(self._model.get_expansion_coefficients(), shape=shape)

    def _store_support_vectors(self, matrix: Any) -> None:
        if callable(self.kernel) or self.kernel == "precomputed":
            self.support_vectors_ = np.empty((0, 0))
            return
        self.support_vectors_ = matrix[self.support_].astype(np.float64, copy=False)
        if not isinstance(matrix, np.ndarray):
            self.dual_coef_ = type(matrix)(self.dual_coef_)

    def _report_convergence(self) -> None:
        status = f"{type(self).__name__} {self._model.stop_reason}"
        if self.verbose:
            iteration_count = np.sum(self.n_iter_)
            print(f"{status} ({iteration_count} iterations, {len(self.support_)} support vectors)")
        if self.fit_status_:
            warnings.warn(status, ConvergenceWarning, stacklevel=3)

    def _compute_kernel_matrix(self, X: Data) -> Any:
        """Evaluate the callable kernel between X and the training rows."""
        assert callable(self.kernel)
        values = self.kernel(X, self._training_rows)
        matrix = check_array(values, accept_sparse="csr", input_name="the kernel matrix")
        expected_shape = _count_rows(X), _count_rows(self._training_rows)
        if matrix.shape != expected_shape:
            raise ValueError(
                f"kernel returned shape {matrix.shape}, but must return shape {expected_shape}"
            )
        return matrix

    def _prepare_rows(self, X: Data) -> Rows:
        """Validate X for prediction and convert it for the extension module."""
        if callable(self.kernel):
            check_is_fitted(self)
            return to_native_rows(self._compute_kernel_matrix(X))
        return to_native_rows(validate_predict_input(self, X))

    def _compute_decisions(self, X: Data) -> FloatArray:
        """Return the values of a model that has a single decision function."""
        rows = self._prepare_rows(X)
        return self._model.compute_decisions(rows, resolve_thread_count(self.n_jobs)).ravel()

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = True
        return tags


def _count_rows(X: Data) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)
