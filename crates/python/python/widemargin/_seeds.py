"""Conversion of scikit-learn's `random_state` to an integer seed."""

from numbers import Integral

import numpy as np
from sklearn.utils import check_random_state

from widemargin._types import RandomState


def resolve_seed(random_state: RandomState) -> int:
    """Return an integer unchanged, so that it equals the same seed in Rust; otherwise draw one."""
    if isinstance(random_state, Integral):
        if not 0 <= int(random_state) < 2**64:
            raise ValueError(f"the seed is {random_state}, but must be in the range [0, 2**64)")
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**32))
    return int(check_random_state(random_state).randint(2**32, dtype=np.int64))
