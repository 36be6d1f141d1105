"""DensityPruner."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from widemargin import _core
from widemargin._rows import to_native_rows, validate_fit_input
from widemargin._seeds import resolve_seed
from widemargin._targets import encode_labels
from widemargin._threads import resolve_thread_count
from widemargin._types import Data, RandomState


class DensityPruner(BaseEstimator):
    """Removes redundant training rows: an under-sampler for imbalanced-learn pipelines.

    It uses Euclidean distances, so scale the features first.

    Parameters
    ----------
    mode : {"density", "boundary"}, default="density"
        "density" reduces each dense ε-neighbourhood to a target size. "boundary", for large data,
        keeps the rows near another class and a sample of the rest; it requires the next three
        parameters to be None.
    epsilon : float, default=None
        The neighbourhood radius. None is the mean distance to the `min_pts`-th nearest neighbour.
    min_pts : int, default=None
        The target size of a neighbourhood with several classes. None is 6.5% of the mean class
        size, clamped to [4, 512].
    low_pts : int, default=None
        The target size of a neighbourhood with one class. None is 75% of `min_pts`.
    shuffle : bool, default=True
        Whether to visit the rows in random order. In input order, data sorted by class loses its
        first class from each group of duplicates.
    random_state : int, RandomState or None, default=0
        Seeds the shuffling.
    n_jobs : int, default=None
        The maximum number of threads. None uses joblib's configuration, or else every core.
        Results do not depend on it.

    Attributes
    ----------
    sample_indices_ : ndarray of shape (n_kept,)
        The indices of the kept rows, in ascending order.
    pruning_rate_ : float
        The fraction of rows removed.
    epsilon_, min_pts_, low_pts_
        The resolved parameters; None in boundary mode.
    n_features_in_, feature_names_in_
        The number and names of the features seen during `fit`.
    """

    sample_indices_: NDArray[np.intp]

    def __init__(
        self,
        *,
        mode: Literal["density", "boundary"] = "density",
        epsilon: float | None = None,
        min_pts: int | None = None,
        low_pts: int | None = None,
        shuffle: bool = True,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.mode = mode
        self.epsilon = epsilon
        self.min_pts = min_pts
        self.low_pts = low_pts
        self.shuffle = shuffle
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Data, y: Data) -> Self:
        """Select the rows to keep."""
        matrix = validate_fit_input(self, X)
        labels = encode_labels(y, matrix.shape[0])
        seed = resolve_seed(self.random_state)
        attributes = _core.prune_rows(
            self, to_native_rows(matrix), labels, seed, resolve_thread_count(self.n_jobs)
        )
        self.__dict__.update(attributes)
        return self

    def fit_resample(self, X: Data, y: Data) -> tuple[Any, Any]:
        """Return the kept rows and their labels, in the container types of the input."""
        kept_indices = self.fit(X, y).sample_indices_
        return _take_rows(X, kept_indices), _take_rows(y, kept_indices)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags


def _take_rows(container: Data, indices: NDArray[np.intp]) -> Any:
    if sparse.issparse(container):
        return container.tocsr()[indices]
    if isinstance(container, list | tuple):
        return [container[index] for index in indices]
    if isinstance(container, np.ndarray):
        return container[indices]
    # pandas and pyarrow select by position with `take`, and polars with a subscript.
    return container.take(indices) if hasattr(container, "take") else container[indices]
