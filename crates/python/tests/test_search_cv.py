import time

import numpy as np
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import loguniform, randint
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import Ridge
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

import widemargin as wm

SPACE = {"C": wm.Real(0.01, 100, log=True), "gamma": loguniform(1e-3, 10)}


def fit_with_reference(estimator, space, data, metadata=(), **settings):
    """Fit a swarm search, and a grid search over the candidates that it evaluated."""
    model = wm.SwarmSearchCV(estimator, space, n_iter=4, n_particles=2, **settings)
    candidates = model.fit(*data, **dict(metadata)).cv_results_["params"]
    grid = [{name: [value] for name, value in candidate.items()} for candidate in candidates]
    return model, GridSearchCV(estimator, grid, **settings).fit(*data, **dict(metadata))


def assert_results_match(model, reference):
    assert model.cv_results_.keys() == reference.cv_results_.keys()
    for name, expected in reference.cv_results_.items():
        if name != "params" and not name.endswith("_time"):
            assert_allclose(model.cv_results_[name], expected, err_msg=name)
    for name in ("best_index_", "best_params_", "best_score_", "multimetric_"):
        assert getattr(model, name, "absent") == getattr(reference, name, "absent"), name
    assert hasattr(model, "best_estimator_") == hasattr(reference, "best_estimator_")


def test_results_match_grid_search_over_the_same_candidates(binary_data):
    settings = {"cv": GroupKFold(3), "scoring": ["accuracy", "f1"], "refit": "f1"}
    settings["return_train_score"] = True
    metadata = {"groups": np.arange(150) % 7, "sample_weight": np.arange(150) % 3 + 1}
    model, reference = fit_with_reference(wm.SVC(), SPACE, binary_data, metadata, **settings)
    assert_results_match(model, reference)
    assert model.score(*binary_data) == reference.score(*binary_data)
    assert_array_equal(model.predict(binary_data[0]), reference.predict(binary_data[0]))


def test_swarm_maximizes_the_score(regression_data):
    def score_alpha(model, X, y):
        return -abs(np.log10(model.alpha) - 2)

    space = {"alpha": wm.Real(1e-8, 1e8, log=True)}
    search = wm.SwarmSearchCV(Ridge(), space, scoring=score_alpha, cv=[([0, 1], [2])]).fit(
        *regression_data
    )
    scores = search.cv_results_["mean_test_score"]
    assert np.median(scores[-10:]) > np.median(scores[:10]) / 2
    assert search.best_params_["alpha"] == pytest.approx(100, rel=0.3)


def test_duplicate_discrete_candidates_are_fitted_once(regression_data):
    space = {"polynomialfeatures__degree": randint(1, 4), "ridge__fit_intercept": [True, False]}
    search = wm.SwarmSearchCV(make_pipeline(PolynomialFeatures(), Ridge()), space, cv=2).fit(
        *regression_data
    )
    assert len(search.cv_results_["params"]) == 6
    assert search.best_params_["polynomialfeatures__degree"] > 1


def test_candidates_share_their_splits_even_if_the_splitter_has_no_seed(regression_data):
    space = {"max_iter": wm.Integer(100, 10_000)}
    search = wm.SwarmSearchCV(Ridge(), space, n_iter=6, n_particles=2, cv=KFold(2, shuffle=True))
    assert np.ptp(search.fit(*regression_data).cv_results_["mean_test_score"]) == 0


def test_failed_candidate_ranks_last_or_raises(binary_data):
    search = wm.SwarmSearchCV(wm.SVC(), {"C": [-1, 1]}, cv=2)
    with pytest.warns(FitFailedWarning, match="2 of 4 fits failed"):
        assert search.fit(*binary_data).best_params_ == {"C": 1}
    with pytest.raises(ValueError, match="C is -1"):
        search.set_params(error_score="raise").fit(*binary_data)


