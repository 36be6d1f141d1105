"""LinearSVC and LinearSVR."""

import warnings
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.exceptions import ConvergenceWarning

from widemargin import _core
from widemargin._linear import LinearClassifier, LinearModel
from widemargin._rows import to_native_rows, validate_fit_input
from widemargin._seeds import resolve_seed
from widemargin._targets import encode_labels, validate_regression_targets, validate_sample_weight
from widemargin._threads import resolve_thread_count
from widemargin._types import ClassWeight, Data, FloatArray, RandomState


class BaseLinearSvm(LinearModel):
    """The fitted attributes that both linear SVMs have."""

    fit_intercept: bool
    verbose: int

    def _store_solution(self, solution: dict[str, Any]) -> None:
        self.coef_ = solution["coefficients"]
        self.intercept_ = solution["intercepts"]
        # scikit-learn uses a scalar here. A zero-weight class keeps its large negative intercept.
        if not self.fit_intercept and not self.intercept_.any():
            self.intercept_ = 0.0
        self.n_iter_ = solution["iteration_count"]
        name = type(self).__name__
        if self.verbose:
            print(f"{name} ran {self.n_iter_} iterations")
        if not solution["is_converged"]:
            message = (
                f"{name} did not converge in {self.n_iter_} iterations; "
                "scale the features, or increase max_iter or tol"
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=3)


class LinearSVC(LinearClassifier, BaseLinearSvm):
    """Linear support vector classification: a drop-in replacement for `sklearn.svm.LinearSVC`.

    It minimizes penalty(w, b / intercept_scaling) + C · Σ weight · loss, one-vs-rest.

    Parameters
    ----------
    penalty : {"l2", "l1"}, default="l2"
        The regularization norm. "l1" gives sparse coefficients.
    loss : {"squared_hinge", "hinge"}, default="squared_hinge"
        The loss function. Either loss works with either penalty.
    dual : "auto" or bool, default="auto"
        Ignored: the solver selects its algorithm from the shape of the data.
    tol : float, default=1e-4
        The solver stops when the duality gap is below this fraction of the objective.
    C : float, default=1.0
        The regularization parameter, which multiplies the loss.
    multi_class : "ovr", default="ovr"
        "crammer_singer" is not supported.
    fit_intercept : bool, default=True
        Whether to fit an intercept.
    intercept_scaling : float, default=1
        The intercept is the weight of a constant feature with this value, so a larger value
        regularizes it less.
    class_weight : dict or "balanced", default=None
        Multiplies C for the rows of each class; with three or more classes, only in that class's
        own one-vs-rest problem.
    verbose : int, default=0
        Whether to print a summary line after each fit.
    random_state : int, RandomState or None, default=None
        Seeds the row order of coordinate descent, which changes the objective by at most `tol`.
    max_iter : int, default=1000
        The maximum number of Newton steps and coordinate descent rounds per problem.
    n_jobs : int, default=None
        The maximum number of threads. None uses joblib's configuration, or else every core.
        Results do not depend on it.

    Attributes
    ----------
    coef_, intercept_, classes_, n_iter_, n_features_in_, feature_names_in_
        As in scikit-learn, with the same shapes and signs.

    Examples
    --------
    >>> LinearSVC().fit([[-2], [-1], [1], [2]], [0, 0, 1, 1]).predict([[3]]).tolist()
    [1]
    """

    def __init__(
        self,
        penalty: Literal["l2", "l1"] = "l2",
        loss: Literal["squared_hinge", "hinge"] = "squared_hinge",
        *,
        dual: bool | Literal["auto"] = "auto",
        tol: float = 1e-4,
        C: float = 1.0,
        multi_class: Literal["ovr"] = "ovr",
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: ClassWeight = None,
        verbose: int = 0,
        random_state: RandomState = None,
        max_iter: int = 1000,
        n_jobs: int | None = None,
    ) -> None:
        self.penalty = penalty
        self.loss = loss
        self.dual = dual
        self.tol = tol
        self.C = C
        self.multi_class = multi_class
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.verbose = verbose
        self.random_state = random_state
        self.max_iter = max_iter
        self.n_jobs = n_jobs

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit the model. A sample weight of 2 duplicates a row, and a weight of 0 removes it."""
        self._discard_model()
        matrix = validate_fit_input(self, X)
        labels = encode_labels(y, matrix.shape[0], sample_weight, self.class_weight)
        seed = resolve_seed(self.random_state)
        solution = _core.fit_linear_classifier(
            self, to_native_rows(matrix), labels, seed, resolve_thread_count(self.n_jobs)
        )
        self.classes_ = labels.classes
        self._store_solution(solution)
        return self


class LinearSVR(RegressorMixin, BaseLinearSvm):
    """Linear support vector regression: a drop-in replacement for `sklearn.svm.LinearSVR`.

    Parameters
    ----------
    epsilon : float, default=0.0
        The half-width of the ε-tube, inside which residuals have zero loss.
    loss : {"epsilon_insensitive", "squared_epsilon_insensitive"}, default="epsilon_insensitive"
        The loss function.
    tol, C, fit_intercept, intercept_scaling, dual, verbose, random_state, max_iter, n_jobs
        As for `LinearSVC`.

    Attributes
    ----------
    coef_, intercept_, n_iter_, n_features_in_, feature_names_in_
        As in scikit-learn, with the same shapes and signs.
    """

    def __init__(
        self,
        *,
        epsilon: float = 0.0,
        tol: float = 1e-4,
        C: float = 1.0,
        loss: Literal["epsilon_insensitive", "squared_epsilon_insensitive"] = "epsilon_insensitive",
        fit_intercept: bool = True,
        intercept_scaling: float = 1.0,
        dual: bool | Literal["auto"] = "auto",
        verbose: int = 0,
        random_state: RandomState = None,
        max_iter: int = 1000,
        n_jobs: int | None = None,
    ) -> None:
        self.epsilon = epsilon
        self.tol = tol
        self.C = C
        self.loss = loss
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.dual = dual
        self.verbose = verbose
        self.random_state = random_state
        self.max_iter = max_iter
        self.n_jobs = n_jobs

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        """Fit the model. A sample weight of 2 duplicates a row, and a weight of 0 removes it."""
        self._discard_model()
        matrix = validate_fit_input(self, X)
        targets = validate_regression_targets(y, matrix.shape[0])
        sample_weights = validate_sample_weight(sample_weight, matrix.shape[0])
        seed = resolve_seed(self.random_state)
        solution = _core.fit_linear_regressor(
            self,
            to_native_rows(matrix),
            targets,
            sample_weights,
            seed,
            resolve_thread_count(self.n_jobs),
        )
        self._store_solution(solution | {"coefficients": np.ravel(solution["coefficients"])})
        return self

    def predict(self, X: Data) -> FloatArray:
        """Return each row's predicted value."""
        return self._compute_scores(X)
