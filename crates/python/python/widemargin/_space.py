"""The axes of a search."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

# A distribution is searched between these quantiles, since its ends may be infinite or excluded.
_TAIL_PROBABILITY = 1e-6


@dataclass(frozen=True)
class Real:
    """Real numbers from `low` to `high`; with `log`, searched uniformly in their logarithm."""

    low: float
    high: float
    log: bool = False

    def _encode(self) -> tuple[str, float, float]:
        return "log" if self.log else "linear", self.low, self.high

    def _decode(self, coordinate: float) -> float:
        return coordinate


@dataclass(frozen=True)
class Integer:
    """Integers from `low` to `high`, inclusive."""

    low: int
    high: int

    def __post_init__(self) -> None:
        if not (isinstance(self.low, Integral) and isinstance(self.high, Integral)):
            raise TypeError(f"the bounds of {self} must be integers")

    def _encode(self) -> tuple[str, float, float]:
        return "integer", self.low, self.high

    def _decode(self, coordinate: float) -> int:
        return int(coordinate)


@dataclass(frozen=True)
class Categorical:
    """One of several unordered choices. In a point of `minimize` it is the choice's index."""

    choices: Sequence[Any]

    def _encode(self) -> tuple[str, float, float]:
        return "categorical", 0, len(self.choices) - 1

    def _decode(self, coordinate: float) -> Any:
        return self.choices[int(coordinate)]


@dataclass(frozen=True)
class Quantiles:
    """A SciPy distribution, searched uniformly in probability."""

    distribution: Any

    def _encode(self) -> tuple[str, float, float]:
        return "linear", _TAIL_PROBABILITY, 1 - _TAIL_PROBABILITY

    def _decode(self, coordinate: float) -> float:
        value = float(self.distribution.ppf(coordinate))
        return int(value) if hasattr(self.distribution, "pmf") else value


Axis: TypeAlias = Real | Integer | Categorical | Quantiles


def parse_bounds(bounds: Any) -> list[Axis]:
    """Parse SciPy's `Bounds`, or a pair or an axis for each coordinate."""
    if hasattr(bounds, "lb"):
        bounds = zip(*np.broadcast_arrays(bounds.lb, bounds.ub), strict=True)
    axes: list[Axis] = []
    for index, bound in enumerate(bounds):
        try:
            axes.append(bound if isinstance(bound, Axis) else Real(*_parse_pair(bound)))
        except (TypeError, ValueError):
            expected = "a pair of finite numbers, a Real, an Integer or a Categorical"
            raise ValueError(f"bounds[{index}] is {bound!r}, but must be {expected}") from None
    return axes


def _parse_pair(bound: Any) -> tuple[float, float]:
    low, high = bound
    return float(low), float(high)


def parse_parameter_axis(name: str, values: Any) -> Axis:
    """Parse one entry of `SwarmSearchCV`'s search space."""
    if isinstance(values, Axis):
        return values
    if hasattr(values, "ppf"):
        return Quantiles(values)
    if isinstance(values, tuple) and len(values) == 2 and all(map(_is_number, values)):
        # scikit-learn would read two choices here, and scikit-optimize a range.
        raise ValueError(
            f"the values of {name!r} are {values}, which could be a range or two choices: "
            f"write Real{values}, Integer{values} or {list(values)}"
        )
    if isinstance(values, list | tuple | range | np.ndarray):
        return Categorical(list(values))
    raise ValueError(
        f"the values of {name!r} are {values!r}, but must be a Real, an Integer, a Categorical, "
        "a list of choices or a SciPy distribution"
    )


def decode_candidate(
    axes: Mapping[str, Axis], point: list[float]
) -> tuple[Hashable, dict[str, Any]]:
    """Return a key that equal candidates share, and the parameters at a point of the swarm."""
    key, candidate = [], {}
    for (name, axis), coordinate in zip(axes.items(), point, strict=True):
        candidate[name] = axis._decode(coordinate)
        key.append(coordinate if isinstance(axis, Categorical) else candidate[name])
    return tuple(key), candidate


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)
