"""Resolution of `n_jobs` to a thread count."""

import os
from functools import cache

import numpy as np
from joblib import cpu_count
from joblib.parallel import get_active_backend
from threadpoolctl import LibController, ThreadpoolController


def resolve_thread_count(n_jobs: int | None) -> int:
    """Return the thread count for `n_jobs`. None uses joblib's configuration, or every core."""
    limit = _get_thread_limit()
    if n_jobs is None:
        _, n_jobs = get_active_backend()
    if n_jobs is None:
        return limit
    if not isinstance(n_jobs, int | np.integer) or n_jobs == 0:
        raise ValueError(f"n_jobs is {n_jobs!r}, but must be None or a non-zero integer")
    return min(n_jobs, limit) if n_jobs > 0 else max(limit + 1 + n_jobs, 1)


def _get_thread_limit() -> int:
    """Return OpenMP's thread limit, which threadpoolctl and joblib and Dask workers lower.

    Unless OMP_NUM_THREADS sets it, the limit also follows the CPU affinity and the cgroup quota.
    """
    requested = os.environ.get("OMP_NUM_THREADS", "")
    limits: list[int] = [runtime.num_threads for runtime in _find_openmp_runtimes()]
    if not limits:
        return max(int(requested), 1) if requested.isdecimal() else _count_usable_cpus()
    # A library such as PyTorch may lower the limit of its own bundled runtime only.
    return max(limits) if requested else min(max(limits), _count_usable_cpus())


@cache
def _find_openmp_runtimes() -> list[LibController]:
    """Scan the loaded shared libraries once, since a scan takes milliseconds."""
    return list(ThreadpoolController().select(user_api="openmp").lib_controllers)


@cache
def _count_usable_cpus() -> int:
    return int(cpu_count())
