"""The command line of `cargo xtask bench`."""

import argparse
from pathlib import Path

from cache import PeerCache
from context import BenchmarkContext
from suites.registry import DEFAULT_SUITE_NAMES, SUITES
from suites.tables import OPTIONAL_PEERS

DESCRIPTION = "Measures widemargin beside its peers, and writes target/bench/SUITE.md."
EFFORTS = ["fast", "standard", "thorough"]


def parse_list(text: str) -> list[str]:
    return [name for name in text.split(",") if name]


def create_parser() -> argparse.ArgumentParser:
    suite_lines = (f"  {name:14}{suite.title}" for name, suite in SUITES.items())
    parser = argparse.ArgumentParser(
        prog="cargo xtask bench",
        description=DESCRIPTION,
        epilog="suites:\n" + "\n".join(suite_lines),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help='or "all" (default: fit and search)')
    add("--data", action="append", default=[], type=Path, metavar="DIR", help="more data sets")
    add("--sets", type=parse_list, metavar="A,B", help="run only these inputs")
    add("--exclude", type=parse_list, default=[], metavar="A,B", help="skip these inputs")
    add("--effort", type=parse_list, metavar="A,B", help=f"any of {', '.join(EFFORTS)}")
    add(
        "--peers",
        type=parse_list,
        default=["lightgbm"],
        metavar="A,B",
        help="the table suites' peers besides CatBoost: lightgbm (default), libsvm",
    )
    add("--probabilities", action="store_true", help="measure our log loss on binary tables")
    add("--timeout", type=float, default=10, metavar="SECONDS", help="for slow peers (default: 10)")
    add("--cache", type=Path, metavar="DIR", help="for splits and peers (default: target/bench)")
    add(
        "--retime",
        choices=["none", "under-load", "all"],
        default="none",
        help="which cached peer results to measure again (default: none)",
    )
    add("--under-load", action="store_true", help="cache new peer results as unfit for speedups")
    add("--update-docs", action="store_true", help="write the summaries to docs/performance.md")
    add("--target", type=Path, required=True, help=argparse.SUPPRESS)
    return parser


def parse_options() -> argparse.Namespace:
    parser = create_parser()
    options = parser.parse_intermixed_args()
    for kind, names, choices in (
        ("suite", options.suites, [*SUITES, "all"]),
        ("effort", options.effort or [], EFFORTS),
        ("peer", options.peers, list(OPTIONAL_PEERS)),
    ):
        for name in names:
            if name not in choices:
                parser.error(f"unknown {kind} {name!r}; expected one of {', '.join(choices)}")
    for directory in options.data:
        if not directory.is_dir():
            parser.error(f"--data {directory} is not a directory")
    if not options.timeout > 0:
        parser.error(f"--timeout must be positive, not {options.timeout:g}")
    if options.under_load and options.update_docs:
        parser.error("--update-docs needs an idle machine, so it conflicts with --under-load")
    if "all" in options.suites:
        options.suites = list(SUITES)
    options.suites = options.suites or DEFAULT_SUITE_NAMES
    return options


def create_context(options: argparse.Namespace) -> BenchmarkContext:
    target_directory = options.target.resolve()
    cache_directory = (options.cache or target_directory / "bench").resolve()
    return BenchmarkContext(
        target_directory,
        data_directories=options.data,
        cache=PeerCache(cache_directory, options.retime, options.under_load),
        included_names=options.sets,
        excluded_names=options.exclude,
        efforts=options.effort,
        peer_keys=options.peers,
        measures_log_loss=options.probabilities,
        timeout_seconds=options.timeout,
    )
