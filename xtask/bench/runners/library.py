"""Times widemargin's Rust library, through the bench_runner program."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from context import BenchmarkContext
from inputs.array_split import ArraySplit
from measurement import LONG_RUN_SECONDS, REPETITIONS, WIDEMARGIN, Measurement
from scipy.sparse import issparse
from sklearn.metrics import accuracy_score
from svm_settings import SvmSettings

from runners import processes


def write_arrays(directory: Path, rows: Any, targets: Any) -> None:
    """Writes the raw arrays that src/bin/bench_runner/arrays.rs reads."""

    def write_array(name: str, values: Any, dtype: str) -> None:
        np.ascontiguousarray(values, dtype).tofile(directory / name)

    directory.mkdir()
    write_array("shape", rows.shape, "<u8")
    write_array("targets", targets, "<f8")
    if issparse(rows):
        rows = rows.sorted_indices()
        write_array("values", rows.data, "<f8")
        write_array("offsets", rows.indptr, "<u8")
        write_array("indices", rows.indices, "<u4")
    else:
        write_array("values", rows, "<f8")


def run_job(
    context: BenchmarkContext,
    path: Path,
    measures_memory: bool = False,
    thread_count: int | None = None,
    **job: Any,
) -> dict[str, Any]:
    """Runs a `Job` of src/bin/bench_runner, and returns its response with `peak_bytes`."""
    request = {"repetitions": REPETITIONS, "long_run_seconds": LONG_RUN_SECONDS} | job
    command = [context.get_executable("bench_runner"), path, json.dumps(request)]
    # To rayon, 0 means one thread for each core.
    environment = os.environ | {"RAYON_NUM_THREADS": str(thread_count or 0)}
    result = processes.run_program(command, measures_memory, env=environment)
    return {**json.loads(result.output), "peak_bytes": result.peak_bytes}


def run_job_on_split(context: BenchmarkContext, data: ArraySplit, **job: Any) -> dict[str, Any]:
    with context.create_temporary_directory() as directory:
        write_arrays(directory / "train", data.train, data.train_targets)
        write_arrays(directory / "test", data.test, data.test_targets)
        return run_job(context, directory, **job)


def measure_model(
    context: BenchmarkContext,
    data: ArraySplit,
    compute_score: Callable[[Any, Any], float] = accuracy_score,
    **job: Any,
) -> Measurement:
    """Times a fit and the first prediction of its model."""
    response = run_job_on_split(context, data, **job)
    return Measurement(
        WIDEMARGIN,
        response["seconds"],
        response["predict_seconds"],
        score=compute_score(data.test_targets, response["predictions"]),
        peak_bytes=response["peak_bytes"],
    )


def measure_svm(
    context: BenchmarkContext, data: ArraySplit, settings: SvmSettings, **options: Any
) -> Measurement:
    job = {"job": "svm"} | asdict(settings) | options
    return measure_model(context, data, settings.compute_score, **job)
