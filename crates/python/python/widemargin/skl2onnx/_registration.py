"""Registration of the converters, shape calculators and parsers."""

from collections.abc import Callable
from functools import partial
from typing import Any

from skl2onnx import get_model_alias, update_registered_converter, update_registered_parser
from skl2onnx._parse import sklearn_parsers_map
from skl2onnx.common._registration import get_converter
from sklearn import linear_model, svm

import widemargin
from widemargin.skl2onnx import _kernel_svm, _linear
from widemargin.skl2onnx._delegation import Conversion, calculate_shapes

_KERNEL_SVMS = (svm.SVC, svm.NuSVC, svm.SVR, svm.NuSVR, svm.OneClassSVM)
_LINEAR_MODELS = (svm.LinearSVC, svm.LinearSVR, linear_model.Perceptron)


def register_converters() -> None:
    """Register the estimator that has the name of each scikit-learn class."""
    for sklearn_class in _KERNEL_SVMS:
        _register(sklearn_class, _kernel_svm.build_surrogate, _kernel_svm.convert_kernel_svm)
    for sklearn_class in _LINEAR_MODELS:
        build_surrogate = partial(_linear.build_surrogate, sklearn_class)
        _register(sklearn_class, build_surrogate, _linear.convert_linear_model)
    update_registered_parser(widemargin.SVC, _parse_svc)
    update_registered_parser(widemargin.NuSVC, _parse_svc)


def _register(
    sklearn_class: type,
    build_surrogate: Callable[[Any], Any],
    convert: Callable[[type, Conversion], None],
) -> None:
    # skl2onnx checks the parameter names of these two functions.
    def shape_calculator(operator: Any) -> None:
        calculate_shapes(sklearn_class, build_surrogate(operator.raw_operator), operator)

    def converter(scope: Any, operator: Any, container: Any) -> None:
        convert(sklearn_class, Conversion(scope, operator, container))

    name = sklearn_class.__name__
    estimator_class = getattr(widemargin, name)
    options = get_converter(get_model_alias(sklearn_class)).get_allowed_options()
    update_registered_converter(
        estimator_class, f"Widemargin{name}", shape_calculator, converter, options=options
    )
    # Registration gives every classifier the ZipMap parser, which `LinearSVC` does not use.
    if sklearn_class not in sklearn_parsers_map:
        sklearn_parsers_map.pop(estimator_class, None)


def _parse_svc(scope: Any, model: Any, inputs: list[Any], custom_parsers: Any = None) -> Any:
    """Add the ZipMap output exactly when skl2onnx adds it for `sklearn.svm.SVC`.

    It omits the ZipMap if `probability` is falsy, which the default of scikit-learn 1.9 is not.
    """
    if not (model.probability or svm.SVC().probability):
        scope.add_options(id(model), {"zipmap": False})
    return sklearn_parsers_map[svm.SVC](scope, model, inputs, custom_parsers=custom_parsers)
