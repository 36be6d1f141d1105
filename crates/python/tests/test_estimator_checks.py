"""scikit-learn's own checks of the estimator protocol."""

import ast
from pathlib import Path

import pytest
from sklearn import linear_model, svm
from sklearn.utils.estimator_checks import check_estimator

import widemargin as wm

SKLEARN_COUNTERPARTS = {
    wm.SVC: svm.SVC,
    wm.NuSVC: svm.NuSVC,
    wm.SVR: svm.SVR,
    wm.NuSVR: svm.NuSVR,
    wm.OneClassSVM: svm.OneClassSVM,
    wm.LinearSVC: svm.LinearSVC,
    wm.LinearSVR: svm.LinearSVR,
    wm.Perceptron: linear_model.Perceptron,
}


# These require rtol=1e-7 from a solver with tol=1e-3. scikit-learn's estimators fail them too.
WEIGHT_EQUIVALENCE_CHECKS = {
    "check_sample_weight_equivalence_on_dense_data",
    "check_sample_weight_equivalence_on_sparse_data",
}
SEARCH = wm.SwarmSearchCV(wm.SVC(), {"C": [1]}, cv=2)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("estimator", "expected"),
    [
        (wm.SVC(), WEIGHT_EQUIVALENCE_CHECKS),
        (wm.SVC(kernel="precomputed"), set()),
        # Its class weights of 10,000,000 to 1 leave no feasible ν.
        (wm.NuSVC(), WEIGHT_EQUIVALENCE_CHECKS | {"check_class_weight_classifiers"}),
        (wm.SVR(), WEIGHT_EQUIVALENCE_CHECKS),
        (wm.NuSVR(), WEIGHT_EQUIVALENCE_CHECKS),
        (wm.OneClassSVM(), WEIGHT_EQUIVALENCE_CHECKS),
        (wm.LinearSVC(), set()),
        (wm.LinearSVR(), set()),
        (wm.Perceptron(), WEIGHT_EQUIVALENCE_CHECKS),
        (wm.DensityPruner(), set()),
        (wm.SwarmSVC(n_iter=8), WEIGHT_EQUIVALENCE_CHECKS),
        (wm.SwarmSVR(n_iter=8), WEIGHT_EQUIVALENCE_CHECKS),
        (wm.AnomalyDetector(), set()),
        (SEARCH, set()),
    ],
    ids=lambda value: "" if isinstance(value, set) else type(value).__name__,
)
def test_fails_only_expected_checks(estimator, expected):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 30
    failed = [result for result in results if result["status"] == "failed"]
    errors = {result["check_name"]: result["exception"] for result in failed}
    assert {name: error for name, error in errors.items() if name not in expected} == {}


@pytest.mark.parametrize("estimator_class", SKLEARN_COUNTERPARTS)
def test_parameters_and_defaults_match_sklearn(estimator_class):
    expected = SKLEARN_COUNTERPARTS[estimator_class]().get_params()
    if expected.get("probability") == "deprecated":
        expected["probability"] = False
    assert expected.items() <= estimator_class().get_params().items()


@pytest.mark.parametrize("estimator_class", SKLEARN_COUNTERPARTS)
def test_accepts_sklearn_default_parameters(estimator_class, binary_data):
    model = estimator_class(**SKLEARN_COUNTERPARTS[estimator_class]().get_params()).fit(
        *binary_data
    )
    assert model.predict(binary_data[0]).shape == (150,)


def test_package_imports_no_private_sklearn_names():
    imported_paths = []
    for path in Path(wm.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                imported_paths += [f"{node.module}.{alias.name}" for alias in node.names]
            elif isinstance(node, ast.Import):
                imported_paths += [alias.name for alias in node.names]
    sklearn_paths = [path for path in imported_paths if path.startswith("sklearn.")]
    assert sklearn_paths
    assert [path for path in sklearn_paths if "._" in path] == []
