"""The entry point of `cargo xtask bench`: runs the chosen suites, and writes their results."""

import shutil
import sys
import traceback
from time import perf_counter

from context import BenchmarkContext
from files import write_atomically
from options import create_context, parse_options
from reporting import page
from reporting.table import render_rows
from runners import command
from suites.registry import SUITES
from suites.suite import Suite


def run_suite(suite: Suite, context: BenchmarkContext, updates_docs: bool) -> None:
    start = perf_counter()
    chart_path = context.output_directory / f"{suite.name}.svg"
    chart_path.unlink(missing_ok=True)
    tables = [table for table in suite.run(context) if table.rows]
    if not tables:
        print(f"{suite.name}: no input was measured; see --data and --sets", file=sys.stderr)
        return

    summary_rows = [row for table in tables for row in table.summarize()]
    summary = suite.render_summary(summary_rows) if summary_rows else ""
    environment = page.describe_environment(command.get_version(context))
    details = [f"### {table.title}\n\n{render_rows(table.rows)}" for table in tables]
    report_path = context.output_directory / f"{suite.name}.md"
    sections = filter(None, [summary, *details, f"Measured with {environment}.\n"])
    write_atomically(report_path, "\n\n".join(sections))
    print(f"\n{summary}\n", flush=True)

    if updates_docs and summary:
        page.update_page(suite.name, environment, summary)
        if chart_path.exists():
            shutil.copyfile(chart_path, page.CHART_PATH)
    print(f"{suite.name}: wrote {report_path} in {perf_counter() - start:.0f} s", file=sys.stderr)


def main() -> None:
    options = parse_options()
    context = create_context(options)
    failed_names = []
    for name in options.suites:
        # One suite's failure must not lose the results of the others.
        try:
            run_suite(SUITES[name], context, options.update_docs)
        except Exception:  # noqa: BLE001
            traceback.print_exc()
            failed_names.append(name)
    if failed_names:
        sys.exit(f"these suites failed: {', '.join(failed_names)}")


if __name__ == "__main__":
    main()
