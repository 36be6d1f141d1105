"""A pytest plugin that substitutes our estimators for scikit-learn's and classifies each result."""

import functools
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum
from typing import Any

import pytest
from sklearn import linear_model, svm

import widemargin

REPLACED_ESTIMATORS = {
    svm: ["SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM", "LinearSVC", "LinearSVR"],
    linear_model: ["Perceptron"],
}


class Outcome(Enum):
    """The result of a test that used one of our estimators."""

    PASSED = "passed"
    MESSAGE_DIFFERS = "passed except for the text of an error or a warning"
    FAILED = "failed"


class SubstitutionPlugin:
    """Records an `Outcome` for each test that constructs or fits one of our estimators."""

    def __init__(self) -> None:
        self.outcomes: dict[str, Outcome] = {}
        self._patches = pytest.MonkeyPatch()
        self._used_estimator = False
        self._message_differs = False

    def pytest_configure(self) -> None:
        """Substitute the estimators before the test modules import them."""
        for module, names in REPLACED_ESTIMATORS.items():
            for name in names:
                estimator = getattr(widemargin, name)
                self._patches.setattr(module, name, estimator)
                for method in ("__init__", "fit"):
                    tracked = self._track_calls(getattr(estimator, method))
                    self._patches.setattr(estimator, method, tracked)
        self._patches.setattr(pytest, "raises", self._relax_match(pytest.raises))
        self._patches.setattr(pytest, "warns", self._relax_match(pytest.warns))

    def pytest_unconfigure(self) -> None:
        self._patches.undo()

    def pytest_runtest_logstart(self) -> None:
        self._used_estimator = False
        self._message_differs = False

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when != "call" or report.skipped or not self._used_estimator:
            return
        if report.failed:
            self.outcomes[report.nodeid] = Outcome.FAILED
        elif self._message_differs:
            self.outcomes[report.nodeid] = Outcome.MESSAGE_DIFFERS
        else:
            self.outcomes[report.nodeid] = Outcome.PASSED

    def _track_calls(self, method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def tracked(*args: Any, **kwargs: Any) -> Any:
            self._used_estimator = True
            return method(*args, **kwargs)

        return tracked

    def _relax_match(self, expect: Callable[..., Any]) -> Callable[..., Any]:
        """Wrap `pytest.raises` or `pytest.warns` so that a `match` mismatch is only recorded.

        The exception or warning class is still checked, and the rest of the test still runs.
        """

        @contextmanager
        def relaxed(*args: Any, match: str = "", **kwargs: Any) -> Iterator[Any]:
            with expect(*args, **kwargs) as captured:
                yield captured
            if isinstance(captured, pytest.ExceptionInfo):
                messages = [str(captured.value)]
            else:
                messages = [str(warning.message) for warning in captured]
            if not any(re.search(match, message) for message in messages):
                self._message_differs = True

        return relaxed
