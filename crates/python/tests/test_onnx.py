"""The ONNX export, run in ONNX Runtime and compared with the outputs of the model itself."""

import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidArgument

import widemargin as wm

REPOSITORY = Path(__file__).parents[3]
FIXED_PARAMETERS = {"C": 10, "gamma": 1, "prune": False}
TOLERANCE = {"rtol": 1e-4, "atol": 1e-4}


def create_session(model):
    contents = model.to_onnx()
    onnx.checker.check_model(contents, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(contents, options)


def convert_column(column):
    if column.dtype.kind == "M":
        return ((column - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)).to_numpy()
    if column.dtype.kind in "if":
        return column.to_numpy(float)
    return column.fillna("").to_numpy(object)


def run_session(session, X):
    if isinstance(X, pd.DataFrame):
        inputs = {entry.name: convert_column(X[entry.name]) for entry in session.get_inputs()}
    else:
        inputs = {"features": X}
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(None, inputs), strict=True))


def assert_outputs_match(model, X):
    session = create_session(model)
    outputs = run_session(session, X)
    if isinstance(model, wm.SwarmSVR):
        assert_allclose(outputs["prediction"], model.predict(X), **TOLERANCE)
    elif isinstance(model, wm.AnomalyDetector):
        assert_allclose(outputs["anomaly_score"], -model.score_samples(X), **TOLERANCE)
        is_clear = np.abs(model.decision_function(X)) > 1e-4
        assert_array_equal(outputs["prediction"][is_clear], model.predict(X)[is_clear] == -1)
    else:
        assert outputs["prediction"].tolist() == [str(label) for label in model.predict(X)]
        assert ("probabilities" in outputs) == hasattr(model, "predict_proba")
        if "probabilities" in outputs:
            assert_allclose(outputs["probabilities"], model.predict_proba(X), **TOLERANCE)
    for row_count in (0, 1):
        for name, values in run_session(session, X[:row_count]).items():
            assert values.shape == outputs[name][:row_count].shape


def perturb_rows(X):
    """Return the training rows, and rows between and beyond them."""
    return np.vstack([X, X + np.random.default_rng(0).normal(scale=2, size=X.shape)])


def read_document(model, directory):
    model.save(directory / "model.json")
    return json.loads((directory / "model.json").read_text())


def load_document(document, directory):
    (directory / "model.json").write_text(json.dumps(document))
    return wm.load(directory / "model.json")


@pytest.mark.parametrize("kernel", ["rbf", "laplacian", "exponential", "linear", "poly", "sigmoid"])
def test_each_kernel_matches(kernel, binary_data, multiclass_data, regression_data):
    parameters = {"kernel": kernel, "C": 1, "gamma": None if kernel == "linear" else 0.5}
    for X, y in (binary_data, multiclass_data):
        model = wm.SwarmSVC(probability=True, effort="fast", **parameters).fit(X, y)
        assert_outputs_match(model, perturb_rows(X))
    regressor = wm.SwarmSVR(epsilon=0.1, effort="fast", **parameters).fit(*regression_data)
    assert_outputs_match(regressor, perturb_rows(regression_data[0]))


@pytest.mark.parametrize("scaling", ["minmax", "standard", "rank", "robust", "unit_norm", "none"])
@pytest.mark.parametrize("density", [1, 0.1])
def test_each_scaling_matches(scaling, density):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 32)) * (rng.random((400, 32)) < density)
    X[:, 3], X[0] = 0, 0
    model = wm.SwarmSVR(C=1, gamma=0.05, epsilon=0.1, scaling=scaling, cv=2)
    assert_outputs_match(model.fit(X[:300], X[:300, :8].sum(axis=1)), X)


def test_graph_equals_the_formulas_of_the_model_file_in_double_precision(regression_data, tmp_path):
    X, y = perturb_rows(regression_data[0]), 1000 * regression_data[1]
    model = wm.SwarmSVR(C=10, gamma=1, epsilon=100, kernel="laplacian", scaling="robust")
    member = read_document(model.fit(regression_data[0], y), tmp_path)["members"][0]
    maps, svm = member["scaler"]["maps"]["piecewise_linear"], member["estimator"]["kernel"]
    rows = np.column_stack([np.interp(X[:, j], *np.transpose(maps[j])) for j in range(3)])
    support_vectors = np.reshape(svm["support_vectors"]["values"], (-1, 3))
    distances = np.abs(rows[:, None] - support_vectors).sum(axis=2)
    kernel_values = np.exp(-svm["kernel"]["laplacian"]["gamma"] * distances)
    scores = kernel_values @ svm["coefficients"] + svm["biases"][0]
    expected = scores * member["output"]["scale"] + member["output"]["center"]
    assert_allclose(run_session(create_session(model), X)["prediction"], expected, atol=1e-8)


