"""Data frames with text, categories, booleans, dates and missing values."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import widemargin as wm

FIXED_PARAMETERS = {"C": 10, "gamma": 0.3}
ROW_COUNT = 96


def make_frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "size": np.where(rng.random(ROW_COUNT) < 0.1, np.nan, rng.normal(size=ROW_COUNT)),
            "count": rng.integers(0, 9, ROW_COUNT),
            "city": rng.choice(np.array(["Oslo", "Rome", None]), ROW_COUNT),
            "plan": pd.Categorical(rng.choice(["basic", "pro"], ROW_COUNT)),
            "member": rng.random(ROW_COUNT) < 0.5,
            "joined": pd.to_datetime(1.7e9 + rng.integers(0, 10**7, ROW_COUNT), unit="s"),
            "wait": pd.to_timedelta(rng.integers(0, 10**5, ROW_COUNT), unit="s"),
        }
    )
    return frame, (frame.city.isna() | frame.member).to_numpy()


def convert(frame, library):
    if library == "pandas":
        return frame
    if library == "nullable":
        return frame.convert_dtypes()
    if library == "text":
        return frame.astype(str)
    table = pytest.importorskip("pyarrow").Table.from_pandas(frame)
    return table if library == "pyarrow" else pytest.importorskip("polars").from_arrow(table)


@pytest.mark.parametrize("library", ["pandas", "nullable", "text", "pyarrow", "polars"])
def test_every_frame_gives_the_same_model_and_matches_by_name(library, tmp_path):
    frame, y = make_frame()
    expected = wm.SwarmSVC(**FIXED_PARAMETERS).fit(frame, y).decision_function(frame)
    assert_array_equal(expected > 0, y)
    model = wm.SwarmSVC(**FIXED_PARAMETERS).fit(convert(frame, library), y)
    assert model.feature_names_in_.tolist() == frame.columns.tolist()
    model.save(tmp_path / "model.json")
    reordered = convert(frame[frame.columns[::-1]].assign(extra="x"), library)
    for estimator in (model, wm.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert_array_equal(estimator.decision_function(reordered), expected)
    with pytest.raises(ValueError, match='not here: "city"'):
        model.predict(convert(frame.drop(columns="city"), library))


def test_pandas_needs_no_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd, widemargin as wm
frame = pd.DataFrame({"city": ["Oslo", "Rome", None] * 10, "day": pd.Timestamp("2024-01-01")})
print(wm.SwarmSVC(C=10, gamma=1).fit(frame, frame.city.isna()).predict(frame[:3]).tolist())
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert output.stdout.strip() == b"[False, False, True]"


def test_free_text_is_learned_by_a_regressor():
    words = np.array(["awful", "lovely"])
    y = np.arange(ROW_COUNT) % 2
    frame = pd.DataFrame({"review": [f"a {word} item {row}" for row, word in enumerate(words[y])]})
    model = wm.SwarmSVR(epsilon=0.01, **FIXED_PARAMETERS).fit(frame, y)
    predictions = model.predict(pd.DataFrame({"review": ["An AWFUL item", "Lovely!"]}))
    assert predictions.round().tolist() == [0, 1]


def test_an_identifier_that_repeats_groups_the_folds():
    rng = np.random.default_rng(0)
    patients = np.repeat(np.arange(40), 5)
    frame = pd.DataFrame(rng.normal(size=(40, 4))[patients]).add_prefix("x")
    frame += rng.normal(scale=0.01, size=frame.shape)
    y = rng.integers(0, 2, 40)[patients]
    with pytest.warns(UserWarning, match='"patient_id"'):
        detected = wm.SwarmSVC(n_iter=6).fit(frame.assign(patient_id=patients), y)
    given = wm.SwarmSVC(n_iter=6).fit(frame, y, groups=patients)
    assert detected.best_score_ == given.best_score_ < 0.8


def test_given_groups_take_precedence_over_a_detected_date():
    rng = np.random.default_rng(0)
    patients = np.tile(np.arange(40), 5)
    frame = pd.DataFrame(rng.normal(size=(40, 4))[patients]).add_prefix("x")
    frame += rng.normal(scale=0.01, size=frame.shape)
    frame["visit"] = pd.date_range("2024-01-01", periods=len(frame))
    y = rng.integers(0, 2, 40)[patients]
    with pytest.warns(UserWarning, match='"visit"'):
        by_time, by_group = (wm.SwarmSVC().fit(frame, y, groups=g) for g in (None, patients))
    assert by_time.best_score_ > 0.9
    assert by_group.best_score_ < 0.8


def test_anomaly_detector_uses_a_column_named_like_a_target():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["x", "target"])
    probes = pd.DataFrame({"x": [0.0, 0.0], "target": [0.0, 9.0]})
    assert_array_equal(wm.AnomalyDetector().fit(frame).predict(probes), [1, -1])


def test_sample_weight_decides_the_imputation_value(tmp_path):
    frame = pd.DataFrame({"x": [1.0, 2.5, 3.0, 4.0, 50.0, 60.0]})
    weights = [1, 1, 1, 1, 9, 1]
    model = wm.SwarmSVC(cv=2, **FIXED_PARAMETERS).fit(frame, [0, 1] * 3, weights)
    model.save(tmp_path / "model.json")
    schema = json.loads((tmp_path / "model.json").read_text())["schema"]
    assert schema["fields"][0]["role"]["numeric"]["impute"] == 50


def test_errors_name_the_row_and_column_in_python_terms():
    frame = pd.DataFrame({"x": [1.0, 2.5, np.inf, 4.0], "day": ["01/02/2024", "03/04/2024"] * 2})
    with pytest.raises(ValueError, match='row 2, column "x": "inf" is not a finite'):
        wm.SwarmSVC().fit(frame[["x"]], [0, 1, 0, 1])
    with pytest.raises(ValueError, match="convert the column to a datetime dtype"):
        wm.SwarmSVC().fit(frame[["day"]], [0, 1, 0, 1])


def test_integer_column_labels_match_in_any_order():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(ROW_COUNT, 2)))
    model = wm.SwarmSVC(**FIXED_PARAMETERS).fit(frame, frame[0] > 0)
    assert_array_equal(model.predict(frame[[1, 0]]), model.predict(frame.to_numpy()))


def test_a_column_of_lists_is_left_out():
    frame, y = make_frame()
    expected = wm.SwarmSVC(**FIXED_PARAMETERS).fit(frame, y).predict(frame)
    nested = frame.assign(tags=[["a"]] * ROW_COUNT)
    with pytest.warns(UserWarning, match="tags"):
        model = wm.SwarmSVC(**FIXED_PARAMETERS).fit(nested, y)
    assert_array_equal(model.predict(nested), expected)
