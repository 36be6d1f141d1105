"""Times the `widemargin` command, as a whole process."""

import io
import json
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from context import BenchmarkContext
from inputs.array_split import ArraySplit
from inputs.file_split import FileSplit, write_split
from measurement import REPETITIONS, WIDEMARGIN, Measurement, measure_best_time
from sklearn.metrics import log_loss

from runners import processes

PROBABILITY_PREFIX = "probability_"


def run_command(
    context: BenchmarkContext, arguments: Sequence[Any], **options: Any
) -> processes.ProgramResult:
    return processes.run_program([context.get_executable(WIDEMARGIN), *arguments], **options)


def get_version(context: BenchmarkContext) -> str:
    return run_command(context, ["--version"]).output.decode().strip()


def measure_fit(
    context: BenchmarkContext,
    split: FileSplit,
    flags: Sequence[Any] = (),
    repetitions: int = REPETITIONS,
    measures_memory: bool = False,
    timeout: float = math.inf,
) -> Measurement:
    """Times `widemargin fit --test`: reading, the search, the final fit and the test score."""
    task = ["--task", "regression"] if split.is_regression else ["--metric", "accuracy"]
    arguments = ["fit", split.train_path, "--test", split.test_path, "--json", *task, *flags]
    run = partial(run_command, context, arguments, measures_memory=measures_memory, timeout=timeout)
    try:
        seconds, result = measure_best_time(run, repetitions)
    except TimeoutError:
        return Measurement(WIDEMARGIN, timeout, timed_out=True)

    test = json.loads(result.output)["test"]
    if split.is_regression:
        error = split.read().normalize_rmse(test["rmse"])
    else:
        error = 1 - test["accuracy"]
    return Measurement(
        WIDEMARGIN,
        seconds,
        cpu_seconds=result.cpu_seconds,
        score=test["score"],
        error=error,
        peak_bytes=result.peak_bytes,
    )


def measure_fit_on_arrays(
    context: BenchmarkContext, data: ArraySplit, flags: Sequence[Any] = (), **options: Any
) -> Measurement:
    """Writes `data` to files, and times `measure_fit` with the model saved."""
    with context.create_temporary_directory() as directory:
        flags = [*flags, "--model", directory / "model.json"]
        return measure_fit(context, write_split(data, directory), flags, **options)


def measure_fit_and_model(context: BenchmarkContext, split: FileSplit) -> Measurement:
    """Measures one default fit with its peak memory, its model file and `widemargin predict`."""
    with context.create_temporary_directory() as directory:
        model_path = directory / "model.json"
        flags = ["--model", model_path]
        measurement = measure_fit(context, split, flags, repetitions=1, measures_memory=True)
        measurement.model_bytes = model_path.stat().st_size
        predict = partial(run_command, context, ["predict", model_path, split.test_path])
        measurement.predict_seconds, _ = measure_best_time(predict)
    return measurement


def fit_and_predict(
    context: BenchmarkContext, train_path: Path, test_path: Path, flags: Sequence[Any]
) -> pd.DataFrame:
    """Returns the columns that `widemargin predict` writes for the rows of `test_path`."""
    with context.create_temporary_directory() as directory:
        model_path = directory / "model.json"
        run_command(context, ["fit", train_path, "--model", model_path, *flags])
        output = run_command(context, ["predict", model_path, test_path]).output
    return pd.read_csv(io.BytesIO(output))


def compute_log_loss(context: BenchmarkContext, split: FileSplit, flags: Sequence[Any]) -> float:
    flags = [*flags, "--probabilities", "--metric", "accuracy", "--holdout", "0"]
    predictions = fit_and_predict(context, split.train_path, split.test_path, flags)
    probabilities = predictions.filter(regex=f"^{PROBABILITY_PREFIX}")
    labels = pd.read_csv(split.test_path, dtype=str, keep_default_na=False).iloc[:, -1]
    class_indices = probabilities.columns.get_indexer(PROBABILITY_PREFIX + labels)
    all_classes = np.arange(probabilities.shape[1])
    return float(log_loss(class_indices, probabilities, labels=all_classes))