def test_distances_do_not_cancel_far_from_the_origin(regression_data):
    X = regression_data[0] + 1e8
    model = wm.SwarmSVR(C=1, gamma=1, epsilon=0.1, scaling="none").fit(X, regression_data[1])
    assert_outputs_match(model, X)


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"scoring": "f1"},
        {"scoring": "neg_log_loss"},
        {"class_weight": "balanced", "probability": True},
    ],
)
def test_each_decision_rule_matches(parameters, binary_data, multiclass_data):
    for X, y in (binary_data, multiclass_data):
        model = wm.SwarmSVC(**FIXED_PARAMETERS, **parameters).fit(X, y)
        assert_outputs_match(model, perturb_rows(X))


def test_given_threshold_matches(binary_data):
    model = wm.SwarmSVC(threshold=0.8, probability=True, **FIXED_PARAMETERS).fit(*binary_data)
    assert_outputs_match(model, perturb_rows(binary_data[0]))


def test_tied_votes_match():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(180, 3)), np.arange(180) % 9
    model = wm.SwarmSVC(probability=True, **FIXED_PARAMETERS).fit(X, y)
    assert (model.decision_function(perturb_rows(X)).max(axis=1) < 0).any()
    assert_outputs_match(model, perturb_rows(X))


def test_class_without_weight_matches(multiclass_data):
    X, y = multiclass_data
    model = wm.SwarmSVC(probability=True, **FIXED_PARAMETERS).fit(X, y, sample_weight=y != 1)
    assert_outputs_match(model, perturb_rows(X))


def test_anomaly_detector_matches(binary_data):
    assert_outputs_match(wm.AnomalyDetector().fit(binary_data[0]), perturb_rows(binary_data[0]))


@pytest.mark.parametrize("kernel", ["rbf", "laplacian"])
@pytest.mark.parametrize("class_count", [None, 2, 5])
def test_partitioned_svm_matches(kernel, class_count, tmp_path):
    X = np.random.default_rng(0).random((7000, 2)) * [1, 0.1]
    # Most of the space has one class, so that some leaves are pure and others lack a class.
    y = np.maximum(X[:, 0] - 0.75, 0) * 4
    parameters = {"kernel": kernel, "C": 1, "gamma": 5, "scaling": "none", "cv": 2}
    if class_count is None:
        model = wm.SwarmSVR(solver="partitioned", epsilon=0.05, **parameters).fit(X, y)
    else:
        model = wm.SwarmSVC(solver="partitioned", probability=True, prune=False, **parameters)
        model.fit(X, np.ceil(y * (class_count - 1)).astype(int))
    trees = read_document(model, tmp_path)["members"][0]["estimator"]["partitioned"]["trees"]
    assert len(trees) > 1
    assert_outputs_match(model, perturb_rows(X[:300]))


def test_ensemble_with_a_projection_and_a_log_target_matches(regression_data, tmp_path):
    model = wm.SwarmSVR(C=1, gamma=1, epsilon=0.1).fit(*regression_data)
    document = read_document(model, tmp_path)
    member = document["members"][0]
    projection = np.random.default_rng(0).normal(size=9).tolist()
    output = {"center": 0.5, "scale": 2, "log_unit": 3, "range": [-1, 2]}
    document["members"] += [member | {"projection": projection}, member | {"output": output}]
    assert_outputs_match(load_document(document, tmp_path), perturb_rows(regression_data[0]))


