"""AnomalyDetector."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import OutlierMixin

from widemargin import _core
from widemargin._pipeline.base import BasePipeline, Kernel, Scaling
from widemargin._threads import resolve_thread_count
from widemargin._types import Data, FloatArray, RandomState


class AnomalyDetector(OutlierMixin, BasePipeline):
    """A one-class SVM that scales the features and selects γ without labels.

    It has the methods and signs of `sklearn.ensemble.IsolationForest`, and accepts the same data
    frames as `SwarmSVC`.

    Parameters
    ----------
    contamination : float, default=0.05
        The fraction of the training rows to classify as outliers, in (0, 0.5].
    gamma : float, default=None
        The kernel coefficient for the scaled features. None derives it from the row distances.
    kernel, scaling : str, default=None
        The options are those of `SwarmSVC`. None is the default of `widemargin fit --task anomaly`.
    degree, coef0, cache_size, random_state, n_jobs
        As for `SwarmSVC`.

    Attributes
    ----------
    offset_ : float
        `score_samples` minus `decision_function`.
    n_features_in_, feature_names_in_
        The number and names of the columns seen during `fit`.
    """

    def __init__(
        self,
        *,
        contamination: float = 0.05,
        gamma: float | None = None,
        kernel: Kernel = None,
        degree: int = 3,
        coef0: float | None = None,
        scaling: Scaling = None,
        cache_size: float | None = None,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.contamination = contamination
        self.gamma = gamma
        self.kernel = kernel
        self.degree = degree
        self.coef0 = coef0
        self.scaling = scaling
        self.cache_size = cache_size
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Data, y: Data = None) -> Self:
        """Fit the detector and its threshold. `y` is ignored."""
        data, _ = self._validate_training_input(X)
        encoded = self._encode_training_input(data)
        model = _core.fit_anomaly_detector(
            self._resolve_parameters(),
            encoded.rows,
            encoded.schema,
            resolve_thread_count(self.n_jobs),
        )
        self._finish_fit(model)
        return self

    def score_samples(self, X: Data) -> FloatArray:
        """Return the negated `anomaly_score` of the command line: lower is more anomalous."""
        return -self._compute_scores(self._prepare_rows(X)).ravel()

    def decision_function(self, X: Data) -> FloatArray:
        """Return each row's decision value, which is negative for outliers."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Data) -> NDArray[np.intp]:
        """Return 1 for each inlier and -1 for each outlier."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def _set_model(self, model: _core.Model, report: dict[str, Any]) -> None:
        self.offset_: float = -report["threshold"]
        super()._set_model(model, report)
