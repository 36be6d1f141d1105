"""Construction of `cv_results_` in scikit-learn's layout."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from widemargin._types import FloatArray


def build_parameter_columns(candidates: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """Return `params`, and a `param_<name>` column that is masked where a candidate lacks it."""
    columns: dict[str, Any] = {"params": list(candidates)}
    for name in dict.fromkeys(name for candidate in candidates for name in candidate):
        values = [candidate.get(name, np.nan) for candidate in candidates]
        is_numeric = all(isinstance(value, int | float | np.number) for value in values)
        column = np.array(values) if is_numeric else np.fromiter(values, object)
        mask = [name not in candidate for candidate in candidates]
        columns[f"param_{name}"] = np.ma.masked_array(column, mask)
    return columns


def rank_scores(scores: FloatArray) -> NDArray[np.int32]:
    """Return rank 1 for the highest score, equal ranks for ties, and the last rank for NaN."""
    costs = np.where(np.isnan(scores), np.inf, -scores)
    return np.asarray(np.sort(costs).searchsorted(costs) + 1, dtype=np.int32)


def build_trial_columns(
    trials: Sequence[dict[str, Any]], best_params: dict[str, Any], best_score: float
) -> dict[str, Any]:
    """Return the pipeline's trials as columns.

    Scores are comparable only at equal sample sizes. The best trial therefore ranks first, then
    complete trials by sample size and score, and then the trials that racing stopped early.
    """
    names = ("mean_test_score", "iter", "n_resources", "n_folds", "complete", "pruned")
    columns = {name: np.array([trial[name] for trial in trials]) for name in names}

    def get_sort_key(trial: dict[str, Any]) -> tuple[Any, ...]:
        score = trial["mean_test_score"]
        # An ensemble's score belongs to no single trial, so the parameters alone also count.
        is_selected = trial["params"] == best_params
        is_best = is_selected and score == best_score
        return is_best, is_selected, trial["complete"], trial["n_resources"], score

    sort_keys = [get_sort_key(trial) for trial in trials]
    order_by_key = {key: order for order, key in enumerate(sorted(set(sort_keys)))}
    orders = np.array([order_by_key[key] for key in sort_keys], dtype=float)
    columns["rank_test_score"] = rank_scores(orders)
    return build_parameter_columns([trial["params"] for trial in trials]) | columns
