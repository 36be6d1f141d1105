"""Perceptron."""

import warnings
from typing import Any, Literal, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.multiclass import unique_labels

from widemargin import _core
from widemargin._linear import LinearClassifier, validate_hyperplanes
from widemargin._rows import to_native_rows, validate_fit_input, validate_predict_input
from widemargin._seeds import resolve_seed
from widemargin._targets import Labels, encode_known_labels, encode_labels
from widemargin._threads import resolve_thread_count
from widemargin._types import ClassWeight, Data, Hyperplanes, RandomState


class Perceptron(LinearClassifier):
    """Rosenblatt's perceptron: a drop-in replacement for `sklearn.linear_model.Perceptron`.

    Parameters
    ----------
    penalty : {"l2", "l1", "elasticnet"} or None, default=None
        The regularization term.
    alpha : float, default=0.0001
        The regularization strength.
    l1_ratio : float, default=0.15
        The L1 fraction of the elastic net penalty.
    fit_intercept : bool, default=True
        Whether to learn the intercept. If False, it keeps its initial value.
    max_iter : int, default=1000
        The maximum number of epochs.
    tol : float or None, default=1e-3
        Training stops after `n_iter_no_change` epochs that improve by less than this. Without a
        penalty, it also stops after an epoch with no misclassification.
    shuffle : bool, default=True
        Whether to shuffle the rows before each epoch.
    verbose : int, default=0
        Whether to print a summary line after each fit.
    eta0 : float, default=1.0
        The learning rate.
    n_jobs : int, default=None
        The maximum number of threads. None uses joblib's configuration, or else every core.
        Results do not depend on it.
    random_state : int, RandomState or None, default=0
        Seeds the shuffling and the validation split.
    early_stopping : bool, default=False
        Whether `tol` applies to the validation accuracy instead of the training loss.
    validation_fraction : float, default=0.1
        The fraction of rows held out for early stopping.
    n_iter_no_change : int, default=5
        See `tol`.
    class_weight : dict or "balanced", default=None
        Multiplies the updates caused by the rows of each class.
    warm_start : bool, default=False
        Whether `fit` starts from the current weights.
    variant : {"auto", "last", "averaged", "pocket"}, default="auto"
        Which weights `fit` keeps. scikit-learn keeps the last, which can score below chance on
        data that is not linearly separable. "auto" keeps the last if training converged, and the
        averaged weights otherwise. "pocket" keeps those with the fewest training errors.

    Attributes
    ----------
    coef_ : ndarray of shape (1, n_features) for two classes, else (n_classes, n_features)
    intercept_ : ndarray of shape (1,) or (n_classes,)
    classes_ : ndarray of shape (n_classes,)
    n_iter_ : int
        The number of epochs in the last call.
    t_ : float
        The number of rows visited, plus one.
    n_features_in_, feature_names_in_
        The number and names of the features seen during `fit`.
    """

    def __init__(
        self,
        *,
        penalty: Literal["l2", "l1", "elasticnet"] | None = None,
        alpha: float = 0.0001,
        l1_ratio: float = 0.15,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        tol: float | None = 1e-3,
        shuffle: bool = True,
        verbose: int = 0,
        eta0: float = 1.0,
        n_jobs: int | None = None,
        random_state: RandomState = 0,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        class_weight: ClassWeight = None,
        warm_start: bool = False,
        variant: Literal["auto", "last", "averaged", "pocket"] = "auto",
    ) -> None:
        self.penalty = penalty
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol
        self.shuffle = shuffle
        self.verbose = verbose
        self.eta0 = eta0
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.class_weight = class_weight
        self.warm_start = warm_start
        self.variant = variant

    def fit(
        self,
        X: Data,
        y: Data,
        coef_init: Data = None,
        intercept_init: Data = None,
        sample_weight: Data = None,
    ) -> Self:
        """Train from zero weights, from the given ones, or with `warm_start` from the current."""
        if self.warm_start and self.__sklearn_is_fitted__():
            coef_init = self.coef_ if coef_init is None else coef_init
            intercept_init = self.intercept_ if intercept_init is None else intercept_init
        self._discard_model()
        matrix = validate_fit_input(self, X)
        row_count, feature_count = matrix.shape
        labels = encode_labels(y, row_count, sample_weight, self.class_weight)
        initial = None
        if coef_init is not None or intercept_init is not None:
            initial = validate_hyperplanes(
                coef_init, intercept_init, len(labels.classes), feature_count
            )
        self.t_ = 1.0
        reached_max_iter = self._run_epochs(matrix, labels, initial, is_partial_fit=False)
        if reached_max_iter and self.tol is not None:
            message = f"Perceptron did not converge in {self.n_iter_} epochs; increase max_iter"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def partial_fit(
        self, X: Data, y: Data, classes: Data = None, sample_weight: Data = None
    ) -> Self:
        """Run one epoch and keep the last weights. The first call requires `classes`."""
        if classes is not None:
            classes = unique_labels(classes)
        if self.__sklearn_is_fitted__():
            if classes is not None and not np.array_equal(classes, self.classes_):
                raise ValueError(f"classes is {classes}, but was {self.classes_} in the last call")
            classes = self.classes_
            matrix = validate_predict_input(self, X)
            initial = self._get_hyperplanes(matrix.shape[1])
        elif classes is None:
            raise ValueError("classes must be passed on the first call to partial_fit")
        else:
            matrix = validate_fit_input(self, X)
            initial = None
        labels = encode_known_labels(classes, y, matrix.shape[0], sample_weight, self.class_weight)
        self._run_epochs(matrix, labels, initial, is_partial_fit=True)
        return self

    def _run_epochs(
        self, matrix: Any, labels: Labels, initial: Hyperplanes | None, *, is_partial_fit: bool
    ) -> bool:
        """Set the fitted attributes, and return whether training reached `max_iter`."""
        seed = resolve_seed(self.random_state)
        self.coef_, self.intercept_, self.n_iter_, reached_max_iter = _core.fit_perceptron(
            self,
            to_native_rows(matrix),
            labels,
            initial,
            is_partial_fit,
            seed,
            resolve_thread_count(self.n_jobs),
        )
        self.classes_ = labels.classes
        self.t_ = getattr(self, "t_", 1.0) + self.n_iter_ * matrix.shape[0]
        if self.verbose:
            print(f"Perceptron ran {self.n_iter_} epochs over {matrix.shape[0]} rows")
        return reached_max_iter
