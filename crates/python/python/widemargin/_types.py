"""Type aliases for annotations."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

FloatArray: TypeAlias = NDArray[np.float64]
FeatureArray: TypeAlias = NDArray[np.float32 | np.float64]
IndexArray: TypeAlias = NDArray[np.uint32]
SizeArray: TypeAlias = NDArray[np.uintp]

# Any X or y that scikit-learn accepts: an array, a list, a data frame or a sparse matrix.
Data: TypeAlias = Any

# The extension module's matrix: dense, or CSR as (offsets, indices, values, feature count).
Rows: TypeAlias = FeatureArray | tuple[SizeArray, IndexArray, FeatureArray, int]

# The pair (coef_, intercept_) of a linear model.
Hyperplanes: TypeAlias = tuple[FloatArray, FloatArray]

ClassWeight: TypeAlias = Mapping[Any, float] | Literal["balanced"] | None
Gamma: TypeAlias = float | Literal["scale", "auto"]
Kernel: TypeAlias = (
    Literal["linear", "poly", "rbf", "sigmoid", "laplacian", "exponential", "precomputed"]
    | Callable[[Data, Data], Data]
)
RandomState: TypeAlias = int | np.random.RandomState | np.random.Generator | None
