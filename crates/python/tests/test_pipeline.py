import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm
from sklearn.datasets import make_circles, make_classification
from sklearn.dummy import DummyRegressor
from sklearn.feature_selection import RFE
from sklearn.metrics import get_scorer
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import widemargin as wm


def test_learns_unscaled_circles_where_default_svc_fails():
    X, y = make_circles(400, noise=0.05, factor=0.6, random_state=0)
    X *= [1, 1000]
    assert wm.SVC().fit(X[:300], y[:300]).score(X[300:], y[300:]) < 0.8
    assert wm.SwarmSVC().fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.97


def test_model_is_the_scaled_svm_of_its_best_parameters(multiclass_data):
    X, y = multiclass_data
    model = wm.SwarmSVC(effort="fast", prune=False, class_weight={1: 3}).fit(X, y)
    best = model.best_params_
    reference = svm.SVC(C=best["C"], gamma=best["gamma"], class_weight={1: 3}, break_ties=True)
    reference = make_pipeline(MinMaxScaler(), reference).fit(X, y)
    assert_allclose(model.n_support_, reference[-1].n_support_, atol=1)
    assert_array_equal(model.predict(X), reference.predict(X))


def test_cv_results_list_every_trial_and_rank_the_best_first(binary_data):
    model = wm.SwarmSVC(C=(1, 1000), gamma=0.5, n_iter=12, n_particles=4, cv=3).fit(*binary_data)
    table = pd.DataFrame(model.cv_results_)
    best = table.iloc[model.best_index_]
    assert (best.params, best.mean_test_score) == (model.best_params_, model.best_score_)
    assert (best.rank_test_score, best.n_folds, model.n_splits_) == (1, 3, 3)
    assert table.param_C.between(1, 1000).all() and table.param_C.nunique() > 4
    assert_allclose(table.param_gamma, 0.5)


@pytest.mark.parametrize("names", [["10", "9"], ["10", "9", "a", "B"], [-1.0, 2.0], [False, True]])
def test_scores_follow_the_order_of_classes(names, binary_data, multiclass_data):
    X, y = binary_data if len(names) == 2 else multiclass_data
    labels = np.array(names)[y]
    model = wm.SwarmSVC(C=100, gamma=2, probability=True).fit(X, labels)
    assert model.classes_.tolist() == sorted(names)
    assert model.score(X, labels) > 0.75
    assert_array_equal(model.classes_[model.predict_proba(X).argmax(axis=1)], model.predict(X))
    scores = model.decision_function(X)
    predicted_indices = scores.argmax(axis=1) if scores.ndim == 2 else (scores > 0).astype(int)
    assert np.mean(model.classes_[predicted_indices] == labels) > 0.75


def test_numerically_equal_string_labels_raise(binary_data):
    with pytest.raises(ValueError, match="same number"):
        wm.SwarmSVC().fit(binary_data[0], np.array(["1", "1.0"])[binary_data[1]])


def test_groups_prevent_leakage_between_folds():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 4)
    # The noise keeps the rows of a group from being detected as duplicates.
    X = rng.normal(size=(60, 5))[groups] + rng.normal(scale=0.01, size=(240, 5))
    y = rng.integers(2, size=60)[groups]
    model = wm.SwarmSVC(C=100, gamma=50)
    assert model.fit(X, y).best_score_ > 0.9
    assert model.fit(X, y, groups=groups.astype(str)).best_score_ < 0.7


def test_fits_sparse_input(binary_data):
    X, y = sparse.csr_array(binary_data[0]), binary_data[1]
    assert wm.SwarmSVC(n_iter=8).fit(X, y).score(X, y) > 0.85


def test_rare_class_is_named_in_a_warning():
    with pytest.warns(UserWarning, match="rare"):
        model = wm.SwarmSVC().fit([[0], [0.1], [0.2], [0.3], [0.4], [5]], ["usual"] * 5 + ["rare"])
    assert model.classes_.tolist() == ["rare", "usual"]


def test_regressor_predicts_in_the_units_of_the_target(regression_data):
    X, y = regression_data[0], 1e6 + 1e3 * regression_data[1]
    model = wm.SwarmSVR().fit(X[:100], y[:100])
    assert model.score(X[100:], y[100:]) > 0.9
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("C", [1, 10]),
        ("C", (10, 1)),
        ("kernel", "precomputed"),
        ("kernel", np.dot),
        ("prune", "maybe"),
        ("scoring", "r2"),
        ("cv", [([0], [-1])]),
        ("cv", []),
        ("solver", "fast"),
        ("split", "sorted"),
        ("threshold", "half"),
        ("max_time", -1),
    ],
)
def test_invalid_parameter_error_names_the_parameter(name, value, binary_data):
    with pytest.raises(ValueError, match=name):
        wm.SwarmSVC(**{name: value}).fit(*binary_data)


def test_splitter_and_loss_give_the_pooled_sklearn_score(regression_data):
    X, y = regression_data
    cv = KFold(4, shuffle=True, random_state=1)
    scoring = "neg_mean_absolute_error"
    model = wm.SwarmSVR(C=1e-9, gamma=1, epsilon=0, cv=cv, scoring=scoring).fit(X, y)
    # With a negligible C, each fold predicts the median of its training targets.
    medians = cross_val_predict(DummyRegressor(strategy="median"), X, y, cv=cv)
    assert (model.n_splits_, model.scoring_) == (4, scoring)
    assert model.best_score_ == pytest.approx(-abs(medians - y).mean(), rel=0.01)
    assert model.cv_results_["mean_test_score"][model.best_index_] == model.best_score_


