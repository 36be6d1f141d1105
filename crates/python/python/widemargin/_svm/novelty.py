"""OneClassSVM."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import OutlierMixin

from widemargin import _core
from widemargin._svm.base import BaseSvm
from widemargin._targets import validate_sample_weight
from widemargin._threads import resolve_thread_count
from widemargin._types import Data, FloatArray, Gamma, Kernel, Rows


class OneClassSVM(OutlierMixin, BaseSvm):
    """Novelty detection: a drop-in replacement for `sklearn.svm.OneClassSVM`.

    Parameters
    ----------
    nu : float, default=0.5
        An upper bound on the fraction of training rows that are classified as outliers.
    {shared parameters}

    Attributes
    ----------
    offset_ : ndarray of shape (1,)
        `score_samples` minus `decision_function`.
    {shared attributes}
    """

    def __init__(
        self,
        *,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: Gamma = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        nu: float = 0.5,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        n_jobs: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.nu = nu
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.n_jobs = n_jobs

    def _fit_model(self, rows: Rows, row_count: int, y: Data, sample_weight: Data) -> _core.Svm:
        sample_weights = validate_sample_weight(sample_weight, row_count)
        return _core.fit_novelty_detector(
            self, rows, sample_weights, resolve_thread_count(self.n_jobs)
        )

    def fit(self, X: Data, y: Data = None, sample_weight: Data = None) -> Self:
        """Estimate the support of the distribution of X. `y` is ignored."""
        super().fit(X, y, sample_weight)
        self.offset_ = -self.intercept_
        return self

    def predict(self, X: Data) -> NDArray[np.intp]:
        """Return 1 for each inlier and -1 for each outlier."""
        return np.where(self.decision_function(X) > 0, 1, -1)

    def decision_function(self, X: Data) -> FloatArray:
        """Return each row's decision value: positive for inliers and negative for outliers."""
        return self._compute_decisions(X)

    def score_samples(self, X: Data) -> FloatArray:
        """Return each row's decision value without the intercept."""
        return self.decision_function(X) + self.offset_
