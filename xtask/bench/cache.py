"""Keeps slow peers' measurements in JSON files between runs."""

import json
import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from files import write_atomically
from measurement import Measurement


@dataclass
class PeerCache:
    directory: Path
    # Which cached results to measure again.
    retime: Literal["none", "under-load", "all"]
    # Whether new results are marked as taken on a busy machine.
    under_load: bool
    # Two suites may share a result, which `retime` must not measure twice.
    measured_paths: set[Path] = field(default_factory=set)

    def load_or_measure(
        self,
        path: Path,
        fingerprint: str,
        measure: Callable[[], Measurement],
        timeout: float = math.inf,
    ) -> Measurement:
        """Calls `measure`, unless `path` (relative to the cache) has a result for `fingerprint`.

        The fingerprint identifies what the result depends on: the data, settings and versions.
        """
        path = self.directory / path
        if path.exists():
            fields = json.loads(path.read_text(encoding="utf-8"))
            is_current = fields.pop("fingerprint") == fingerprint
            cached = Measurement(**fields)
            # A run that timed out says nothing about a much longer `timeout`.
            is_sufficient = not cached.timed_out or timeout < 2 * cached.seconds
            if is_current and is_sufficient and not self.needs_retiming(path, cached):
                return cached

        measurement = measure()
        measurement.under_load = self.under_load
        self.measured_paths.add(path)
        fields = {"fingerprint": fingerprint} | asdict(measurement)
        write_atomically(path, json.dumps(fields, indent=1))
        return measurement

    def needs_retiming(self, path: Path, cached: Measurement) -> bool:
        if path in self.measured_paths:
            return False
        return self.retime == "all" or (self.retime == "under-load" and cached.under_load)
