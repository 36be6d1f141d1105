"""Runs work in a child process, which can time out and has its own peak memory."""

import math
import multiprocessing
import pickle
import resource
import signal
import subprocess
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from measurement import Measurement

FORK_SERVER = multiprocessing.get_context("forkserver")
FORK_SERVER.set_forkserver_preload(["__main__", "sklearn.svm", "sklearnex.svm"])

# A direct child would inherit this process's peak memory, so GNU time starts the program.
PEAK_KIB_PREFIX = ["/usr/bin/time", "--format", "%M"]
# The exit status of timeout(1) when the time runs out.
TIMEOUT_STATUS = 124


@dataclass
class ProgramResult:
    output: bytes
    cpu_seconds: float
    peak_bytes: int | None


def get_children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_program(
    command: list[Any], measures_memory: bool = False, timeout: float = math.inf, **options: Any
) -> ProgramResult:
    """Raises TimeoutError after `timeout` seconds. `options` go to `subprocess.run`."""
    prefix = list(PEAK_KIB_PREFIX) if measures_memory else []
    if math.isfinite(timeout):
        prefix += ["timeout", "--foreground", str(timeout)]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    cpu_start = get_children_cpu_seconds()
    process = subprocess.run(prefix + command, check=False, **options)
    if process.returncode == TIMEOUT_STATUS:
        raise TimeoutError
    if process.returncode:
        message = (process.stderr or process.stdout or b"").decode()
        raise RuntimeError(f"`{' '.join(map(str, command))}` failed: {message}")
    peak_bytes = 1024 * int(process.stderr.split()[-1]) if measures_memory else None
    return ProgramResult(process.stdout, get_children_cpu_seconds() - cpu_start, peak_bytes)


def get_peak_bytes() -> int:
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def serve_request(connection: Connection) -> None:
    warnings.simplefilter("ignore")
    interpreter_bytes = get_peak_bytes()
    with open(connection.fileno(), "rb", closefd=False) as stream:
        function, arguments = pickle.load(stream)
    measurement = function(*arguments)
    measurement.peak_bytes = get_peak_bytes() - interpreter_bytes
    connection.send(measurement)


def run_function(function: Callable[..., Measurement], *arguments: Any) -> Measurement:
    """Returns `function(*arguments)`, with the peak memory of the call and its arguments.

    Raises TimeoutError if SIGALRM ends the child process.
    """
    parent_end, child_end = FORK_SERVER.Pipe()
    process = FORK_SERVER.Process(target=serve_request, args=(child_end,))
    process.start()
    child_end.close()
    # Streaming avoids a second copy of the rows, which would count towards the peak.
    with open(parent_end.fileno(), "wb", closefd=False) as stream:
        pickle.dump((function, arguments), stream, protocol=5)
    process.join()
    if process.exitcode == -signal.SIGALRM:
        raise TimeoutError
    if process.exitcode:
        raise RuntimeError(f"a peer's process exited with status {process.exitcode}")
    measurement: Measurement = parent_end.recv()
    return measurement
