import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning

import widemargin as wm


@pytest.mark.parametrize("data", ["binary_data", "multiclass_data"])
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"tol": None, "max_iter": 7, "eta0": 0.3},
        {"fit_intercept": False},
        {"penalty": "l2", "alpha": 0.01, "tol": None, "max_iter": 3},
        {"penalty": "elasticnet", "alpha": 0.01, "l1_ratio": 0.5, "tol": None, "max_iter": 3},
    ],
    ids=lambda parameters: "-".join(parameters),
)
def test_last_variant_matches_sklearn(data, parameters, request):
    X, y = request.getfixturevalue(data)
    model = wm.Perceptron(shuffle=False, variant="last", **parameters).fit(X, y)
    reference = linear_model.Perceptron(shuffle=False, **parameters).fit(X, y)
    assert_allclose(model.coef_, reference.coef_, atol=1e-8, strict=True)
    assert_allclose(model.intercept_, reference.intercept_, atol=1e-8, strict=True)
    assert_allclose(
        model.decision_function(X), reference.decision_function(X), atol=1e-7, strict=True
    )
    assert (model.n_iter_, model.t_) == (reference.n_iter_, reference.t_)


def test_auto_variant_beats_last_on_non_separable_data(binary_data):
    def compute_mean_score(variant):
        models = [wm.Perceptron(variant=variant, random_state=seed) for seed in range(10)]
        return np.mean([model.fit(*binary_data).score(*binary_data) for model in models])

    assert compute_mean_score("auto") > compute_mean_score("last") + 0.02


def test_partial_fit_matches_sklearn_across_pickling(multiclass_data):
    X, y = multiclass_data
    model, reference = wm.Perceptron(shuffle=False), linear_model.Perceptron(shuffle=False)
    for batch in np.split(np.arange(len(X)), [1, 50]):
        model = pickle.loads(pickle.dumps(model.partial_fit(X[batch], y[batch], range(4))))
        reference.partial_fit(X[batch], y[batch], range(4))
    assert_allclose(model.coef_, reference.coef_)
    with pytest.raises(ValueError, match=r"labels \[9\]"):
        model.partial_fit(X[:1], [9])


@pytest.mark.parametrize(
    "parameters", [{"variant": "pocket"}, {"early_stopping": True}, {"class_weight": "balanced"}]
)
def test_partial_fit_rejects_parameters_that_need_all_rows(parameters, binary_data):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        wm.Perceptron(**parameters).partial_fit(*binary_data, classes=[0, 1])


def test_warm_start_resumes_from_the_previous_fit(binary_data):
    settings = {"shuffle": False, "variant": "last", "tol": None}
    twice = wm.Perceptron(max_iter=2, warm_start=True, **settings)
    twice.fit(*binary_data).fit(*binary_data)
    assert_allclose(twice.coef_, wm.Perceptron(max_iter=4, **settings).fit(*binary_data).coef_)


def test_assigned_coefficients_are_used_for_prediction(binary_data):
    X, y = binary_data
    model = wm.Perceptron().fit(X, y)
    model.coef_, model.intercept_ = np.eye(1, 6), np.zeros(1)
    assert_array_equal(model.predict(X), X[:, 0] > 0)


def test_reaching_max_iter_warns(binary_data):
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        wm.Perceptron(max_iter=2).fit(*binary_data)


def test_sparsify_and_densify_preserve_predictions(multiclass_data):
    X, y = multiclass_data
    model = wm.Perceptron(penalty="l1", alpha=0.01).fit(X, y)
    expected = model.decision_function(X)
    assert model.sparsify().coef_.format == "csr"
    assert_array_equal(model.decision_function(X), expected)
    assert type(model.densify().coef_) is np.ndarray
    assert_array_equal(model.decision_function(X), expected)
