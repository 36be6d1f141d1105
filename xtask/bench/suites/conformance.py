"""scikit-learn's own tests, run against our Python estimators."""

import re
import sys
from pathlib import Path

from context import BenchmarkContext
from reporting.table import Row, Table
from runners import processes

from suites.suite import Suite

PROGRAM_PATH = Path(__file__).parents[3] / "crates" / "python" / "conformance"


class OutcomeTable(Table):
    def summarize(self) -> list[Row]:
        """These are not performance figures: docs/python.md lists the differences."""
        return []


def run_conformance(context: BenchmarkContext) -> list[Table]:
    output = processes.run_program([sys.executable, PROGRAM_PATH]).output.decode()
    table = OutcomeTable("Test outcomes, and failures by known difference")
    for test_count, outcome in re.findall(r"^ +(\d+) (.+)$", output, re.MULTILINE):
        table.add_row({"Outcome": outcome, "Tests": test_count})
    return [table]


CONFORMANCE = Suite(
    "conformance",
    "scikit-learn's own tests",
    "scikit-learn's SVM and perceptron tests, with our estimators substituted. The suite fails "
    "unless the failures are exactly the known differences.",
    run_conformance,
)
