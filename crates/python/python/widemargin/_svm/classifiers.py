"""SVC and NuSVC."""

from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

from widemargin import _core
from widemargin._seeds import resolve_seed
from widemargin._svm.base import BaseSvm
from widemargin._targets import encode_labels
from widemargin._threads import resolve_thread_count
from widemargin._types import ClassWeight, Data, FloatArray, Gamma, Kernel, RandomState, Rows


class BaseSvc(ClassifierMixin, BaseSvm):
    """One-vs-one classification."""

    _uses_nu: ClassVar[bool]
    probability: bool
    class_weight: ClassWeight
    decision_function_shape: Literal["ovr", "ovo"]
    break_ties: bool
    random_state: RandomState

    def _fit_model(self, rows: Rows, row_count: int, y: Data, sample_weight: Data) -> _core.Svm:
        if self.decision_function_shape not in ("ovr", "ovo"):
            shape = self.decision_function_shape
            raise ValueError(f"decision_function_shape is {shape!r}, but must be 'ovr' or 'ovo'")
        # "deprecated" is the default since scikit-learn 1.9, and means False.
        if self.probability not in (True, False, "deprecated"):
            raise ValueError(f"probability is {self.probability!r}, but must be True or False")
        labels = encode_labels(y, row_count, sample_weight, self.class_weight)
        seed = resolve_seed(self.random_state) if self._is_probability_enabled() else None
        model = _core.fit_classifier(
            self, self._uses_nu, rows, labels, seed, resolve_thread_count(self.n_jobs)
        )
        self.classes_ = labels.classes
        self.class_weight_ = np.array(labels.class_factors)
        return model

    def _is_probability_enabled(self) -> bool:
        return bool(self.probability) and not isinstance(self.probability, str)

    def predict(self, X: Data) -> NDArray[Any]:
        """Return each row's class: the winner of the one-vs-one vote.

        With `probability=True`, it is the class that maximizes probability × class weight.
        """
        rows = self._prepare_rows(X)
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
        indices = self._model.predict_classes(
            rows, self.break_ties, resolve_thread_count(self.n_jobs)
        )
        return self.classes_.take(indices)

    def decision_function(self, X: Data) -> FloatArray:
        """Return each row's decision values.

        For two classes there is one value, positive for the second class. For more, there is one
        per class ("ovr"), or one per class pair ("ovo"), positive for the pair's first class.
        """
        rows = self._prepare_rows(X)
        if len(self.classes_) > 2 and self.decision_function_shape == "ovr":
            return self._model.compute_class_scores(rows, resolve_thread_count(self.n_jobs))
        decisions = self._model.compute_decisions(rows, resolve_thread_count(self.n_jobs))
        return decisions.ravel() if len(self.classes_) == 2 else decisions

    @available_if(_is_probability_enabled)
    def predict_proba(self, X: Data) -> FloatArray:
        """Return each row's class probabilities. Requires `probability=True`."""
        rows = self._prepare_rows(X)
        if not self._model.has_probabilities:
            raise NotFittedError(
                f"this {type(self).__name__} was fitted before probability was set to True; "
                "call fit again"
            )
        return self._model.compute_probabilities(rows, resolve_thread_count(self.n_jobs))

    @available_if(_is_probability_enabled)
    def predict_log_proba(self, X: Data) -> FloatArray:
        """Return the natural logarithm of `predict_proba`."""
        probabilities: FloatArray = self.predict_proba(X)
        with np.errstate(divide="ignore"):
            return np.log(probabilities)


class SVC(BaseSvc):
    """C-support vector classification: a drop-in replacement for `sklearn.svm.SVC`.

    Parameters
    ----------
    C : float, default=1.0
        The regularization parameter: the cost of a margin violation. `inf` is a hard margin.
    class_weight : dict or "balanced", default=None
        Multiplies C for the rows of each class. It is a misclassification cost, so unlike
        `sample_weight` it does not shift the probabilities.
    probability : bool, default=False
        Whether to calibrate probabilities, by Platt scaling with 5-fold cross-validation.
    random_state : int, RandomState or None, default=None
        Seeds the assignment of rows to the calibration folds.
    decision_function_shape : {"ovr", "ovo"}, default="ovr"
        Whether `decision_function` has one column per class or one per class pair.
    break_ties : bool, default=False
        Whether a tied vote is resolved by the decision values instead of by class order.
    {shared parameters}

    Attributes
    ----------
    classes_, class_weight_ : ndarray of shape (n_classes,)
        The sorted class labels and their weights.
    {shared attributes}

    Examples
    --------
    >>> SVC(C=8).fit([[0], [1], [4], [5]], ["low", "low", "high", "high"]).predict([[4.5]]).tolist()
    ['high']
    """

    _uses_nu = False

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: Gamma = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: ClassWeight = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: Literal["ovr", "ovo"] = "ovr",
        break_ties: bool = False,
        random_state: RandomState = None,
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.n_jobs = n_jobs


class NuSVC(BaseSvc):
    """ν-support vector classification: a drop-in replacement for `sklearn.svm.NuSVC`.

    Parameters
    ----------
    nu : float, default=0.5
        A lower bound on the fraction of support vectors, and an upper bound on the fraction of
        margin errors.
    class_weight, probability, random_state, decision_function_shape, break_ties
        As for `SVC`.
    {shared parameters}

    Attributes
    ----------
    classes_, class_weight_ : ndarray of shape (n_classes,)
        The sorted class labels and their weights.
    {shared attributes}
    """

    _uses_nu = True

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: Gamma = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: ClassWeight = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: Literal["ovr", "ovo"] = "ovr",
        break_ties: bool = False,
        random_state: RandomState = None,
        n_jobs: int | None = None,
    ) -> None:
        self.nu = nu
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.n_jobs = n_jobs