@pytest.mark.parametrize("classes", [[0, 1, 2, 3], [0, 2, 3], [1, 3]])
@pytest.mark.parametrize("kind", ["linear_classifier", "perceptron"])
def test_linear_classifiers_match(kind, classes, multiclass_data, tmp_path):
    document = read_document(wm.SwarmSVC(**FIXED_PARAMETERS).fit(*multiclass_data), tmp_path)
    weights = np.random.default_rng(0).normal(size=(len(classes) if len(classes) > 2 else 1, 6))
    biases = (-weights.sum(axis=1) / 2).tolist()
    if kind == "perceptron":
        lines = [{"weights": list(row), "bias": -row.sum() / 2} for row in weights]
        estimator = {"lines": lines, "epochs": 1, "stop": "converged"}
    else:
        rows = {"features": 6, "values": weights.ravel().tolist()}
        estimator = {"model": {"weights": rows, "biases": biases}}
    document["members"][0]["estimator"] = {kind: estimator | {"classes": classes}}
    softmax = {"slope": 1.5, "intercepts": [0.5, -0.5, 0, 1]}
    document["decision"]["classification"]["calibration"] = {"softmax": softmax}
    assert_outputs_match(load_document(document, tmp_path), perturb_rows(multiclass_data[0]))


def test_linear_regressor_with_selected_features_matches(regression_data, tmp_path):
    document = read_document(wm.SwarmSVR(C=1, gamma=1, epsilon=0.1).fit(*regression_data), tmp_path)
    linear = {"weights": {"features": 3, "values": [1, -2, 3]}, "biases": [0.5]}
    document["members"][0] |= {
        "input_features": 5,
        "selected_features": [0, 2, 4],
        "estimator": {"linear_regressor": linear},
    }
    X = np.random.default_rng(0).normal(size=(20, 5))
    assert_outputs_match(load_document(document, tmp_path), X)


def create_table(row_count, first_date, day_count):
    rng = np.random.default_rng(day_count)
    offsets = pd.to_timedelta(rng.integers(24 * day_count, size=row_count), unit="h")
    table = pd.DataFrame(
        {
            "age": rng.normal(40, 10, row_count),
            "city": rng.choice(["Oslo", "New York", "Århus"], row_count),
            "joined": pd.Timestamp(first_date) + offsets,
        }
    )
    return table.mask(rng.random(table.shape) < 0.1)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_table_with_missing_values_categories_and_dates_matches(tmp_path):
    X = create_table(300, "2020-01-01", 1000)
    date = X.joined.dt
    seasonality = (date.hour / 24 + date.day_of_week / 7 + date.month / 12).fillna(1.5)
    y = X.age.fillna(0) / 100 + (X.city == "Oslo") / 4 + seasonality
    model = wm.SwarmSVR(C=1, gamma=0.2, epsilon=0.1).fit(X, y)
    fields = read_document(model, tmp_path)["schema"]["fields"]
    assert fields[2]["role"]["numeric"]["calendar"] == ["hour", "weekday", "month"]
    new_rows = create_table(3000, "1890-01-01", 80_000)
    new_rows.loc[:5, "city"] = ["Paris", "OSLO", "new york", "århus", "NA", "null"]
    assert_outputs_match(model, pd.concat([X, new_rows]))


def test_column_named_as_an_output_gets_an_underscore(binary_data):
    X = pd.DataFrame(binary_data[0][:, :2], columns=["prediction", "my column"])
    session = create_session(wm.SwarmSVC(**FIXED_PARAMETERS).fit(X, binary_data[1]))
    assert [entry.name for entry in session.get_inputs()] == ["prediction_", "my column"]
    assert json.loads(session.get_modelmeta().custom_metadata_map["classes"]) == ["0", "1"]


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_non_finite_matrix_input_fails(value, binary_data):
    session = create_session(wm.SwarmSVC(**FIXED_PARAMETERS).fit(*binary_data))
    with pytest.raises((Fail, InvalidArgument), match="NaN or infinite"):
        run_session(session, np.array([[0, 0, value, 0, 0, 0]]))


@pytest.mark.parametrize("name", ["linear", "perceptron", "polynomial", "regression", "searched"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_format_1_models_match(name):
    model = wm.load(REPOSITORY / f"tests/models/1/{name}.json")
    table = pd.read_csv(REPOSITORY / "tests/models/1/table.csv", parse_dates=["joined"])
    assert_outputs_match(model, table)


def test_documentation_example_runs(tmp_path, monkeypatch):
    text = (REPOSITORY / "docs/onnx.md").read_text(encoding="utf-8")
    example = text.split("```python\n")[1].split("```")[0]
    monkeypatch.chdir(tmp_path)
    exec(compile(example, "onnx.md", "exec"), {})  # noqa: S102
