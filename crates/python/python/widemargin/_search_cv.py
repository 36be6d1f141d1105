"""SwarmSearchCV."""

import time
from collections.abc import Callable, Hashable, Mapping
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import GridSearchCV, check_cv
from sklearn.utils import indexable
from sklearn.utils.metadata_routing import process_routing

from widemargin._results import build_parameter_columns
from widemargin._space import decode_candidate, parse_parameter_axis
from widemargin._swarm import Swarm
from widemargin._trials import TrialResult, TrialRunner, build_score_columns
from widemargin._types import Data, RandomState
from widemargin._workers import DEFAULT_PRE_DISPATCH, Executor, create_executor

Metadata = dict[str, Any]

_OPTIONAL_ATTRIBUTES = ("best_estimator_", "best_index_", "best_params_", "best_score_")


# `GridSearchCV` is the public base that delegates `predict`, `score` and the rest to the best
# estimator. Its `fit` is replaced.
class SwarmSearchCV(GridSearchCV):
    """Hyperparameter search by particle swarm optimization, for any scikit-learn estimator.

    Parameters
    ----------
    estimator : estimator
        The estimator to tune.
    search_space : dict
        Maps each parameter name to a `Real`, an `Integer`, a `Categorical`, a list of choices, or
        a SciPy distribution such as `loguniform(1e-3, 1e3)`.
    n_iter : int, default=60
        The maximum number of candidates. A repeated candidate counts, but is not fitted again.
    n_particles : int, default=10
        The number of candidates per generation. Each pair of candidate and split is one task.
    random_state : int, RandomState or None, default=0
        Seeds the swarm.
    refit : bool, str or callable, default=True
        As for `GridSearchCV`. With several scorers, the swarm maximizes the one that `refit` names,
        or the first one if `refit` is False or a callable.
    scoring, cv, n_jobs, verbose, pre_dispatch, error_score, return_train_score
        As for `GridSearchCV`. All candidates are evaluated on the same splits.

    Attributes
    ----------
    best_estimator_, best_params_, best_score_, best_index_, cv_results_, scorer_, n_splits_
        As for `GridSearchCV`, with the candidates in evaluation order.
    """

    # The value for pickles from version 0.1.0, which lack this parameter.
    pre_dispatch: int | str = DEFAULT_PRE_DISPATCH

    def __init__(
        self,
        estimator: BaseEstimator,
        search_space: Mapping[str, Any],
        *,
        n_iter: int = 60,
        n_particles: int = 10,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: bool | str | Callable[[dict[str, Any]], int] = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: int | str = DEFAULT_PRE_DISPATCH,
        random_state: RandomState = 0,
        error_score: float | str = np.nan,
        return_train_score: bool = False,
    ) -> None:
        self.estimator = estimator
        self.search_space = search_space
        self.n_iter = n_iter
        self.n_particles = n_particles
        self.scoring = scoring
        self.n_jobs = n_jobs
        self.refit = refit
        self.cv = cv
        self.verbose = verbose
        self.pre_dispatch = pre_dispatch
        self.random_state = random_state
        self.error_score = error_score
        self.return_train_score = return_train_score

    def fit(self, X: Data, y: Data = None, **params: Any) -> Self:
        """Run the search, then refit. `params` are routed as in `GridSearchCV.fit`."""
        self._validate_search_parameters()
        scorer = self._build_scorer()
        template = GridSearchCV(
            self.estimator,
            {},
            scoring=self.scoring,
            n_jobs=1,
            refit=False,
            # With several scorers, the failure of one must not discard the others' scores.
            error_score=self.error_score if isinstance(scorer, dict) else "raise",
            return_train_score=self.return_train_score,
        )
        X, y = indexable(X, y)
        split_metadata, trial_metadata, refit_metadata = self._route_metadata(template, params)
        splitter = check_cv(self.cv, y, classifier=is_classifier(self.estimator))
        splits = list(splitter.split(X, y, **split_metadata))
        if not splits:
            raise ValueError(f"cv is {self.cv!r}, which generated no splits")

        runner = TrialRunner(template, X, y, splits, trial_metadata)
        with create_executor(runner, self.n_jobs, self.pre_dispatch) as execute:
            candidates, results = self._run_swarm(execute, len(splits))

        score_columns = build_score_columns(results, self.error_score)
        self.cv_results_ = build_parameter_columns(candidates) | score_columns
        self.multimetric_ = isinstance(scorer, dict) or "mean_test_score" not in score_columns
        self.n_splits_ = len(splits)
        self.scorer_ = scorer
        for name in _OPTIONAL_ATTRIBUTES:
            self.__dict__.pop(name, None)
        if self.refit or not self.multimetric_:
            self._select_best_candidate()
        if self.refit:
            self._refit_best_candidate(X, y, refit_metadata)
        return self

    def _validate_search_parameters(self) -> None:
        if not isinstance(self.search_space, Mapping) or not self.search_space:
            raise ValueError(f"search_space is {self.search_space!r}, but must be a non-empty dict")
        if not (isinstance(self.refit, bool | np.bool_ | str) or callable(self.refit)):
            expected = "a bool, a string or a callable"
            raise TypeError(f"refit is {self.refit!r}, but must be {expected}")
        if not (
            self.error_score == "raise" or isinstance(self.error_score, int | float | np.number)
        ):
            raise ValueError(
                f"error_score is {self.error_score!r}, but must be 'raise' or a number"
            )

    def _build_scorer(self) -> Any:
        """Return the scorer, or a dict of scorers by name if `scoring` is a collection."""
        scoring = self.scoring
        # This also validates a collection as a whole.
        scorer = check_scoring(self.estimator, scoring)
        if isinstance(scoring, list | tuple):
            scoring = {name: name for name in scoring}
        if not isinstance(scoring, dict):
            return scorer
        return {name: check_scoring(self.estimator, value) for name, value in scoring.items()}

    def _route_metadata(
        self, template: GridSearchCV, params: Metadata
    ) -> tuple[Metadata, Metadata, Metadata]:
        """Return the metadata for the splitter, for each trial, and for the refit."""
        if not get_config()["enable_metadata_routing"]:
            fit_metadata = {name: value for name, value in params.items() if name != "groups"}
            return {"groups": params.get("groups")}, fit_metadata, fit_metadata
        routed = process_routing(self, "fit", **params)
        # A trial has a fixed split, so it would reject metadata that only the splitter requests.
        consumed_names = template.get_metadata_routing().consumes("fit", params)
        trial_metadata = {name: params[name] for name in consumed_names}
        return routed.splitter.split, trial_metadata, routed.estimator.fit

    def _run_swarm(
        self, execute: Executor, split_count: int
    ) -> tuple[list[dict[str, Any]], list[list[TrialResult]]]:
        """Return the distinct candidates and, for each, its result on every split."""
        axes = {
            name: parse_parameter_axis(name, values) for name, values in self.search_space.items()
        }
        swarm = Swarm(
            axes.values(),
            max_evaluations=self.n_iter,
            particles=self.n_particles,
            refine=False,
            seed=self.random_state,
        )
        split_indices = range(split_count)
        candidates: dict[Hashable, dict[str, Any]] = {}
        results: dict[Hashable, list[TrialResult]] = {}
        while (points := swarm.ask()) is not None:
            generation = [decode_candidate(axes, point) for point in points.tolist()]
            candidates.update(generation)
            new_keys = [key for key in candidates if key not in results]
            tasks = [(candidates[key], index) for key in new_keys for index in split_indices]
            new_results = iter(execute(tasks))
            for key in new_keys:
                results[key] = [next(new_results) for _ in split_indices]
            swarm.tell([-self._compute_mean_score(results[key]) for key, _ in generation])
            if self.verbose:
                best = swarm.result()
                print(f"generation {best.nit}: {len(results)} candidates, best {-best.fun:.6g}")
        return list(candidates.values()), list(results.values())

    def _compute_mean_score(self, results: list[TrialResult]) -> float:
        scores = []
        for result in results:
            if isinstance(result, dict):
                scores.append(result[self._select_score_key(result, "test_")])
            elif isinstance(self.error_score, str):
                raise result
            else:
                scores.append(self.error_score)
        return float(np.mean(scores))

    def _select_score_key(self, columns: Mapping[str, Any], prefix: str) -> str:
        """Return the key in `columns` that starts with `prefix` and names the objective metric."""
        metrics = [key.removeprefix(prefix) for key in columns if key.startswith(prefix)]
        if metrics == ["score"] or not self.refit or callable(self.refit):
            return prefix + metrics[0]
        if self.refit not in metrics:
            raise ValueError(
                f"refit is {self.refit!r}, but must be False, a callable or one of {metrics}"
            )
        return f"{prefix}{self.refit}"

    def _select_best_candidate(self) -> None:
        results = self.cv_results_
        if callable(self.refit):
            self.best_index_ = _validate_best_index(self.refit(results), len(results["params"]))
        else:
            self.best_index_ = int(results[self._select_score_key(results, "rank_test_")].argmin())
            mean_scores = results[self._select_score_key(results, "mean_test_")]
            self.best_score_ = mean_scores[self.best_index_]
        self.best_params_ = results["params"][self.best_index_]

    def _refit_best_candidate(self, X: Data, y: Data, metadata: Metadata) -> None:
        estimator = clone(self.estimator).set_params(**clone(self.best_params_, safe=False))
        arguments = (X,) if y is None else (X, y)
        start_time = time.perf_counter()
        estimator.fit(*arguments, **metadata)
        self.refit_time_ = time.perf_counter() - start_time
        self.best_estimator_ = estimator
        if hasattr(estimator, "feature_names_in_"):
            self.feature_names_in_ = estimator.feature_names_in_


def _validate_best_index(index: object, candidate_count: int) -> int:
    if not isinstance(index, Integral):
        raise TypeError(f"refit returned {index!r}, but must return an integer")
    if not 0 <= int(index) < candidate_count:
        raise IndexError(f"refit returned {index}, but there are {candidate_count} candidates")
    return int(index)
