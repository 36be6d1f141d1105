"""A search's parameters and data, and its execution locally or on joblib workers."""

import math
import warnings
from dataclasses import dataclass, field
from functools import partial
from types import SimpleNamespace
from typing import Literal, TypeAlias

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray

from widemargin import _core
from widemargin._threads import resolve_thread_count
from widemargin._types import FloatArray, IndexArray, Rows, SizeArray
from widemargin._workers import Executor, create_executor, has_remote_workers

# Regression targets, or the class names and each row's index into them.
Target: TypeAlias = FloatArray | tuple[list[str], IndexArray]
# The training and test row indices of one split.
Fold: TypeAlias = tuple[SizeArray, SizeArray]
# To cross-validate a candidate, or to train a leaf of a partitioned SVM.
RequestKind: TypeAlias = Literal["trial", "leaf"]
# Serialized requests of one kind.
Task: TypeAlias = tuple[RequestKind, list[NDArray[np.uint8]]]

# Scheduling a task takes almost as long as training one leaf.
_LEAF_TASKS_PER_WORKER = 4


@dataclass(frozen=True)
class Problem:
    """The extension module's input for a search, in a picklable form."""

    parameters: SimpleNamespace
    rows: Rows
    target: Target
    class_factors: list[float] | None
    weights: FloatArray | None
    groups: IndexArray | None
    times: FloatArray | None
    folds: list[Fold] | None


@dataclass(frozen=True)
class _TaskRunner:
    """Runs tasks in a worker process. Each concurrent trial uses its own `_core.Worker`."""

    problem: Problem
    idle_workers: list[_core.Worker] = field(default_factory=list)

    def __call__(self, task: Task) -> list[bytes]:
        kind, requests = task
        run = _core.fit_leaf if kind == "leaf" else self._run_trial
        return [run(request.tobytes(), resolve_thread_count(None)) for request in requests]

    def _run_trial(self, request: bytes, thread_count: int) -> bytes:
        try:
            worker = self.idle_workers.pop()
        except IndexError:
            worker = _core.Worker(self.problem)
        result = worker.run_trial(request, thread_count)
        self.idle_workers.append(worker)
        return result


def _run_requests(
    execute: Executor, worker_count: int, kind: RequestKind, requests: list[bytes]
) -> list[bytes]:
    """Run each trial as a task of its own, and the leaves in groups."""
    max_task_count = _LEAF_TASKS_PER_WORKER * worker_count if kind == "leaf" else len(requests)
    group_size = math.ceil(len(requests) / max_task_count)
    # Unlike bytes, an array is pickled without a copy.
    arrays = [np.frombuffer(request, np.uint8) for request in requests]
    starts = range(0, len(arrays), group_size)
    groups = execute([(kind, arrays[start : start + group_size]) for start in starts])
    return [result for results in groups for result in results]


def solve_problem(problem: Problem, schema: object | None) -> _core.Model:
    """Run the search and the final fit. `schema` describes the data frame that was encoded."""
    n_jobs = problem.parameters.n_jobs
    if not has_remote_workers(n_jobs):
        return _core.fit_pipeline(problem, schema, None, resolve_thread_count(n_jobs))
    particle_count = problem.parameters.n_particles
    if (worker_count := effective_n_jobs(n_jobs)) > particle_count:
        message = (
            f"n_particles is {particle_count}, so some of the {worker_count} workers will idle"
        )
        warnings.warn(message, stacklevel=3)
    with create_executor(_TaskRunner(problem), n_jobs) as execute:
        run_requests = partial(_run_requests, execute, max(worker_count, 1))
        return _core.fit_pipeline(problem, schema, run_requests, resolve_thread_count(n_jobs))
