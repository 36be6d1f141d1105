"""Pickles from version 0.1.0, and skops files.

pickles/0.1.0.pickle was written by version 0.1.0. It holds each pickled object together with the
outputs that the object produced then. Never regenerate it with a later version.
"""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import widemargin as wm

RELEASED = pickle.loads((Path(__file__).parent / "pickles" / "0.1.0.pickle").read_bytes())


@pytest.mark.parametrize("name", RELEASED["estimators"])
def test_released_estimator_predicts_the_same(name):
    state, expected_outputs = RELEASED["estimators"][name]
    estimator = pickle.loads(state)
    X = RELEASED["queries"]
    if hasattr(estimator, "feature_names_in_"):
        X = pd.DataFrame(X, columns=estimator.feature_names_in_)
    for model in (estimator, pickle.loads(pickle.dumps(estimator))):
        for method, expected in expected_outputs.items():
            actual = getattr(model, method)(X)
            if (name, method) == ("SwarmSVC", "decision_function"):
                # Multi-class scores are now those that the search optimizes, not vote counts.
                assert_array_equal(actual.argmax(axis=1), expected.argmax(axis=1))
            elif expected.dtype.kind == "f":
                # The float32 kernel values depend on the instruction set in their last bits.
                assert_allclose(actual, expected, atol=1e-5, strict=True)
            else:
                assert_array_equal(actual, expected, strict=True)
    assert clone(estimator).get_params().keys() == estimator.get_params().keys()


def test_released_pruner_keeps_its_indices():
    state, expected = RELEASED["pruner"]
    assert_array_equal(pickle.loads(state).sample_indices_, expected)


def test_released_swarm_state_is_rejected_because_the_algorithm_changed():
    state, _ = RELEASED["swarm"]
    with pytest.raises(ValueError, match="version"):
        pickle.loads(state)


@pytest.mark.parametrize(
    "estimator",
    [
        wm.SVC(probability=True, random_state=0),
        wm.NuSVC(),
        wm.SVR(),
        wm.NuSVR(),
        wm.OneClassSVM(),
        wm.LinearSVC(),
        wm.LinearSVR(),
        wm.Perceptron(),
        wm.SwarmSVC(C=1, gamma=1),
        wm.SwarmSVR(C=1, gamma=1, epsilon=0.1),
        wm.AnomalyDetector(),
        wm.SwarmSearchCV(wm.SVC(), {"C": wm.Real(0.1, 10)}, n_iter=2, n_particles=2, cv=2),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_skops_round_trip_preserves_predictions(estimator, multiclass_data):
    X, y = multiclass_data
    data = skops.io.dumps(estimator.fit(X, y))
    loaded = skops.io.loads(data, trusted=skops.io.get_untrusted_types(data=data))
    assert np.array_equal(loaded.predict(X), estimator.predict(X))
