"""Markdown tables whose columns also line up in a terminal."""

import sys
from dataclasses import dataclass, field
from typing import TypeAlias

# Maps a column's heading to its cell.
Row: TypeAlias = dict[str, str]


@dataclass
class Table:
    title: str
    rows: list[Row] = field(default_factory=list)

    def add_row(self, row: Row) -> None:
        """Also prints the row at once, since the whole table may take minutes."""
        self.rows.append(row)
        cells = " | ".join(f"{heading}: {cell}" for heading, cell in row.items() if cell)
        print(f"  {self.title} | {cells}", file=sys.stderr, flush=True)

    def summarize(self) -> list[Row]:
        """Returns this table's rows of the suite's summary: by default, all of them."""
        return self.rows


def render_rows(rows: list[Row]) -> str:
    """Renders the columns that have any cell, in order of first appearance."""
    all_headings = dict.fromkeys(heading for row in rows for heading in row)
    headings = [heading for heading in all_headings if any(row.get(heading) for row in rows)]
    body = [[row.get(heading, "") for heading in headings] for row in rows]
    widths = [max(map(len, column)) for column in zip(headings, *body, strict=True)]
    rule = ["-" * widths[0], *(":".rjust(width, "-") for width in widths[1:])]

    def render_line(cells: list[str]) -> str:
        padded = [cells[0].ljust(widths[0]), *map(str.rjust, cells[1:], widths[1:])]
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(render_line, [headings, rule, *body]))
