"""SwarmSVR."""

from typing import Any, Literal, TypeAlias

import numpy as np
from sklearn.base import RegressorMixin

from widemargin import _core
from widemargin._pipeline.base import Kernel, Scaling
from widemargin._pipeline.problem import Target
from widemargin._pipeline.search import BaseSwarmSvm, Effort, ParameterRange, Solver, SplitPolicy
from widemargin._targets import validate_regression_targets
from widemargin._types import Data, FloatArray, RandomState

Scoring: TypeAlias = Literal["r2", "neg_mean_absolute_error", "neg_root_mean_squared_error"]


class SwarmSVR(RegressorMixin, BaseSwarmSvm):
    """A self-tuning SVM regressor: it searches the kernel, the distance metric, C, γ and ε.

    Parameters
    ----------
    epsilon : float, tuple (low, high) or None, default=None
        The half-width of the ε-tube in the target's units: a fixed value, or the range to search.
    scoring : {"r2", "neg_mean_absolute_error", "neg_root_mean_squared_error"}, default=None
        The search's objective. None is R².
    C, gamma, kernel, degree, coef0, scaling, effort, solver, cv, split, n_iter, n_particles
        As for `SwarmSVC`. C applies to the standardized target.
    max_time, cache_size, random_state, n_jobs
        As for `SwarmSVC`.

    Attributes
    ----------
    best_params_, ensemble_params_, best_score_, best_index_, cv_results_, scoring_, solver_
        As for `SwarmSVC`. `best_params_` also has `epsilon` and `log_target`.
    column_weights_, coef_, n_splits_, n_features_in_, feature_names_in_
        As for `SwarmSVC`. `coef_` applies to the standardized target.
    """

    def __init__(
        self,
        *,
        C: ParameterRange = None,
        gamma: ParameterRange = None,
        epsilon: ParameterRange = None,
        kernel: Kernel = None,
        degree: int = 3,
        coef0: float | None = None,
        scaling: Scaling = None,
        effort: Effort = "standard",
        solver: Solver = "auto",
        scoring: Scoring | None = None,
        cv: Any = None,
        split: SplitPolicy = "auto",
        n_iter: int | None = None,
        n_particles: int = _core.PARTICLES,
        max_time: float | None = None,
        cache_size: float | None = None,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.epsilon = epsilon
        self.kernel = kernel
        self.degree = degree
        self.coef0 = coef0
        self.scaling = scaling
        self.effort = effort
        self.solver = solver
        self.scoring = scoring
        self.cv = cv
        self.split = split
        self.n_iter = n_iter
        self.n_particles = n_particles
        self.max_time = max_time
        self.cache_size = cache_size
        self.random_state = random_state
        self.n_jobs = n_jobs

    def predict(self, X: Data) -> FloatArray:
        """Return each row's predicted value."""
        return self._compute_scores(self._prepare_rows(X)).ravel()

    def predict_interval(self, X: Data, level: float = 0.9) -> FloatArray:
        """Return each row's (lower, upper) bounds, which cover its target with probability `level`.

        This is conformal prediction from the out-of-fold residuals. The coverage is marginal: it
        holds on average over rows that are distributed like the training rows.
        """
        predictions = self.predict(X)
        half_width = self._model.compute_interval_half_width(level)
        return np.column_stack([predictions - half_width, predictions + half_width])

    def _encode_training_target(
        self, y: Data, row_count: int, sample_weight: Data
    ) -> tuple[Target, None]:
        if row_count == 1:
            raise ValueError("X has only one sample, but cross-validation needs at least two")
        return validate_regression_targets(y, row_count), None

    def _encode_test_target(self, y: Data, row_count: int) -> Target:
        return validate_regression_targets(y, row_count)
