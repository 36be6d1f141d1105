"""Keeps a search's task function, with its data, on the workers of a Dask cluster.

joblib would scatter the data again for each generation, and scattered data is lost with its worker.
A worker plugin is sent once to each worker, including those that join or restart later.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from distributed import Client, WorkerPlugin, get_worker

# The task functions of the searches that this process started. joblib runs tasks in the client
# process when the cluster has a single thread, which can happen while a worker restarts.
_local_functions: dict[str, Callable[[Any], Any]] = {}


class _FunctionPlugin(WorkerPlugin):
    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function = function


@contextmanager
def register_function(client: Client, key: str, function: Callable[[Any], Any]) -> Iterator[None]:
    """Keep `function` on every worker, under `key`, until the context exits."""
    _local_functions[key] = function
    try:
        client.register_plugin(_FunctionPlugin(function), name=key)
        yield
    finally:
        del _local_functions[key]
        # The scheduler removes the plugin before it notifies the workers, which may have exited.
        with suppress(OSError, ValueError):
            client.unregister_worker_plugin(key)


def call_registered_function(key: str, task: Any) -> Any:
    """Call the function that is registered under `key`."""
    if key in _local_functions:
        return _local_functions[key](task)
    plugin = get_worker().plugins[key]
    assert isinstance(plugin, _FunctionPlugin)
    return plugin.function(task)
