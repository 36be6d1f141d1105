"""skl2onnx export of the drop-in estimators, evaluated in ONNX Runtime."""

import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from skl2onnx import to_onnx
from sklearn import linear_model, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import widemargin as wm
import widemargin.skl2onnx

KERNELS = ["linear", "poly", "rbf", "sigmoid", "laplacian", "exponential"]
DATASETS = ["binary_data", "multiclass_data"]


def run_onnx(estimator, X, **options):
    """Convert `estimator`, and return its outputs by name."""
    X = X.astype(np.float32)
    graph = to_onnx(estimator, X[:1], options=options or None)
    session = onnxruntime.InferenceSession(
        graph.SerializeToString(), providers=["CPUExecutionProvider"]
    )
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, {"X": X}), strict=True))


@pytest.mark.filterwarnings("ignore:Attribute `prob:FutureWarning")
@pytest.mark.parametrize("dataset", DATASETS)
@pytest.mark.parametrize(
    ("sklearn_class", "parameters"),
    [
        *[
            (cls, {"tol": 1e-6})
            for cls in (svm.SVC, svm.NuSVC, svm.SVR, svm.NuSVR, svm.OneClassSVM)
        ],
        (svm.LinearSVC, {"tol": 1e-8}),
        (svm.LinearSVR, {"tol": 1e-8, "loss": "squared_epsilon_insensitive"}),
        (linear_model.Perceptron, {"shuffle": False}),
    ],
)
def test_outputs_match_the_sklearn_export(sklearn_class, parameters, dataset, request):
    X, y = request.getfixturevalue(dataset)
    model = getattr(wm, sklearn_class.__name__)(**parameters)
    if isinstance(model, wm.Perceptron):
        model.set_params(variant="last")
    actual = run_onnx(model.fit(X, y), X + 0.1)
    expected = run_onnx(sklearn_class(**parameters).fit(X, y), X + 0.1)
    assert list(actual) == list(expected)
    for name in expected:
        outputs = [actual[name], expected[name]]
        if isinstance(expected[name], list):
            outputs = [np.array([sorted(row.items()) for row in output]) for output in outputs]
        assert_allclose(*outputs, atol=2e-3, strict=True, err_msg=name)


@pytest.mark.parametrize("dataset", DATASETS)
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("break_ties", [False, True])
def test_svc_labels_and_scores_match(kernel, dataset, break_ties, request):
    X, y = request.getfixturevalue(dataset)
    model = wm.SVC(kernel=kernel, break_ties=break_ties).fit(X, np.array(["a", "b", "ç", "d"])[y])
    outputs = run_onnx(model, X + 0.5, zipmap=False, raw_scores=True)
    expected = model.decision_function(X + 0.5)
    if expected.ndim == 1:
        expected = np.column_stack([-expected, expected])
    assert_array_equal(outputs["label"], model.predict(X + 0.5))
    assert_allclose(outputs["probabilities"], expected, atol=1e-4)


@pytest.mark.parametrize("dataset", DATASETS)
@pytest.mark.parametrize("kernel", ["rbf", "laplacian"])
def test_svc_probabilities_and_their_labels_match(kernel, dataset, request):
    X, y = request.getfixturevalue(dataset)
    model = wm.SVC(kernel=kernel, probability=True, class_weight={10: 3}, random_state=0)
    model.fit(X, y * 10)
    outputs = run_onnx(model, X + 0.5, zipmap=False)
    assert_array_equal(outputs["label"], model.predict(X + 0.5))
    assert_allclose(outputs["probabilities"], model.predict_proba(X + 0.5), atol=1e-4)


@pytest.mark.parametrize("kernel", KERNELS)
def test_pipeline_with_svr_matches(kernel, regression_data):
    X, y = regression_data
    pipeline = make_pipeline(StandardScaler(), wm.SVR(kernel=kernel)).fit(X, y)
    assert_allclose(run_onnx(pipeline, X)["variable"].ravel(), pipeline.predict(X), atol=1e-4)


@pytest.mark.parametrize("kernel", ["rbf", "exponential"])
def test_one_class_svm_fitted_to_sparse_rows_matches(kernel, regression_data):
    X = regression_data[0]
    model = wm.OneClassSVM(kernel=kernel).fit(sparse.csr_array(X))
    outputs = run_onnx(model, X + 0.1)
    assert_array_equal(outputs["label"].ravel(), model.predict(X + 0.1))
    assert_allclose(outputs["scores"].ravel(), model.decision_function(X + 0.1), atol=1e-4)


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(StandardScaler(), wm.SVC(probability=True, random_state=0)),
        GridSearchCV(wm.SVC(probability=True, random_state=0), {"C": [1, 10]}, cv=2),
        CalibratedClassifierCV(wm.SVC(), cv=2),
        CalibratedClassifierCV(wm.LinearSVC(), cv=2),
        OneVsRestClassifier(wm.SVC(probability=True, random_state=0)),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_meta_estimator_probabilities_match(estimator, multiclass_data):
    X, y = multiclass_data
    outputs = run_onnx(estimator.fit(X, y), X, zipmap=False)
    assert_allclose(outputs["probabilities"], estimator.predict_proba(X), atol=1e-4)


def test_precomputed_kernel_error_names_the_kernel():
    model = wm.SVC(kernel="precomputed").fit(np.eye(2), [0, 1])
    with pytest.raises(ValueError, match="kernel is 'precomputed'"):
        run_onnx(model, np.eye(2))


def test_importing_widemargin_does_not_import_skl2onnx():
    program = "import sys, widemargin; assert 'skl2onnx' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)
