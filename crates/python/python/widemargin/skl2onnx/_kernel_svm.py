"""Converters for the kernel SVMs."""

import copy
from typing import Any

import numpy as np
from onnx import TensorProto
from scipy import sparse
from skl2onnx.algebra import onnx_ops
from skl2onnx.algebra.complex_functions import onnx_cdist
from skl2onnx.common.data_types import FloatTensorType
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted

from widemargin.skl2onnx._delegation import Conversion

# ONNX's SVM operators implement these kernels.
_OPERATOR_KERNELS = ("linear", "poly", "rbf", "sigmoid")
# These kernels are exp(−γ · distance), and are built from standard operators.
_DISTANCE_METRICS = {"laplacian": "manhattan", "exponential": "euclidean"}

_LABELS_OUTPUT = 0
_SCORES_OUTPUT = 1


def build_surrogate(estimator: Any) -> Any:
    """Return a shallow copy of `estimator` with the attributes that skl2onnx's converter reads."""
    check_is_fitted(estimator)
    supported_kernels = (*_OPERATOR_KERNELS, *_DISTANCE_METRICS)
    if estimator.kernel not in supported_kernels:
        raise ValueError(
            f"kernel is {estimator.kernel!r}, but ONNX export requires one of {supported_kernels}"
        )
    surrogate = copy.copy(estimator)
    surrogate.support_vectors_ = _densify(estimator.support_vectors_)
    surrogate.dual_coef_ = _densify(estimator.dual_coef_)
    surrogate.probA_ = surrogate.probB_ = np.empty(0)
    return surrogate


def convert_kernel_svm(sklearn_class: type, conversion: Conversion) -> None:
    """Convert any of the five kernel SVMs."""
    surrogate = build_surrogate(conversion.estimator)
    inputs = conversion.operator.inputs
    if surrogate.kernel in _DISTANCE_METRICS:
        inputs = [_add_kernel_expansion(conversion, surrogate)]
        _replace_with_identity_expansion(surrogate)
    if is_classifier(surrogate):
        _convert_classifier(sklearn_class, conversion, surrogate, inputs)
    else:
        conversion.bind_outputs(conversion.delegate(sklearn_class, surrogate, inputs, {}))


def _convert_classifier(
    sklearn_class: type, conversion: Conversion, surrogate: Any, inputs: list[Any]
) -> None:
    estimator = conversion.estimator
    raw_scores = conversion.container.get_options(estimator, {"raw_scores": False})["raw_scores"]
    has_probabilities = estimator._model.has_probabilities and not raw_scores
    is_binary = len(estimator.classes_) == 2
    if has_probabilities:
        slopes, intercepts = _get_platt_parameters(estimator)
        if not is_binary:
            # LIBSVM's sigmoid takes the negated decision value.
            surrogate.probA_, surrogate.probB_ = -slopes, intercepts
    labels, scores = conversion.delegate(
        sklearn_class, surrogate, inputs, {"raw_scores": raw_scores}
    )
    if has_probabilities and is_binary:
        scores = _add_binary_sigmoid(conversion, scores, slopes[0], intercepts[0])
    # The ONNX operator always labels by vote, and resolves ties by class order.
    if has_probabilities:
        class_costs = conversion.add_constant(estimator.class_weight_, _SCORES_OUTPUT)
        labels = _add_argmax_labels(conversion, conversion.add_node("Mul", scores, class_costs))
    elif estimator.break_ties and not is_binary:
        labels = _add_argmax_labels(conversion, scores)
    conversion.bind_outputs([labels, scores])


def _get_platt_parameters(estimator: Any) -> tuple[Any, Any]:
    parameters = estimator._model.get_platt_parameters()
    if None in parameters:
        raise ValueError("ONNX export of probabilities requires a positive weight for every class")
    slopes, intercepts = np.transpose(parameters)
    return slopes, intercepts


def _add_kernel_expansion(conversion: Conversion, surrogate: Any) -> Any:
    """Add Σ αᵢ exp(−γ · distance(x, xᵢ)) for each decision function, and return its variable."""
    version = conversion.container.target_opset
    support_vectors = surrogate.support_vectors_
    coefficients = surrogate._get_expansion_coefficients().toarray().T
    rows = onnx_ops.OnnxCast(
        conversion.operator.inputs[0], to=TensorProto.DOUBLE, op_version=version
    )
    distances = onnx_cdist(
        rows,
        support_vectors,
        metric=_DISTANCE_METRICS[surrogate.kernel],
        dtype=np.float64,
        op_version=version,
        dim_in=support_vectors.shape[1],
        dim_out=support_vectors.shape[1],
    )
    exponents = onnx_ops.OnnxMul(distances, np.array([-surrogate._gamma]), op_version=version)
    kernel_values = onnx_ops.OnnxExp(exponents, op_version=version)
    sums = onnx_ops.OnnxMatMul(kernel_values, coefficients, op_version=version)
    output_type = FloatTensorType([None, coefficients.shape[1]])
    output = conversion.scope.declare_local_variable("kernel_expansion", output_type)
    cast = onnx_ops.OnnxCast(sums, to=TensorProto.FLOAT, op_version=version, output_names=[output])
    cast.add_to(conversion.scope, conversion.container)
    return output


def _replace_with_identity_expansion(surrogate: Any) -> None:
    """Make decision function p return input feature p plus its intercept.

    The ONNX operator then only votes and couples probabilities. Its linear kernel has one unit
    support vector per class pair (i, j), which belongs to class i and has coefficient 1 against j.
    """
    class_count = max(len(surrogate.n_support_), 2)
    first_classes, second_classes = np.triu_indices(class_count, 1)
    pair_indices = np.arange(len(first_classes))
    surrogate.kernel = "linear"
    surrogate.support_ = pair_indices
    surrogate.support_vectors_ = np.eye(len(pair_indices))
    surrogate.n_support_ = np.bincount(first_classes, minlength=class_count)
    surrogate.dual_coef_ = np.zeros((class_count - 1, len(pair_indices)))
    surrogate.dual_coef_[second_classes - 1, pair_indices] = 1


def _add_binary_sigmoid(conversion: Conversion, scores: str, slope: float, intercept: float) -> str:
    """Map the scores (f, −f) to the probabilities (σ(−af − b), σ(af + b)).

    The ONNX operator would solve for these iteratively, with an error of about 0.001.
    """
    slopes = conversion.add_constant([-slope, -slope], _SCORES_OUTPUT)
    intercepts = conversion.add_constant([-intercept, intercept], _SCORES_OUTPUT)
    logits = conversion.add_node("Add", conversion.add_node("Mul", scores, slopes), intercepts)
    return conversion.add_node("Sigmoid", logits)


def _add_argmax_labels(conversion: Conversion, scores: str) -> str:
    labels = conversion.estimator.classes_.tolist()
    labels = [label.encode() if isinstance(label, str) else int(label) for label in labels]
    classes = conversion.add_constant(labels, _LABELS_OUTPUT)
    class_indices = conversion.add_node("ArgMax", scores, axis=1, keepdims=0)
    return conversion.add_node("Gather", classes, class_indices)


def _densify(matrix: Any) -> Any:
    return matrix.toarray() if sparse.issparse(matrix) else matrix
