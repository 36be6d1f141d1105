"""Converts SciPy's constraint objects, and plain functions, to the forms that a swarm takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import LinearConstraint, NonlinearConstraint
from scipy.sparse import issparse

from widemargin._rows import as_float_array
from widemargin._types import FloatArray


@dataclass(frozen=True)
class BoundedFunction:
    """The constraint lower ≤ function(x, *args) ≤ upper, elementwise."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    lower: FloatArray
    upper: FloatArray

    def split_values(self, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the inequalities (≤ 0) and equalities (= 0), given a row for each point."""
        value_count = values.shape[1]
        if {self.lower.size, self.upper.size} - {1, value_count}:
            sizes = f"its lb has {self.lower.size} and its ub has {self.upper.size}"
            raise ValueError(f"a constraint returned {value_count} values, but {sizes}")
        lower = np.broadcast_to(self.lower, value_count)
        upper = np.broadcast_to(self.upper, value_count)
        is_equality = lower == upper
        has_lower = ~is_equality & np.isfinite(lower)
        has_upper = ~is_equality & np.isfinite(upper)
        below = lower[has_lower] - values[:, has_lower]
        above = values[:, has_upper] - upper[has_upper]
        return np.hstack([below, above]), values[:, is_equality] - lower[is_equality]


def parse_constraints(
    constraints: Any, args: tuple[Any, ...]
) -> tuple[list[LinearConstraint], list[BoundedFunction]]:
    """Split the `constraints` of `minimize` into linear and nonlinear ones."""
    linear, nonlinear = [], []
    for index, constraint in enumerate(_wrap_in_sequence(constraints)):
        if isinstance(constraint, LinearConstraint):
            linear.append(constraint)
        elif isinstance(constraint, NonlinearConstraint):
            _validate_nonlinear_constraint(index, constraint)
            lower, upper = (
                as_float_array(constraint.lb).ravel(),
                as_float_array(constraint.ub).ravel(),
            )
            nonlinear.append(BoundedFunction(constraint.fun, (), lower, upper))
        elif callable(constraint):
            nonlinear.append(
                BoundedFunction(constraint, args, as_float_array(-np.inf), as_float_array(0))
            )
        else:
            expected = "a function, a LinearConstraint or a NonlinearConstraint"
            raise TypeError(f"constraints[{index}] is {constraint!r}, but must be {expected}")
    return linear, nonlinear


def _validate_nonlinear_constraint(index: int, constraint: NonlinearConstraint) -> None:
    lower, upper = as_float_array(constraint.lb), as_float_array(constraint.ub)
    if not np.all((lower <= upper) & (lower < np.inf) & (upper > -np.inf)):
        bounds = f"lb={constraint.lb} and ub={constraint.ub}"
        raise ValueError(f"constraints[{index}] has {bounds}, which no finite value is between")
    if np.any(constraint.keep_feasible):
        raise ValueError(
            f"constraints[{index}] has keep_feasible=True, which only a LinearConstraint supports"
        )


def convert_linear_constraints(constraints: Any) -> list[tuple[list[float], float, float]]:
    """Return the coefficients and the bounds of each row."""
    rows: list[tuple[list[float], float, float]] = []
    for index, constraint in enumerate(_wrap_in_sequence(constraints)):
        if not isinstance(constraint, LinearConstraint):
            found = f"linear_constraints[{index}] is {constraint!r}"
            raise TypeError(f"{found}, but must be a scipy.optimize.LinearConstraint")
        matrix = as_float_array(constraint.A.toarray() if issparse(constraint.A) else constraint.A)
        lower = np.broadcast_to(constraint.lb, len(matrix))
        upper = np.broadcast_to(constraint.ub, len(matrix))
        rows.extend(zip(matrix.tolist(), lower.tolist(), upper.tolist(), strict=True))
    return rows


def convert_rows(name: str, values: ArrayLike | None, row_count: int) -> FloatArray:
    """Return a value or a row of values for each point as a matrix. None has no columns."""
    if values is None:
        return np.empty((row_count, 0))
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be real numbers, but are an array of {array.dtype}")
    array = as_float_array(array)
    if len(array) != row_count:
        raise ValueError(f"there are {row_count} costs, but {len(array)} rows of {name}")
    return array.reshape(row_count, array.size // max(row_count, 1))


def _wrap_in_sequence(constraints: Any) -> Sequence[Any]:
    if constraints is None:
        return []
    return constraints if isinstance(constraints, list | tuple) else [constraints]
