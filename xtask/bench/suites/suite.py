"""What a suite provides."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from context import BenchmarkContext
from reporting.table import Row, Table, render_rows

LINE_WIDTH = 120


@dataclass
class Suite:
    name: str
    title: str
    # What is particular to this suite. docs/performance.md states the method that all share.
    method: str
    # It may also draw NAME.svg in the output directory, which becomes the page's chart.
    run: Callable[[BenchmarkContext], Sequence[Table]]

    def render_summary(self, rows: list[Row]) -> str:
        method = textwrap.fill(self.method, LINE_WIDTH, break_on_hyphens=False)
        return f"## {self.title} (`{self.name}`)\n\n{method}\n\n{render_rows(rows)}"
