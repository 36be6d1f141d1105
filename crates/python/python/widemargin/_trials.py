"""The trials of `SwarmSearchCV`. A trial fits one candidate to one cross-validation split."""

import warnings
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import GridSearchCV

from widemargin._results import rank_scores
from widemargin._types import Data

# The measurements by name, such as "test_score" and "fit_time", or the exception of a failed fit.
TrialResult: TypeAlias = dict[str, float] | Exception


@dataclass(frozen=True)
class TrialRunner:
    """Holds the data and its splits. A task is a pair (candidate, split index).

    Each trial is a `GridSearchCV` with one candidate and one split, so that scoring and metadata
    routing are scikit-learn's own.
    """

    template: GridSearchCV
    X: Data
    y: Data
    splits: list[tuple[Any, Any]]
    metadata: dict[str, Any]

    def __call__(self, task: tuple[dict[str, Any], int]) -> TrialResult:
        candidate, split_index = task
        grid = {name: [value] for name, value in candidate.items()}
        search = clone(self.template).set_params(param_grid=grid, cv=[self.splits[split_index]])
        try:
            results = search.fit(self.X, self.y, **self.metadata).cv_results_
        except Exception as error:  # noqa: BLE001 (error_score decides whether it is raised)
            return error
        mean_columns = [name for name in results if name.startswith("mean_")]
        return {name.removeprefix("mean_"): results[name][0] for name in mean_columns}


def build_score_columns(
    results_by_candidate: list[list[TrialResult]], error_score: float | str
) -> dict[str, Any]:
    """Return the score and time columns of `cv_results_`, and report the failed trials."""
    results = [result for split_results in results_by_candidate for result in split_results]
    _report_failures(results)
    columns: dict[str, Any] = {}
    for name in next(result for result in results if isinstance(result, dict)):
        is_score = name.startswith(("test_", "train_"))
        fallback = error_score if is_score else 0.0
        values = [result[name] if isinstance(result, dict) else fallback for result in results]
        table = np.array(values, dtype=np.float64).reshape(len(results_by_candidate), -1)
        if is_score:
            columns |= {f"split{index}_{name}": column for index, column in enumerate(table.T)}
        columns[f"mean_{name}"] = table.mean(axis=1)
        columns[f"std_{name}"] = table.std(axis=1)
        if name.startswith("test_"):
            columns[f"rank_{name}"] = rank_scores(columns[f"mean_{name}"])
    return columns


def _report_failures(results: list[TrialResult]) -> None:
    errors = [result for result in results if isinstance(result, Exception)]
    if len(errors) == len(results):
        errors[0].add_note(f"All {len(results)} fits of the search failed; this was the first.")
        raise errors[0]
    if errors:
        message = f"{len(errors)} of {len(results)} fits failed, the first with {errors[0]!r}"
        warnings.warn(message, FitFailedWarning, stacklevel=4)
