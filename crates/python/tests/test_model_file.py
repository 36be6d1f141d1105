"""One model file for Python and the command line."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import widemargin as wm

FIXED_PARAMETERS = {"C": 10, "gamma": 2}


def save_and_load(model, directory):
    model.save(directory / "model.json")
    return wm.load(directory / "model.json")


@pytest.mark.parametrize(
    "names",
    [[3, 10], [0.0, 1.0], [False, True], ["no", "yes"], ["007", "1"], ["NA", "EU"], ["a", "A"]],
)
def test_save_and_load_preserve_labels_scores_and_search_results(names, binary_data, tmp_path):
    X, y = pd.DataFrame(binary_data[0]).add_prefix("x"), np.array(names)[binary_data[1]]
    model = wm.SwarmSVC(probability=True, **FIXED_PARAMETERS).fit(X, y)
    loaded = save_and_load(model, tmp_path)
    assert repr(loaded.classes_.tolist()) == repr(sorted(names))
    for method in ("predict", "predict_proba", "decision_function"):
        assert_array_equal(getattr(loaded, method)(X), getattr(model, method)(X))
    assert (loaded.best_params_, loaded.best_score_) == (model.best_params_, model.best_score_)


def test_save_and_load_preserve_a_regressor(regression_data, tmp_path):
    model = wm.SwarmSVR(epsilon=0.1, **FIXED_PARAMETERS).fit(*regression_data)
    assert_array_equal(
        save_and_load(model, tmp_path).predict(regression_data[0]),
        model.predict(regression_data[0]),
    )


def test_loaded_model_matches_columns_by_name(binary_data, tmp_path):
    X = pd.DataFrame(binary_data[0], columns=["id", "label", "1", "c,d", "E", "e"])
    model = wm.SwarmSVC(**FIXED_PARAMETERS).fit(X, binary_data[1])
    loaded, expected = save_and_load(model, tmp_path), model.decision_function(X)
    shuffled = X[X.columns[::-1]].assign(note="text")
    for rows in (shuffled, shuffled.astype(object), X.to_numpy(), X.to_numpy().tolist()):
        assert_array_equal(loaded.decision_function(rows), expected)
    with pytest.raises(ValueError, match="c,d"):
        loaded.predict(X.drop(columns="c,d"))


def test_loaded_model_imputes_the_training_median_and_warns(tmp_path):
    X = pd.DataFrame({"x": [0.0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 50]})
    model = wm.SwarmSVC(**FIXED_PARAMETERS).fit(X, X.x > 4)
    with pytest.warns(UserWarning, match='"x"'):
        actual = save_and_load(model, tmp_path).decision_function(pd.DataFrame({"x": [np.nan, 1]}))
    assert_array_equal(actual, model.decision_function(pd.DataFrame({"x": [5, 1]})))


def test_invalid_files_raise_builtin_exceptions(binary_data, tmp_path):
    model, path = wm.SwarmSVC(**FIXED_PARAMETERS).fit(*binary_data), tmp_path / "model.json"
    with pytest.raises(FileNotFoundError, match=r"model\.json"):
        wm.load(path)
    with pytest.raises(OSError, match="nowhere"):
        model.save(tmp_path / "nowhere" / "model.json")
    model.save(path)
    text = path.read_text()
    path.write_text(text[:100])
    with pytest.raises(ValueError, match="truncated"):
        wm.load(path)
    path.write_text(json.dumps(json.loads(text) | {"format_version": 999}))
    with pytest.raises(ValueError, match="version 999"):
        wm.load(path)


def test_loaded_model_parses_strings_and_preserves_floats(tmp_path):
    X = pd.DataFrame({"x": np.linspace(0, 5, 20)})
    model = wm.SwarmSVC(**FIXED_PARAMETERS).fit(X, X.x > 2)
    loaded, expected = save_and_load(model, tmp_path), pd.DataFrame({"x": [2.501, 0.5]})
    for cells in (["2,501", "0,5"], [2.501, "0.5"]):
        actual = loaded.decision_function(pd.DataFrame({"x": cells}))
        assert_array_equal(actual, model.decision_function(expected))
