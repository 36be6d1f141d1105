"""Validation and encoding of y, sample weights, class weights and groups."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from widemargin import _core
from widemargin._rows import as_float_array
from widemargin._types import ClassWeight, Data, FloatArray, IndexArray


@dataclass(frozen=True)
class Labels:
    """The sorted classes and their weights, with each row's class index and sample weight."""

    classes: NDArray[Any]
    class_factors: list[float]
    indices: IndexArray
    weights: FloatArray


def encode_labels(
    y: Data, row_count: int, sample_weight: Data = None, class_weight: ClassWeight = None
) -> Labels:
    """Encode y, which must have at least two classes with positive sample weight."""
    classes, indices = _encode_classes(_validate_column(y, row_count))
    weights = validate_sample_weight(sample_weight, row_count)
    weighted_classes = classes
    if sample_weight is not None:
        weighted_classes = classes[np.unique(indices[weights > 0])]
    if len(weighted_classes) == 1:
        cause = "y has" if len(classes) == 1 else "sample_weight leaves"
        label = weighted_classes.tolist()[0]
        raise ValueError(f"{cause} only one class, {label!r}, but a classifier needs at least two")
    if _is_balanced(class_weight):
        return Labels(classes, _core.compute_balanced_weights(indices, weights), indices, weights)
    return Labels(classes, _resolve_class_weights(class_weight, classes), indices, weights)


def encode_known_labels(
    classes: NDArray[Any], y: Data, row_count: int, sample_weight: Data, class_weight: ClassWeight
) -> Labels:
    """Encode y by the given `classes`, some of which it may lack."""
    batch_classes, batch_indices = _encode_classes(_validate_column(y, row_count))
    batch_labels = batch_classes.tolist()
    index_by_label = {label: index for index, label in enumerate(classes.tolist())}
    if unknown := [label for label in batch_labels if label not in index_by_label]:
        raise ValueError(f"y has the labels {unknown}, which are not in {classes.tolist()}")
    if _is_balanced(class_weight):
        raise ValueError("class_weight is 'balanced', but must be a dict or None for partial_fit")
    class_indices = np.array([index_by_label[label] for label in batch_labels], dtype=np.uint32)
    class_factors = _resolve_class_weights(class_weight, classes)
    weights = validate_sample_weight(sample_weight, row_count)
    return Labels(classes, class_factors, class_indices[batch_indices], weights)


def validate_regression_targets(y: Data, row_count: int) -> FloatArray:
    """Return regression targets as float64."""
    return as_float_array(_validate_column(y, row_count))


def validate_sample_weight(sample_weight: Data, row_count: int) -> FloatArray:
    """Return one weight per row. Rust validates the values."""
    if sample_weight is None:
        return np.ones(row_count)
    weights = np.asarray(sample_weight, dtype=np.float64)
    if weights.shape not in ((), (row_count,)):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {row_count} rows")
    return as_float_array(weights) if weights.ndim else np.full(row_count, weights)


def encode_groups(groups: Data, row_count: int) -> IndexArray:
    """Return each row's group index."""
    column = np.asarray(groups)
    if column.shape != (row_count,):
        raise ValueError(f"groups has shape {column.shape}, but X has {row_count} rows")
    return np.unique(column, return_inverse=True)[1].astype(np.uint32)


def encode_times(times: Data, row_count: int) -> FloatArray:
    """Return each row's time as a number. Rust rejects the NaN of a missing time."""
    column = np.asarray(times)
    if column.shape != (row_count,):
        raise ValueError(f"times has shape {column.shape}, but X has {row_count} rows")
    if column.dtype.kind in "biuf":
        return as_float_array(column)
    if getattr(column[0], "tzinfo", None):
        return as_float_array([time.timestamp() for time in column])
    if column.dtype.kind != "m":
        column = column.astype("datetime64[us]") - np.datetime64(0, "us")
    return as_float_array(column / np.timedelta64(1, "s"))


def _validate_column(y: Data, row_count: int) -> NDArray[Any]:
    # scikit-learn's estimator checks match on parts of these two messages.
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None")
    column = np.asarray(y)
    if column.ndim != 1 or column.dtype.kind == "c":
        column = column_or_1d(y, warn=True)
    if len(column) != row_count:
        raise ValueError(
            f"X and y have inconsistent numbers of samples: {row_count} rows, "
            f"but {len(column)} targets"
        )
    return column


def _encode_classes(y: NDArray[Any]) -> tuple[NDArray[Any], IndexArray]:
    """Return the sorted classes and each row's class index."""
    if y.dtype == object:
        return _encode_strings(y.tolist())
    classes = np.unique(y)
    if y.dtype.kind == "f" and not np.isfinite(classes).all():
        row_index = np.flatnonzero(~np.isfinite(y))[0]
        raise ValueError(f"y contains NaN or infinity: row {row_index} has {y[row_index]}")
    if y.dtype.kind == "f" and (classes % 1).any():
        check_classification_targets(y)
    return classes, np.searchsorted(classes, y).astype(np.uint32)


def _encode_strings(labels: list[Any]) -> tuple[NDArray[Any], IndexArray]:
    """Encode by hashing, which is many times faster than `np.unique` on an object array."""
    unique_labels = set(labels)
    if not all(isinstance(label, str) for label in unique_labels):
        row_index = next(index for index, label in enumerate(labels) if not isinstance(label, str))
        raise ValueError(
            f"Unknown label type: y has dtype object, so every label must be a string, "
            f"but row {row_index} has {labels[row_index]!r}"
        )
    index_by_label = {label: index for index, label in enumerate(sorted(unique_labels))}
    indices = np.fromiter(map(index_by_label.__getitem__, labels), np.uint32, len(labels))
    return np.array(list(index_by_label), dtype=object), indices


def _is_balanced(class_weight: object) -> bool:
    return isinstance(class_weight, str) and class_weight == "balanced"


def _resolve_class_weights(class_weight: Any, classes: NDArray[Any]) -> list[float]:
    if class_weight is None:
        return [1.0] * len(classes)
    if not hasattr(class_weight, "items"):
        raise ValueError(
            f"class_weight is {class_weight!r}, but must be 'balanced', a dict or None"
        )
    labels = classes.tolist()
    # A fold may lack a weighted class. An unknown key beside an unweighted class suggests a typo.
    unknown = [label for label, _ in class_weight.items() if label not in labels]
    if unknown and any(label not in class_weight for label in labels):
        raise ValueError(f"class_weight has the keys {unknown}, but the classes are {labels}")
    for label, weight in class_weight.items():
        if not 0 <= weight < np.inf:
            raise ValueError(
                f"class_weight[{label!r}] is {weight}, but must be finite and non-negative"
            )
    return [float(class_weight.get(label, 1.0)) for label in labels]
