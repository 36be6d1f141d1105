"""SVR and NuSVR."""

from typing import ClassVar

from sklearn.base import RegressorMixin

from widemargin import _core
from widemargin._svm.base import BaseSvm
from widemargin._targets import validate_regression_targets, validate_sample_weight
from widemargin._threads import resolve_thread_count
from widemargin._types import Data, FloatArray, Gamma, Kernel, Rows


class BaseSvr(RegressorMixin, BaseSvm):
    """Regression with the ε-insensitive loss."""

    _uses_nu: ClassVar[bool]

    def _fit_model(self, rows: Rows, row_count: int, y: Data, sample_weight: Data) -> _core.Svm:
        targets = validate_regression_targets(y, row_count)
        sample_weights = validate_sample_weight(sample_weight, row_count)
        return _core.fit_regressor(
            self, self._uses_nu, rows, targets, sample_weights, resolve_thread_count(self.n_jobs)
        )

    def predict(self, X: Data) -> FloatArray:
        """Return each row's predicted value."""
        return self._compute_decisions(X)


class SVR(BaseSvr):
    """ε-support vector regression: a drop-in replacement for `sklearn.svm.SVR`.

    Parameters
    ----------
    C : float, default=1.0
        The regularization parameter: the cost of a residual outside the ε-tube.
    epsilon : float, default=0.1
        The half-width of the ε-tube, inside which residuals have zero loss.
    {shared parameters}

    Attributes
    ----------
    {shared attributes}
    """

    _uses_nu = False

    def __init__(
        self,
        *,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: Gamma = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float = 1.0,
        epsilon: float = 0.1,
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
        self.C = C
        self.epsilon = epsilon
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.n_jobs = n_jobs


class NuSVR(BaseSvr):
    """ν-support vector regression: a drop-in replacement for `sklearn.svm.NuSVR`.

    Parameters
    ----------
    nu : float, default=0.5
        A lower bound on the fraction of support vectors, and an upper bound on the fraction of
        rows outside the ε-tube.
    C : float, default=1.0
        The regularization parameter: the cost of a residual outside the ε-tube.
    {shared parameters}

    Attributes
    ----------
    {shared attributes}
    """

    _uses_nu = True

    def __init__(
        self,
        *,
        nu: float = 0.5,
        C: float = 1.0,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: Gamma = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        n_jobs: int | None = None,
    ) -> None:
        self.nu = nu
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.tol = tol
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.n_jobs = n_jobs
