"""The result of one timed run, and the timer."""

from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter
from typing import TypeVar

T = TypeVar("T")

WIDEMARGIN = "widemargin"
REPETITIONS = 3
# A run that takes longer than this is steady enough to time once.
LONG_RUN_SECONDS = 3.0


@dataclass
class Measurement:
    """What one implementation did on one input. A quantity that was not measured is None."""

    implementation: str
    seconds: float
    predict_seconds: float | None = None
    cpu_seconds: float | None = None
    # Higher is better: accuracy, R² or AUC.
    score: float | None = None
    # The misclassification rate, or the RMSE over the training target's standard deviation.
    error: float | None = None
    log_loss: float | None = None
    # The value of the training objective, where both sides minimise the same one.
    objective: float | None = None
    peak_bytes: int | None = None
    model_bytes: int | None = None
    # If true, `seconds` is the timeout, and so a lower bound.
    timed_out: bool = False
    # If true, the machine was busy, and `seconds` must not be compared.
    under_load: bool = False

    def to_prediction(self) -> "Measurement":
        """Returns the time of the prediction alone."""
        seconds = require(self.predict_seconds)
        return Measurement(self.implementation, seconds, under_load=self.under_load)


def require(quantity: T | None) -> T:
    if quantity is None:
        raise ValueError("a required quantity was not measured")
    return quantity


def measure_best_time(call: Callable[[], T], repetitions: int = REPETITIONS) -> tuple[float, T]:
    """Returns the minimum time of `repetitions` calls, and the result of the last."""
    durations: list[float] = []
    while True:
        start = perf_counter()
        result = call()
        durations.append(perf_counter() - start)
        if len(durations) == repetitions or min(durations) > LONG_RUN_SECONDS:
            return min(durations), result
        del result
