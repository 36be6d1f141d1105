"""Runs scikit-learn's installed SVM and perceptron tests against our estimators.

Usage: python crates/python/conformance [PYTEST_OPTION]...

The exit status is 1 if a test fails that `differences.py` does not list, or a listed test passes.
"""

import sys
from collections import Counter

import pytest
from differences import KNOWN_DIFFERENCES
from plugin import Outcome, SubstitutionPlugin

TEST_MODULES = [
    "sklearn.svm.tests.test_svm",
    "sklearn.svm.tests.test_sparse",
    "sklearn.linear_model.tests.test_perceptron",
]
PYTEST_OPTIONS = ["--pyargs", "-p", "no:cacheprovider", "-qq", "--tb=no", "-rN", "-W", "ignore"]


def get_function_name(node_id: str) -> str:
    """Return the test function of a node ID, without its module and parameters."""
    return node_id.partition("::")[2].partition("[")[0]


def print_summary(outcomes: dict[str, Outcome]) -> bool:
    """Print the counts, and return whether the failures are exactly the known differences."""
    outcome_counts = Counter(outcomes.values())
    print(f"\n{len(outcomes)} tests use our estimators:")
    for outcome in Outcome:
        print(f"{outcome_counts[outcome]:5} {outcome.value}")

    failed_ids = [node_id for node_id, outcome in outcomes.items() if outcome is Outcome.FAILED]
    failure_counts = Counter(map(get_function_name, failed_ids))
    print("\nFailures by known difference:")
    for difference, functions in KNOWN_DIFFERENCES.items():
        print(f"{sum(failure_counts[function] for function in functions):5} {difference}")

    listed = {function for functions in KNOWN_DIFFERENCES.values() for function in functions}
    executed = set(map(get_function_name, outcomes))
    unexpected_failures = sorted(failure_counts.keys() - listed)
    unexpected_passes = sorted((listed & executed) - failure_counts.keys())
    for function in unexpected_failures:
        print(f"unexpected failure: {function}")
    for function in unexpected_passes:
        print(f"listed as a difference, but passes: {function}")
    return not (unexpected_failures or unexpected_passes)


def main() -> int:
    plugin = SubstitutionPlugin()
    status = pytest.main([*PYTEST_OPTIONS, *TEST_MODULES, *sys.argv[1:]], plugins=[plugin])
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        return int(status)
    if not plugin.outcomes:
        print("no test used our estimators", file=sys.stderr)
        return 1
    return 0 if print_summary(plugin.outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
