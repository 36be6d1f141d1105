"""Loading of a model file as an estimator."""

import os
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from widemargin import _core
from widemargin._pipeline.anomaly import AnomalyDetector
from widemargin._pipeline.classifier import SwarmSVC
from widemargin._pipeline.inputs import SvmlightInputs, TableInputs
from widemargin._pipeline.regressor import SwarmSVR


def load(path: str | os.PathLike[str]) -> SwarmSVC | SwarmSVR | AnomalyDetector:
    """Read a model that `save`, Rust or the command line wrote, as a fitted estimator.

    A model of a table selects a data frame's columns by name, in any order, and encodes its text,
    dates and missing values as the command line does. The file stores labels as text: they load as
    integers, floats or booleans if all of them parse as such, and otherwise as strings.
    """
    model = _core.Model.load(path)
    report = model.get_report()
    estimator = _create_estimator(report)
    inputs = model.describe_inputs()
    estimator.n_features_in_ = inputs.pop("feature_count")
    if "svmlight_columns" in inputs:
        estimator._inputs = SvmlightInputs(np.array(inputs["svmlight_columns"]))
    elif inputs:
        estimator._inputs = TableInputs(**inputs)
        estimator.n_features_in_ = len(inputs["names"])
        if inputs["has_header"]:
            estimator.feature_names_in_ = np.array(inputs["names"], dtype=object)
    estimator._set_model(model, report)
    return estimator


def _create_estimator(report: dict[str, Any]) -> SwarmSVC | SwarmSVR | AnomalyDetector:
    seed = report["seed"]
    if report["task"] == "anomaly":
        return AnomalyDetector(random_state=seed)
    if report["task"] == "regression":
        return SwarmSVR(random_state=seed)
    classifier = SwarmSVC(probability=report["has_probabilities"], random_state=seed)
    labels = _parse_labels(report["classes"])
    order = np.argsort(labels)
    classifier._set_classes(labels[order], [report["classes"][index] for index in order])
    return classifier


def _parse_labels(names: list[str]) -> NDArray[Any]:
    if sorted(name.lower() for name in names) == ["false", "true"]:
        return np.array([name.lower() == "true" for name in names])
    for parse in (int, float):
        with suppress(ValueError):
            labels = [parse(name) for name in names]
            # A code such as 007 stays a string, but LIBSVM's +1 is a number.
            if [str(label) for label in labels] == [name.removeprefix("+") for name in names]:
                return np.array(labels)
    return np.array(names, dtype=object)