def test_explicit_splits_are_used():
    X = np.tile(np.linspace(-1, 1, 40), 2)[:, None]
    # The second half has the opposite labels, so training on the first half gets them all wrong.
    y = (X.ravel() > 0) ^ (np.arange(80) >= 40)
    model = wm.SwarmSVC(C=10, gamma=1, cv=[(np.arange(40), np.arange(40, 80))]).fit(X, y)
    assert (model.n_splits_, model.best_score_) == (1, 0)


@pytest.mark.parametrize("times", [np.arange(400), pd.date_range("2024", periods=400, tz="UTC")])
def test_times_validate_on_later_rows(times):
    X = np.arange(400.0)[:, None]
    y = np.arange(400) // 20 % 2
    model = wm.SwarmSVC(C=100, gamma=1000)
    assert model.fit(X, y).best_score_ > 0.85
    assert model.fit(X, y, times=times).best_score_ < 0.7


@pytest.mark.parametrize("scoring", ["f1", "roc_auc", "average_precision", "neg_log_loss"])
def test_best_score_estimates_the_sklearn_scorer_on_new_rows(scoring):
    X, y = make_classification(2000, 5, weights=[0.7], flip_y=0.2, random_state=0)
    model = wm.SwarmSVC(C=1, gamma=1, scoring=scoring).fit(X[:1000], y[:1000])
    expected = get_scorer(scoring)(model, X[1000:], y[1000:])
    assert model.best_score_ == pytest.approx(expected, abs=0.07)


def test_default_scoring_is_the_f1_of_a_rare_first_class():
    X, y = make_classification(600, 5, weights=[0.06], flip_y=0, random_state=0)
    model = wm.SwarmSVC(C=1, gamma=1).fit(X, y)
    assert (model.scoring_, model.pos_label_) == ("f1", 0)


def test_threshold_applies_to_the_probability_of_the_second_class(binary_data):
    X, y = binary_data
    model = wm.SwarmSVC(C=10, gamma=1, probability=True, threshold=0.8).fit(X, y)
    assert (model.threshold_, model.pos_label_) == (pytest.approx(0.8), 1)
    assert_array_equal(model.predict(X), model.predict_proba(X)[:, 1] > 0.8)
    assert_array_equal(model.predict(X), model.decision_function(X) > 0)


@pytest.mark.parametrize("names", [["10", "9"], ["10", "9", "a", "B"]])
def test_linear_coef_matches_svc_on_scaled_features(names, binary_data, multiclass_data):
    X, y = binary_data if len(names) == 2 else multiclass_data
    labels = np.array(names)[y]
    model = wm.SwarmSVC(kernel="linear", C=1, effort="fast", prune=False).fit(X, labels)
    reference = svm.SVC(kernel="linear", tol=1e-6).fit(MinMaxScaler().fit_transform(X), labels)
    assert_allclose(model.coef_, reference.coef_, atol=0.02, strict=True)
    assert not hasattr(wm.SwarmSVC(C=1, gamma=1).fit(X, labels), "coef_")


@pytest.fixture(scope="module")
def two_informative_columns():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(600, 6)), columns=list("abcdef"))
    return X, X.b + X.e + rng.normal(scale=0.3, size=600)


def test_recursive_feature_elimination_keeps_the_informative_columns(two_informative_columns):
    X, values = two_informative_columns
    selector = RFE(wm.SwarmSVC(kernel="linear", C=1), n_features_to_select=2).fit(X, values > 0)
    assert selector.get_feature_names_out().tolist() == ["b", "e"]


@pytest.mark.parametrize("is_classification", [True, False])
def test_permutation_importance_ranks_informative_columns_first(
    is_classification, two_informative_columns
):
    X, y = two_informative_columns
    if is_classification:
        y = np.where(y > 0, "high", "low")
    model = (wm.SwarmSVC if is_classification else wm.SwarmSVR)(C=1, gamma=1).fit(X[:300], y[:300])
    result = model.permutation_importance(X[300:], y[300:])
    assert set(result.columns[:2]) == {"b", "e"}
    assert result.importances_mean[1] > 0.1 > abs(result.importances_mean[2:]).max()
    assert (result.importances_std[:2] > 0).all()


def test_learned_metric_weights_the_informative_columns(two_informative_columns):
    X, _ = two_informative_columns
    model = wm.SwarmSVR().fit(X, np.sin(2 * X.b) * X.e)
    assert model.best_params_["metric_learning"] != "none"
    assert set(list(model.column_weights_)[:2]) == {"b", "e"}


def test_prediction_intervals_have_the_requested_coverage(two_informative_columns):
    X, y = two_informative_columns
    model = wm.SwarmSVR(C=1, gamma=0.3, epsilon=0.1).fit(X[:300], y[:300])
    for level in (0.5, 0.9):
        lower, upper = model.predict_interval(X[300:], level).T
        assert y[300:].between(lower, upper).mean() == pytest.approx(level, abs=0.08)
    with pytest.raises(ValueError, match="level"):
        model.predict_interval(X, 1.5)


def test_anomaly_detector_flags_outliers_and_survives_the_model_file(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=200), "city": rng.choice(["Oslo", "Rome"], 200)})
    X.loc[7, "x"] = 30
    detector = wm.AnomalyDetector(contamination=0.1).fit(X)
    assert detector.score_samples(X).argmin() == 7
    assert (detector.predict(X) == -1).sum() == 20
    detector.save(tmp_path / "model.json")
    loaded = wm.load(tmp_path / "model.json")
    assert type(loaded) is wm.AnomalyDetector
    assert_array_equal(loaded.decision_function(X[["city", "x"]]), detector.decision_function(X))
