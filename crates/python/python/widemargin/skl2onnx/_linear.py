"""Converters for the linear models."""

from typing import Any

from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from widemargin.skl2onnx._delegation import Conversion


def build_surrogate(sklearn_class: type, estimator: Any) -> Any:
    """Return an instance of `sklearn_class` with the coefficients of `estimator`."""
    check_is_fitted(estimator)
    surrogate = sklearn_class()
    surrogate.coef_, surrogate.intercept_ = estimator._get_hyperplanes(estimator.n_features_in_)
    if is_classifier(estimator):
        surrogate.classes_ = estimator.classes_
    else:
        surrogate.coef_ = surrogate.coef_.ravel()
    return surrogate


def convert_linear_model(sklearn_class: type, conversion: Conversion) -> None:
    """Convert any estimator whose model is `coef_` and `intercept_`."""
    estimator = conversion.estimator
    surrogate = build_surrogate(sklearn_class, estimator)
    options = conversion.container.get_options(estimator) or {}
    outputs = conversion.delegate(sklearn_class, surrogate, conversion.operator.inputs, options)
    conversion.bind_outputs(outputs)
