"""Executes a search's task batches through joblib, without resending the data for each batch.

The task function holds the data. A task is the small argument that differs between its calls.
"""

import sys
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

from joblib import effective_n_jobs
from joblib.parallel import get_active_backend
from sklearn.utils.parallel import Parallel, delayed

TaskFunction: TypeAlias = Callable[[Any], Any]
Executor: TypeAlias = Callable[[Sequence[Any]], list[Any]]

DEFAULT_PRE_DISPATCH = "2*n_jobs"

# In a worker process: the task function of the most recent search, by that search's key.
_cached_functions: dict[str, TaskFunction] = {}


def has_remote_workers(n_jobs: int | None) -> bool:
    """Return whether a multi-process or distributed joblib backend is configured."""
    # `prefer` applies only if no backend is configured.
    backend, _ = get_active_backend(prefer="threads")
    if _shares_memory(backend):
        return False
    return _get_dask_client(backend) is not None or effective_n_jobs(n_jobs) > 1


@contextmanager
def create_executor(
    function: TaskFunction, n_jobs: int | None, pre_dispatch: int | str = DEFAULT_PRE_DISPATCH
) -> Iterator[Executor]:
    """Yield an executor that maps `function` over a batch of tasks, preserving their order."""
    backend, _ = get_active_backend()
    client = _get_dask_client(backend)
    key = f"widemargin-{uuid.uuid4().hex}"
    if n_jobs == 1 or (client is None and effective_n_jobs(n_jobs) == 1):
        yield lambda tasks: [function(task) for task in tasks]
    elif client is not None:
        from widemargin._dask import call_registered_function, register_function

        # Tasks are small to send and long to run, so batching or throttling only idles workers.
        if pre_dispatch == DEFAULT_PRE_DISPATCH:
            pre_dispatch = "all"
        with (
            register_function(client, key, function),
            Parallel(n_jobs, batch_size=1, pre_dispatch=pre_dispatch) as parallel,
        ):
            call = delayed(call_registered_function)
            yield lambda tasks: parallel(call(key, task) for task in tasks)
    else:
        with Parallel(n_jobs, pre_dispatch=pre_dispatch) as parallel:
            if _shares_memory(backend):
                yield lambda tasks: parallel(delayed(function)(task) for task in tasks)
            else:
                yield _CachingExecutor(parallel, effective_n_jobs(n_jobs), key, function)


def _shares_memory(backend: object) -> bool:
    return getattr(backend, "supports_sharedmem", False)


def _get_dask_client(backend: object) -> Any:
    client_type = getattr(sys.modules.get("distributed"), "Client", ())
    client = getattr(backend, "client", None)
    return client if isinstance(client, client_type) else None


class _CachingExecutor:
    """For a backend that cannot address its workers: resends `function` after a cache miss."""

    def __init__(
        self, parallel: Parallel, worker_count: int, key: str, function: TaskFunction
    ) -> None:
        self.parallel = parallel
        self.worker_count = worker_count
        self.key = key
        self.function = function
        self.had_cache_miss = True

    def __call__(self, tasks: Sequence[Any]) -> list[Any]:
        results: dict[int, Any] = {}
        while pending := [index for index in range(len(tasks)) if index not in results]:
            # A task that includes the function cannot miss, so the retries terminate.
            payload_count = self.worker_count if self.had_cache_miss else 0
            replies = self.parallel(
                delayed(_call_cached_function)(
                    self.key, tasks[index], self.function if position < payload_count else None
                )
                for position, index in enumerate(pending)
            )
            for index, (is_cache_hit, result) in zip(pending, replies, strict=True):
                if is_cache_hit:
                    results[index] = result
            self.had_cache_miss = len(results) < len(tasks)
        return [results[index] for index in range(len(tasks))]


def _call_cached_function(key: str, task: Any, payload: TaskFunction | None) -> tuple[bool, Any]:
    """Return (True, result), or (False, None) if this worker does not have the function."""
    function = _cached_functions.get(key, payload)
    if function is None:
        return False, None
    if key not in _cached_functions:
        _cached_functions.clear()
        _cached_functions[key] = function
    return True, function(task)
