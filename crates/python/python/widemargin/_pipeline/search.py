"""The base class of SwarmSVC and SwarmSVR."""

import inspect
from abc import ABC, abstractmethod
from numbers import Integral
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from sklearn.base import is_classifier
from sklearn.model_selection import check_cv
from sklearn.utils import Bunch
from sklearn.utils.validation import check_is_fitted

from widemargin import _core
from widemargin._pipeline.base import BasePipeline
from widemargin._pipeline.problem import Fold, Problem, Target, solve_problem
from widemargin._results import build_trial_columns
from widemargin._targets import encode_groups, encode_times, validate_sample_weight
from widemargin._threads import resolve_thread_count
from widemargin._types import Data, FloatArray

ParameterRange: TypeAlias = float | tuple[float, float] | None
Effort: TypeAlias = Literal["fast", "standard", "thorough"]
Solver: TypeAlias = Literal["auto", "exact", "partitioned"]
SplitPolicy: TypeAlias = Literal["auto", "random", "group", "time"]


class BaseSwarmSvm(BasePipeline, ABC):
    """A supervised pipeline with a hyperparameter search."""

    cv: Any
    split: SplitPolicy

    @abstractmethod
    def _encode_training_target(
        self, y: Data, row_count: int, sample_weight: Data
    ) -> tuple[Target, list[float] | None]:
        """Return the encoded y and the class weights, which are None if balanced or absent."""

    @abstractmethod
    def _encode_test_target(self, y: Data, row_count: int) -> Target:
        """Encode a y that a fitted model is scored against."""

    def fit(
        self, X: Data, y: Data, sample_weight: Data = None, groups: Data = None, times: Data = None
    ) -> Self:
        """Run the search, then train on all rows.

        X may be a pandas, polars or pyarrow frame with text, categories, booleans, dates and
        missing values. Its columns are encoded as the command line encodes a file's.

        Rows with equal `groups` share a fold. With `times` (numbers or datetimes), validation rows
        are always later than training rows. For a data frame, both default to a detected column.
        """
        data, row_count = self._validate_training_input(X)
        target, class_factors = self._encode_training_target(y, row_count, sample_weight)
        weights = (
            None if sample_weight is None else validate_sample_weight(sample_weight, row_count)
        )
        encoded = self._encode_training_input(data, y, target, weights)
        folds = self._generate_folds(X, y, groups)
        # Given groups take precedence over times that were only detected.
        default_times = encoded.times if groups is None or self.split == "time" else None
        problem = Problem(
            parameters=self._resolve_parameters(cv=self.cv if folds is None else None),
            rows=encoded.rows,
            target=target,
            class_factors=class_factors,
            weights=weights,
            groups=encoded.groups if groups is None else encode_groups(groups, row_count),
            times=default_times if times is None else encode_times(times, row_count),
            folds=folds,
        )
        self._finish_fit(solve_problem(problem, encoded.schema))
        return self

    def permutation_importance(self, X: Data, y: Data, sample_weight: Data = None) -> Bunch:
        """Return how much `scoring_` drops when each column of X is permuted.

        Pass held-out rows; at most 1,000 are used. The result has `columns`, `importances_mean`
        and `importances_std`, most important first, for at most 64 columns.
        """
        rows = self._prepare_rows(X)
        row_count = len(rows[0]) - 1 if isinstance(rows, tuple) else len(rows)
        importances = self._model.compute_importances(
            rows,
            self._encode_test_target(y, row_count),
            validate_sample_weight(sample_weight, row_count),
            resolve_thread_count(self.n_jobs),
        )
        columns, means, deviations = zip(*importances, strict=True)
        return Bunch(
            columns=list(columns),
            importances_mean=np.array(means),
            importances_std=np.array(deviations),
        )

    @property
    def coef_(self) -> FloatArray:
        """For a linear model, each decision function's weights for the scaled features."""
        check_is_fitted(self)
        linear_weights = self._model.get_linear_weights()
        if linear_weights is None:
            raise AttributeError("coef_ is only available when using a linear kernel")
        return self._arrange_coefficients(*linear_weights)

    def _arrange_coefficients(self, weights: FloatArray, is_one_vs_one: bool) -> FloatArray:
        """Convert the model's weights to scikit-learn's order and signs."""
        return weights

    def _generate_folds(self, X: Data, y: Data, groups: Data) -> list[Fold] | None:
        """Return the splits of `cv`, or None if the pipeline generates its own."""
        if self.cv is None or isinstance(self.cv, Integral):
            return None
        splitter = check_cv(self.cv, y, classifier=is_classifier(self))
        folds = []
        for split in splitter.split(X, y, groups):
            train, test = (_convert_row_indices(indices) for indices in split)
            folds.append((train, test))
        if not folds:
            raise ValueError(f"cv is {self.cv!r}, which generated no splits")
        return folds

    def _set_model(self, model: _core.Model, report: dict[str, Any]) -> None:
        self.ensemble_params_ = report["members"]
        self.best_params_ = self.ensemble_params_[0]
        self.best_score_ = report["score"]
        self.cv_results_ = build_trial_columns(
            report["trials"], self.best_params_, self.best_score_
        )
        ranks = self.cv_results_["rank_test_score"]
        self.best_index_ = int(ranks.argmin()) if len(ranks) else None
        self.scoring_ = report["scoring"]
        self.solver_ = report["solver"]
        self.column_weights_ = dict(report["column_weights"])
        self.n_splits_ = report["fold_count"]
        self.n_support_ = np.array(report["support_vector_counts"] or [], dtype=np.int32)
        self.n_pruned_ = report["pruned_row_count"]
        super()._set_model(model, report)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Give the parameters that a pickle from version 0.1.0 lacks their defaults."""
        parameters = inspect.signature(type(self)).parameters
        defaults = {name: parameter.default for name, parameter in parameters.items()}
        super().__setstate__(defaults | state)


def _convert_row_indices(indices: Any) -> Any:
    array = np.asarray(indices)
    if array.dtype.kind == "b":
        array = np.flatnonzero(array)
    if array.ndim != 1 or array.dtype.kind not in "iu" or not array.size or array.min() < 0:
        raise ValueError(f"cv generated {indices!r}, but must generate non-empty row indices")
    return array.astype(np.uintp)