@pytest.mark.parametrize(
    ("space", "message"),
    [
        ({"C": (1, 100)}, "range or two choices"),
        ({"C": 1}, "must be a Real"),
        ({"C": []}, "at least one choice"),
        ({"see": [1]}, "Invalid parameter 'see'"),
        ({}, "search_space"),
    ],
)
def test_invalid_search_space_raises(space, message, binary_data):
    with pytest.raises(ValueError, match=message):
        wm.SwarmSearchCV(wm.SVC(), space).fit(*binary_data)


def select_last_candidate(results):
    return len(results["params"]) - 1


def compute_two_scores(model, X, y):
    return {"accuracy": model.score(X, y), "support_vectors": -len(model.support_)}


@pytest.mark.parametrize("refit", [False, "accuracy", select_last_candidate])
@pytest.mark.parametrize("scoring", ["f1", ["f1", "accuracy"], compute_two_scores])
def test_scoring_and_refit_combinations_match_grid_search(scoring, refit, binary_data):
    settings = {"scoring": scoring, "refit": refit, "cv": 2}
    assert_results_match(*fit_with_reference(wm.SVC(), SPACE, binary_data, **settings))


@pytest.mark.parametrize(
    ("refit", "error"),
    [
        (True, ValueError),
        ("recall", ValueError),
        (lambda _: 1.0, TypeError),
        (lambda _: -1, IndexError),
    ],
)
def test_invalid_refit_raises(refit, error, binary_data):
    search = wm.SwarmSearchCV(wm.SVC(), {"C": [1]}, scoring=["f1", "accuracy"], refit=refit, cv=2)
    with pytest.raises(error, match="refit"):
        search.fit(*binary_data)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_failing_scorer_does_not_discard_the_other_scores(binary_data):
    scoring = {"accuracy": "accuracy", "failing": lambda model, X, y: 1 / 0}
    settings = {"scoring": scoring, "refit": "accuracy", "cv": 2, "error_score": -1}
    assert_results_match(*fit_with_reference(wm.SVC(), SPACE, binary_data, **settings))


class GroupMeanRegressor(RegressorMixin, BaseEstimator):
    """Predicts a multiple of the mean group ID, so its output shows which groups it received."""

    def __init__(self, factor=1.0):
        self.factor = factor

    def fit(self, X, y, groups):
        self.prediction_ = self.factor * np.mean(groups)
        return self

    def predict(self, X):
        return np.full(len(X), self.prediction_)


def score_by_groups(y, predictions, groups):
    return -abs(np.mean(predictions) - np.mean(groups))


@pytest.mark.parametrize("consumer", ["splitter", "estimator", "scorer", "inner search"])
def test_metadata_routing_delivers_groups(consumer, regression_data):
    with config_context(enable_metadata_routing=True):
        estimator = Ridge()
        parameter = "alpha"
        settings = {"cv": GroupKFold(3) if consumer == "splitter" else 3}
        if consumer == "estimator":
            estimator = GroupMeanRegressor().set_fit_request(groups=True)
            parameter = "factor"
        elif consumer == "scorer":
            settings["scoring"] = make_scorer(score_by_groups).set_score_request(groups=True)
        elif consumer == "inner search":
            estimator = wm.SwarmSearchCV(Ridge(), {"fit_intercept": [True]}, cv=GroupKFold(2))
            parameter = "estimator__alpha"
        metadata = {"groups": np.arange(120) // 10}
        space = {parameter: wm.Real(0.1, 2)}
        model, reference = fit_with_reference(
            estimator, space, regression_data, metadata, error_score="raise", **settings
        )
    assert_results_match(model, reference)
    assert_array_equal(model.predict(regression_data[0]), reference.predict(regression_data[0]))


def test_pre_dispatch_limits_the_concurrent_fits(regression_data):
    active_scorers = []
    concurrency = []

    def record_concurrency(model, X, y):
        active_scorers.append(model)
        time.sleep(0.01)
        concurrency.append(len(active_scorers))
        active_scorers.pop()
        return 0

    search = wm.SwarmSearchCV(Ridge(), {"alpha": [1]}, scoring=record_concurrency, cv=8)
    with parallel_config(backend="threading"):
        search.set_params(n_jobs=8, pre_dispatch=1).fit(*regression_data)
    assert concurrency == [1] * 8
