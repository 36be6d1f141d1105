import numpy as np
import pytest
from sklearn.datasets import make_classification


@pytest.fixture(scope="session")
def binary_data():
    return make_classification(150, 6, n_informative=4, flip_y=0.05, random_state=0)


@pytest.fixture(scope="session")
def multiclass_data():
    return make_classification(200, 6, n_informative=4, n_classes=4, random_state=0)


@pytest.fixture(scope="session")
def regression_data():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(120, 3))
    return X, np.sin(X[:, 0]) + X[:, 1] * X[:, 2] + rng.normal(scale=0.1, size=120)
