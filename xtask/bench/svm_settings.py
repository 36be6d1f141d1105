"""The settings of an SVM, which both sides of a comparison receive."""

import inspect
from dataclasses import asdict, dataclass
from importlib import import_module
from typing import Any

import numpy as np
from sklearn.metrics import accuracy_score, r2_score


@dataclass(frozen=True)
class SvmSettings:
    """Uses scikit-learn's names. The tolerance is 0.001, the default of both sides."""

    c: float = 1.0
    gamma: float = 1.0
    formulation: str = "SVC"
    kernel: str = "rbf"
    nu: float = 0.5
    epsilon: float = 0.1
    degree: int = 3
    coef0: float = 0.0
    probability: bool = False
    break_ties: bool = False
    cache_size: int = 2000

    @property
    def is_regression(self) -> bool:
        return self.formulation.endswith("SVR")

    @property
    def is_one_class(self) -> bool:
        return self.formulation == "OneClassSVM"

    def create_estimator(self, module_name: str) -> Any:
        """`module_name` is any module that has the classes of `sklearn.svm`."""
        estimator_class = getattr(import_module(module_name), self.formulation)
        parameters = asdict(self) | {"C": self.c, "random_state": 0}
        if not self.probability:
            # scikit-learn warns whenever this parameter is passed.
            del parameters["probability"]
        accepted = inspect.signature(estimator_class).parameters
        return estimator_class(**{name: parameters[name] for name in parameters.keys() & accepted})

    def compute_score(self, targets: Any, predictions: Any) -> float:
        """Returns accuracy, R², or the fraction of rows that a one-class SVM calls inliers."""
        if self.is_one_class:
            return float(np.mean(np.asarray(predictions) > 0))
        metric = r2_score if self.is_regression else accuracy_score
        return float(metric(targets, predictions))
