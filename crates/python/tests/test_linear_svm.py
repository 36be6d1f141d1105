"""LinearSVC and LinearSVR, compared with LIBLINEAR at a tight tolerance."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import RFE

import widemargin as wm


def fit_with_reference(name, X, y, **parameters):
    sample_weight = np.arange(len(y)) % 3 + 1
    model = getattr(wm, name)(tol=1e-10, random_state=0, **parameters)
    reference = getattr(svm, name)(tol=1e-8, max_iter=10**6, random_state=0, **parameters)
    return model.fit(X, y, sample_weight), reference.fit(X, y, sample_weight)


def assert_coefficients_match(model, reference):
    assert_allclose(model.coef_, reference.coef_, atol=1e-3, strict=True)
    assert_allclose(model.intercept_, reference.intercept_, atol=1e-3, strict=True)
    assert type(model.n_iter_) is int


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("dataset", ["binary_data", "multiclass_data"])
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"loss": "hinge", "C": 0.1},
        {"penalty": "l1", "C": 0.01},
        {"fit_intercept": False},
        {"intercept_scaling": 10, "class_weight": {0: 3}},
    ],
    ids=lambda parameters: "-".join(parameters),
)
def test_classifier_matches_sklearn(parameters, dataset, container, request):
    X, y = request.getfixturevalue(dataset)
    model, reference = fit_with_reference("LinearSVC", container(X), y, **parameters)
    assert_coefficients_match(model, reference)
    assert_allclose(
        model.decision_function(X), reference.decision_function(X), atol=1e-2, strict=True
    )
    # A training row can lie on two margins at once, which ties its scores.
    assert_array_equal(model.predict(X + 0.1), reference.predict(X + 0.1))


@pytest.mark.parametrize(
    "parameters",
    [{"C": 0.1}, {"epsilon": 0.3, "loss": "squared_epsilon_insensitive"}, {"fit_intercept": False}],
    ids=lambda parameters: "-".join(parameters),
)
def test_regressor_matches_sklearn(parameters, regression_data):
    X, y = regression_data
    model, reference = fit_with_reference("LinearSVR", X, y, **parameters)
    assert_coefficients_match(model, reference)
    assert_allclose(model.predict(X), reference.predict(X), atol=1e-2, strict=True)


@pytest.mark.parametrize("fit_intercept", [True, False])
def test_zero_weight_class_is_never_predicted(fit_intercept, multiclass_data):
    X, y = multiclass_data
    model = wm.LinearSVC(fit_intercept=fit_intercept).fit(X, y, sample_weight=y != 2)
    assert set(model.predict(X)) == {0, 1, 3}


def test_recursive_feature_elimination_matches_sklearn(binary_data):
    rankings = [RFE(module.LinearSVC()).fit(*binary_data).ranking_ for module in (wm, svm)]
    assert_array_equal(*rankings)


def test_reaching_max_iter_warns(binary_data):
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        assert wm.LinearSVC(loss="hinge", max_iter=1).fit(*binary_data).n_iter_ == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("C", 0),
        ("tol", 0),
        ("loss", "log"),
        ("penalty", None),
        ("dual", "yes"),
        ("multi_class", "crammer_singer"),
        ("intercept_scaling", 0),
        ("max_iter", -1),
    ],
)
def test_invalid_parameter_error_names_the_parameter(name, value, binary_data):
    with pytest.raises(ValueError, match=name):
        wm.LinearSVC(**{name: value}).fit(*binary_data)
