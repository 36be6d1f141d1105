"""The kernel SVMs, compared with scikit-learn except for the documented differences."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import svm
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.metrics.pairwise import laplacian_kernel, pairwise_kernels, rbf_kernel
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import widemargin as wm

FORMULATIONS = [
    ("SVC", "binary_data"),
    ("SVC", "multiclass_data"),
    ("NuSVC", "binary_data"),
    ("NuSVC", "multiclass_data"),
    ("SVR", "regression_data"),
    ("NuSVR", "regression_data"),
    ("OneClassSVM", "regression_data"),
]


def fit_with_reference(name, X, y, **parameters):
    return [getattr(module, name)(tol=1e-7, **parameters).fit(X, y) for module in (wm, svm)]


def compute_scores(model, X):
    return getattr(model, "decision_function", model.predict)(X)


@pytest.mark.parametrize(("name", "data"), FORMULATIONS)
def test_fitted_attributes_match_sklearn(name, data, request):
    X, y = request.getfixturevalue(data)
    model, reference = fit_with_reference(name, X, y)
    for attribute in [name for name in vars(reference) if name.endswith("_")] + ["n_support_"]:
        if attribute.startswith("_"):
            continue
        actual, expected = getattr(model, attribute), getattr(reference, attribute)
        assert type(actual) is type(expected), attribute
        assert np.shape(actual) == np.shape(expected), attribute
        assert np.asarray(actual).dtype == np.asarray(expected).dtype, attribute
        if attribute != "n_iter_":
            assert_allclose(actual, expected, atol=5e-3, err_msg=attribute)
    assert_allclose(compute_scores(model, X + 0.1), compute_scores(reference, X + 0.1), atol=2e-3)
    assert_allclose(model.predict(X + 0.1), reference.predict(X + 0.1), atol=2e-3, strict=True)


@pytest.mark.parametrize(
    "parameters",
    [
        {"kernel": "linear", "C": 0.1},
        {"kernel": "poly", "degree": 2, "coef0": 1.5, "gamma": "auto"},
        {"kernel": "sigmoid", "gamma": 0.01, "coef0": -0.5},
        {"kernel": laplacian_kernel},
        {"gamma": 0.7, "C": 20, "decision_function_shape": "ovo"},
        {"class_weight": {0: 5, 2: 0.5}},
        {"class_weight": "balanced", "break_ties": True},
    ],
    ids=lambda parameters: "-".join(parameters),
)
def test_parameter_semantics_match_sklearn(parameters, multiclass_data):
    X, y = (part[:150] for part in multiclass_data)
    model, reference = fit_with_reference("SVC", X, y, **parameters)
    queries = multiclass_data[0][150:]
    assert_allclose(
        model.decision_function(queries), reference.decision_function(queries), atol=2e-3
    )
    assert_array_equal(model.predict(queries), reference.predict(queries))
    assert_allclose(model.class_weight_, reference.class_weight_)


@pytest.mark.parametrize(("name", "data"), [f for f in FORMULATIONS if f[0] in ("SVC", "SVR")])
def test_linear_coef_matches_sklearn(name, data, request):
    model, reference = fit_with_reference(name, *request.getfixturevalue(data), kernel="linear")
    assert_allclose(model.coef_, reference.coef_, atol=2e-3, strict=True)


def test_coef_requires_a_fitted_linear_kernel(binary_data):
    assert not hasattr(wm.SVC().fit(*binary_data), "coef_")
    assert not hasattr(wm.SVC(kernel="linear"), "coef_")


def test_sparse_input_gives_sparse_attributes(multiclass_data):
    model, reference = fit_with_reference(
        "SVC", sparse.csr_matrix(multiclass_data[0]), multiclass_data[1], kernel="linear"
    )
    for attribute in ("support_vectors_", "coef_"):
        actual, expected = getattr(model, attribute), getattr(reference, attribute)
        assert_allclose(actual.toarray(), expected.toarray(), atol=2e-3)
    assert model.dual_coef_.toarray().shape == reference.dual_coef_.shape


def test_cross_validation_slices_a_precomputed_kernel_pairwise(binary_data):
    X, y = binary_data
    actual = cross_val_score(wm.SVC(kernel="precomputed"), rbf_kernel(X, gamma=0.1), y)
    assert_array_equal(actual, cross_val_score(svm.SVC(gamma=0.1), X, y))


def test_callable_kernel_accepts_strings():
    def count_shared_letters(left, right):
        return [[len(set(a) & set(b)) for b in right] for a in left]

    model = wm.SVC(kernel=count_shared_letters).fit(["abc", "abd", "xyz", "xyw"], [0, 0, 1, 1])
    assert model.predict(["ab", "yx"]).tolist() == [0, 1]


def test_break_ties_resolves_tied_votes_by_decision_values():
    X, y = [[0, 0], [1, 0], [6, 1], [5, 4], [0, 5], [2, 4]], list("AABBCC")
    model = wm.SVC(kernel="linear", C=100).fit(X, y)
    assert model.predict([[3.25, 1.5]]) == ["A"]
    assert model.set_params(break_ties=True).predict([[3.25, 1.5]]) == ["C"]


def test_predict_is_the_argmax_of_predict_proba(multiclass_data):
    X, y = multiclass_data
    model = wm.SVC(probability=True, random_state=0).fit(X, y)
    probabilities = model.predict_proba(X)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.predict(X), probabilities.argmax(axis=1))
    assert_allclose(np.exp(model.predict_log_proba(X)), probabilities)
    assert_array_equal(clone(model).fit(X, y).predict_proba(X), probabilities)
    assert not hasattr(wm.SVC(), "predict_proba")


def test_zero_weight_equals_row_removal():
    model = wm.SVC(kernel="linear").fit([[-9], [-1], [1], [5]], [0, 0, 1, 1], [0, 1, 1, 1])
    assert model.support_.tolist() == [1, 2]
    X, y = [[0], [1], [3], [100]], [0, 0, 1, 1]
    scaled, given = (wm.SVC(gamma=gamma).fit(X, y, [1, 1, 1, 0]) for gamma in ("scale", 9 / 14))
    assert_allclose(scaled.decision_function(X), given.decision_function(X), atol=1e-6)


def test_zero_weight_class_is_listed_but_never_predicted():
    X, y = [[0], [1], [10], [11], [20], [21]], [0, 0, 1, 1, 2, 2]
    model = wm.SVC(kernel="linear", class_weight="balanced").fit(X, y, [0, 0, 1, 1, 1, 1])
    assert model.classes_.tolist() == [0, 1, 2]
    assert model.predict(X).tolist() == [1, 1, 1, 1, 2, 2]


def test_class_weights_take_effect_in_nu_svc(binary_data):
    X, y = binary_data
    unweighted, weighted = (wm.NuSVC(nu=0.4, class_weight=w).fit(X, y) for w in (None, {1: 3}))
    assert weighted.predict(X).sum() > unweighted.predict(X).sum()


def test_reaching_max_iter_warns_and_returns_a_model(binary_data):
    with pytest.warns(ConvergenceWarning, match="iteration limit"):
        model = wm.SVC(max_iter=3).fit(*binary_data)
    assert (model.fit_status_, model.n_iter_.tolist()) == (1, [3])
    assert model.predict(binary_data[0]).shape == (150,)


def test_verbose_prints_one_line(binary_data, capsys):
    model = wm.SVC(verbose=True).fit(*binary_data)
    assert capsys.readouterr().out.endswith(f"{len(model.support_)} support vectors)\n")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("C", 0),
        ("C", "big"),
        ("kernel", "cubic"),
        ("gamma", -1),
        ("gamma", "wide"),
        ("degree", 2.5),
        ("tol", 0),
        ("cache_size", 0),
        ("max_iter", -2),
        ("shrinking", "yes"),
        ("probability", "yes"),
        ("class_weight", "even"),
        ("class_weight", {"1": 2}),
        ("class_weight", {1: -2}),
        ("decision_function_shape", "all"),
        ("n_jobs", 0),
    ],
)
def test_invalid_parameter_error_names_the_parameter(name, value, binary_data):
    with pytest.raises(ValueError, match=name):
        wm.SVC(**{name: value}).fit(*binary_data)


def test_failed_fit_leaves_no_stale_model(binary_data):
    X, y = binary_data
    model = wm.SVC().fit(X, y)
    with pytest.raises(ValueError, match="only one class, 'a'"):
        model.fit(X[:, :2], ["a"] * len(X))
    with pytest.raises(NotFittedError):
        model.predict(X[:, :2])


@pytest.mark.parametrize(("name", "data"), FORMULATIONS)
def test_unpickled_and_single_row_predictions_are_bit_identical(name, data, request):
    X, y = request.getfixturevalue(data)
    model = getattr(wm, name)().fit(X, y)
    assert_array_equal(
        compute_scores(pickle.loads(pickle.dumps(model)), X), compute_scores(model, X)
    )
    assert_array_equal(compute_scores(model, X[7:8]), compute_scores(model, X)[7:8])


def test_grid_search_result_matches_sklearn(binary_data):
    grid = {"svc__C": [0.01, 1, 100]}
    model, reference = (
        GridSearchCV(make_pipeline(StandardScaler(), module.SVC()), grid).fit(*binary_data)
        for module in (wm, svm)
    )
    assert (model.best_params_, model.best_score_) == (
        reference.best_params_,
        reference.best_score_,
    )


def test_calibrated_classifier_cv_matches_sklearn(multiclass_data):
    model, reference = (
        CalibratedClassifierCV(module.SVC(tol=1e-7), cv=3).fit(*multiclass_data)
        for module in (wm, svm)
    )
    X = multiclass_data[0]
    assert_allclose(model.predict_proba(X), reference.predict_proba(X), atol=2e-3)


def test_predict_proba_enabled_after_fit_raises_not_fitted(binary_data):
    model = wm.SVC().fit(*binary_data).set_params(probability=True)
    with pytest.raises(NotFittedError, match="probability"):
        model.predict_proba(binary_data[0])


def test_sparse_coef_is_computed_without_a_dense_matrix():
    feature_count = 2**20
    class_count = 12
    entries = np.ones(class_count), (np.arange(class_count), np.arange(class_count) * 1000)
    X = sparse.csr_array(entries, shape=(class_count, feature_count))
    model = wm.SVC(kernel="linear", C=10).fit(X, np.arange(class_count))
    # Each pair separates two unit vectors, so its weights are their difference.
    first, second = np.triu_indices(class_count, 1)
    assert type(model.coef_) is sparse.csr_array
    assert model.coef_.nnz == 2 * len(first)
    assert abs(model.coef_ - (X[first] - X[second])).max() < 1e-6


def test_callable_kernel_with_the_wrong_shape_raises():
    model = wm.SVR(kernel=lambda left, right: np.eye(2)).fit([[0], [1]], [0, 1])
    with pytest.raises(ValueError, match=r"must return shape \(3, 2\)"):
        model.predict([[0], [1], [2]])


DISTANCE_METRICS = {"laplacian": "cityblock", "exponential": "euclidean"}


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("kernel", DISTANCE_METRICS)
@pytest.mark.parametrize(("name", "data"), [("SVC", "multiclass_data"), ("SVR", "regression_data")])
def test_laplacian_kernels_match_sklearn_with_a_callable(name, data, kernel, container, request):
    def compute_kernel(left, right):
        return np.exp(-0.3 * cdist(left, right, DISTANCE_METRICS[kernel]))

    X, y = request.getfixturevalue(data)
    model = getattr(wm, name)(kernel=kernel, gamma=0.3, tol=1e-6).fit(container(X), y)
    reference = getattr(svm, name)(kernel=compute_kernel, tol=1e-6).fit(X, y)
    actual = compute_scores(model, container(X + 0.1))
    assert_allclose(actual, compute_scores(reference, X + 0.1), atol=1e-3)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid", *DISTANCE_METRICS])
@pytest.mark.parametrize(("name", "data"), [f for f in FORMULATIONS if f[0] in ("SVC", "SVR")])
def test_decision_gradient_matches_finite_differences(name, data, kernel, request):
    def compute_kernel(left, right):
        if kernel in DISTANCE_METRICS:
            return np.exp(-0.1 * cdist(left, right, DISTANCE_METRICS[kernel]))
        return pairwise_kernels(left, right, kernel, filter_params=True, gamma=0.1, coef0=0)

    X, y = request.getfixturevalue(data)
    model = getattr(wm, name)(kernel=kernel, gamma=0.1).fit(X, y)
    coefficients = model._get_expansion_coefficients().toarray().T
    queries = X[:5] + 0.123

    def evaluate_expansion(rows):
        return compute_kernel(rows, model.support_vectors_) @ coefficients

    if name == "SVC":
        model.set_params(decision_function_shape="ovo")
    decisions = compute_scores(model, queries).reshape(5, -1)
    assert_allclose(evaluate_expansion(queries) + model.intercept_, decisions, atol=1e-3)
    step = 1e-6
    differences = [
        evaluate_expansion(queries + offset) - evaluate_expansion(queries - offset)
        for offset in step * np.eye(X.shape[1])
    ]
    expected = np.stack(differences, axis=-1).squeeze() / (2 * step)
    assert_allclose(model.decision_gradient(queries), expected, atol=1e-3, strict=True)


@pytest.mark.parametrize("kernel", DISTANCE_METRICS)
def test_default_gamma_of_laplacian_kernels_is_scale_invariant(kernel, regression_data):
    X, y = regression_data
    predictions = [wm.SVR(kernel=kernel, tol=1e-6).fit(X * k, y).predict(X * k) for k in (1, 100)]
    assert_allclose(*predictions, atol=1e-3)


def test_class_weights_shift_decisions_but_not_probabilities():
    X, y = make_classification(1000, 6, weights=[0.88], flip_y=0.1, class_sep=0.5, random_state=0)
    model = wm.SVC(probability=True, class_weight="balanced", random_state=0).fit(X[:600], y[:600])
    probabilities = model.predict_proba(X[600:])
    assert probabilities[:, 1].mean() == pytest.approx(y.mean(), abs=0.03)
    predictions = model.predict(X[600:])
    assert_array_equal(predictions, (probabilities * model.class_weight_).argmax(axis=1))
    assert predictions.sum() > probabilities.argmax(axis=1).sum()


def test_infinite_c_is_a_hard_margin():
    # The closest rows are 0.002 apart, so the margin constraints require a slope of 1000.
    model = wm.SVC(kernel="linear", C=np.inf).fit([[-1], [-0.001], [0.001], [1]], [0, 0, 1, 1])
    assert_allclose(model.coef_, [[1000]], rtol=1e-3)
    with pytest.raises(ValueError, match="C is infinite"):
        wm.SVC(C=np.inf).fit([[0], [0], [1]], [0, 1, 1])


def test_overflow_raises_instead_of_returning_non_finite_values(binary_data):
    X, y = binary_data
    with pytest.raises(ValueError, match="not finite"):
        wm.SVC().fit(X * 1e300, y)
    with pytest.raises(ValueError, match="not finite"):
        wm.SVC(kernel="poly").fit(X, y).decision_function(X * 1e300)
